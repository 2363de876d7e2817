use std::{slice, time::Instant};

use filewright_syntax::{Language, Pattern, PatternError};

use crate::later;

fn find<'t>(
    language: Language,
    pattern: &str,
    text: &'t str,
) -> Result<Vec<&'t str>, PatternError> {
    let ranges = Pattern::new(pattern)?.find(text, language, later())?;
    Ok(ranges.into_iter().map(|range| &text[range]).collect())
}

fn rewrite(pattern: &str, template: &str, text: &str) -> Result<String, PatternError> {
    rewrite_in(Language::JavaScript, pattern, template, text)
}

fn rewrite_in(
    language: Language,
    pattern: &str,
    template: &str,
    text: &str,
) -> Result<String, PatternError> {
    let whole = 0..text.len();
    let rewrites = Pattern::new(pattern)?.rewrite(
        text,
        slice::from_ref(&whole),
        language,
        template,
        later(),
    )?;

    let mut result = text.to_owned();
    for rewrite in rewrites.into_iter().rev() {
        result.replace_range(rewrite.range, &rewrite.text);
    }
    Ok(result)
}

#[test]
fn a_qualified_call_with_one_argument_is_a_call() {
    for (language, text, callee) in [
        (Language::C, "void f() { out.log(1); }", "out.log"),
        (Language::C, "void f() { out->log(1); }", "out->log"),
        (Language::Cpp, "void f() { out::log(1); }", "out::log"),
        (
            Language::CSharp,
            "class A { void F() { o.log(1); } }",
            "o.log",
        ),
        (
            Language::Go,
            "package p\nfunc f() { out.Log(1) }",
            "out.Log",
        ),
        (Language::Go, "package p\nvar x = out.Log(1)\n", "out.Log"),
        (
            Language::Go,
            "package p\nfunc f() { a.b.Log(1) }",
            "a.b.Log",
        ),
        (
            Language::Java,
            "class A { void f() { o.log(1); } }",
            "o.log",
        ),
        (Language::Kotlin, "fun f() { out.log(1) }", "out.log"),
        (Language::Lua, "out.log(1)", "out.log"),
        (Language::Php, "<?php Out::log(1);", "Out::log"),
        (Language::Python, "out.log(1)", "out.log"),
        (Language::Ruby, "out.log(1)", "out.log"),
        (Language::Rust, "fn f() { out::log(1); }", "out::log"),
        (Language::Swift, "out.log(1)", "out.log"),
        (Language::TypeScript, "out.log(1)", "out.log"),
    ] {
        for arguments in ["$A", "$$$A"] {
            let pattern = format!("{callee}({arguments})");
            let call = format!("{callee}(1)");
            assert_eq!(
                find(language, &pattern, text),
                Ok(vec![&*call]),
                "{language}: {pattern}"
            );
        }
    }
}

#[test]
#[rustfmt::skip]
fn code_is_found_though_alone_it_could_be_something_else() {
    for (language, pattern, text, expected) in [
        (Language::Go, "$A.Body", "package p\nfunc f() { g(r.Body) }", &["r.Body"][..]),
        (Language::Go, "io.$T", "package p\nvar r io.Reader = io.Discard\n", &["io.Reader", "io.Discard"]),
        (Language::Go, "<-time.After($D)", "package p\nfunc f() { <-time.After(d) }", &["<-time.After(d)"]),
        (Language::Go, "!$A.done", "package p\nvar b = !w.done\n", &["!w.done"]),
        (Language::Go, "if !w.done { $$$B }", "package p\nfunc f() { if !w.done { g() } }", &["if !w.done { g() }"]),
        (Language::Go, "Mux", "package p\ntype Mux int\nvar m *Mux = f(Mux(1))\n", &["Mux", "Mux", "Mux"]),
        (Language::Rust, "Mux", "struct Mux; fn f() -> Mux { Mux }", &["Mux", "Mux", "Mux"]),
        (Language::Cpp, "&$A", "void f() { g(&x); }", &["&x"]),
        (Language::CSharp, "total", "class A { int F() => total; }", &["total"]),
        (Language::CSharp, "new $T[] { $A }", "class A { object o = new int[] { 1 }; }", &["new int[] { 1 }"]),
        (Language::Java, "(Number) $A", "class A { Object o = (Number) x; }", &["(Number) x"]),
        (Language::Lua, "not $A", "if not done then end", &["not done"]),
        (Language::Lua, "#$A", "local n = #items", &["#items"]),
        (Language::Swift, "return $A", "func f() { return 1 }", &["return 1"]),
        (Language::Php, "[]", "<?php $a = [];", &["[]"]),
    ] {
        assert_eq!(find(language, pattern, text).as_deref(), Ok(expected), "{language}: {pattern}");
    }
}

