//! The words of some paths, each worth more the fewer of these paths have it.

use std::collections::HashMap;

use crate::{
    role::module_path,
    words::{Term, words},
};

pub(super) struct PathWords {
    /// For each path, its distinct words and their worths.
    paths: Vec<Vec<(Term, f32)>>,
}

impl PathWords {
    pub fn new<'a>(paths: impl Iterator<Item = &'a str>) -> Self {
        let terms_of_paths: Vec<_> = paths.map(distinct_terms).collect();
        let mut counts: HashMap<Term, f32> = HashMap::new();
        for &term in terms_of_paths.iter().flatten() {
            *counts.entry(term).or_default() += 1.0;
        }

        let all = terms_of_paths.len() as f32 + 1.0;
        let with_worth = |&term: &Term| (term, (all / counts[&term]).ln());
        let paths = terms_of_paths
            .iter()
            .map(|terms| terms.iter().map(with_worth).collect())
            .collect();
        Self { paths }
    }

    /// The worth of those words of a path that count.
    pub fn worth(&self, path: usize, counts: impl Fn(Term) -> bool) -> f32 {
        let counted = self.paths[path].iter().filter(|(term, _)| counts(*term));
        counted.map(|(_, worth)| worth).sum()
    }

    /// From 0 for two paths without a word in common, to 1 for two with the same words.
    pub fn likeness(&self, one: usize, other: usize) -> f32 {
        let is_in_other = |term| self.paths[other].iter().any(|(it, _)| *it == term);
        let shared = self.worth(one, is_in_other);
        let all = self.worth(one, |_| true) + self.worth(other, |_| true) - shared;
        shared / all.max(f32::MIN_POSITIVE)
    }
}

fn distinct_terms(path: &str) -> Vec<Term> {
    let mut terms: Vec<_> = words(module_path(path)).map(Term::of_word).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}
