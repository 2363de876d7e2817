//! The signals that a file has from how it stands among the others on the shortlist.

use std::collections::HashSet;

use super::{
    SHORTLIST_FILES,
    path_words::PathWords,
    signals::{Signal, Signals},
};
use crate::{
    query::Query,
    role::{Format, split_file_name, split_folder},
};

/// How many of a folder's files speak for it.
const NEIGHBOURS: usize = 3;

/// `paths` and `signals` are those of the shortlisted files.
pub(super) fn compare(query: &Query, paths: &[&str], signals: &mut [Signals]) {
    add_neighbours(paths, signals);
    add_strays(paths, signals);
    add_path_covered(query, paths, signals);
}

fn add_neighbours(paths: &[&str], signals: &mut [Signals]) {
    let mut texts: Vec<_> = paths
        .iter()
        .zip(&*signals)
        .map(|(path, signals)| (split_folder(path).0, signals[Signal::Text]))
        .collect();
    texts.sort_by(|(_, a), (_, b)| b.total_cmp(a));

    for (path, signals) in paths.iter().zip(signals) {
        let (folder, _) = split_folder(path);
        let neighbours = texts.iter().filter(|(other, _)| *other == folder);
        let best = neighbours.take(NEIGHBOURS).map(|(_, text)| text);
        signals[Signal::Neighbours] = best.sum::<f32>() / NEIGHBOURS as f32;
    }
}

/// Manual pages, templates and old copies pass for code, but few files share their extensions.
fn add_strays(paths: &[&str], signals: &mut [Signals]) {
    let extension_of_code =
        |path| (Format::of(path) == Format::Code).then(|| split_file_name(path).1);
    let extensions: Vec<_> = paths.iter().copied().map(extension_of_code).collect();
    let count = |extension| {
        extensions
            .iter()
            .filter(|&&it| it == Some(extension))
            .count() as f32
    };
    let commonest = extensions
        .iter()
        .flatten()
        .map(|it| count(it))
        .fold(0.0, f32::max);

    for (extension, signals) in extensions.iter().zip(signals) {
        if let Some(extension) = extension {
            signals[Signal::Stray] = (commonest / count(extension)).log(SHORTLIST_FILES as f32);
        }
    }
}

/// A word that few of the paths have says what is special about a file, as `oracle` does in `db/oracle/schema.py`.
fn add_path_covered(query: &Query, paths: &[&str], signals: &mut [Signals]) {
    let asked: HashSet<_> = query.words.iter().map(|word| word.term).collect();
    let path_words = PathWords::new(paths.iter().copied());

    for (at, signals) in signals.iter_mut().enumerate() {
        let all = path_words.worth(at, |_| true);
        let covered = path_words.worth(at, |term| asked.contains(&term));
        signals[Signal::PathCovered] = covered / (1.0 + all);
    }
}
