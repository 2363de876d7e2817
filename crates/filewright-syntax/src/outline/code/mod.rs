//! Walks the syntax tree of source code, and collects its definitions.
//!
//! `definitions` tells which nodes define something, `names` what they call it, and `test_blocks`
//! finds the calls that stand for tests. The walk adds the text that belongs to each: a wrapper such
//! as `export`, and the comments and decorators above.

mod definitions;
mod names;
mod test_blocks;

use std::{ops::Range, time::Instant};

use tree_sitter::{Node, Tree};

use super::{ItemKind, NoOutline, Part};
use crate::{
    branches::each_tree,
    language::Language,
    lines::begins_line,
    tree::{self, Walk, text_of},
};

const MACROS_WITHIN_MACROS: usize = 3;
/// A comment with one of these, in the first lines of a file, speaks of the whole file.
const NOTICES: [&str; 5] = [
    "Copyright",
    "SPDX-License-Identifier",
    "-*-",
    "coding: ",
    "frozen_string_literal:",
];
const NOTICE_LINES: usize = 5;

pub(super) fn definitions(
    text: &str,
    language: Language,
    deadline: Instant,
) -> Result<Vec<Part>, NoOutline> {
    collect(text, language, deadline, MACROS_WITHIN_MACROS)
}

/// Where a node stands.
#[derive(Clone, Copy)]
struct Context<'t> {
    text: &'t str,
    language: Language,
    /// The innermost definition that holds it.
    outer: Option<ItemKind>,
    /// Whether it lies in a body of statements, where variables are local.
    is_local: bool,
}

/// A definition or an unnamed function that the walk is inside of.
struct Scope<'t> {
    inside: Context<'t>,
    end: usize,
}

/// A comment, a decorator or an attribute.
struct Remark {
    bytes: Range<usize>,
    is_comment: bool,
    /// It is a licence, an encoding or the like.
    is_notice: bool,
}

/// `macro_levels` is how many levels of macro calls may still be entered.
fn collect(
    text: &str,
    language: Language,
    deadline: Instant,
    macro_levels: usize,
) -> Result<Vec<Part>, NoOutline> {
    let grammar = tree::grammar(language).ok_or(NoOutline::UnknownLanguage)?;
    let mut parts = Vec::new();

    each_tree(text, language, &grammar, deadline, |tree, fresh| {
        let found = parts_of(&tree, text, language, deadline, macro_levels).ok()?;
        parts.extend(found.into_iter().filter(|it| fresh.holds(&it.bytes)));
        Some(())
    })
    .ok_or(NoOutline::TimedOut)?;

    Ok(parts)
}

fn parts_of(
    tree: &Tree,
    text: &str,
    language: Language,
    deadline: Instant,
    macro_levels: usize,
) -> Result<Vec<Part>, NoOutline> {
    let top = Context {
        text,
        language,
        outer: None,
        is_local: false,
    };
    let mut walk = Walk::new(tree);
    let mut parts = Vec::new();
    let mut scopes: Vec<Scope> = Vec::new();
    let mut remarks = Vec::new();

    loop {
        let node = walk.node();
        while scopes.pop_if(|it| it.end <= node.start_byte()).is_some() {}
        let mut context = scopes.last().map_or(top, |scope| scope.inside);
        let end = node.end_byte();
        let mut may_enter = true;

        if let Some(remark) = remark_at(node, text) {
            remarks.push(remark);
            may_enter = false;
        } else if let Some(mut part) = part_at(node, context) {
            part.bytes = with_remarks(with_wrappers(node, &walk.ancestors, text), &remarks, text);
            context.outer = Some(part.kind);
            context.is_local = matches!(
                part.kind,
                ItemKind::Function | ItemKind::Method | ItemKind::Property | ItemKind::Test
            );
            // What looks like a function within a function of C is the use of a macro.
            may_enter = !(context.is_local && language.has_preprocessor());
            scopes.push(Scope {
                inside: context,
                end,
            });
            parts.push(part);
        } else if definitions::is_unnamed_function(node) {
            context.is_local = true;
            scopes.push(Scope {
                inside: context,
                end,
            });
        } else if macro_levels > 0 && is_macro_body(node, &walk.ancestors, text) {
            let start = node.start_byte() + 1;
            for mut part in collect(&text[start..end - 1], language, deadline, macro_levels - 1)? {
                part.start += start;
                part.bytes = part.bytes.start + start..part.bytes.end + start;
                parts.push(part);
            }
        }

        if !walk.advance(may_enter) {
            return Ok(parts);
        }
    }
}

