//! A pattern as it is compiled for one language, and run on a text.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use ast_grep_core::{
    AstGrep, Language as _, Matcher as _, NodeMatch, Pattern,
    matcher::{MatcherExt, PatternNode},
};
use tree_sitter::Tree;

use super::{
    PatternError, Rewrite, Token,
    dialect::{Dialect, Document},
    tokens,
};
use crate::{check::top_level_breaks, language::Language, tree::Walk};

/// ast-grep recurses through a pattern, and through two nodes that it compares for one variable.
const DEEPEST_PATTERN: usize = 100;
const DEEPEST_COMPARED: usize = 1000;
const COMPILING_TIME: Duration = Duration::from_secs(5);
const NOT_CODE: &str = "it is not one whole expression, statement or definition";

/// The matchers of one pattern, made as they are needed.
pub(super) struct Matchers {
    source: String,
    made: Mutex<HashMap<Language, Result<Arc<Matcher>, PatternError>>>,
}

impl Matchers {
    pub fn new(source: &str) -> Result<Self, PatternError> {
        Ok(Self {
            source: source.to_owned(),
            made: Mutex::default(),
        })
    }

    pub fn get(&self, language: Language) -> Result<Arc<Matcher>, PatternError> {
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        let make = || Matcher::new(&self.source, language).map(Arc::new);

        made.entry(language).or_insert_with(make).clone()
    }
}

pub(super) struct Matcher {
    dialect: Dialect,
    pattern: Pattern,
    /// Whether the grammar found an error in the pattern. Some such patterns match all the same.
    is_doubtful: bool,
    repeats_variable: bool,
    /// Whether a match lies within one top-level definition, and a text can be cut into those.
    goes_by_definition: bool,
}

impl Matcher {
    fn new(source: &str, language: Language) -> Result<Self, PatternError> {
        let dialect =
            Dialect::of(language).ok_or_else(|| refusal(language, "only code has patterns"))?;
        let deadline = Instant::now() + COMPILING_TIME;
        let parsed = dialect.document(&dialect.pre_process_pattern(source), deadline);
        if parsed.is_none_or(|it| is_deeper_than(&it.tree, DEEPEST_PATTERN)) {
            return Err(refusal(language, "it is nested too deeply"));
        }

        let pattern = match as_call(source, &dialect, deadline) {
            Some(call) => call,
            None => Pattern::try_new(source, dialect.clone())
                .map_err(|_| refusal(language, NOT_CODE))?,
        };
        let mut seen = HashSet::new();
        let mut variables = tokens(source).filter(Token::is_variable);

        Ok(Self {
            is_doubtful: has_error(&pattern.node),
            repeats_variable: variables.any(|it| !seen.insert(it.word)),
            goes_by_definition: language.has_preprocessor() && !source.contains('#'),
            dialect,
            pattern,
        })
    }

    pub fn find(
        &self,
        text: &str,
        words: &[String],
        deadline: Instant,
    ) -> Result<Vec<Range<usize>>, PatternError> {
        let mut ranges = Vec::new();
        self.each_match(text, words, deadline, |found, offset| {
            ranges.push(shifted(found.range(), offset))
        })?;

        Ok(ranges)
    }

    pub fn rewrite(
        &self,
        text: &str,
        words: &[String],
        scope: &[Range<usize>],
        template: &str,
        deadline: Instant,
    ) -> Result<Vec<Rewrite>, PatternError> {
        let mut rewrites: Vec<Rewrite> = Vec::new();

        self.each_match(text, words, deadline, |found, offset| {
            let bytes = shifted(found.range(), offset);
            let is_in_scope = scope
                .iter()
                .any(|it| it.start <= bytes.start && bytes.end <= it.end);
            if is_in_scope
                && rewrites
                    .last()
                    .is_none_or(|last| last.range.end <= bytes.start)
            {
                let edit = found.make_edit(&self.pattern, &template);
                rewrites.push(Rewrite {
                    range: shifted(0..edit.deleted_length, offset + edit.position),
                    text: String::from_utf8_lossy(&edit.inserted_text).into_owned(),
                });
            }
        })?;

        Ok(rewrites)
    }

