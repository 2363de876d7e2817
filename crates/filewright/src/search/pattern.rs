//! A compiled query.

use std::ops::Range;

use memchr::memmem;
use regex_automata::{Input, meta::Regex, nfa::thompson::WhichCaptures};
use regex_syntax::{
    ParserBuilder,
    hir::{Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look},
};

use super::need::{Analysis, Need};
use crate::error::{Code, Error, Result};

const LONGEST_QUERY: usize = 64 << 10;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Syntax {
    pub regex: bool,
    pub ignore_case: bool,
    pub multiline: bool,
}

/// Clone it for each thread: clones share no scratch space.
#[derive(Clone)]
pub(crate) struct Pattern {
    finder: Finder,
    /// Finds something in every unmasked line in which, once masked, a match begins or goes on.
    prefilter: Option<Finder>,
    pub(super) need: Need,
    pub(super) is_multiline: bool,
}

#[derive(Clone)]
enum Finder {
    Literal(Box<memmem::Finder<'static>>),
    Regex(Regex),
}

impl Pattern {
    pub fn new(query: &str, syntax: Syntax) -> Result<Self> {
        if query.len() > LONGEST_QUERY {
            return Err(Error::limit("The query is longer than 64 KiB.", "Search for a part of it."));
        }
        let mut analysis = Analysis::default();
        let (finder, need) = if syntax.regex || syntax.ignore_case || query.contains('\n') {
            let hir =
                parse(&if syntax.regex { query.to_owned() } else { regex_syntax::escape(query) }, syntax.ignore_case)?;
            let hir = if syntax.multiline { hir } else { within_lines(hir) };
            (Finder::compile(&hir)?, analysis.need(&hir))
        } else {
            (Finder::literal(query), Need::of_literal(query))
        };
        let is_worthwhile =
            |texts: &Vec<&str>| texts.len() <= 256 && texts.iter().all(|text| text.len() > usize::from(syntax.regex));
        let prefilter = match need.texts_outside_masks().filter(is_worthwhile).as_deref() {
            None => None,
            Some([text]) if !syntax.regex && text.len() == query.len() => Some(finder.clone()),
            Some([text]) if !analysis.is_caseless => Some(Finder::literal(text)),
            Some(texts) => {
                let choices: Vec<_> = texts.iter().map(|text| regex_syntax::escape(text)).collect();
                Some(Finder::compile(&parse(&choices.join("|"), analysis.is_caseless)?)?)
            }
        };
        let need = if syntax.multiline { need.of_one_line() } else { need };
        Ok(Self { finder, prefilter, need, is_multiline: syntax.multiline })
    }

    /// The first match from `from` on. What lies before `from` counts for `^` and `\b`.
    pub(super) fn find(&self, text: &[u8], from: usize) -> Option<Range<usize>> {
        self.finder.find(text, from)
    }

    pub(super) fn prefilter(&self) -> Option<impl Fn(&[u8]) -> Option<usize>> {
        self.prefilter.as_ref().map(|finder| |text: &[u8]| finder.find(text, 0).map(|found| found.start))
    }
}

impl Finder {
    fn literal(text: &str) -> Self {
        Self::Literal(Box::new(memmem::Finder::new(text).into_owned()))
    }

    fn compile(hir: &Hir) -> Result<Self> {
        // The engines left out cost more to build than a search from the index takes.
        let config = Regex::config()
            .which_captures(WhichCaptures::Implicit)
            .dfa(false)
            .onepass(false)
            .hybrid_cache_capacity(8 << 20);
        Regex::builder().configure(config).build_from_hir(hir).map(Self::Regex).map_err(invalid_regex)
    }

    fn find(&self, text: &[u8], from: usize) -> Option<Range<usize>> {
        match self {
            Self::Literal(finder) => {
                finder.find(text.get(from..)?).map(|at| from + at..from + at + finder.needle().len())
            }
            Self::Regex(regex) => {
                (from <= text.len()).then(|| regex.search(&Input::new(text).range(from..)))?.map(|found| found.range())
            }
        }
    }
}

fn parse(pattern: &str, ignore_case: bool) -> Result<Hir> {
    ParserBuilder::new().multi_line(true).case_insensitive(ignore_case).build().parse(pattern).map_err(invalid_regex)
}

pub(crate) fn invalid_regex(error: impl std::fmt::Display) -> Error {
    let text = error.to_string();
    let cause = crate::text::clip(text.rsplit("error: ").next().unwrap_or_default(), 500);
    let next_step = "Use Rust regex syntax (no look-around or backreferences), or set regex=false for literal text.";
    Error::new(Code::InvalidRegex, format!("The regex does not compile: {}.", cause.trim_end_matches('.')), next_step)
}

/// Rewrites a pattern so that it cannot match a line end. A whole chunk can then be searched at once.
fn within_lines(hir: Hir) -> Hir {
    match hir.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(literal) if literal.0.contains(&b'\n') => Hir::fail(),
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Class(Class::Unicode(mut class)) => {
            class.difference(&ClassUnicode::new([ClassUnicodeRange::new('\n', '\n')]));
            Hir::class(Class::Unicode(class))
        }
        HirKind::Class(Class::Bytes(mut class)) => {
            class.difference(&ClassBytes::new([ClassBytesRange::new(b'\n', b'\n')]));
            Hir::class(Class::Bytes(class))
        }
        HirKind::Look(Look::Start) => Hir::look(Look::StartLF),
        HirKind::Look(Look::End) => Hir::look(Look::EndLF),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Repetition(repetition) => Hir::repetition(repetition.with(within_lines((*repetition.sub).clone()))),
        HirKind::Capture(capture) => within_lines(*capture.sub),
        HirKind::Concat(parts) => Hir::concat(parts.into_iter().map(within_lines).collect()),
        HirKind::Alternation(choices) => Hir::alternation(choices.into_iter().map(within_lines).collect()),
    }
}