fn part_at(node: Node, context: Context) -> Option<Part> {
    if !node.is_named() {
        return None;
    }

    let (name, kind) = match test_blocks::title_of(node, context) {
        Some(title) => (title, ItemKind::Test),
        None => {
            let kind = definitions::kind_of(node, context)?;
            (names::name_of(node, context)?, kind)
        }
    };
    Some(Part {
        alias: names::alias_of(node, &name, context.text),
        name,
        kind,
        start: node.start_byte(),
        bytes: node.byte_range(),
        declares_several: names::declares_several(node),
        is_minor: kind == ItemKind::Variable,
    })
}

fn remark_at(node: Node, text: &str) -> Option<Remark> {
    let is_comment = match node.kind() {
        "comment" | "line_comment" | "block_comment" | "multiline_comment" => true,
        "decorator" | "attribute_item" => false,
        _ => return None,
    };

    // These speak of the file, not of what follows them.
    let own = text_of(node, text).trim_end();
    let is_of_file = own.starts_with("//!") || own.starts_with("#!");
    (!is_of_file).then(|| Remark {
        bytes: node.start_byte()..node.start_byte() + own.len(),
        is_comment,
        is_notice: is_comment
            && node.start_position().row < NOTICE_LINES
            && NOTICES.iter().any(|it| own.contains(it)),
    })
}

/// The bytes of a definition with the likes of `export const` before it, and `;` after it.
fn with_wrappers(node: Node, ancestors: &[Node], text: &str) -> Range<usize> {
    let mut whole = node;
    for parent in ancestors.iter().rev() {
        let is_wrapper = match parent.kind() {
            "export_statement"
            | "ambient_declaration"
            | "template_declaration"
            | "expression_statement" => true,
            "lexical_declaration"
            | "variable_declaration"
            | "type_declaration"
            | "const_declaration"
            | "var_declaration" => parent.named_child_count() == 1,
            _ => false,
        };
        if !is_wrapper {
            break;
        }
        whole = *parent;
    }

    // That of `const a = 1, b = 2;` is not `b`'s.
    let has_semicolon = whole.kind() != "variable_declarator"
        && text.as_bytes().get(whole.end_byte()) == Some(&b';');
    whole.start_byte()..whole.end_byte() + usize::from(has_semicolon)
}

/// Takes in the decorators before `bytes`, and the comments that no blank line parts from them.
fn with_remarks(mut bytes: Range<usize>, remarks: &[Remark], text: &str) -> Range<usize> {
    let before = remarks.partition_point(|remark| remark.bytes.end <= bytes.start);
    // Plain comments that follow a notice are the rest of it.
    let mut start_below_notice = bytes.start;

    for remark in remarks[..before].iter().rev() {
        let gap = text.get(remark.bytes.end..bytes.start).unwrap_or_default();
        if !gap.trim_start().is_empty() {
            break;
        }
        let is_apart = gap.matches('\n').count() > 1 || !begins_line(text, remark.bytes.start);
        if remark.is_comment && is_apart {
            break;
        }
        if remark.is_notice {
            return start_below_notice..bytes.end;
        }

        let own = &text[remark.bytes.clone()];
        if !remark.is_comment || own.starts_with("/*") || own.starts_with("///") {
            start_below_notice = remark.bytes.start;
        }
        bytes.start = remark.bytes.start;
    }

    bytes
}

/// Whether a node is the braces of a Rust macro call. The grammar leaves them unparsed, though in
/// the likes of `cfg_feature! { … }` they hold definitions.
fn is_macro_body(node: Node, ancestors: &[Node], text: &str) -> bool {
    let own = text_of(node, text);

    node.kind() == "token_tree"
        && ancestors
            .last()
            .is_some_and(|it| it.kind() == "macro_invocation")
        && own.starts_with('{')
        && own.ends_with('}')
}
