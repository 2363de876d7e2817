//! What `grep` and `edit` can find of secrets and of their masks.

use serde_json::Value;

use crate::site::{NOTHING, Site, args, noise, private_key, token};

const NOT_COMPARED: &str = "masked_values_not_compared";

/// The same files, once searched from the disk and once from a complete index.
fn unindexed_and_indexed(files: &[(&str, &str)]) -> [Site; 2] {
    let mut unindexed = Site::with(files);
    unindexed.restart(|settings| settings.index = false);
    let mut indexed = Site::with(files);
    indexed.restart(|settings| settings.index = true);
    let has_index = cfg!(all(target_os = "linux", feature = "linux"));
    while has_index && !indexed.toolbox.engine().is_indexed() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    [unindexed, indexed]
}

#[test]
fn only_a_whole_long_secret_is_found() {
    let (long, short) = (token(1), noise(12, 2));
    let text = format!("port = 1\ntoken = {long} password=\"{short}\"\nend\n");
    let files = [
        ("d/conf", &*text),
        ("d/e/other.yml", &*format!("k: {}\n", token(3))),
        ("plain", "x\n"),
    ];
    for site in unindexed_and_indexed(&files) {
        for arguments in [
            args!(query: long),
            args!(query: long, context: 1),
            args!(query: format!("TOKEN = {long} pass"), ignore_case: true),
            args!(query: format!("{long} password"), multiline: true),
        ] {
            assert_eq!(site.hits(arguments.clone()), ["d/conf:2"]);
            let said = site.call("grep", arguments).text();
            assert!(
                said.contains("[REDACTED:github:") && !said.contains(&long[4..12]),
                "{said}"
            );
        }

        for arguments in [
            args!(query: long[1..]),
            args!(query: long[..long.len() - 1]),
            args!(query: long.to_lowercase(), ignore_case: true),
            args!(query: long, regex: true),
            args!(query: short),
            args!(query: format!("password=\"{short}\"")),
            args!(query: format!("{long} password=\"{short}\"")),
            args!(query: format!("{long} password=\"{}", &short[..1])),
            args!(query: token(9)),
        ] {
            let answer = site.ok("grep", arguments.clone());
            assert_eq!(answer["matches"], Value::Array(Vec::new()), "{arguments}");
            assert_eq!(answer[NOT_COMPARED], 3, "{arguments}");
        }
        assert_eq!(
            site.ok("grep", args!(query: short, file_glob: "*.yml"))[NOT_COMPARED],
            1
        );
        assert_eq!(
            site.ok("grep", args!(query: short, path: "d/conf"))[NOT_COMPARED],
            2
        );
        assert_eq!(
            site.ok("grep", args!(query: short, path: "plain"))[NOT_COMPARED],
            Value::Null
        );
    }
}

#[test]
fn a_whole_private_key_is_found() {
    let key = private_key(1);
    for site in unindexed_and_indexed(&[("f", &format!("x\n{key}"))]) {
        assert_eq!(site.hits(args!(query: key, multiline: true)), ["f:2"]);
    }
}

#[test]
fn many_files_are_read_again_only_for_a_query_that_may_be_after_a_secret() {
    let names: Vec<_> = (0..70).map(|number| format!("f{number}")).collect();
    let secret = token(1);
    let files: Vec<_> = names.iter().map(|name| (&**name, &*secret)).collect();
    let [unindexed, _] = unindexed_and_indexed(&files);
    assert_eq!(
        unindexed.ok("grep", args!(query: &secret[..12]))[NOT_COMPARED],
        70
    );
    assert_eq!(
        unindexed.ok("grep", args!(query: "open_file"))[NOT_COMPARED],
        "uncounted"
    );
}

