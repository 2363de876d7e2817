//! What a search that found nothing has to add, so that a bare "no matches" can be believed.

use super::{
    bases::{Base, FILE_GLOB},
    run::GrepRun,
};
use crate::{
    documents::has_office_extension,
    file_tree::{Freshness, Glob, GlobOptions, Scope},
    ops::{
        MaskedValues,
        hint::{Hint, repeats_path},
    },
    search::{Job, MaskCount, Scanner},
    secrets::may_overlap_secret,
};

/// How much is read a second time, to count the masked values that the index does not know of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Rereading {
    files: usize,
    bytes_a_file: u64,
}

impl Rereading {
    /// Too little to be noticed.
    pub const LITTLE: Self = Self {
        files: 64,
        bytes_a_file: 4 << 20,
    };
    /// One file is masked on one core, so counting in a large log would take ten times as long as searching it.
    const MUCH: Self = Self {
        files: usize::MAX,
        bytes_a_file: 16 << 20,
    };

    /// Much, if `query` may be after a secret.
    pub fn worth_it_for(query: &str) -> Self {
        if may_overlap_secret(query) {
            Self::MUCH
        } else {
            Self::LITTLE
        }
    }
}

impl GrepRun<'_> {
    /// Why this search may have found nothing.
    pub fn hint(&self) -> Option<Hint> {
        self.glob_hint()
            .or_else(|| self.request.hint())
            .or_else(|| self.document_hint())
    }

    fn document_hint(&self) -> Option<Hint> {
        let is_office_file = |base: &Base| base.is_file && has_office_extension(&base.place.path);
        let has_documents =
            self.request.include_documents || self.bases.list.iter().any(is_office_file);
        has_documents.then_some(Hint::DocumentHasMarks)
    }

    fn glob_hint(&self) -> Option<Hint> {
        let text = self.request.file_glob.as_deref()?;
        for base in &self.bases.list {
            // Most globs select a file early on.
            let scope = Scope {
                reads_ahead: false,
                freshness: Freshness::AsJustSeen,
                ..self.scope(base)
            };
            if base.is_file || self.engine.selects_any_file(scope, self.clock)? {
                return None;
            }
        }

        let paths = self.request.all_paths();
        if paths.iter().any(|path| repeats_path(text, Some(path))) {
            return Some(Hint::GlobRepeatsPath);
        }
        if self
            .bases
            .list
            .iter()
            .any(|base| self.selects_in_other_case(text, base))
        {
            return Some(Hint::GlobHasOtherCase);
        }
        if text.contains('[') && !text.contains("\\[") {
            return Some(Hint::GlobHasBrackets);
        }
        Some(Hint::GlobSelectsNothing)
    }

    fn selects_in_other_case(&self, glob: &str, base: &Base) -> bool {
        let options = GlobOptions {
            ignore_case: true,
            ..FILE_GLOB
        };
        let Ok(glob) = Glob::new("file_glob", glob, &base.place, options) else {
            return false;
        };
        let scope = Scope {
            glob: Some(&glob),
            freshness: Freshness::Names,
            ..self.scope(base)
        };
        self.engine.selects_any_file(scope, self.clock) == Some(true)
    }

    /// How many masked values the searched files hold.
    pub fn masked_values(&self, rereading: Rereading) -> MaskedValues {
        if self.engine.masking().is_none() {
            return MaskedValues::Counted(0);
        }
        let counts = self
            .bases
            .list
            .iter()
            .map(|base| self.count_masks(base, rereading));
        let total: Option<u64> = counts.sum();
        total.map_or(MaskedValues::Uncounted, MaskedValues::Counted)
    }

    /// `None` if counting would take too long.
    fn count_masks(&self, base: &Base, rereading: Rereading) -> Option<u64> {
        let MaskCount { known, unread } = self.known_masks(base, rereading)?;
        let clock = self.clock;
        let has_time = || clock.has_time();
        let settings = self.scan_settings(base, &has_time);

        let mut count = Some(known);
        self.engine.shared.pool.for_each_in_order(
            unread.into_iter(),
            || Scanner::new(settings, &self.pattern),
            // The search has reported the files that cannot be read.
            |scanner, job| {
                scanner
                    .count_masks(job, rereading.bytes_a_file)
                    .unwrap_or(Some(0))
            },
            |_, _, in_file| {
                count = count.zip(in_file).map(|(so_far, more)| so_far + more);
                count.is_some() && clock.has_time()
            },
        );

        count.filter(|_| clock.has_time())
    }

    /// `None` if counting would take a second reading of too many files.
    fn known_masks(&self, base: &Base, rereading: Rereading) -> Option<MaskCount> {
        if base.is_file {
            return Some(MaskCount {
                known: 0,
                unread: vec![Job::default()],
            });
        }

        let scope = Scope {
            reads_ahead: rereading == Rereading::MUCH,
            freshness: Freshness::AsJustSeen,
            ..self.scope(base)
        };
        let searcher = &self.engine.shared.searcher;
        searcher
            .count_masks(scope, self.request.include_documents, rereading.files)
            .ok()?
    }
}
