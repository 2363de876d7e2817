//! What comes first, for small projects that show one signal each.

use filewright_ranking::{Digest, Format, Index, Query, Selection, Shortlist};

/// Each hit as `path:lines owner.name`, and its excerpt.
fn search_with_excerpts(files: &[(&str, &str)], query: &str) -> Vec<(String, String)> {
    let mut index = Index::default();
    let digests: Vec<_> = files
        .iter()
        .map(|(path, text)| Digest::new(text, Format::of(path)))
        .collect();
    let ids: Vec<_> = files
        .iter()
        .zip(&digests)
        .map(|((path, _), digest)| index.add(path, digest))
        .collect();
    let position = |id| {
        ids.iter()
            .position(|&it| it == id)
            .expect("a hit is in one of the files")
    };

    let Some(query) = Query::new(query) else {
        return Vec::new();
    };
    let shortlist = Shortlist::new(query, &Selection::new(&index, &ids), 10);
    let mut found = Vec::new();
    for hit in shortlist.rank(|id| Some(&digests[position(id)])) {
        let (path, text) = files[position(hit.file)];
        let (first, last) = hit.lines.clone().into_inner();
        let lines: Vec<_> = text.split('\n').collect();
        let excerpt = shortlist.excerpt(&hit, &lines[first as usize - 1..last as usize].join("\n"));

        let name: Vec<_> = [hit.owner, hit.name].into_iter().flatten().collect();
        let heading = format!("{path}:{first}-{last} {}", name.join("."));
        found.push((heading.trim_end().to_owned(), excerpt));
    }
    found
}

fn search(files: &[(&str, &str)], query: &str) -> Vec<String> {
    search_with_excerpts(files, query)
        .into_iter()
        .map(|(heading, _)| heading)
        .collect()
}

#[track_caller]
fn check_first(files: &[(&str, &str)], query: &str, expected: &str) {
    let found = search(files, query);
    assert!(
        found.first().is_some_and(|it| it.starts_with(expected)),
        "{query}: {found:?}"
    );
}

#[test]
fn a_cmake_list_is_code_despite_its_extension() {
    assert_eq!(Format::of("lib/CMakeLists.txt"), Format::Code);
    assert_eq!(Format::of("lib/notes.txt"), Format::Prose);
}

#[test]
fn a_passage_is_a_whole_definition_with_its_comments() {
    for (path, text, expected) in [
        (
            "a.py",
            "class A:\n    x = 1\n\n    @cached\n    def target(self):\n        \"\"\"\ndef no():\n\"\"\"\n        return 1\n\ny = 2\n",
            "a.py:4-9 A.target",
        ),
        (
            "a.rs",
            "impl A {\n    /// Doc.\n    #[inline]\n    fn target<T>()\n    where\n        T: B,\n    {\n    }\n    fn other() {}\n}\n",
            "a.rs:2-8 A.target",
        ),
        (
            "a.c",
            "int x;\n\n/*\n * Doc.\n */\nstatic int\ntarget(void)\n{\nout:\n\tf(x);\n}\n\nint y;\n",
            "a.c:3-11 target",
        ),
        (
            "a.h",
            "int x;\ntypedef struct {\n\tint a;\n} target;\nint y;\n",
            "a.h:2-4 target",
        ),
        (
            "a.cs",
            "namespace N\n{\n    class A\n    {\n        [Test]\n        void target()\n        {\n        }\n        int y;\n    }\n}\n",
            "a.cs:5-8 A.target",
        ),
        (
            "a.rb",
            "class A\n  # Doc.\n  def target\n    1\n  end\n  attr :y\nend\n",
            "a.rb:2-5 A.target",
        ),
        (
            "a.hs",
            "-- Doc.\ntarget :: Int -> Int\ntarget 0 = 1\ntarget n = n\nother = 2\n",
            "a.hs:1-4 target",
        ),
        (
            "a.md",
            "# One\n\n```\n# target\n```\n\n## target\n\nText.\n\n## Three\n",
            "a.md:7-9 target",
        ),
        (
            "a.rst",
            "One\n===\n\ntarget\n------\n\nText.\n",
            "a.rst:4-7 target",
        ),
    ] {
        assert_eq!(search(&[(path, text)], "target")[0], expected);
    }
}