#[test]
fn a_label_is_text_only_to_a_query_about_masks() {
    let site = Site::with(&[
        ("c.yml", &format!("password: \"{}\"\n", noise(24, 1))),
        ("notes", "A mask is like [REDACTED:jwt:01234567].\n"),
    ]);
    let line = site.text("c.yml");
    assert_eq!(site.hits(args!(query: "REDACTED")), ["notes:1"]);
    assert_eq!(
        site.hits(args!(query: "^pass.*REDACTED.*", regex: true)),
        NOTHING
    );
    for arguments in [
        args!(query: "[REDACTED:pass"),
        args!(query: "\\[REDACTED:p\\w+", regex: true),
        args!(query: line.trim_end()),
        args!(query: "^password: \"[^\"]+\"$", regex: true),
    ] {
        assert_eq!(site.hits(arguments), ["c.yml:1"]);
    }

    site.fails(
        "no_matches",
        "edit",
        args!(path: "c.yml", find: "REDACTED", replace: "x"),
    );
    site.ok(
        "edit",
        args!(path: "c.yml", find: "password:", replace: "db_password:"),
    );
    site.ok(
        "edit",
        args!(path: "c.yml", find: "\"(.*)\"", replace: "'$1'", regex: true),
    );
    site.has("c.yml", format!("db_password: '{}'\n", noise(24, 1)));
}

#[test]
fn replacing_all_covers_whole_secrets_and_counts_the_others() {
    let (long, short) = (noise(24, 1), noise(12, 2));
    let text = |value: &str| {
        format!("password := \"{value}\"\nwant := \"{value}\"\npin_password := \"{short}\"\n")
    };
    let other = format!("token := \"{}\"\n", noise(24, 3));
    let site = Site::with(&[
        ("a.go", &text(&long)),
        ("b.go", &text(&long)),
        ("c.go", &other),
    ]);

    let refusal = site.fails(
        "no_matches",
        "edit",
        args!(path: "a.go", find: short, replace: "x"),
    );
    assert_eq!(refusal[NOT_COMPARED], 2);
    site.fails(
        "ambiguous_match",
        "edit",
        args!(path: "a.go", find: long, replace: "x"),
    );

    let one = site.ok(
        "edit",
        args!(path: "a.go", find: long, replace: "changeme", occurrence: "all"),
    );
    assert_eq!(
        (&one["replaced_count"], &one[NOT_COMPARED]),
        (&2.into(), &1.into())
    );
    let all = site.ok(
        "edit",
        args!(file_glob: "*.go", find: long, replace: "changeme", occurrence: "all"),
    );
    assert_eq!(
        (&all["replaced_count"], &all[NOT_COMPARED]),
        (&2.into(), &3.into())
    );
    site.has("a.go", text("changeme"));
    site.has("b.go", text("changeme"));
}

#[test]
fn a_hunk_that_spells_out_a_secret_is_told_why_it_fails() {
    let secret = noise(12, 1);
    let site = Site::with(&[("c.yml", &format!("port: 1\npassword: {secret}\n"))]);
    let refusal = |guess: &str| {
        let patch = format!("@@ -1,2 +1,2 @@\n-port: 1\n+port: 2\n password: {guess}\n");
        site.fails("no_matches", "patch", args!(path: "c.yml", patch: patch))["message"].clone()
    };

    assert!(refusal(&secret).as_str().unwrap().contains("its mask"));
    assert_eq!(refusal(&secret), refusal(&noise(12, 2)));
}

#[test]
fn a_key_is_found_whatever_stands_beside_it() {
    let (key, other) = (noise(32, 1), noise(20, 2));
    let forms = [
        ("a.md", "Use token=§.\n".to_owned()),
        ("b.py", "body = \"api_key=§&x=1\"\n".into()),
        ("c.yml", format!("api_keys: §,{other}\n")),
        ("d.yml", "token: \"bot:§\"\n".into()),
    ];
    let texts = forms.each_ref().map(|(_, form)| form.replace('§', &key));
    let files: Vec<_> = forms
        .iter()
        .zip(&texts)
        .map(|(form, text)| (form.0, &**text))
        .collect();

    for site in unindexed_and_indexed(&files) {
        assert_eq!(
            site.hits(args!(query: key)),
            ["a.md:1", "b.py:1", "c.yml:1", "d.yml:1"]
        );
        assert_eq!(site.hits(args!(query: "&x=1")), ["b.py:1"]);
        for (name, _) in &forms {
            let seen = site.text(name);
            assert!(
                !seen.contains(&key[..8]) && !seen.contains(&other[..8]),
                "{seen}"
            );
        }

        let new = noise(32, 3);
        site.ok(
            "edit",
            args!(file_glob: "*", find: key, replace: new, occurrence: "all"),
        );
        for (name, form) in &forms {
            site.has(name, form.replace('§', &new));
        }
    }
}

