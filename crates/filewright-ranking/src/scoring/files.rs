//! The signals that the index has for every file.

use super::{
    bm25::Bm25,
    evidence::{Evidence, Valued, Worths},
    paths,
    signals::{Matches, Signal, Signals, scale_to_best},
};
use crate::{
    digest::Kind,
    index::{COUNTS, KINDS, Selection},
    query::{Name, Query, QueryKind, Word},
    role::{Format, Role, split_file_name},
    words::Field,
};

const WHOLE_FILE: Bm25 = Bm25 {
    half_count: 1.2,
    length_effect: 0.45,
};
/// Code is full of rare words that mean little, so rarity counts for somewhat less than in BM25.
const RARITY_POWER: f32 = 0.8;
/// Most words of a report are beside the point, so it is led by the rare ones, and by those that files are named for.
const RARITY_POWER_IN_REPORT: f32 = 1.1;
const FILE_NAME_FACTOR: f32 = 1.6;
/// A short file has any word densely, so each is taken to be this many words longer.
const PADDING_WORDS: f32 = 2000.0;
/// A word that occurs once or twice is not as rare as it seems, so each is taken to occur this many times more.
const PADDING_OCCURRENCES: u32 = 5;
/// A name that many files define says less of each.
const SHARED_NAME_POWER: f32 = 0.3;
/// Each further name that a file defines adds less.
const FURTHER_NAMES_POWER: f32 = 0.7;

pub(super) fn gather(query: &Query, selection: &Selection) -> (Evidence, Worths) {
    let mut evidence = Evidence::new(selection.files.len());
    let worths = Worths {
        words: add_words(&mut evidence, query, selection),
        names: add_names(&mut evidence, query, selection),
        may_be_misspelt: query.kind == QueryKind::Name
            && query
                .names
                .iter()
                .all(|name| selection.holders(name.term).is_empty()),
    };
    paths::add_words(&mut evidence, &worths.words, selection);
    paths::add_references(&mut evidence, &query.references, selection);

    scale_to_best(
        evidence.files.iter_mut().flatten(),
        &[Signal::Text, Signal::Title, Signal::Coverage],
    );
    (evidence, worths)
}

fn add_words(evidence: &mut Evidence, query: &Query, selection: &Selection) -> Vec<Valued<Word>> {
    let count = selection.files.len();
    let lengths: Vec<_> = (0..count)
        .map(|at| selection.file(at).word_count as f32)
        .collect();
    let total_length: f32 = lengths.iter().sum();
    let usual_length = (total_length / count as f32).max(1.0);

    let mut valued = Vec::new();
    for word in &query.words {
        let holders = selection.holders(word.term);
        let worth = worth_of(word, holders.len(), query.kind, selection);
        valued.push(Valued {
            item: word.clone(),
            worth,
        });

        for holder in &holders {
            let length = lengths[holder.position] / usual_length;
            let signals = evidence.of(holder.position);
            signals[Signal::Text] += worth * WHOLE_FILE.score(COUNTS[holder.level], length);
            signals[Signal::Coverage] += worth;
        }

        if word.is_in_title {
            let occurrences: u32 = holders.iter().map(|it| COUNTS[it.level]).sum();
            let usual_density = (occurrences + PADDING_OCCURRENCES) as f32 / total_length;
            for holder in &holders {
                let length = lengths[holder.position] + PADDING_WORDS;
                let density = COUNTS[holder.level] as f32 / length;
                evidence.of(holder.position)[Signal::Title] +=
                    word.weight * (density / usual_density).ln_1p();
            }
        }
    }
    valued
}

/// What it is worth to find `word`, which `holder_count` files have.
fn worth_of(word: &Word, holder_count: usize, kind: QueryKind, selection: &Selection) -> f32 {
    let rarity = selection.rarity(holder_count.max(1));
    if kind != QueryKind::Report {
        return word.weight * rarity.powf(RARITY_POWER);
    }

    let named_files = selection.holders(word.term.within(Field::FileName));
    let factor = if named_files.is_empty() {
        1.0
    } else {
        FILE_NAME_FACTOR
    };
    word.weight * factor * rarity.powf(RARITY_POWER_IN_REPORT)
}

fn add_names(evidence: &mut Evidence, query: &Query, selection: &Selection) -> Vec<Valued<Name>> {
    let is_lookup = query.kind == QueryKind::Name;
    let mut valued = Vec::new();
    for name in &query.names {
        let holders = selection.holders(name.term);
        let definers = holders
            .iter()
            .filter(|it| KINDS[it.level] != Kind::Declaration);
        let sharers = if is_lookup {
            1
        } else {
            definers.count().max(1)
        };
        let worth = name.weight / (sharers as f32).powf(SHARED_NAME_POWER);
        // A name that is looked up may still be in a digest, misspelt or in a long table.
        if is_lookup || !holders.is_empty() {
            valued.push(Valued {
                item: name.clone(),
                worth,
            });
        }

        let signal = if name.is_code {
            Signal::DefinesCode
        } else {
            Signal::DefinesWord
        };
        for holder in holders {
            evidence.of(holder.position)[signal] += worth * strength(KINDS[holder.level]);
        }
    }

    for signals in evidence.files.iter_mut().flatten() {
        for signal in [Signal::DefinesCode, Signal::DefinesWord] {
            signals[signal] = signals[signal].powf(FURTHER_NAMES_POWER);
        }
    }
    valued
}

/// How likely it is that a name means a definition of this kind.
pub(super) fn strength(kind: Kind) -> f32 {
    match kind {
        Kind::Declaration => 0.25,
        Kind::Value => 0.55,
        Kind::Function => 0.75,
        Kind::Type => 1.0,
    }
}

/// Adds to `matches` what speaks for or against a file whatever the query's subject.
pub(super) fn with_nature(
    matches: &Matches,
    query: &Query,
    selection: &Selection,
    position: usize,
) -> Signals {
    let mut signals = Signals::new(matches);
    let file = selection.file(position);
    let path = selection.path(position);

    match file.role {
        role if query.roles.contains(&role) => {}
        Role::Source => {}
        Role::Test => signals[Signal::Test] = 1.0,
        Role::Example => signals[Signal::Example] = 1.0,
        Role::Secondary => signals[Signal::Secondary] = 1.0,
    }
    match file.format {
        Format::Prose if !query.wants_prose => signals[Signal::Prose] = 1.0,
        Format::Data => signals[Signal::Data] = 1.0,
        Format::Code => {
            signals[Signal::Peripheral] = f32::from(file.is_peripheral);
            signals[Signal::Comments] = file.comment_share;
            signals[Signal::Branches] = file.branching;
        }
        // A search covers documents only on request.
        Format::Prose | Format::Document => {}
    }

    let (stem, extension) = split_file_name(path);
    signals[Signal::Header] = f32::from(matches!(extension, "h" | "pyi") || stem.ends_with(".d"));
    signals[Signal::Imports] = file.import_share;
    signals[Signal::Size] = (file.word_count.min(20_000) as f32 + 50.0).ln() / 5.0;
    signals[Signal::Depth] = (path.bytes().filter(|&byte| byte == b'/').count() as f32).ln_1p();
    signals
}
