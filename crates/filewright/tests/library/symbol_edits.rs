#![cfg(feature = "outlines")]

use serde_json::json;

use crate::site::{Site, args, token};

/// Replaces the definition of `symbol`.
#[track_caller]
fn check(name: &str, before: &str, symbol: &str, replace: &str, after: &str) {
    let site = Site::with(&[(name, before)]);
    site.ok("edit", args!(path: name, symbol: symbol, replace: replace));
    site.has(name, after);
}

#[test]
fn a_symbol_narrows_find() {
    let site = Site::with(&[("a.py", "def f():\n    x = 1\ndef g():\n    x = 1\n")]);

    site.ok(
        "edit",
        args!(path: "a.py", symbol: "g", find: "    x = 1\n", replace: "    x = 2\n"),
    );
    site.has("a.py", "def f():\n    x = 1\ndef g():\n    x = 2\n");
    site.fails(
        "no_matches",
        "edit",
        args!(path: "a.py", symbol: "f", find: "2", replace: "3"),
    );
    site.fails(
        "no_matches",
        "edit",
        args!(path: "a.py", symbol: "h", find: "2", replace: "3"),
    );
}

#[test]
fn a_new_definition_gets_the_old_indentation() {
    let before = "class A:\r\n    @old\r\n    def f(): pass\r\n\r\n    x = 1\r\n";
    let after = "class A:\r\n    def g():\r\n        pass\r\n\r\n    x = 1\r\n";
    for new in [
        "    def g():\n        pass\n",
        "def g():\n    pass",
        "def g():\n        pass",
    ] {
        check("a.py", before, "A.f", new, after);
    }

    for new in ["fn f() {\n    1\n}", "fn f() {\n        1\n    }"] {
        check(
            "a.rs",
            "impl A {\n    fn f() {}\n}\n",
            "A::f",
            new,
            "impl A {\n    fn f() {\n        1\n    }\n}\n",
        );
    }
}

#[test]
fn an_entry_keeps_its_comma_and_its_dash() {
    let json = "{\n \"a\": 1,\n \"b\": 2\n}";
    check(
        "a.json",
        json,
        "a",
        "\"a\": 3",
        "{\n \"a\": 3,\n \"b\": 2\n}",
    );
    check(
        "a.json",
        json,
        "a",
        " \"a\": 3,\n",
        "{\n \"a\": 3,\n \"b\": 2\n}",
    );
    check("a.json", json, "a", "", "{\n \"b\": 2\n}");
    check("a.json", json, "b", "", "{\n \"a\": 1\n}");

    let yaml = "s:\n  - a: 1\n    b: 2\n";
    check(
        "a.yml",
        yaml,
        "s[0].a",
        "  - a: 3\n",
        "s:\n  - a: 3\n    b: 2\n",
    );
    check(
        "a.yml",
        yaml,
        "s[0].a",
        "a:\n  c: 3",
        "s:\n  - a:\n      c: 3\n    b: 2\n",
    );
    check(
        "a.yml",
        yaml,
        "s[0]",
        "- c: 1\n  d: 2",
        "s:\n  - c: 1\n    d: 2\n",
    );
}

#[test]
fn an_overloaded_symbol_is_not_guessed_at() {
    let site = Site::with(&[("a.cc", "void f(int) {}\nvoid f(char) {}\n")]);

    let error = site.fails(
        "ambiguous_match",
        "edit",
        args!(path: "a.cc", symbol: "f", replace: ""),
    );
    assert_eq!(error["lines"], json!([1, 2]));
}

#[test]
fn a_definition_that_someone_else_changed_is_read_before_it_is_replaced() {
    let site = Site::with(&[("a.py", "def f(): pass\n")]);
    site.text("a.py");
    site.put("a.py", "def f(): theirs()\n");
    let edit = args!(path: "a.py", symbol: "f", replace: "def f(): mine()");

    site.fails("file_changed", "edit", edit.clone());
    site.ok("read", args!(path: "a.py", symbol: "f"));
    site.ok("edit", edit);
}