#[test]
fn a_value_with_a_short_random_part_stays_one_mask() {
    let (key, short) = (noise(32, 1), noise(9, 2));
    for value in [
        format!("{key},{short}"),
        format!("{key}&{short}"),
        format!("{short}:{key}"),
    ] {
        let site = Site::with(&[("a.yml", &format!("password: {value}\n"))]);
        assert!(!site.text("a.yml").contains(&short), "{value}");
        let said = site.call("grep", args!(query: key)).text();
        assert!(said.contains("may be a part of one"), "{said}");
    }
}

#[test]
fn a_regex_finds_the_lines_that_it_matches_once_they_are_masked() {
    #[rustfmt::skip]
    const PARTS: &[&str] = &[
        "", "^", "$", r"\b", r"\B", ".", ".{26}", r"\S+", r"\W{3}", r"[^\w\s]", r"\w", r"\d{4}", "[a-z]{5}",
        r"\s", "=", "ghp_", " -p", "port",
    ];
    let (token, short) = (token(1), noise(10, 2));
    let mut site = Site::with(&[(
        "f",
        &format!("port = 8080\n\n{token}\nx {token} 1234\npassword={short}\nmysql -p{short} é\n"),
    )]);
    let mut blanked = site.text("f");
    let masks = regex_automata::meta::Regex::new(r"\[REDACTED:.*?\]").unwrap();
    for mask in masks.find_iter(&blanked.clone()) {
        blanked.replace_range(mask.range(), &"\x1A".repeat(mask.len()));
    }
    assert!(!blanked.contains(&short));

    site.restart(|settings| settings.index = false);
    for (first, second) in PARTS
        .iter()
        .flat_map(|it| PARTS[1..].iter().map(move |next| (it, next)))
    {
        let query = format!("{first}{second}");
        let regex = regex_automata::meta::Regex::new(&query).unwrap();
        let matching = (1..)
            .zip(blanked.lines())
            .filter(|(_, line)| regex.is_match(line));
        let expected: Vec<_> = matching.map(|(number, _)| format!("f:{number}")).collect();
        assert_eq!(
            site.hits(args!(query: query, regex: true)),
            expected,
            "{query}"
        );
    }
}

#[test]
fn a_large_file_is_read_again_only_for_a_query_that_may_be_after_a_secret() {
    let secret = token(1);
    let site = Site::with(&[(
        "log",
        &format!("{}{secret}\n", "all is well\n".repeat(400_000)),
    )]);
    let count =
        |query: &str| site.ok("grep", args!(query: query, path: "log"))[NOT_COMPARED].take();
    assert_eq!(count(&secret[..12]), 1);
    assert_eq!(count("open_file"), "uncounted");
}

#[test]
fn a_huge_file_is_not_read_again_for_any_query() {
    let secret = token(1);
    let log = format!("{}{secret}\n", "all is well\n".repeat(1_500_000));
    let site = Site::with(&[("log", &log)]);
    let reply = site.ok("grep", args!(query: &secret[..12], path: "log"));
    assert_eq!(reply[NOT_COMPARED], "uncounted");
    assert_eq!(site.hits(args!(query: secret)), ["log:1500001"]);
}

#[test]
fn a_huge_binary_file_does_not_spoil_the_count() {
    let secret = token(1);
    let site = Site::with(&[("conf", &secret), ("video", &"\0".repeat(17 << 20))]);
    assert_eq!(
        site.ok("grep", args!(query: &secret[..12]))[NOT_COMPARED],
        1
    );
}
