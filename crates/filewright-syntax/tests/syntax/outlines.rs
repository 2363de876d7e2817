use std::time::Instant;

use filewright_syntax::{LazyOutline, NoOutline, OutlineItem, enclosing, outline};

use crate::{check_symbol, later};

/// `expected` has each item's kind and name, after a dot for each item that holds it.
#[track_caller]
fn check(file_name: &str, text: &str, expected: &str) {
    let items = outline(text, file_name, later()).unwrap();
    let found: Vec<_> = items
        .iter()
        .map(|it| format!("{}{} {}", ".".repeat(it.depth), it.kind, it.name))
        .collect();

    assert_eq!(found.join(", "), expected);
}

#[test]
fn c_sharp() {
    check(
        "a.cs",
        "namespace N {\nstruct S {\n int P { get; }\n int x = 1;\n ~S() {}\n void F() { void L() {} }\n}\ndelegate void D();\n}\n",
        "module N, .struct S, ..property P, ..method ~S, ..method F, ...function L, .type D",
    );
}

#[test]
fn c_sharp_in_every_branch_of_a_directive() {
    check(
        "a.cs",
        "class A {\n#if X\n void F() {}\n#elif Y // é\r\n void G() {}\n  # else\n void H() {}\n#endif\n}\n",
        "class A, .method F, .method G, .method H",
    );
}

#[test]
fn c_sharp_branches_do_not_run_into_one_another() {
    for first in [
        "void F() {\n#if X\nif (a) {\n#else\nif (b) {\n#endif\n} }",
        "#if X\nvoid F(int a) {\n#else\nvoid F() {\n#endif\n}",
        "void F() { var endif = @\"\n#else\"; }",
    ] {
        let text = format!("class A {{\n{first}\nvoid G() {{}}\n}}\n");
        check("a.cs", &text, "class A, .method F, .method G");
    }
}

#[test]
fn kotlin() {
    check(
        "a.kt",
        "class A {\n constructor()\n fun f() {}\n}\ninterface I\nenum class E { X }\nobject O\nfun String.g() = 1\n",
        "class A, .method constructor, .method f, interface I, enum E, class O, function g",
    );
}

#[test]
fn swift() {
    check(
        "a.swift",
        "struct S {\n init() {}\n var p: Int { 1 }\n}\nextension S {\n func f() {}\n}\nprotocol P {\n func m()\n}\n",
        "struct S, .method init, .property p, impl S, .method f, interface P, .method m",
    );
}

#[test]
fn php() {
    check(
        "a.php",
        "<p>\n<?php\ntrait T { function m() {} }\nfunction f() {}\n",
        "trait T, .method m, function f",
    );
}

#[test]
fn ruby() {
    check(
        "Rakefile",
        "module M\n class A\n  def self.f; end\n end\nend\nRSpec.describe A do\n it 'adds' do\n end\nend\n",
        "module M, .class A, ..method f, test A, .test adds",
    );
}

#[test]
fn bash_and_lua() {
    check(
        "run",
        "#!/usr/bin/env bash\nf() { :; }\nfunction g { :; }\n",
        "function f, function g",
    );
    check(
        "a.lua",
        "function M:a() end\nlocal b = function() end\nlocal c = 1\nit('adds', function() end)\n",
        "function M:a, function b, test adds",
    );
}

#[test]
fn nested_functions_are_listed_and_local_variables_are_not() {
    check(
        "a.py",
        "def f():\n  x = 1\n  def g(): pass\n",
        "function f, .function g",
    );
    check(
        "a.rs",
        "fn f() {\n const X: u8 = 1;\n fn g() {}\n}\n",
        "function f, .function g",
    );
}

#[test]
fn prototypes_are_not_pointers_to_functions() {
    check(
        "a.h",
        "char *f(int);\nint (*p)(int);\nint x;\n",
        "prototype f",
    );
    check(
        "a.cc",
        "class A { void m(); };\nTEST(A, Adds) {}\n",
        "class A, .prototype m, test A.Adds",
    );
}

#[test]
fn wrapped_functions_and_test_blocks() {
    check(
        "a.tsx",
        "const A = React.memo(forwardRef(() => {\n const f = useCallback(() => 1);\n const v = useMemo(() => 1);\n}));\nconst all = xs.map(() => 1);\n",
        "function A, .function f",
    );
    check(
        "a.js",
        "describe('sum', () => {\n it.each([1])('adds', () => {});\n});\nconst o = { m() {} };\n",
        "test sum, .test adds, variable o, .method m",
    );
    check(
        "a.go",
        "package p\nfunc TestA(t *T) {\n\tt.Run(\"adds\", func(t *T) {})\n}\n",
        "function TestA, .test adds",
    );
}

#[test]
fn other_languages_go_by_indentation() {
    let elixir = "defmodule Shop do\n  # Adds.\n  def total(x) do\n    if x do\n      1\n    end\n  end\nend\n";
    check("a.ex", elixir, "block defmodule Shop, .block def total(x)");
    check_symbol(
        "a.ex",
        elixir,
        "Shop.total",
        &["# Adds.\n  def total(x) do\n    if x do\n      1\n    end\n  end"],
    );
    check_symbol(
        "a.dart",
        "void f(\n  int a,\n) {\n  g();\n}\nint x;\n",
        "f",
        &["void f(\n  int a,\n) {\n  g();\n}"],
    );
    assert_eq!(
        outline("a\n  b\n", "a.txt", later()),
        Err(NoOutline::UnknownLanguage)
    );
}

