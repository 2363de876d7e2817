//! A pattern as it is compiled for one language, and run on a text.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use ast_grep_core::{Language as _, Matcher as _, NodeMatch, Pattern, matcher::MatcherExt};
use tree_sitter::Tree;

use super::{
    PatternError, Rewrite, Token,
    dialect::{Dialect, Document},
    readings::Readings,
    tokens,
    unnamed::first_unnamed,
};
use crate::{
    branches::each_tree, check::top_level_breaks, language::Language, tree::is_deeper_than,
};

/// ast-grep recurses through two nodes that it compares for one variable.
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
    source: String,
    dialect: Dialect,
    readings: Readings,
    repeats_variable: bool,
    /// Whether a match lies within one top-level definition, and a text can be cut into those.
    goes_by_definition: bool,
}

impl Matcher {
    fn new(source: &str, language: Language) -> Result<Self, PatternError> {
        let dialect =
            Dialect::of(language).ok_or_else(|| refusal(language, "only code has patterns"))?;
        let deadline = Instant::now() + COMPILING_TIME;
        let parsed = dialect.parse_pattern(&dialect.pre_process_pattern(source), deadline);
        if parsed.is_none() {
            return Err(refusal(language, "it is nested too deeply"));
        }

        let readings =
            Readings::new(source, &dialect, deadline).ok_or_else(|| refusal(language, NOT_CODE))?;
        let mut seen = HashSet::new();
        let mut variables = tokens(source).filter(Token::is_variable);

        Ok(Self {
            source: source.to_owned(),
            repeats_variable: variables.any(|it| !seen.insert(it.word)),
            goes_by_definition: language.has_preprocessor() && !source.contains('#'),
            dialect,
            readings,
        })
    }

    pub fn find(
        &self,
        text: &str,
        words: &[String],
        deadline: Instant,
    ) -> Result<Vec<Range<usize>>, PatternError> {
        let mut ranges = Vec::new();
        self.each_match(text, words, deadline, |found, _, offset| {
            ranges.push(shifted(found.range(), offset))
        })?;

        ranges.sort_by_key(|it| it.start);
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

        self.each_match(text, words, deadline, |found, pattern, offset| {
            let bytes = shifted(found.range(), offset);
            let is_in_scope = scope
                .iter()
                .any(|it| it.start <= bytes.start && bytes.end <= it.end);
            if is_in_scope
                && rewrites
                    .last()
                    .is_none_or(|last| !last.range.contains(&bytes.start))
            {
                let edit = found.make_edit(pattern, &template);
                let replaced = shifted(0..edit.deleted_length, edit.position);
                rewrites.push(Rewrite {
                    unnamed: first_unnamed(&found, &pattern.node, &self.source, &replaced)
                        .map(|it| shifted(it, offset)),
                    range: shifted(replaced, offset),
                    text: String::from_utf8_lossy(&edit.inserted_text).into_owned(),
                });
            }
        })?;

        // Matches in later branches of an `#if` come last, and may lie within others.
        rewrites.sort_by_key(|it| it.range.start);
        rewrites.dedup_by(|inner, outer| inner.range.start < outer.range.end);
        Ok(rewrites)
    }

    /// `take` also gets the reading that matched, and the offset in `text` that the match's own offsets count from.
    fn each_match(
        &self,
        text: &str,
        words: &[String],
        deadline: Instant,
        mut take: impl FnMut(NodeMatch<Document>, &Pattern, usize),
    ) -> Result<(), PatternError> {
        let Dialect { language, grammar } = &self.dialect;
        let mut has_matched = false;

        for piece in self.promising_pieces(text, words) {
            let code = &text[piece.clone()];
            each_tree(code, *language, grammar, deadline, |tree, fresh| {
                self.each_match_in(code, tree, deadline, |found, pattern| {
                    if fresh.holds(&found.range()) {
                        has_matched = true;
                        take(found, pattern, piece.start);
                    }
                })
            })
            .ok_or(PatternError::TimedOut)?;
        }

        // "No matches" would hide that the pattern is at fault.
        if self.readings.are_doubtful && !has_matched {
            return Err(refusal(self.dialect.language, NOT_CODE));
        }
        Ok(())
    }

    /// Gives `None` at the deadline, or if the tree is too deep.
    fn each_match_in(
        &self,
        text: &str,
        tree: Tree,
        deadline: Instant,
        mut take: impl FnMut(NodeMatch<Document>, &Pattern),
    ) -> Option<()> {
        if self.repeats_variable && is_deeper_than(&tree, DEEPEST_COMPARED) {
            return None;
        }
        let patterns = &self.readings.patterns;
        let kinds: Option<Vec<_>> = patterns.iter().map(Pattern::potential_kinds).collect();

        for node in self.dialect.document(text, tree).root().dfs() {
            let kind = node.kind_id().into();
            if kinds
                .as_ref()
                .is_some_and(|sets| !sets.iter().any(|it| it.contains(kind)))
            {
                continue;
            }
            if Instant::now() > deadline {
                return None;
            }
            let first = patterns
                .iter()
                .find_map(|it| Some((it.match_node(node.clone())?, it)));
            if let Some((found, pattern)) = first {
                take(found, pattern);
            }
        }

        Some(())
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
