//! Finds code that a match holds, though its pattern neither shows nor captures it.
//!
//! ast-grep lets a match have further keywords and further last parts. `function $F() {}` matches an `async` function, and
//! `if $C { a() }` in Go a longer block. That suits a search, but a rewrite would delete them.

use std::{collections::HashMap, ops::Range};

use ast_grep_core::{Node, NodeMatch, matcher::PatternNode, meta_var::MetaVariable};

use super::dialect::Document;

/// Makes `$_` and `$$$` capture too, so that their code is known to be meant. No template can use such a name.
pub(super) fn capture_wildcards(node: &mut PatternNode, count: &mut usize) {
    match node {
        PatternNode::Internal { children, .. } => {
            for child in children {
                capture_wildcards(child, count);
            }
        }
        PatternNode::MetaVar { meta_var } => {
            *count += 1;
            let name = format!("_{count}");
            match meta_var {
                MetaVariable::Dropped(is_named) => {
                    *meta_var = MetaVariable::Capture(name, *is_named)
                }
                MetaVariable::Multiple => *meta_var = MetaVariable::MultiCapture(name),
                _ => {}
            }
        }
        PatternNode::Terminal { .. } => {}
    }
}

/// The first token within `replaced` that `pattern` does not account for.
pub(super) fn first_unnamed(
    found: &NodeMatch<Document>,
    pattern: &PatternNode,
    replaced: &Range<usize>,
) -> Option<Range<usize>> {
    let mut named: HashMap<String, usize> = HashMap::new();
    for token in named_tokens(found, pattern) {
        *named.entry(token).or_default() += 1;
    }

    for token in tokens_of(found).filter(|it| replaced.contains(&it.range().start)) {
        match named.get_mut(&*token.text()) {
            Some(count @ 1..) => *count -= 1,
            _ => return Some(token.range()),
        }
    }
    None
}

fn named_tokens(found: &NodeMatch<Document>, pattern: &PatternNode) -> Vec<String> {
    let captured = match pattern {
        PatternNode::Terminal { text, .. } => return vec![text.clone()],
        PatternNode::Internal { children, .. } => {
            return children
                .iter()
                .flat_map(|it| named_tokens(found, it))
                .collect();
        }
        PatternNode::MetaVar { meta_var } => match meta_var {
            MetaVariable::Capture(name, _) => {
                Vec::from_iter(found.get_env().get_match(name).cloned())
            }
            MetaVariable::MultiCapture(name) => found.get_env().get_multiple_matches(name),
            _ => Vec::new(),
        },
    };

    let tokens = captured.iter().flat_map(tokens_of);
    tokens.map(|it| it.text().into_owned()).collect()
}

/// Punctuation and comments are layout, which a pattern need not show. A `*` makes a generator.
fn tokens_of<'t>(node: &Node<'t, Document>) -> impl Iterator<Item = Node<'t, Document>> {
    node.dfs().filter(|it| {
        it.is_leaf()
            && !it.kind().contains("comment")
            && it
                .text()
                .contains(|it: char| it.is_alphanumeric() || it == '*')
    })
}