#[test]
fn lines_move_in_one_call() {
    let site = Site::with(&[("a", "1\n2\n3"), ("b", "x\r\ny\r\n")]);

    site.ok(
        "edit",
        json!({"edits": [
            {"path": "b", "start_line": 2, "end_line": 1, "replace_from": "a:2-3"},
            {"path": "a", "start_line": 2, "end_line": 3, "replace": ""},
        ]}),
    );
    site.has("b", "x\r\n2\r\n3\r\ny\r\n");
    assert_eq!(site.text("a"), "1");
    site.ok("edit", args!(path: "b", find: "x", replace_from: "a:1"));
    site.has("b", "1\r\n2\r\n3\r\ny\r\n");
}

#[test]
fn lines_are_copied_only_if_they_are_there_and_may_be_shown() {
    let site = Site::with(&[
        ("a", "1\n"),
        ("keys", &format!("{}\n", token(1))),
        (".env", "A=1\n"),
        ("old", "1\n"),
    ]);
    site.text("old");
    site.put("old", "0\n1\n");

    for (code, source) in [
        ("invalid_argument", "a"),
        ("invalid_argument", "a:0-1"),
        ("invalid_argument", "a:1-2"),
        ("path_denied", ".env:1-1"),
        ("redacted_text", "keys:1-1"),
        ("file_changed", "old:1-1"),
    ] {
        site.fails(
            code,
            "edit",
            args!(path: "a", start_line: 1, replace_from: source),
        );
    }
}

#[test]
fn a_pattern_is_rewritten_with_the_files_line_ends_and_secrets() {
    let secret = token(1);
    let site = Site::with(&[(
        "a.js",
        &format!("f('{secret}',\r\n  g(1));\r\n// f(1, 2)\r\nf(3, 4);\r\n"),
    )]);
    let mut edit = args!(path: "a.js", find: "f($A, $B)", replace: "f($B, $A)", syntax: true);

    site.fails("ambiguous_match", "edit", edit.clone());
    edit["occurrence"] = "all".into();
    site.ok("edit", edit);
    site.has(
        "a.js",
        format!("f(g(1), '{secret}');\r\n// f(1, 2)\r\nf(4, 3);\r\n"),
    );
}

#[test]
fn a_pattern_that_cannot_work_is_refused() {
    let site = Site::with(&[("a.py", "f(1)\n"), ("a.txt", "f(1)\n")]);

    for (path, find, replace) in [
        ("a.py", "f($A)", "$B"),
        ("a.py", "f(); g()", ""),
        ("a.txt", "f($A)", ""),
    ] {
        site.fails(
            "invalid_argument",
            "edit",
            args!(path: path, find: find, replace: replace, syntax: true),
        );
    }
}

#[test]
fn a_glob_rewrites_a_pattern_in_every_language_that_has_it() {
    let site = Site::with(&[
        ("a.py", "f(\n  1)\n"),
        ("b.js", "f(2);\n"),
        ("c.js", "f(1, 2);\n"),
        ("d.md", "f(3)\n"),
    ]);

    let result = site.ok(
        "edit",
        args!(file_glob: "*", find: "f($A)", replace: "g($A)", syntax: true, occurrence: "all"),
    );
    assert_eq!(
        (&result["file_count"], &result["passed_over"]),
        (&json!(2), &json!(null))
    );
    site.has("a.py", "g(1)\n");
    site.has("b.js", "g(2);\n");
}

