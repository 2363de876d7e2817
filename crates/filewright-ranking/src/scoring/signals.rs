//! The evidence for and against a file, and what each piece of it weighs.

use std::ops::{Index, IndexMut};

use crate::query::QueryKind;

/// Most signals go from 0 to about 1.
#[derive(Clone, Copy, Debug)]
pub(super) enum Signal {
    /// BM25 over the whole file.
    Text,
    /// How much denser the words of a report's title are in it than in all the files.
    Title,
    /// How much of the query the file has at all.
    Coverage,
    /// It defines names that the query writes as code.
    DefinesCode,
    /// It defines names that are plain words of the query.
    DefinesWord,
    /// How much of the query its name has.
    FileName,
    /// How much of its name the query has.
    FileNameCovered,
    /// How much of the query its folders' names have.
    Folder,
    /// The query gives its path.
    Path,
    /// The query names it as a module.
    Module,

    // `Matches` end here. These are the nature of the file.
    Test,
    Example,
    Secondary,
    Prose,
    Data,
    /// It is code in a top folder such as `docs` or `scripts`.
    Peripheral,
    /// How much of it is comments.
    Comments,
    /// How much of it only imports or exports.
    Imports,
    /// It declares what another file defines.
    Header,
    Size,
    /// How many conditions it has.
    Branches,
    Depth,

    // Only the files on the shortlist have the rest.
    /// How many files mention its name.
    Fame,
    /// How well the best files in its folder do.
    Neighbours,
    /// How well the tests with paths like its own do.
    OwnTests,
    /// It is code with an extension that few on the shortlist share.
    Stray,
    /// How much of its path the query has.
    PathCovered,
    /// It has an error message that the report quotes.
    Message,
    BestPassage,
    NextPassages,
    /// It has words in a row as the query does.
    Pairs,
    /// How much of the query its first lines have.
    Opening,
    /// How much of the query the name of one definition has.
    BestName,
    /// It defines a name as the query spells it, or nearly.
    Spelling,
    /// It defines the `total` of `Basket.total` in a `Basket`.
    Owner,
}

const MATCH_COUNT: usize = Signal::Module as usize + 1;
const SIGNAL_COUNT: usize = Signal::Owner as usize + 1;

/// For a name, a question and a report. A point is worth a factor of about e in the odds that a file is the right one.
///
/// The last two columns were fitted to labelled queries; see `docs/ranking.md`. The first is set so that a definition
/// outweighs all else.
#[rustfmt::skip]
const WEIGHTS: [(Signal, [f32; 3]); SIGNAL_COUNT] = [
    (Signal::Text,            [ 2.0,  1.5,  1.5]),
    (Signal::Title,           [ 0.0,  0.0,  2.3]),
    (Signal::Coverage,        [ 1.0,  0.0,  0.0]),
    (Signal::DefinesCode,     [ 6.0,  1.0,  0.0]),
    (Signal::DefinesWord,     [ 0.0,  0.6,  0.0]),
    (Signal::FileName,        [ 2.5,  3.0,  2.1]),
    (Signal::FileNameCovered, [ 2.0,  2.1,  0.0]),
    (Signal::Folder,          [ 0.5,  2.3,  1.7]),
    (Signal::Path,            [16.0,  5.0,  2.6]),
    (Signal::Module,          [ 3.0,  1.3,  0.0]),
    (Signal::Test,            [-3.0, -3.4, -4.5]),
    (Signal::Example,         [-2.5, -2.5, -3.2]),
    (Signal::Secondary,       [-2.0, -1.7, -3.2]),
    (Signal::Prose,           [-2.0, -1.8, -3.5]),
    (Signal::Data,            [-2.0, -2.0, -3.5]),
    (Signal::Peripheral,      [ 0.0,  0.0, -1.8]),
    (Signal::Comments,        [ 0.0,  0.0, -2.1]),
    (Signal::Imports,         [-1.0, -0.5, -0.5]),
    (Signal::Header,          [-1.0, -1.1, -0.9]),
    (Signal::Size,            [ 1.0,  0.6, -2.0]),
    (Signal::Branches,        [ 0.0,  0.0,  2.1]),
    (Signal::Depth,           [-0.5, -0.9,  0.0]),
    (Signal::Fame,            [ 0.5,  1.1,  0.0]),
    (Signal::Neighbours,      [ 0.5,  1.4,  1.6]),
    (Signal::OwnTests,        [ 0.0,  0.0,  1.2]),
    (Signal::Stray,           [ 0.0,  0.0, -3.0]),
    (Signal::PathCovered,     [ 0.0,  0.0,  1.8]),
    (Signal::Message,         [ 0.0,  0.0,  1.8]),
    (Signal::BestPassage,     [ 1.5,  1.7,  1.4]),
    (Signal::NextPassages,    [ 1.0,  1.6,  0.7]),
    (Signal::Pairs,           [ 1.0,  0.6,  1.0]),
    (Signal::Opening,         [ 0.0,  0.3,  0.0]),
    (Signal::BestName,        [ 1.0,  0.2,  0.5]),
    (Signal::Spelling,        [ 8.0,  0.9,  1.4]),
    (Signal::Owner,           [ 6.0,  1.1,  0.6]),
];

/// The values of the first `COUNT` signals.
#[derive(Clone, Copy)]
pub(super) struct Signals<const COUNT: usize = SIGNAL_COUNT>([f32; COUNT]);

/// What the index finds of a query in one file. A search has these for every file, so their size matters.
pub(super) type Matches = Signals<MATCH_COUNT>;

impl Signals {
    pub fn new(matches: &Matches) -> Self {
        let mut signals = Self::default();
        signals.0[..MATCH_COUNT].copy_from_slice(&matches.0);
        signals
    }

    pub fn score(&self, kind: QueryKind) -> f32 {
        WEIGHTS
            .iter()
            .map(|&(signal, weights)| self[signal] * weights[kind as usize])
            .sum()
    }
}

impl<const COUNT: usize> Default for Signals<COUNT> {
    fn default() -> Self {
        Self([0.0; COUNT])
    }
}

impl<const COUNT: usize> Signals<COUNT> {
    /// Makes a signal at least `value`.
    pub fn raise(&mut self, signal: Signal, value: f32) {
        self[signal] = self[signal].max(value);
    }
}

impl<const COUNT: usize> Index<Signal> for Signals<COUNT> {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl<const COUNT: usize> IndexMut<Signal> for Signals<COUNT> {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

/// Makes each of `relative` 1 for the file that has most of it.
pub(super) fn scale_to_best<'a, const COUNT: usize>(
    files: impl IntoIterator<Item = &'a mut Signals<COUNT>>,
    relative: &[Signal],
) {
    let mut files: Vec<_> = files.into_iter().collect();
    for &signal in relative {
        let best = files
            .iter()
            .map(|it| it[signal])
            .fold(f32::MIN_POSITIVE, f32::max);
        for signals in &mut files {
            signals[signal] /= best;
        }
    }
}
