//! The scores of a file's passages, and the signals that only its digest has.

use super::{
    bm25::Bm25,
    evidence::{Valued, Worths},
    files::strength,
    signals::{Signal, Signals},
};
use crate::{
    digest::{Digest, Occurrence},
    query::{Pair, Query, QueryKind, is_misspelling},
    role::Role,
    words::{Field, Term},
};

const PASSAGE: Bm25 = Bm25 {
    half_count: 1.5,
    length_effect: 0.5,
};
const PAIRS_IN_FILE: Bm25 = Bm25 {
    half_count: 1.0,
    length_effect: 0.3,
};
const USUAL_PASSAGE_WORDS: f32 = 100.0;
const USUAL_FILE_WORDS: f32 = 2000.0;
/// A file tends to say what it is for in the passages that begin within these lines.
const OPENING_LINES: u32 = 40;
const NEXT_PASSAGES: usize = 3;
/// What these count for in a passage's score, beside its words.
const PAIR_SHARE: f32 = 0.7;
const NAME_SHARE: f32 = 0.4;
/// In a report, the factor for a pair within one identifier.
const IDENTIFIER_FACTOR: f32 = 3.0;
/// What is left of the score of imports, and of tests within the source.
const ASIDE_SHARE: f32 = 0.3;

/// The signals that count only beside those of the other shortlisted files.
pub(super) const RELATIVE: [Signal; 5] = [
    Signal::BestPassage,
    Signal::NextPassages,
    Signal::Pairs,
    Signal::Opening,
    Signal::BestName,
];

pub(super) struct PassageScorer<'a> {
    kind: QueryKind,
    wants_tests: bool,
    worths: &'a Worths,
    /// Those of the query's pairs that some digest has.
    pairs: Vec<Valued<Term>>,
}

impl<'a> PassageScorer<'a> {
    pub fn new(query: &Query, worths: &'a Worths, digests: &[&Digest]) -> Self {
        let rarity = |term| {
            let word = worths.words.iter().find(|word| word.item.term == term);
            word.map_or(0.0, |word| word.worth / word.item.weight)
        };

        // The index has no pairs, so a pair's rarity is judged by that of its words, and by the shortlist.
        let all = digests.len() as f32 + 1.0;
        let mut pairs = Vec::new();
        for pair in &query.pairs {
            let term = pair.first.followed_by(pair.second);
            let count = digests
                .iter()
                .filter(|it| !it.of_detail(term).is_empty())
                .count();
            if count > 0 {
                let of_words = (rarity(pair.first) + rarity(pair.second) + 1.0) / 2.0;
                let of_pair = (all / count as f32).log(all);
                let worth = pair.weight * of_words * pair_factor(pair, of_pair, query.kind);
                pairs.push(Valued { item: term, worth });
            }
        }
        Self {
            kind: query.kind,
            wants_tests: query.roles.contains(&Role::Test),
            worths,
            pairs,
        }
    }

    /// Adds to the file's `signals`, and returns the score of each of its passages.
    pub fn score(&self, digest: &Digest, signals: &mut Signals) -> Vec<f32> {
        let mut scores = vec![0.0; digest.passages.len()];
        self.add_words(digest, signals, &mut scores);
        self.add_pairs(digest, signals, &mut scores);
        self.add_words_of_names(digest, signals, &mut scores);
        for (score, passage) in scores.iter_mut().zip(&digest.passages) {
            if passage.is_imports || !self.wants_tests && digest.is_inline_test(passage) {
                *score *= ASIDE_SHARE;
            }
        }

        let mut best = scores.clone();
        best.sort_unstable_by(|a, b| b.total_cmp(a));
        signals[Signal::BestPassage] = best[0];
        signals[Signal::NextPassages] = best[1..].iter().take(NEXT_PASSAGES).sum();

        self.add_definitions(digest, signals, &mut scores, best[0]);
        scores
    }

