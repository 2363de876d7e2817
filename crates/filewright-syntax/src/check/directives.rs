//! Checks that each `#if` of C# has its `#endif`. The grammar takes them as they come.

use std::time::Instant;

use super::{Change, grammar::LONGEST_PARSED};
use crate::{
    flaw::Flaw,
    language::Language,
    tree::{self, Walk},
};

pub(super) fn new_flaw(change: Change, language: Language, deadline: Instant) -> Option<Flaw> {
    // This parses the whole file, so it is kept for changes that may add or drop a directive.
    let signs = |text: &str| text.matches('#').count();
    if language != Language::CSharp || signs(change.before) == signs(change.after) {
        return None;
    }
    change.first_flaw(|text| unpaired(text, deadline).map_or(Ok(()), Err))
}

fn unpaired(text: &str, deadline: Instant) -> Option<Flaw> {
    if text.len() > LONGEST_PARSED {
        return None;
    }
    let grammar = tree::grammar(Language::CSharp)?;
    let tree = tree::parse(text, Language::CSharp, &grammar, deadline)?;
    let mut walk = Walk::new(&tree);
    let mut open = Vec::new();

    loop {
        let node = walk.node();
        match node.kind() {
            "preproc_if" => open.push(node.start_byte()),
            "preproc_endif" if open.is_empty() => {
                return Some(Flaw::new(node.start_byte(), "`#endif` has no `#if`"));
            }
            "preproc_endif" => _ = open.pop(),
            _ => {}
        }
        if !walk.advance(true) {
            return Some(Flaw::new(open.pop()?, "`#if` has no `#endif`"));
        }
    }
}
