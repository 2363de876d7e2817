//! Compares the errors that a grammar finds before and after a change.

use std::{collections::HashSet, ops::Range, time::Instant};

use tree_sitter::Node;

use super::{Change, Flaw};
use crate::{
    language::Language,
    lines::{indent_of, line_end, line_start},
    tree::{self, Walk},
};

/// No more than this is parsed at once. It takes about a tenth of a second.
pub(super) const LONGEST_PARSED: usize = 1 << 20;
/// Up to this size, the definitions around a change are parsed without trying less first.
const SHORT: usize = 2 << 10;
/// How much of the text around an error is looked at, on either side.
const NEARBY: usize = 200;

pub(super) fn new_flaw(change: Change, language: Language, deadline: Instant) -> Option<Flaw> {
    // Most changes are sound, and the code around one shows that at a fraction of the cost.
    let window = match language {
        // Without its opening tag, PHP is mere text.
        Language::Php => 0..change.after.len(),
        _ => change.top_level(),
    };
    let is_clean = |text| complaints(text, language, deadline).is_some_and(|it| it.is_empty());
    if window.len() > SHORT
        && language != Language::Php
        && let Some(block) = change.inner_block().map(|it| change.within(&it))
        && is_clean(block.after)
        && is_clean(block.before)
    {
        return None;
    }
    let mut flaw = compare(change.within(&window), language, deadline)?;

    // The window may have begun within a string or a comment, so the whole file has the last word.
    if window.len() < change.after.len() && change.after.len() <= LONGEST_PARSED {
        return compare(change, language, deadline);
    }
    flaw.offset += window.start;
    Some(flaw)
}

/// An error in a syntax tree.
struct Complaint {
    bytes: Range<usize>,
    message: String,
}

fn compare(change: Change, language: Language, deadline: Instant) -> Option<Flaw> {
    let new = complaints(change.after, language, deadline)?;
    if new.is_empty() {
        return None;
    }

    // A grammar may blame other text for an old error once its surroundings change.
    let old = complaints(change.before, language, deadline)?;
    let blamed = |all: &[Complaint]| all.iter().map(|it| it.bytes.len()).sum::<usize>();
    let extent = change.extent();
    let has_spread = blamed(&new) > blamed(&old) + extent.len() + NEARBY;
    if new.len() <= old.len() && (!has_spread || language.has_preprocessor()) {
        return None;
    }

    let known: HashSet<_> = old.iter().map(|it| it.identity(change.before)).collect();
    let complaint = new
        .into_iter()
        .filter(|it| !known.contains(&it.identity(change.after)))
        .filter(|it| !language.has_preprocessor() || it.is_plain_c(change.after, &extent))
        .filter(|it| language != Language::Python || !it.is_of_outdent(change.after))
        .min_by_key(|it| it.bytes.start.abs_diff(extent.start))?;

    // Of a long stretch that could not be parsed, the changed line is the one to look at.
    let offset = extent
        .start
        .clamp(complaint.bytes.start, complaint.bytes.end);
    Some(Flaw::new(offset, complaint.message))
}

/// Gives `None` for a text that is not code, or takes too long to parse.
fn complaints(text: &str, language: Language, deadline: Instant) -> Option<Vec<Complaint>> {
    if text.len() > LONGEST_PARSED {
        return None;
    }

    // Some grammars want the last line to be ended.
    let tree = tree::parse(
        &format!("{text}\n"),
        language,
        &tree::grammar(language)?,
        deadline,
    )?;
    let mut walk = Walk::new(&tree);
    let mut all = Vec::new();

    loop {
        let node = walk.node();
        // Swift's grammar wants a `!` within the empty tuple.
        if node.is_error() || node.is_missing() && node.kind() != "!" {
            all.push(Complaint {
                bytes: node.start_byte().min(text.len())..node.end_byte().min(text.len()),
                message: message_for(node),
            });
        }
        if !walk.advance(node.has_error()) {
            return Some(all);
        }
    }
}

fn message_for(node: Node) -> String {
    match (node.is_missing(), node.is_named()) {
        (true, false) => format!("expected `{}`", node.kind()),
        (true, true) => "something is missing".to_owned(),
        (false, _) => "this cannot be parsed".to_owned(),
    }
}

impl Complaint {
    /// What stays the same about an error when other lines change: its line, and about its length.
    fn identity<'t>(&self, text: &'t str) -> (&'t str, u32) {
        let start = self.bytes.start;
        let line = lines_around(text, start..start);

        (line.trim(), (self.bytes.len() + 1).ilog2())
    }

    /// Python's grammar stumbles where a line within brackets, after a colon or an operator, is
    /// indented less than the one before. Python does not.
    fn is_of_outdent(&self, text: &str) -> bool {
        let start = line_start(text, self.bytes.start).saturating_sub(1);
        let end = line_end(text, line_end(text, self.bytes.end));
        let lines: Vec<_> = text[line_start(text, start)..end].lines().collect();

        lines.array_windows().any(|[above, line]| {
            let is_unfinished = above.ends_with([':', '.', '+', '-', '*', '%', '|', '&']);
            is_unfinished && !line.is_empty() && indent_of(line) < indent_of(above)
        })
    }

    /// Whether an error in C lies at the change, and has no sign of a macro near it. The grammar
    /// knows no macros, so they are the cause of nearly all that it finds.
    fn is_plain_c(&self, text: &str, extent: &Range<usize>) -> bool {
        let is_at_change =
            self.bytes.start <= extent.end + NEARBY && extent.start <= self.bytes.end + NEARBY;
        let line = lines_around(text, self.bytes.clone());
        if !is_at_change || line.trim().contains('\n') {
            return false;
        }

        let is_statement_end = self.message == "expected `;`";
        let rest = text.get(self.bytes.end..).unwrap_or_default();
        let is_at_line_end = rest
            .trim_start_matches([' ', '\t'])
            .starts_with(['\n', '}']);
        let mut words = line.split(|it: char| !it.is_alphanumeric() && it != '_');
        let is_macro = |word: &str| {
            let is_capitals = word.len() > 2
                && word.starts_with(|it: char| it.is_ascii_uppercase())
                && !word.contains(|it: char| it.is_ascii_lowercase());
            word.starts_with("__") || word.contains("each") || is_capitals
        };

        // A macro may head a block as `for` does, and its arguments may span lines.
        let next_line = rest.lines().nth(1).unwrap_or_default();
        let is_whole = line.matches('(').count() == line.matches(')').count()
            && indent_of(next_line) <= indent_of(line)
            && line.trim() != "}";

        let is_in_body = line.starts_with([' ', '\t']) || line.contains('{');
        let lacks_value = self.message == "something is missing" && line.contains("= ;");
        (is_statement_end && is_at_line_end || lacks_value)
            && is_in_body
            && is_whole
            && !words.any(is_macro)
            && !rest.trim_start().starts_with(['{', '#'])
    }
}

/// The lines that hold `bytes`, though not much more than them if the lines are long.
fn lines_around(text: &str, bytes: Range<usize>) -> &str {
    let from = text.floor_char_boundary(bytes.start.saturating_sub(NEARBY));
    let to = text.floor_char_boundary(bytes.end.min(bytes.start + NEARBY) + NEARBY);
    let near = &text[from..to];

    &near[line_start(near, bytes.start - from)..line_end(near, bytes.end - from)]
}
