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

/// The first token within `replaced` that `pattern` does not account for. `source` is the pattern's text.
pub(super) fn first_unnamed(
    found: &NodeMatch<Document>,
    pattern: &PatternNode,
    source: &str,
    replaced: &Range<usize>,
) -> Option<Range<usize>> {
    let mut named: HashMap<String, usize> = HashMap::new();
    for token in named_tokens(found, pattern) {
        *named.entry(token).or_default() += 1;
    }

    for token in tokens_of(found).filter(|it| replaced.contains(&it.range().start)) {
        match named.get_mut(&*token.text()) {
            // A parsed pattern keeps only the escapes of such a string.
            _ if is_text_with_escapes(&token) && source.contains(&*token.text()) => {}
            Some(count @ 1..) => *count -= 1,
            _ if token.ancestors().any(|it| is_comment(&it)) => {}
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

/// Separators, brackets and comments are layout, which a pattern need not show.
fn tokens_of<'t>(node: &Node<'t, Document>) -> impl Iterator<Item = Node<'t, Document>> {
    let is_layout = |it: char| it.is_whitespace() || ",;()[]{}\\".contains(it);
    node.dfs()
        .filter(|it| it.is_leaf() || is_text_with_escapes(it))
        .filter(move |it| !is_comment(it) && !it.text().chars().all(is_layout))
}

/// In Python, the text around an escape is no node of its own.
fn is_text_with_escapes(node: &Node<Document>) -> bool {
    node.kind() == "string_content" && !node.is_leaf()
}

fn is_comment(node: &Node<Document>) -> bool {
    node.kind().contains("comment")
}