#[test]
fn an_env_file_shows_no_values() {
    check(".env.local", "A=\"one\n  two\"\n", "variable A");
}

#[test]
fn a_definition_comes_with_what_stands_above_it() {
    check_symbol(
        "a.py",
        "x = 1 # No.\n# Yes.\n@a\n@b(1)\ndef f(): pass\n",
        "f",
        &["# Yes.\n@a\n@b(1)\ndef f(): pass"],
    );
    check_symbol(
        "a.rs",
        "//! No.\n/// Yes.\n#[a]\nfn f() {}\n",
        "f",
        &["/// Yes.\n#[a]\nfn f() {}"],
    );
    check_symbol(
        "a.ts",
        "// No.\n\n/** Yes. */\nexport const f = () => 1;\n",
        "f",
        &["/** Yes. */\nexport const f = () => 1;"],
    );
    check_symbol(
        "a.rb",
        "class A\n  # Yes.\n  def f; end\nend\n",
        "A#f",
        &["# Yes.\n  def f; end"],
    );
    check_symbol(
        "a.cc",
        "template <class T>\nstruct S {};\n",
        "S",
        &["template <class T>\nstruct S {};"],
    );
}

#[test]
fn a_method_goes_by_its_type() {
    let rust = "struct A<T>(T);\nimpl<T> B for A<T> { fn f() {} }\nfn f() {}\n";
    check_symbol("a.rs", rust, "A", &["struct A<T>(T);"]);
    check_symbol("a.rs", rust, "A::f", &["fn f() {}"]);
    check_symbol(
        "a.go",
        "package p\nfunc (t *T[K]) M() {}\nfunc (u U) M() {}\n",
        "T.M",
        &["func (t *T[K]) M() {}"],
    );
    check_symbol(
        "a.cc",
        "class A { void m(); };\nvoid A::m() {}\n",
        "A.m",
        &["void A::m() {}"],
    );
    check_symbol(
        "A.java",
        "class A { void m() {} void m(int i) {} }",
        "m",
        &["void m() {}", "void m(int i) {}"],
    );
    check_symbol("a.py", "class A:\n  def m(): pass\n", "B.m", &[]);
}

#[test]
fn variables_and_fields_are_symbols() {
    check_symbol(
        "a.py",
        "def f(): pass\nf = cached(f)\n",
        "f",
        &["def f(): pass"],
    );
    check_symbol(
        "a.py",
        "LIMITS = {\n  1: 2,\n}\n",
        "LIMITS",
        &["LIMITS = {\n  1: 2,\n}"],
    );
    check_symbol(
        "a.c",
        "#define N 1\nstatic int t[] = { 1 };\n",
        "t",
        &["static int t[] = { 1 };"],
    );
    check_symbol(
        "a.cs",
        "class A { const int N = 1; }",
        "A.N",
        &["const int N = 1;"],
    );
    check_symbol("A.java", "class A { int n = 1; }", "A.n", &["int n = 1;"]);
}

#[test]
fn what_would_abort_a_scanner_is_not_parsed() {
    let stairs: String = (1..600)
        .map(|it| format!("if a:\n{}", " ".repeat(it)))
        .collect();
    let heredoc = format!("a = <<{}\nb\n", "A".repeat(300));

    for (file_name, text) in [
        ("a.kt", "\"${".repeat(600)),
        ("a.rb", heredoc),
        ("a.py", stairs + "'x'\n"),
    ] {
        assert_eq!(outline(&text, file_name, later()), Err(NoOutline::TimedOut));
    }
}

#[test]
fn parsing_ends_at_the_deadline() {
    assert_eq!(
        outline(&"f(1);\n".repeat(10_000), "a.js", Instant::now()),
        Err(NoOutline::TimedOut)
    );
}

#[test]
fn a_lazy_outline_encloses_each_line_as_the_whole_one_does() {
    let c = "#include <a.h>\n#define MAX(a, b) { \\\n  (a) }\n\nstruct point {\n  int x;\n  enum { A } kind;\n};\n\n\
        /* } */\nstatic int area(struct point *p)\n{\n  char *s = \"}\";\n\n#ifdef X\n  return 1;\n#endif\n}\n\
        int proto(void);\n\ntypedef struct __attribute__((packed)) {\n  int é;\n}\nname;\n\nint one(void) { return 1; }\n";
    let cpp = "namespace a\n{\nclass B {\n  void m() {\n  }\n};\n}\n\nvoid B::n()\n{\n  go();\n}\n";
    let unbalanced = "int f(void)\n{\n  return 1;\n}\n\n}\n";
    let python = "class A:\n  def m(s):\n    pass\nx = 1\n";

    let deadline = later();
    let summary = |item: &OutlineItem| {
        (
            item.name.clone(),
            item.kind,
            item.start_line..=item.end_line,
            item.depth,
        )
    };
    for (name, text) in [
        ("a.c", c),
        ("a.cpp", cpp),
        ("b.c", unbalanced),
        ("a.py", python),
    ] {
        let whole = outline(text, name, deadline).unwrap();
        let mut lazy = LazyOutline::new(text, name, deadline).unwrap();
        assert!(!whole.is_empty());
        for line in 1..=text.lines().count() as u64 {
            let expected = enclosing(&whole, line).map(summary);
            assert_eq!(
                lazy.enclosing(line, deadline).map(summary),
                expected,
                "{name}:{line}"
            );
        }
    }
}