#[test]
fn each_entry_has_its_own_kind_and_glob() {
    let site = Site::with(&[
        ("a.py", "old(1)  # old\n"),
        ("b.py", "'old'\n"),
        ("c.md", "v1 old\n"),
    ]);

    site.ok(
        "edit",
        json!({"occurrence": "all", "edits": [
            {"file_glob": "*.py", "find": "old", "replace": "new", "syntax": true},
            {"file_glob": "*.md", "find": r"v(\d)", "replace": "version $1", "regex": true},
            {"path": "a.py", "find": "(1)", "replace": "(2)"},
        ]}),
    );
    site.has("a.py", "new(2)  # old\n");
    site.has("b.py", "'old'\n");
    site.has("c.md", "version 1 old\n");
}

#[test]
fn what_shares_a_line_with_a_definition_stays() {
    for (name, before, symbol, replace, after) in [
        (
            "a.json",
            r#"{"a": {"b":1}}"#,
            "a",
            r#""a": {"b":2}"#,
            r#"{"a": {"b":2}}"#,
        ),
        (
            "a.js",
            "class A { f() { 1 } }",
            "A.f",
            "f() { 2 }",
            "class A { f() { 2 } }",
        ),
        ("a.js", "const a = 1, b = 2;\n", "b", "", "const a = 1;\n"),
        ("a.json", "{\"a\": 1\n, \"b\": 2}", "a", "", "{ \"b\": 2}"),
        (
            "a.c",
            "int a; /* c */ int b;\n",
            "a",
            "",
            " /* c */ int b;\n",
        ),
        ("a.c", "int a; /* c\n d */\n", "a", "", " /* c\n d */\n"),
        ("a.c", "int a; /* c */\nint b;\n", "a", "", "int b;\n"),
    ] {
        check(name, before, symbol, replace, after);
    }
}

#[test]
fn a_notice_at_the_top_is_no_part_of_the_first_definition() {
    for (name, notice, definition) in [
        (
            "a.js",
            "// Copyright me\n// MIT\n",
            "/** Doc. */\nfunction f() {}\n",
        ),
        ("a.c", "// SPDX-License-Identifier: MIT\n", "void f() {}\n"),
        ("a.py", "# -*- coding: utf-8 -*-\n", "@old\ndef f(): pass\n"),
    ] {
        check(name, &[notice, definition].concat(), "f", "", notice);
    }
}

#[test]
fn the_lines_of_a_string_are_not_indented() {
    for (name, before, replace, after) in [
        (
            "a.py",
            "class A:\n  def f(): pass\n",
            "def f():\n  \"\"\"Doc\n  more\"\"\"\n  return \"\"\"x\ny\"\"\"",
            "class A:\n  def f():\n    \"\"\"Doc\n    more\"\"\"\n    return \"\"\"x\ny\"\"\"\n",
        ),
        (
            "a.js",
            "class A {\n  f() {}\n}\n",
            "f() {\n  return `x\ny`;\n}",
            "class A {\n  f() {\n    return `x\ny`;\n  }\n}\n",
        ),
        (
            "a.rs",
            "impl A {\n  fn f() {}\n}\n",
            "fn f() {\n    \"x\ny\"\n  }",
            "impl A {\n  fn f() {\n    \"x\ny\"\n  }\n}\n",
        ),
        (
            "a.rb",
            "class A\n  def f\n  end\nend\n",
            "def f\n  <<X\nx\nX\nend",
            "class A\n  def f\n    <<X\nx\nX\n  end\nend\n",
        ),
    ] {
        check(name, before, "A.f", replace, after);
    }
}

#[test]
fn a_rename_says_where_the_old_name_is_left() {
    let site = Site::with(&[
        ("a.js", "const total = 1;\nf({ total });\n"),
        ("b.js", "const total = 'total'; // total\n"),
    ]);
    let rename = |path: &str| {
        site.ok(
            "edit",
            args!(path: path, syntax: true, find: "total", replace: "sum", occurrence: "all"),
        )
    };

    assert_eq!(
        rename("a.js")["warning"],
        "`total` is still in a.js line 2, as a field, a shorthand or the like"
    );
    assert!(rename("b.js")["warning"].is_null());
}

