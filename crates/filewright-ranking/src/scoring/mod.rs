//! Ranks passages for a query, in two steps.
//!
//! A file's score is a weighted sum of `signals`. Those that the index has (`files`, `paths`) make a [`Shortlist`]. The
//! digests of these few files then add the rest (`passages`), and say which of their passages become [`Hit`]s.

mod bm25;
mod evidence;
mod excerpt;
mod files;
mod messages;
mod own_tests;
mod passages;
mod path_words;
mod paths;
mod rivals;
mod signals;

use std::ops::RangeInclusive;

use self::{
    evidence::{Evidence, Worths},
    passages::PassageScorer,
    signals::{Signal, Signals, scale_to_best},
};
use crate::{
    digest::{Digest, Passage},
    index::{FileId, Selection},
    query::{Query, QueryKind, respell},
    role::{module_path, split_folder},
    words::{Term, words},
};

const SHORTLIST_FILES: usize = 40;
/// For a report, so many get on the shortlist by their words and paths alone.
const FILES_OF_ANY_NATURE: usize = 8;
/// So many get on it however large they are.
const FEWEST_FILES: usize = 2;
/// The text of the files on a shortlist.
const SHORTLIST_BYTES: u32 = 8 << 20;
/// The same for a large selection, whose digests mostly have to be made anew for each search.
const SHORTLIST_BYTES_OF_LARGE: u32 = 2 << 20;
/// The points by which a file's second passage falls behind its first, so that the first results are varied.
const SECOND_PASSAGE_FALL: f32 = 6.0;
/// The points by which a passage falls further, for each factor of e that its score is below that of the first.
const WEAKER_PASSAGE_FALL: f32 = 3.0;

/// The files that are likely to have the best passages for a query.
pub struct Shortlist {
    query: Query,
    worths: Worths,
    candidates: Vec<Candidate>,
    limit: usize,
}

struct Candidate {
    file: FileId,
    signals: Signals,
}

/// A passage that answers a query.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The file that it is in.
    pub file: FileId,
    /// These count from 1.
    pub lines: RangeInclusive<u32>,
    /// The definition or heading that it is, or is a part of.
    pub name: Option<String>,
    /// The class or the like that has this definition.
    pub owner: Option<String>,
    defining_line: Option<u32>,
}

impl Shortlist {
    /// Picks enough files for `limit` hits.
    pub fn new(mut query: Query, selection: &Selection, limit: usize) -> Self {
        respell(&mut query, selection);
        let (mut evidence, worths) = files::gather(&query, selection);
        let positions = best_files(&evidence, &query, selection, limit.max(SHORTLIST_FILES));

        let mut signals = Vec::new();
        for &position in &positions {
            let mut own = files::with_nature(evidence.of(position), &query, selection, position);
            own[Signal::Fame] = fame(selection, position);
            signals.push(own);
        }
        let paths: Vec<_> = positions.iter().map(|&at| selection.path(at)).collect();
        rivals::compare(&query, &paths, &mut signals);
        if query.kind == QueryKind::Report {
            own_tests::add(&evidence, selection, &positions, &mut signals);
        }

        let files = positions.iter().map(|&at| selection.files[at]);
        let candidates = files
            .zip(signals)
            .map(|(file, signals)| Candidate { file, signals })
            .collect();
        Self {
            query,
            worths,
            candidates,
            limit,
        }
    }

    /// The files whose digests [`Self::rank`] needs.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.candidates.iter().map(|it| it.file)
    }

    /// The best passages, best first. A file is left out if `digest_of` has nothing for it.
    pub fn rank<'a>(&self, digest_of: impl Fn(FileId) -> Option<&'a Digest>) -> Vec<Hit> {
        let with_digest = |it: &Candidate| Some((it.file, it.signals, digest_of(it.file)?));
        let (files, mut signals, digests): (Vec<_>, Vec<_>, Vec<_>) =
            self.candidates.iter().filter_map(with_digest).collect();

        let scorer = PassageScorer::new(&self.query, &self.worths, &digests);
        let scored = digests
            .iter()
            .zip(&mut signals)
            .map(|(digest, signals)| scorer.score(digest, signals));
        let passage_scores: Vec<_> = scored.collect();
        scale_to_best(&mut signals, &passages::RELATIVE);
        for message in &self.query.messages {
            messages::add(message, &digests, &mut signals);
        }

        let mut ranked = Vec::new();
        for (at, scores) in passage_scores.iter().enumerate() {
            let file_score = signals[at].score(self.query.kind);
            for (passage, fall) in falls(scores).take(self.limit) {
                ranked.push((file_score - fall, at, &digests[at].passages[passage]));
            }
        }
        ranked.sort_by(|(a, ..), (b, ..)| b.total_cmp(a));

        let best = ranked.into_iter().take(self.limit);
        best.map(|(_, at, passage)| Hit::new(files[at], digests[at], passage))
            .collect()
    }

    /// A few lines that show why `hit` was found. `text` is the hit's lines.
    pub fn excerpt(&self, hit: &Hit, text: &str) -> String {
        excerpt::excerpt(hit, text, &self.worths.words)
    }
}