    /// `take` also gets the offset in `text` that the match's own offsets count from.
    fn each_match(
        &self,
        text: &str,
        words: &[String],
        deadline: Instant,
        mut take: impl FnMut(NodeMatch<Document>, usize),
    ) -> Result<(), PatternError> {
        let kinds = self.pattern.potential_kinds();
        let mut has_matched = false;

        for piece in self.promising_pieces(text, words) {
            let parsed = self.dialect.document(&text[piece.clone()], deadline);
            let document = parsed.ok_or(PatternError::TimedOut)?;
            if self.repeats_variable && is_deeper_than(&document.tree, DEEPEST_COMPARED) {
                return Err(PatternError::TimedOut);
            }

            for node in AstGrep::doc(document).root().dfs() {
                if kinds
                    .as_ref()
                    .is_some_and(|it| !it.contains(node.kind_id().into()))
                {
                    continue;
                }
                if Instant::now() > deadline {
                    return Err(PatternError::TimedOut);
                }
                if let Some(found) = self.pattern.match_node(node) {
                    has_matched = true;
                    take(found, piece.start);
                }
            }
        }

        // "No matches" would hide that the pattern is at fault.
        if self.is_doubtful && !has_matched {
            return Err(refusal(self.dialect.language, NOT_CODE));
        }
        Ok(())
    }

    /// Parsing is nearly all of the work, and only a piece that holds all the words can match.
    fn promising_pieces(&self, text: &str, words: &[String]) -> Vec<Range<usize>> {
        let is_promising = |piece: &str| words.iter().all(|word| piece.contains(word));
        if !is_promising(text) {
            return Vec::new();
        }

        let mut bounds = vec![0];
        if self.goes_by_definition && !words.is_empty() {
            bounds.extend(top_level_breaks(text).unwrap_or_default());
        }
        bounds.push(text.len());

        let pieces = bounds.array_windows().map(|[start, end]| *start..*end);
        pieces
            .filter(|piece| is_promising(&text[piece.clone()]))
            .collect()
    }
}

fn shifted(range: Range<usize>, offset: usize) -> Range<usize> {
    range.start + offset..range.end + offset
}

fn refusal(language: Language, reason: &str) -> PatternError {
    PatternError::NotInLanguage {
        language,
        reason: reason.to_owned(),
    }
}

/// On its own, `f($A)` is a declaration in C and a conversion in Go, and would match no call. So a
/// pattern that is a call within a function is taken for that.
fn as_call(source: &str, dialect: &Dialect, deadline: Instant) -> Option<Pattern> {
    let opening = match dialect.language {
        Language::C | Language::Cpp => "void f() { _ = ",
        Language::Go => "func f() { _ = ",
        _ => return None,
    };
    let call = dialect.pre_process_pattern(source.trim());
    let parsed = dialect.parse(&format!("{opening}{call}; }}"), deadline)?;

    let bytes = opening.len()..opening.len() + call.len();
    // In Go, a list of one expression has the same range as the call.
    let node = parsed
        .root()
        .dfs()
        .find(|it| it.range() == bytes && it.kind() == "call_expression")?;
    (!node.get_inner_node().has_error()).then(|| node.into())
}

fn has_error(node: &PatternNode) -> bool {
    const ERROR_KIND: u16 = u16::MAX;

    match node {
        PatternNode::MetaVar { .. } => false,
        PatternNode::Terminal { kind_id, .. } => *kind_id == ERROR_KIND,
        PatternNode::Internal { kind_id, children } => {
            *kind_id == ERROR_KIND || children.iter().any(has_error)
        }
    }
}

fn is_deeper_than(tree: &Tree, limit: usize) -> bool {
    let mut walk = Walk::new(tree);

    while walk.ancestors.len() <= limit {
        let could_reach = walk.ancestors.len() + walk.node().descendant_count() > limit;
        if !walk.advance(could_reach) {
            return false;
        }
    }

    true
}
