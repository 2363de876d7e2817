//! Checks that each `#if` of C# has its `#endif`. The grammar takes them as they come.

use crate::flaw::Flaw;

pub(super) fn check(text: &str) -> Result<(), Flaw> {
    let mut open = Vec::new();
    let mut offset = 0;

    for line in text.split_inclusive('\n') {
        let code = line.trim_start_matches('\u{feff}').trim_start();
        let directive = code.strip_prefix('#').unwrap_or_default().trim_start();
        match directive.split(|it: char| !it.is_alphabetic()).next() {
            Some("if") => open.push(offset),
            Some(name @ ("elif" | "else" | "endif")) if open.is_empty() => {
                return Err(Flaw::new(offset, format!("`#{name}` has no `#if`")));
            }
            Some("endif") => _ = open.pop(),
            _ => {}
        }
        offset += line.len();
    }

    match open.pop() {
        Some(offset) => Err(Flaw::new(offset, "`#if` has no `#endif`")),
        None => Ok(()),
    }
}