    fn add_words(&self, digest: &Digest, signals: &mut Signals, scores: &mut [f32]) {
        for word in &self.worths.words {
            let occurrences = digest.of_word(word.item.term);
            add_bm25(digest, occurrences, word.worth, scores);
            if let Some(first) = occurrences.first()
                && *digest.passages[first.passage()].lines.start() <= OPENING_LINES
            {
                signals[Signal::Opening] += word.worth;
            }
        }
    }

    fn add_pairs(&self, digest: &Digest, signals: &mut Signals, scores: &mut [f32]) {
        let length = digest.word_count as f32 / USUAL_FILE_WORDS;
        for pair in &self.pairs {
            let occurrences = digest.of_detail(pair.item);
            add_bm25(digest, occurrences, pair.worth * PAIR_SHARE, scores);
            let count = occurrences.iter().map(Occurrence::count).sum();
            signals[Signal::Pairs] += pair.worth * PAIRS_IN_FILE.score(count, length);
        }
    }

    fn add_words_of_names(&self, digest: &Digest, signals: &mut Signals, scores: &mut [f32]) {
        let mut worths = vec![0.0; scores.len()];
        for word in &self.worths.words {
            for occurrence in digest.of_detail(word.item.term.within(Field::Name)) {
                worths[occurrence.passage()] += word.worth;
            }
        }
        for (score, worth) in scores.iter_mut().zip(worths) {
            *score += worth * NAME_SHARE;
            signals.raise(Signal::BestName, worth);
        }
    }

    /// Raises the passages that define a name which the query writes as code.
    fn add_definitions(
        &self,
        digest: &Digest,
        signals: &mut Signals,
        scores: &mut [f32],
        best_score: f32,
    ) {
        let is_lookup = self.kind == QueryKind::Name;
        // For a name alone, any definition of it goes before any use.
        let bonus = if is_lookup {
            20.0 * (best_score + 1.0)
        } else {
            0.5 * best_score
        };

        for Valued { item: name, worth } in self.worths.names.iter().filter(|it| it.item.is_code) {
            for (passage, score) in digest.passages.iter().zip(&mut *scores) {
                let likeness = match passage.defines {
                    Some(it) if it.name == name.term && digest.name_of(passage) == name.text => 1.0,
                    Some(it) if it.name == name.term => 0.5,
                    Some(_)
                        if self.worths.may_be_misspelt
                            && is_misspelling(&name.text, digest.name_of(passage)) =>
                    {
                        0.8
                    }
                    _ => continue,
                };
                let value = worth * likeness * passage.defines.map_or(0.0, |it| strength(it.kind));
                signals.raise(Signal::Spelling, value);
                if is_lookup {
                    // The index may not know that this file defines what was meant.
                    signals.raise(Signal::DefinesCode, value);
                }
                *score += value * bonus;

                if name.owner.as_deref() == Some(digest.owner_of(passage)) {
                    signals.raise(Signal::Owner, name.weight);
                    *score += name.weight * bonus;
                }
            }
        }
    }
}

/// `rarity` goes from 0 to 1. Most pairs of a report are in its sentences by chance, so it is led by the rare ones, and by
/// those that make up an identifier.
fn pair_factor(pair: &Pair, rarity: f32, kind: QueryKind) -> f32 {
    match kind {
        QueryKind::Report if pair.is_in_identifier => IDENTIFIER_FACTOR * rarity.powi(2),
        QueryKind::Report => rarity.powi(2),
        QueryKind::Name | QueryKind::Question => rarity,
    }
}

fn add_bm25(digest: &Digest, occurrences: &[Occurrence], worth: f32, scores: &mut [f32]) {
    for occurrence in occurrences {
        let length = digest.passages[occurrence.passage()].word_count as f32 / USUAL_PASSAGE_WORDS;
        scores[occurrence.passage()] += worth * PASSAGE.score(occurrence.count(), length);
    }
}
