//! Parses the code that the grammar of C# passes over.
//!
//! That grammar reads the first branch of an `#if`, and takes the rest for one token. Branches cannot be read one after
//! another, since each may open the same brace. So the text is parsed again, with the branches that were read made blank.

use std::{borrow::Cow, ops::Range, time::Instant};

use tree_sitter::Tree;

use crate::{
    language::Language,
    lines::line_end,
    tree::{self, Walk},
};

/// The bytes that a tree is the first to have as code, in order.
pub(crate) struct Fresh(Vec<Range<usize>>);

impl Fresh {
    pub fn holds(&self, bytes: &Range<usize>) -> bool {
        let at = self.0.partition_point(|it| it.end < bytes.end);
        self.0.get(at).is_some_and(|it| it.start <= bytes.start)
    }
}

/// Gives `take` as many trees as show all the code of `text`, which in other languages is one. All have the offsets of
/// `text`. Gives `None` if `take` or [`tree::parse`] does.
pub(crate) fn each_tree(
    text: &str,
    language: Language,
    grammar: &tree_sitter::Language,
    deadline: Instant,
    mut take: impl FnMut(Tree, &Fresh) -> Option<()>,
) -> Option<()> {
    let mut text = Cow::Borrowed(text);
    let mut fresh = Fresh(Vec::from_iter(Some(0..text.len())));

    while !fresh.0.is_empty() {
        let tree = tree::parse(&text, language, grammar, deadline)?;
        let next = if language == Language::CSharp && text.contains("endif") {
            advance_branches(&tree, text.to_mut())
        } else {
            Vec::new()
        };
        take(tree, &fresh)?;
        fresh = Fresh(next);
    }

    Some(())
}

/// Blanks each first branch that hides no more code, with the `#else` or `#elif` that ends it. Gives what that lays open.
fn advance_branches(tree: &Tree, text: &mut String) -> Vec<Range<usize>> {
    let mut walk = Walk::new(tree);
    let mut branch_starts = Vec::new();
    let mut last_hidden = 0;
    let mut opened = Vec::new();

    loop {
        let node = walk.node();
        match node.kind() {
            "preproc_if" => branch_starts.push(node.end_byte()),
            "preproc_endif" => _ = branch_starts.pop(),
            "preproc_else" => {
                if let Some(&start) = branch_starts.last()
                    && last_hidden < start
                    && let Some(sign) = text[node.byte_range()].find('#')
                {
                    let end = line_end(text, node.start_byte() + sign);
                    blank(text, start..end);
                    opened.push(node.byte_range());
                }
                last_hidden = node.start_byte();
            }
            _ => {}
        }
        if !walk.advance(true) {
            return opened;
        }
    }
}

fn blank(text: &mut String, bytes: Range<usize>) {
    let blanks: String = text[bytes.clone()]
        .bytes()
        .map(|it| if it == b'\n' { '\n' } else { ' ' })
        .collect();
    text.replace_range(bytes, &blanks);
}