#[test]
#[rustfmt::skip]
fn a_member_of_a_class_is_found() {
    for (language, pattern, member) in [
        (Language::Java, "private Gson $N;", "private Gson gson;"),
        (Language::Java, "static final $T $N = $V;", "static final int MOST = 3;"),
        (Language::Java, "@Inject $T $N;", "@Inject Gson gson;"),
        (Language::Java, "public $C() {}", "public A() {}"),
        (Language::CSharp, "private readonly $T $N;", "private readonly int count;"),
        (Language::CSharp, "public void $F() { $$$B }", "public void Run() { Go(); }"),
        (Language::CSharp, "void $F() { $$$B }", "void Run() { Go(); }"),
        (Language::CSharp, "[Test] public void $F() { $$$B }", "[Test] public void Run() { Go(); }"),
        (Language::JavaScript, "render() { $$$B }", "render() { go(); }"),
        (Language::TypeScript, "private $N: Client", "private client: Client"),
        (Language::Php, "public function $F() { $$$B }", "public function run() { go(); }"),
    ] {
        let tag = if language == Language::Php { "<?php " } else { "" };
        let text = format!("{tag}class A {{ {member} }}");
        assert_eq!(find(language, pattern, &text), Ok(vec![member]), "{language}: {pattern}");
    }
}

#[test]
fn a_list_in_c_sharp_braces_is_statements_or_values() {
    for (pattern, code) in [
        ("if ($C) { $$$B }", "if (a) { F(); G(); }"),
        ("if ($C) { $$$ return; }", "if (a) { F(); G(); return; }"),
        ("if ($C) { F(); $$$B }", "if (a) { F(); G(); }"),
        ("($A, $B) => { $$$C }", "(a, b) => { F(); }"),
        ("new[] { $$$A }", "new[] { 1, 2 }"),
    ] {
        let statement = if code.starts_with("if") {
            code.to_owned()
        } else {
            format!("x = {code};")
        };
        let text = format!("class A {{ void M() {{ {statement} }} }}");
        assert_eq!(
            find(Language::CSharp, pattern, &text),
            Ok(vec![code]),
            "{pattern}"
        );
    }
}

#[test]
fn a_statement_is_not_taken_for_a_member() {
    let text = "class A { total = 0; f() { total = 1; } }";
    assert_eq!(
        find(Language::JavaScript, "total = $A", text),
        Ok(vec!["total = 1"])
    );
}

#[test]
fn a_member_is_rewritten_with_one_semicolon() {
    let text = "class A { private int n = 1; }";
    for end in ["", ";"] {
        let pattern = format!("private int $N = $V{end}");
        let template = format!("long $N = $V{end}");
        assert_eq!(find(Language::Java, &pattern, text).unwrap().len(), 1);

        let result = rewrite_in(Language::Java, &pattern, &template, text);
        assert_eq!(result.unwrap(), "class A { long n = 1; }");
    }
}

#[test]
fn a_call_is_found_in_every_language() {
    for (language, text) in [
        (Language::C, "void f() { log(1); }"),
        (Language::Cpp, "void f() { log(1); }"),
        (Language::CSharp, "class A { void F() { log(1); } }"),
        (Language::Go, "package p\nfunc f() { log(1) }"),
        (Language::Java, "class A { void f() { log(1); } }"),
        (Language::JavaScript, "log(1); // log(2)"),
        (Language::Kotlin, "fun f() { log(1) }"),
        (Language::Lua, "log(1)"),
        (Language::Php, "<?php log(1);"),
        (Language::Python, "log(1); 'log(2)'"),
        (Language::Ruby, "log(1)"),
        (Language::Rust, "fn f() { log(1); }"),
        (Language::Swift, "log(1)"),
        (Language::TypeScript, "log(1)"),
    ] {
        assert_eq!(
            find(language, "log($A)", text),
            Ok(vec!["log(1)"]),
            "{language}"
        );
        assert_eq!(
            find(language, "log($$$)", text),
            Ok(vec!["log(1)"]),
            "{language}"
        );
    }
    assert_eq!(find(Language::Bash, "log $A", "log 1\n"), Ok(vec!["log 1"]));
}

