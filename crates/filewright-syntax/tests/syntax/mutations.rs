//! No text may make a parser panic, or give ranges that are not in it.

use filewright_syntax::{new_fault, qualified_name, select, symbols};

use crate::later;

const SEEDS: [(&str, &str); 9] = [
    (
        "a.json",
        "{\"é\": [1, {\"b\": \"\\u00e9\"}], /* c */ \"d\": -1.5e3}\n",
    ),
    (
        "a.yaml",
        "# c\né: &x\n  - b: |\n      t\n  - [1, {c: *x}]\n? k\n: v\n---\n- - 1\n",
    ),
    (
        "a.toml",
        "é.b = 1\n# c\n[[t]]\nx = { y = [1, [2]] }\n[t.u]\n\"z\" = '''\n'''\n",
    ),
    (
        "a.py",
        "@d\ndef é(a):\n    '''x'''\n    if a: # c\n        return f'{a[\"b\"]}' \\\n\n",
    ),
    (
        "a.cc",
        "#if A\n// é\nint f() { R\"x(a)x\"; 'c'; 1'0; }\n#else\n/* c */\n#endif\n",
    ),
    (
        "a.cs",
        "class É {\n#if A\nvoid F() {}\n#elif é\n#if B\nint a;\n#else\nint é() => 1;\n#endif\n#else\n#endif\n}\n",
    ),
    ("a.rs", "/// é\nm! { impl A { fn f() {} } }\n\nfn g() {}\n"),
    (
        "a.ts",
        "it('é', () => {});\n\nexport const f = memo(() => [REDACTED:a:b]);\n",
    ),
    ("a.ex", "# é\ndef f(\n  a\n) {\n  x\n}\n"),
];
const PIECES: [&str; 16] = [
    "", "\n", "\n\n", " ", "\t", "\r", "é", "\u{a0}", "\"", "'", "\\", "{", "]", ":", "- ", "#",
];

#[test]
fn mutated_files_are_survived() {
    let mut state = 1_u64;
    let mut below = |limit: usize| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize % limit
    };

    for (file_name, seed) in SEEDS {
        for _ in 0..600 {
            let mut text = seed.to_owned();
            for _ in 0..=below(3) {
                let start = text.floor_char_boundary(below(text.len() + 1));
                let end = text.floor_char_boundary(start + below(4));
                text.replace_range(start..end, PIECES[below(PIECES.len())]);
            }

            let lines = text.lines().count().max(1) as u64;
            for (before, after) in [(seed, &*text), ("", &text)] {
                let fault = new_fault(before, after, file_name, later());
                assert!(fault.is_none_or(|it| it.line <= lines), "{text:?}");
            }
            assert_eq!(
                new_fault(&text, &text, file_name, later()),
                None,
                "{text:?}"
            );

            let items = symbols(&text, file_name, later()).unwrap();
            assert!(items.is_sorted_by_key(|it| it.start_line), "{text:?}");
            for (index, item) in items.iter().enumerate() {
                assert!(text.get(item.bytes.clone().unwrap()).is_some(), "{text:?}");
                assert!(select(&items, &qualified_name(&items, index)).is_sorted());
            }
        }
    }
}
