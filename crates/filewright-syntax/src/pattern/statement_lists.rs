//! Lets `$$$A` stand for statements in C#, where a name alone is no statement.
//!
//! The variable is parsed as a call, and then takes that call's place in the pattern.

use ast_grep_core::{
    matcher::PatternNode::{self, Internal, MetaVar, Terminal},
    meta_var::MetaVariable,
};

/// Gives `None` if no list in `source` stands where a statement could.
pub(super) fn spell_as_calls(source: &str) -> Option<String> {
    let mut parts = source.split("$$$");
    let mut result = parts.next()?.to_owned();

    for part in parts {
        let rest = part.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '_');
        let name = &part[..part.len() - rest.len()];
        let is_statement = result.trim_end().ends_with(['{', ';', '}']);
        let call = if is_statement { "();" } else { "" };
        result += &format!("$$${name}{call}{rest}");
    }

    (result != source).then_some(result)
}

/// Undoes [`spell_as_calls`] in the parsed pattern.
pub(super) fn restore(node: &mut PatternNode) {
    if let Some(list) = called_list(node) {
        *node = list.clone();
    } else if let Internal { children, .. } = node {
        children.iter_mut().for_each(restore);
    }
}

/// The `$$$A` of a statement `$$$A();`.
fn called_list(statement: &PatternNode) -> Option<&PatternNode> {
    if let Internal { children, .. } = statement
        && let [Internal { children: call, .. }, Terminal { text, .. }] = &children[..]
        && text == ";"
        && let [callee @ MetaVar { meta_var }, _] = &call[..]
        && let MetaVariable::Multiple | MetaVariable::MultiCapture(_) = meta_var
    {
        return Some(callee);
    }
    None
}