#[test]
fn every_branch_of_a_directive_is_searched() {
    let body = "\n#if A\nlog(1);\n#elif B\nlog(2);\n#else\nlog(3);\n#endif\n";
    for (language, text) in [
        (Language::C, format!("void f() {{{body}}}")),
        (Language::Cpp, format!("void f() {{{body}}}")),
        (
            Language::CSharp,
            format!("class A {{ void F() {{{body}}} }}"),
        ),
        (Language::Swift, body.replace("elif", "elseif")),
    ] {
        let all = vec!["log(1)", "log(2)", "log(3)"];
        assert_eq!(find(language, "log($A)", &text), Ok(all), "{language}");
    }
}

#[test]
fn branches_of_c_sharp_are_matched_each_by_itself() {
    let in_method = |body| format!("class A {{ void F() {{\n{body}\n}} }}");
    let nested = in_method(
        "#if A\n#if B\nf(1);\n#else\nf(2);\n#endif\n#else // é\r\n#if C\nf(3);\n# else\nf(4);\n#endif\n#endif\nf(5);",
    );
    assert_eq!(
        find(Language::CSharp, "f($A)", &nested),
        Ok(vec!["f(1)", "f(2)", "f(3)", "f(4)", "f(5)"])
    );

    let values = in_method("f(\n#if A\n1\n#else\n-2\n#endif\n);");
    assert_eq!(find(Language::CSharp, "$A - $B", &values), Ok(vec![]));
    assert_eq!(find(Language::CSharp, "-$A", &values), Ok(vec!["-2"]));
}

#[test]
fn a_match_in_a_later_branch_is_not_rewritten_within_another() {
    let text = "class A { void F() { f(() => {\n#if A\nf(1);\n#else\nf(2);\n#endif\n}); f(3); } }";
    let whole = 0..text.len();
    let pattern = Pattern::new("f($A)").unwrap();
    let rewrites = pattern
        .rewrite(text, &[whole], Language::CSharp, "g($A)", later())
        .unwrap();

    let texts: Vec<_> = rewrites.iter().map(|it| &*it.text).collect();
    assert_eq!(
        texts,
        ["g(() => {\n#if A\nf(1);\n#else\nf(2);\n#endif\n})", "g(3)"]
    );
}