#[test]
fn a_name_finds_its_definition_before_any_use() {
    let uses = "parse_header(line)\n".repeat(30);
    let files = [
        ("parse_header.py", &*uses),
        (
            "README.md",
            "# parse_header\n\nCall parse_header to parse a header.\n",
        ),
        (
            "a/b/wire.py",
            "class Request:\n    def parse_header(self):\n        pass\n",
        ),
    ];
    for query in [
        "parse_header",
        "parse_header()",
        "parseHeader",
        "parse_haeder",
        "pars_headr",
        "Request.parse_header",
    ] {
        check_first(&files, query, "a/b/wire.py:2-3 Request.parse_header");
    }
}

#[test]
fn the_owner_and_the_case_choose_among_definitions() {
    let files = [
        (
            "a.py",
            "class Order:\n    def total(self):\n        return total(total)\n\ndef basket():\n    pass\n",
        ),
        (
            "b.py",
            "class Basket:\n    def total(self):\n        pass\n",
        ),
    ];
    check_first(&files, "Basket.total", "b.py:2-3");
    check_first(&files, "Order::total", "a.py:2-3");
    check_first(&files, "Basket", "b.py:1-1");
    check_first(&files, "basket", "a.py:5-6");
}

#[test]
fn a_part_of_a_name_or_path_finds_the_file() {
    let files = [
        ("src/web_urldispatcher.py", "x = 1\n"),
        ("src/config.py", ""),
        ("src/router/index.js", "y\n"),
        ("src/main.py", "import config\n"),
        ("tools/main.py", "z = 1\n"),
        ("src/link.test.ts", "z\n"),
    ];
    for (query, expected) in [
        ("dispatch", "src/web_urldispatcher.py"),
        ("the configuration", "src/config.py:1-1"),
        ("router", "src/router/index.js"),
        ("index.js", "src/router/index.js"),
        ("tools/main.py", "tools/main.py"),
        ("link.test.ts", "src/link.test.ts"),
    ] {
        check_first(&files, query, expected);
    }
}

#[test]
fn tests_examples_and_generated_files_fall_unless_asked_for() {
    let text = "def expire_session():\n    pass\n";
    let generated = format!("# Generated. DO NOT EDIT.\n{text}");
    let files = [
        ("a.py", &*generated),
        ("examples/b.py", text),
        ("tests/c.py", text),
        ("z/d.py", text),
    ];
    check_first(&files, "how do sessions expire", "z/d.py");
    check_first(&files, "tests of expiring sessions", "tests/c.py");
    check_first(&files, "example of expiring sessions", "examples/b.py");
}

#[test]
fn tests_are_known_by_their_names_too() {
    let tests: String = (0..3)
        .map(|number| format!("def test_expiry_{number}():\n    expire(session)\n"))
        .collect();
    check_first(
        &[
            ("checks.py", &tests),
            ("z.py", "def close():\n    expire(session)\n"),
        ],
        "expire a session",
        "z.py",
    );

    let inline = "fn close() { expire(session); }\nmod tests {\n    fn sessions_expire() { expire(session); }\n}\n";
    check_first(&[("a.rs", inline)], "expire a session", "a.rs:1-1 close");
}

#[test]
fn words_meet_their_short_and_joined_forms() {
    let files = [
        ("a.c", "int ctx;\n"),
        ("b.c", "int threadpool;\n"),
        ("c.c", "int time_out;\n"),
    ];
    check_first(&files, "the context", "a.c");
    check_first(&files, "thread pool", "b.c");
    check_first(&files, "the timeout", "c.c");
    assert_eq!(search(&files, "how are invoices mailed"), [""; 0]);
}

#[test]
fn prose_is_found_beside_code_and_in_any_script() {
    let files = [
        ("billing.py", "def send(invoice):\n    return invoice\n"),
        ("de.md", "# Größe\n\nÄnderungen der Größe.\n"),
        (
            "terms.md",
            "# Terms\n\nNone.\n\n# Payment\n\nAn invoice is mailed monthly.\n",
        ),
        (
            "zh.md",
            "# 其他\n\n票据和发现。\n\n# 账单\n\n发票每月寄出。\n",
        ),
    ];
    check_first(&files, "when are invoices mailed", "terms.md:5-7 Payment");
    check_first(&files, "änderungen", "de.md");
    check_first(&files, "发票什么时候寄出", "zh.md:5-7");
}

