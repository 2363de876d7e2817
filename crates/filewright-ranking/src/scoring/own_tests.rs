//! Lets tests speak for the files that they test.
//!
//! A report and a test both use the code from outside, so they often share words that the code itself lacks. A test's
//! path tends to follow that of its subject, as `tests/shop/test_basket.py` does.

use super::{
    evidence::Evidence,
    keep_best,
    path_words::PathWords,
    signals::{Signal, Signals},
};
use crate::{index::Selection, role::Role};

const MOST_TESTS: usize = 20;
/// A test that does half as well as the best says little.
const SCORE_POWER: i32 = 3;
/// Many tests in one folder must not outweigh a path that the report names.
const STRONGEST: f32 = 2.0;

/// `positions` and `signals` are those of the shortlisted files.
pub(super) fn add(
    evidence: &Evidence,
    selection: &Selection,
    positions: &[usize],
    signals: &mut [Signals],
) {
    let is_test = |position| selection.file(position).role == Role::Test;
    let mut tests: Vec<_> = evidence
        .files()
        .filter(|&(position, matches)| is_test(position) && matches[Signal::Text] > 0.0)
        .map(|(position, matches)| (matches[Signal::Text] + matches[Signal::Title], position))
        .collect();
    keep_best(&mut tests, MOST_TESTS);
    let Some(&(best_score, _)) = tests.first() else {
        return;
    };

    let tests_and_files = tests.iter().map(|(_, position)| position).chain(positions);
    let path_words = PathWords::new(tests_and_files.map(|&position| selection.path(position)));
    for (file, &position) in positions.iter().enumerate() {
        if is_test(position) {
            continue;
        }
        let mut support = 0.0;
        for (test, (score, _)) in tests.iter().enumerate() {
            let likeness = path_words.likeness(test, tests.len() + file);
            support += likeness * (score / best_score).powi(SCORE_POWER);
        }
        signals[file][Signal::OwnTests] = support.min(STRONGEST);
    }
}