#[test]
#[rustfmt::skip]
fn a_rewrite_tells_of_code_that_its_pattern_does_not_name() {
    for (language, pattern, text, expected) in [
        (Language::JavaScript, "function $F($$$) { $$$ }", "async function f(a) { g(); }", Some("async")),
        (Language::JavaScript, "function $F($$$) { $$$ }", "function f(a) { async(); }", None),
        (Language::JavaScript, "f($_, $A, $A)", "f(a.b, c, c,)", None),
        (Language::JavaScript, "if ($C) $B", "if (a) b(); else c();", None),
        (Language::Python, r#"f("a\nb", $A)"#, r#"f("a\nb", f"{x}y")"#, None),
        (Language::Go, "if $C { a() }", "package p\nfunc f() { if c { a()\nreturn } }", Some("return")),
        (Language::Python, r#"f("\n")"#, r#"f("Total\n")"#, Some(r"Total\n")),
        (Language::Python, r#"f("\n")"#, r#"f("\n")"#, None),
        (Language::Python, "f($A)", r#"f("Total\n")"#, None),
        (Language::Rust, "g($A)", "fn f() { g(/* flag= */ true); }", None),
        (Language::Swift, "try $A", "let a = try? g()", Some("?")),
        (Language::Go, "make(chan $T)", "package p\nvar c = make(<-chan int)\n", Some("<-")),
        (Language::Lua, "if ok then return end", "if ok then return ok end", Some("ok")),
        (Language::Java, "private int $N;", "class A { private static int n; }", Some("static")),
        (Language::CSharp, "private int $N;", "class A { private int p, q; }", Some("q")),
    ] {
        let whole = 0..text.len();
        let rewrites = Pattern::new(pattern).unwrap().rewrite(text, &[whole], language, "x", later()).unwrap();
        let unnamed: Vec<_> = rewrites.into_iter().map(|it| it.unnamed.map(|bytes| &text[bytes])).collect();
        assert_eq!(unnamed, [expected], "{language}: {pattern}");
    }
}

#[test]
#[rustfmt::skip]
fn a_piece_of_code_is_an_error_and_not_a_member() {
    for (language, pattern, text) in [
        (Language::JavaScript, "catch ($E) { $$$B }", "try {} catch (e) { f(); }"),
        (Language::Java, "catch ($T $E) { $$$B }", "class A { void f() { try {} catch (E e) {} } }"),
        (Language::CSharp, "catch ($T $E) { $$$B }", "class A { void F() { try {} catch (E e) {} } }"),
        (Language::TypeScript, "g(n: number)", "class A { g(n: number) {} }"),
        (Language::TypeScript, "private $N: $T;", "class A { private n: T; }"),
    ] {
        let found = find(language, pattern, text);
        assert!(matches!(found, Err(PatternError::NotInLanguage { .. })), "{pattern}: {found:?}");
    }
}

#[test]
fn c_is_cut_only_between_definitions() {
    let text = "#ifdef A\n/* log(0);\n\n */\nvoid f()\n{\n\ta();\n\n\tlog(1);\n}\n#endif\n\nvoid g() { log(2); }\n";

    assert_eq!(
        find(Language::C, "log($A);", text),
        Ok(vec!["log(1);", "log(2);"])
    );
    assert_eq!(
        find(Language::C, "void $F() { a(); log($A); }", text)
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn a_bare_name_is_not_found_in_strings_or_comments() {
    assert_eq!(
        find(Language::Python, "f", "f('f') # f\nff\n"),
        Ok(vec!["f"])
    );
}

#[test]
fn nested_matches_are_found_but_only_the_outer_is_rewritten() {
    assert_eq!(
        find(Language::JavaScript, "f($A)", "f(f(1))"),
        Ok(vec!["f(f(1))", "f(1)"])
    );
    assert_eq!(rewrite("f($A)", "g($A)", "f(f(1))").unwrap(), "g(f(1))");
}

#[test]
fn a_mask_is_one_node_and_stays_whole() {
    let rewritten = rewrite("f($A, $B)", "f($B, $A)", "f([REDACTED:key:ab12], 1)");
    assert_eq!(rewritten.unwrap(), "f(1, [REDACTED:key:ab12])");
}

#[test]
fn a_template_cannot_use_what_was_not_captured() {
    for template in ["g($B)", "g($REST)", "g($$$A)", "g($$$)"] {
        let result = rewrite("f($A, $$$REST)", template, "f(1, 2)");
        assert!(
            matches!(result, Err(PatternError::Invalid(_))),
            "{template}"
        );
    }
}

#[test]
fn a_broken_pattern_is_an_error_and_not_a_miss() {
    for pattern in ["a(); b()", "f($A", ") (", "$$$A", &"(".repeat(5000)] {
        let result = find(Language::Python, pattern, "x = 1");
        assert!(
            matches!(result, Err(PatternError::NotInLanguage { .. })),
            "{pattern}: {result:?}"
        );
    }
}

#[test]
fn the_words_leave_out_variables() {
    assert_eq!(
        Pattern::new("$this->logger($A, $$$REST, $_)")
            .unwrap()
            .words(),
        ["logger", "this"]
    );
}

#[test]
fn matching_ends_at_the_deadline_and_keeps_to_its_stack() {
    let pattern = Pattern::new("$A == $A").unwrap();
    assert_eq!(
        pattern.find("a == a", Language::JavaScript, Instant::now()),
        Err(PatternError::TimedOut)
    );

    let deep = format!("{}1{}", "[".repeat(20_000), "]".repeat(20_000));
    let result = pattern.find(&format!("{deep} == {deep}"), Language::JavaScript, later());
    assert_eq!(result, Err(PatternError::TimedOut));
}
