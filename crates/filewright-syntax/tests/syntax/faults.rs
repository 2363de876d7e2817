use filewright_syntax::new_fault;

use crate::later;

/// `text` marks the change as `«old→new»`. `line` is where a new error is expected, if anywhere.
#[track_caller]
fn check(file_name: &str, text: &str, line: Option<u64>) {
    let [head, old, new, tail] = text.split(['«', '→', '»']).collect::<Vec<_>>()[..] else {
        panic!("no change is marked");
    };
    let fault = new_fault(
        &[head, old, tail].concat(),
        &[head, new, tail].concat(),
        file_name,
        later(),
    );

    assert_eq!(fault.as_ref().map(|it| it.line), line, "{fault:?}");
}

#[test]
fn a_dropped_bracket_is_noticed() {
    check(
        "a.rs",
        "fn a() {}\n\nfn f() {\n  g(1«)→»;\n}\n\nfn b() {}\n",
        Some(4),
    );
    check("a.py", "x = 1\ng(1«)→»\ny = 2\n", Some(2));
    check(
        "a.c",
        "int f(void)\n{\n\teach(p) {\n\t\tg(1«)→»;\n\t}\n}\n",
        Some(4),
    );
    check("a.php", "<?php\n\nfunction f() {\n  g(1«)→»;\n}\n", Some(4));
}

#[test]
fn a_directive_of_c_sharp_needs_its_partner() {
    check(
        "a.cs",
        "class A {\n«→/*\n# if this fails, retry\n*/\n»}\n",
        None,
    );
    check("a.cs", "class A { string s = @\"«→\n#else\n»\"; }\n", None);
    check("a.cs", "class A {\n#if X\nint a;\n«#endif\n→»}\n", Some(2));
    check(
        "a.cs",
        "class A {\n«#if X\n→»int a;\n#else\n#endif\n}\n",
        Some(4),
    );
    check("a.cs", "\u{feff}«→#if X\n# endif\n»class A {}\n", None);
}

#[test]
fn a_change_in_a_long_class_is_judged_rightly() {
    let head = format!(
        "class A {{\n{}",
        "  void f() {\n    g();\n  }\n\n".repeat(200)
    );

    check(
        "A.java",
        &(head.clone() + "  void h() {\n    g(«1→2»);\n  }\n}\n"),
        None,
    );
    check(
        "A.java",
        &(head.clone() + "  void h() {\n    g(1«)→»;\n  }\n}\n"),
        Some(803),
    );
    check(
        "A.java",
        &(head + "  void h() {\n    g(1);«\n  }→»\n}\n"),
        Some(804),
    );
}

#[test]
fn an_old_error_is_not_new() {
    check(
        "a.c",
        "int a = 1);\n\nvoid f()\n{\n\tG(1«)→»;\n}\n",
        Some(5),
    );
    check("a.js", "f(;\ng(«1→2»);\n", None);
    check("a.js", "f(«1→2» 3);\n", None);
    check("a.js", "f(1 2);\n\nfunction g() { h(1«)→»; }\n", Some(3));
    check("a.json", "{\"a\": «1→22»,,}", None);
    check("a.json", "{\"a\": 1«→,»,\n\"b\" 2}", Some(1));
    check("a.py", "a\n«  →»b\nc\n  d\n", None);
}

#[test]
fn macros_are_no_errors_in_c() {
    check(
        "a.c",
        "«→static int __init f(void)\n{\n\tlist_for_each(p, &l) {\n\t\tg(struct s, 1);\n\t}\n}\n»",
        None,
    );
    check(
        "a.c",
        "«→#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\n#error don't (\nchar c = '(';\n»",
        None,
    );
    check("a.cc", "«→auto s = R\"x(\")x\"; int n = 1'000;\n»", None);
    check(
        "a.c",
        "int f(void)\n{\n\tint a = 1«;→»\n\treturn a;\n}\n",
        Some(3),
    );
}

#[test]
fn known_gaps_of_grammars_are_no_errors() {
    check(
        "a.c",
        "«→int f(void)\n{\n\twalk(&list, p)\n\t\tg(p);\n}\n»",
        None,
    );
    check(
        "a.swift",
        "«→func f() -> R {\n    return .success(())\n}\n»",
        None,
    );
}

#[test]
fn what_looks_like_code_in_a_string_is_text() {
    check(
        "a.rs",
        "const A: &str = \"\n\nfn f() { g(1«)→»; }\n\nfn h() {}\";\n",
        None,
    );
}

#[test]
fn indentation_of_python() {
    check("a.py", "def f():\n    a()\n«→  »    b()\n", Some(3));
    check("a.py", "def f():\n    a()\n«  →»  b()\n", Some(3));
    check("a.py", "if a:\n«    →»b()\n", Some(2));
    check("a.py", "if a:\n        b()\n«        →\t»c()\n", Some(3));
    check("a.py", "def f():\n    a()\n«    →»return 1\n", Some(3));
    check(
        "a.py",
        "try:\n    a()\n«    →»b()\nexcept E:\n    pass\n",
        Some(3),
    );
    check("a.py", "def f():\n«    pass\n→»", Some(1));
}

#[test]
fn valid_python_passes() {
    let text = "@a\nasync def f(x: int,\n y):  # it's (\n    '''a\n  b:\n'''\n  # c\n    s = f\"{x[\"(\"]}\" \\\n + '\\''\n    \
        for a in b:\n        if a: continue\n        else: break\n    else:\n        return {1:\n2}\n";
    check("a.py", &format!("«→{text}»"), None);
}

#[test]
fn json_keeps_its_dialect() {
    check("a.json", "{\n\"a\": 1«→,»\n}\n", Some(2));
    check("a.json", "[«1→01»]", Some(1));
    check("a.json", "// c\n{\"a\": 1«→,»}\n", None);
    check("a.json", "// c\n{\"a\": 1«}→»\n", Some(2));
    check("tsconfig.json", "{«→/* c */»}", None);
}

#[test]
fn yaml_and_toml() {
    check("a.yaml", "a:\n  b: 1\n« →» c: 2\n", Some(3));
    check("a.yaml", "a: 1\n«b→a»: 2\n", Some(2));
    check("a.yaml", "a: «1→!Ref [REDACTED:key:ab12]x»\n", None);
    check("a.yaml", "«→{{- if .A }}\na: 1\n{{- end }}\n»", None);
    check("a.toml", "a = 1\n«b→a» = 2\n", Some(2));
    check("a.toml", "[a«]→»\n", Some(1));
}