#[test]
fn a_rewrite_that_would_lose_unnamed_code_is_refused() {
    let text = "function a() { x(); }\nasync function b() { await y(); }\n";
    let site = Site::with(&[("a.js", text)]);
    let (find, replace) = ("function $F() { $$$B }", "const $F = () => { $$$B };");

    let error = site.fails(
        "invalid_argument",
        "edit",
        args!(file_glob: "*.js", syntax: true, find: find, replace: replace, occurrence: "all"),
    );
    assert!(
        error.to_string().contains("line 2 holds `async`"),
        "{error}"
    );
    site.has("a.js", text);

    site.ok(
        "edit",
        args!(path: "a.js", symbol: "a", syntax: true, find: find, replace: replace),
    );
    site.has(
        "a.js",
        "const a = () => { x(); };\nasync function b() { await y(); }\n",
    );
}

#[test]
fn a_value_without_its_key_is_refused() {
    for (name, text, replace) in [
        ("a.yml", "b:\n  k: v\n", "http://w"),
        ("a.json", r#"{"b": {"k": 1}}"#, r#""a: b""#),
        ("a.toml", "[b]\nk = 1\n", "{ a = 1 }"),
    ] {
        let site = Site::with(&[(name, text)]);
        site.fails(
            "invalid_argument",
            "edit",
            args!(path: name, symbol: "b.k", replace: replace),
        );
        site.has(name, text);
    }

    check("a.yml", "s:\n  - a: 1\n", "s[0]", "- x", "s:\n  - x\n");
    check("a.yml", "a: 1\n", "a", "# a: 1", "# a: 1\n");
}

#[test]
fn lines_are_moved_into_a_new_file_as_one_change() {
    let site = Site::with(&[("old.py", "x = 1\ny = 2\nz = 3")]);
    let edits = json!([
        {"path": "new.py", "start_line": 1, "end_line": 0, "replace_from": "old.py:3"},
        {"path": "new.py", "start_line": 1, "end_line": 0, "replace_from": "old.py:1"},
        {"path": "old.py", "start_line": 1, "end_line": 1, "replace": ""},
    ]);
    site.ok("edit", args!(edits: edits));
    site.has("new.py", "z = 3\nx = 1\n");
    site.has("old.py", "y = 2\nz = 3");

    site.ok("undo", args!());
    site.fails("path_not_found", "read", args!(path: "new.py"));
    site.has("old.py", "x = 1\ny = 2\nz = 3");
}

#[test]
fn no_other_edit_creates_a_file() {
    let token = token(1);
    let site = Site::with(&[("old.py", &format!("x = 1\ntoken = '{token}'\n"))]);
    let copy = |path: &str, source: &str| args!(path: path, start_line: 1, end_line: 0, replace_from: source);

    let typed = args!(path: "new.py", start_line: 1, end_line: 0, replace: "x = 1");
    site.fails("path_not_found", "edit", typed);
    let over_lines = args!(path: "new.py", start_line: 1, end_line: 1, replace_from: "old.py:1");
    site.fails("path_not_found", "edit", over_lines);
    site.fails("parent_not_found", "edit", copy("no/new.py", "old.py:1"));
    site.fails("binary_file", "edit", copy("new.docx", "old.py:1"));
    site.fails("redacted_text", "edit", copy("new.py", "old.py:2"));
    site.fails("path_not_found", "read", args!(path: "new.py"));
}

#[test]
fn a_statement_with_several_names_is_not_replaced_by_one_of_them() {
    for (name, text) in [
        ("a.c", "int a = 1, b = 2;\n"),
        ("a.java", "class A { int a, b; }\n"),
        ("a.go", "package p\nvar a, b = 1, 2\n"),
        ("a.py", "a = b = 1\n"),
    ] {
        let site = Site::with(&[(name, text)]);
        site.fails(
            "invalid_argument",
            "edit",
            args!(path: name, symbol: "a", replace: ""),
        );
        site.has(name, text);
    }
}