/// The positions of the best `count` files, less those whose text there is no room for.
fn best_files(
    evidence: &Evidence,
    query: &Query,
    selection: &Selection,
    count: usize,
) -> Vec<usize> {
    let mut scored: Vec<_> = evidence
        .files()
        .map(|(at, matches)| {
            let signals = files::with_nature(matches, query, selection, at);
            (signals.score(query.kind), at)
        })
        .collect();
    keep_best(&mut scored, count);
    if query.kind == QueryKind::Report {
        add_best_of_any_nature(&mut scored, evidence);
    }

    let is_large = selection.files.len() > Selection::LARGE;
    let room = if is_large {
        SHORTLIST_BYTES_OF_LARGE
    } else {
        SHORTLIST_BYTES
    };
    let mut bytes = 0;
    let mut positions = Vec::new();
    for (_, position) in scored {
        let with_this = bytes + selection.file(position).byte_count;
        if with_this <= room || positions.len() < FEWEST_FILES {
            bytes = with_this;
            positions.push(position);
        }
    }
    positions
}

/// A report may be about a page of docs or a build file. Its passages can make up for its nature, but only on the shortlist.
fn add_best_of_any_nature(shortlist: &mut Vec<(f32, usize)>, evidence: &Evidence) {
    let mut scored: Vec<_> = evidence
        .files()
        .map(|(at, matches)| (Signals::new(matches).score(QueryKind::Report), at))
        .collect();
    keep_best(&mut scored, FILES_OF_ANY_NATURE);
    scored.retain(|(_, at)| shortlist.iter().all(|(_, listed)| listed != at));
    shortlist.extend(scored);
}

/// Leaves the `count` highest scores with their positions, best first.
fn keep_best(scored: &mut Vec<(f32, usize)>, count: usize) {
    let best_first = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    if scored.len() > count {
        scored.select_nth_unstable_by(count, best_first);
        scored.truncate(count);
    }
    scored.sort_unstable_by(best_first);
}

/// From 0 to 1, by how many files have the rarest word of this file's name.
fn fame(selection: &Selection, position: usize) -> f32 {
    let (_, name) = split_folder(module_path(selection.path(position)));
    let counts = words(name).map(|word| selection.holders(Term::of_word(word)).len());
    (counts.min().unwrap_or(0) as f32).ln_1p() / (selection.files.len() as f32).ln_1p()
}

/// A file's best passage, and then the others that have a score, each with the points by which it falls behind.
fn falls(scores: &[f32]) -> impl Iterator<Item = (usize, f32)> {
    let mut passages: Vec<_> = (0..scores.len()).filter(|&at| scores[at] > 0.0).collect();
    passages.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    // A file that was found by its path alone shows its beginning.
    let best = passages.first().copied().unwrap_or(0);

    let further = passages
        .into_iter()
        .skip(1)
        .enumerate()
        .map(move |(before, at)| {
            let weakness = (scores[best] / scores[at]).ln();
            (
                at,
                SECOND_PASSAGE_FALL + before as f32 + weakness * WEAKER_PASSAGE_FALL,
            )
        });
    [(best, 0.0)].into_iter().chain(further)
}

impl Hit {
    fn new(file: FileId, digest: &Digest, passage: &Passage) -> Self {
        let if_any = |name: &str| (!name.is_empty()).then(|| name.to_owned());
        Self {
            file,
            lines: passage.lines.clone(),
            name: if_any(digest.name_of(passage)),
            owner: if_any(digest.owner_of(passage)),
            defining_line: passage.defines.map(|it| it.line),
        }
    }
}