#[test]
fn a_report_is_led_by_its_title_and_its_last_frame() {
    let text = "def run():\n    pass\n";
    let files = [
        ("app/cart.py", text),
        ("app/pay.py", text),
        ("old/pay.py", text),
        ("app/tax.py", "def round_cents():\n    pass\n"),
    ];
    let traceback = "It crashes\n\nFile \"/site/app/cart.py\", line 1, in run\nFile \"C:\\site\\app\\pay.py\", line 1, in run\n";
    check_first(&files, traceback, "app/pay.py");
    check_first(
        &files,
        "Cents are rounded down\n\nI run it.\nThen I pay.\n",
        "app/tax.py",
    );
}

#[test]
fn a_report_is_not_led_by_its_form() {
    let files = [
        ("a.py", "def describe(platform, browser):\n    pass\n"),
        ("b.py", "def close(basket):\n    pass\n"),
    ];
    for form in [
        "<!--\nDescribe your platform and browser.\n-->",
        "**Describe the platform and browser**",
        "### Platform and browser",
        "platform: 5.10\nbrowser version 91.0",
    ] {
        let report = format!("It hangs\n\n{form}\nThe basket stays.\n");
        check_first(&files, &report, "b.py");
    }
}

#[test]
fn a_quoted_error_finds_the_file_that_prints_it() {
    let pieces = "fail('the basket has')\nfail('has no room')\n\ndef other():\n    fail('room for one more item')\n";
    let whole = "fail('the basket has no room for one more item')\nfail(code)\n\ndef other():\n    fail(code)\n";
    let report = "It stops\n\n```\nValueError: the basket has no room for one more item\n```\n";
    check_first(&[("a.py", pieces), ("b.py", whole)], report, "b.py");
}

#[test]
fn a_report_is_about_the_product_and_its_logic() {
    let text = "def discount(price):\n    return price\n";
    let commented = "# def discount(price):\n#     return price\n";
    let report = "Wrong price\n\nThe price is off.\nIt was right.\n";
    for other in [
        ("scripts/a.py", text),
        ("shop/a.old", text),
        ("shop/a.py", commented),
    ] {
        let files = [other, ("shop/b.py", text), ("shop/c.py", "price\n")];
        let found = search(&files, report);
        let rank = |path| found.iter().position(|it| it.starts_with(path));
        assert!(rank("shop/b.py") < rank(other.0), "{found:?}");
    }
}

#[test]
fn a_report_keeps_out_of_a_folder_that_it_does_not_name() {
    let text = "def rename_column():\n    pass\n";
    let files = [("db/oracle/schema.py", text), ("db/schema.py", text)];
    let report = |title| format!("{title}\n\nThe schema loses a column.\nI rename it.\n");
    check_first(&files, &report("Data is lost"), "db/schema.py");
    check_first(
        &files,
        &report("Data is lost on Oracle"),
        "db/oracle/schema.py",
    );
}

#[test]
fn a_test_that_is_like_a_report_speaks_for_its_subject() {
    let code = "def apply(price):\n    return price\n";
    let test = "def test_expiry():\n    assert apply(expired_coupon) == price\n";
    let report = "Expired coupon changes the price\n\nI apply it.\nIt should do nothing.\n";
    for (test_path, expected) in [
        ("tests/test_basket.py", "shop/basket.py"),
        ("tests/test_order.py", "shop/order.py"),
    ] {
        let files = [
            ("shop/basket.py", code),
            ("shop/order.py", code),
            (test_path, test),
        ];
        let found = search(&files, report);
        let first_source = found.iter().find(|it| it.starts_with("shop/"));
        assert!(
            first_source.is_some_and(|it| it.starts_with(expected)),
            "{found:?}"
        );
    }
}

#[test]
fn an_identifier_in_a_report_outweighs_words_that_only_meet() {
    let files = [
        ("a.py", "run(retry, delay, queue, done, size)\n"),
        ("b.py", "run(retry, done, delay, queue, size)\n"),
    ];
    let report = |words| format!("It hangs\n\nI changed {words}.\nNothing helps.\n");
    check_first(&files, &report("retry_delay and queue size"), "a.py");
    check_first(&files, &report("retry delay and queue_size"), "b.py");
}

#[test]
fn a_title_leads_to_the_file_that_is_densest_in_its_words() {
    let text =
        |coupons: usize| "run(coupon)\n".repeat(coupons) + &"run(other)\n".repeat(80 - coupons);
    let (some, many) = (text(14), text(70));
    let files = [
        ("a.py", &*(some + "run(basket)\n")),
        ("b.py", &*many),
        ("c.py", "run(basket)\n"),
    ];
    check_first(
        &files,
        "Coupon is lost\n\nSee the basket.\nIt was there.\n",
        "b.py",
    );
}

#[test]
fn much_source_code_does_not_crowd_out_the_page_that_a_report_quotes() {
    let paths: Vec<_> = (0..60).map(|number| format!("m{number}/code.py")).collect();
    let code = "if ready:\n    run(value)\n".repeat(20);
    let mut files: Vec<_> = paths.iter().map(|path| (&**path, &*code)).collect();
    files.push(("a.md", "The repeat value of a timer is zero.\n"));
    let report = "Timer\n\nIt says that the repeat value of a timer is zero.\nWhy?\n";
    let found = search(&files, report);
    assert!(found.iter().any(|it| it.starts_with("a.md")), "{found:?}");
}

#[test]
fn a_workflow_that_runs_tests_is_no_test() {
    let text = "matrix: [jruby, truffleruby]\n";
    let files = [("ci/test.yaml", text), ("ci/tidy.yaml", text)];
    check_first(&files, "the jruby matrix", "ci/test.yaml");
}

#[test]
fn a_constant_late_in_a_long_table_is_not_taken_for_a_slip() {
    let define = |number| format!("#define PORT{number}_MASK {number}\n");
    let table: String = (0..600).map(define).collect();
    let files = [("ports.h", &*table), ("few.h", &*define(90))];
    check_first(&files, "PORT590_MASK", "ports.h:591-591");
}

#[test]
fn the_first_results_come_from_different_files() {
    let many: String = (0..20)
        .map(|number| format!("def retry_{number}():\n    retry(delay)\n"))
        .collect();
    let found = search(
        &[("a.py", &many), ("b.py", "def wait():\n    retry(delay)\n")],
        "retry delay",
    );
    assert_eq!(found.len(), 10);
    assert!(
        found[0].starts_with("a.py") && found[1].starts_with("b.py"),
        "{found:?}"
    );
}

#[test]
fn an_excerpt_has_the_definition_and_the_lines_that_matched() {
    let filler = "    step()\n".repeat(10);
    let long = format!(
        "    log('{}refund {}')\n",
        "é ".repeat(200),
        "x ".repeat(200)
    );
    let text = format!("def cancel(order):\n{filler}{long}{filler}");

    let (_, excerpt) = &search_with_excerpts(&[("a.py", &text)], "the refund")[0];
    assert!(
        excerpt.starts_with("def cancel(order):\nstep()\n"),
        "{excerpt}"
    );
    assert!(
        excerpt.contains("\n…\n…") && excerpt.contains("é refund x") && excerpt.len() < 320,
        "{excerpt}"
    );
}

#[test]
fn no_text_or_query_causes_a_panic() {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "\n", "\n", "\n", " ", " ", "    ", "\t", "(", ")", "{", "}", "<", ">", "[", "]", ":", "::", ".", ";", "=", " = ",
        "=>", "@", "#", "# ", "/*", "*/", "\"\"\"", "```", "---", "/", "\\", "`", "-", "$", "*", "é", "İ", "请", "\u{a0}",
        "\r", "class ", "struct ", "func ", "fun ", "impl ", " for ", "const ", "pub", "template", "typedef ", "#define ",
        "end", "total", "HTTPs", "__x", "retrying", "0x1", "index", "<!--", "-->", "**", "Error ", "1.2",
    ];
    let mut state = 1u64;
    let mut text_of = |length| -> String {
        let mut piece = |_| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            PIECES[(state >> 33) as usize % PIECES.len()]
        };
        (0..length).map(&mut piece).collect()
    };

    let mut hits = 0;
    for round in 0..400 {
        let (text, path, query) = (text_of(400), text_of(4), text_of(1 + round % 12));
        hits += search(&[("a.c", &text), ("a.md", &text), (&path, &text)], &query).len();
    }
    assert!(hits > 400);
}

#[test]
fn a_long_line_does_not_exhaust_the_stack() {
    for piece in ["A_B(1) ", "class "] {
        let text = format!("@a {}\n", piece.repeat(200_000));
        let files = [("a.py", &*text), ("b.py", "def total(): pass\n")];
        check_first(&files, "total", "b.py");
    }
}

#[test]
fn a_package_named_example_is_no_example() {
    let text = "class Cart {\n  int discount() { return price * rate; }\n}\n";
    let own = "src/main/java/com/example/demo/Cart.java";
    let files = [
        (
            "README.md",
            "# Cart\nThe cart has a discount on the price.\n",
        ),
        ("samples/src/main/java/Cart.java", text),
        (own, text),
    ];
    check_first(&files, "discount on price", own);
}
