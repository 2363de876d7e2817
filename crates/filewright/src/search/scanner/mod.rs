//! Searches one file at a time.
//!
//! A [`Scanner`] belongs to one thread. For each [`Job`] it opens the file and decides how much to read: nothing, the
//! pieces that the index left, or all of it. A `FileScan` then reads that much, a chunk at a time, and gives each match
//! to the caller's sink as a [`Found`].
//!
//! Whether a line matches is always decided on masked text, by the rules of `text::Query`, so a query cannot probe a
//! secret. Masking is slow, so the pattern's prefilter first runs over the unmasked chunk, and only the lines that it
//! finds are masked and tried. That does not do where a match may need another chunk: for context in a file of
//! several, for a multiline pattern, and in a line longer than a chunk. There the whole chunk is masked and goes through
//! a `Window`, which joins it to the end of the one before.
//! Deep in a large file, all cores skim ahead for the prefilter's next find.
//! A structural pattern needs the whole masked text at once (`structural`).
//!
//! A scan can stop and go on: it begins at a [`ScanStart`], and its [`Outcome`] or the last match says where the next
//! one should.

mod file_scan;
mod pieces;
mod structural;
mod window;

use std::{io, ops::Range};

use self::file_scan::FileScan;
use super::{
    file_text::{TextOptions, read_text},
    jobs::{Job, Reading},
    pattern::{Pattern, PdfPattern},
    skipped::SkipReason,
};
use crate::{
    disk::{self, Stat},
    documents::{Documents, Locations},
    file_tree::FolderCache,
    pool::Pool,
    secrets::{MaskKey, Masker},
    text::{Label, count_chars, count_line_ends, line_end, line_start},
    workspace::Place,
};

/// What all the scanners of one search share.
#[derive(Clone, Copy)]
pub(crate) struct ScanSettings<'a> {
    /// The place that the jobs' paths are below.
    pub base: &'a Place,
    pub is_base_a_file: bool,
    /// The encoding, if the caller named one.
    pub label: Option<Label>,
    /// `None` if secrets are not masked.
    pub masking: Option<&'a MaskKey>,
    /// `None` if documents are skipped.
    pub documents: Option<&'a Documents>,
    pub pdf_pattern: &'a PdfPattern<'a>,
    /// Helps to skim a large file.
    pub pool: &'a Pool,
    /// Whether the notes on each file have its stat, which costs a system call.
    pub notes_stats: bool,
    /// Asked now and then in a large file, but never before the scan has made some progress.
    pub has_time: &'a (dyn Fn() -> bool + Sync),
}

/// Where in a file a scan begins. No match that starts earlier is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ScanStart {
    /// Counts from 1.
    pub line: u64,
    /// The characters of that line that have been searched already.
    pub characters: u64,
}

/// A match, in the masked text around it. A line has at most one, unless values are selected.
pub(crate) struct Found<'a> {
    pub line_number: u64,
    pub text: &'a [u8],
    pub range: Range<usize>,
    /// The characters of the first line of `text` that came before it.
    lost_characters: u64,
    /// It is a node of a syntax tree, so other matches may lie in its later lines.
    may_hold_others: bool,
    /// Present in a document.
    locations: Option<&'a Locations<'a>>,
}

/// How a scan ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Finished,
    /// The sink wanted no more.
    Stopped,
    /// Time ran out. The search can go on from here.
    Interrupted(ScanStart),
    Skipped(SkipReason),
}

/// What a scan learns of a file beside its matches.
#[derive(Default)]
pub(crate) struct FileNotes {
    /// As the file was when it was first read.
    pub stat: Option<Stat>,
    /// What a document holds and its text does not.
    pub left_out: Vec<String>,
}

/// Gets each match, and returns whether to go on.
type Sink<'s> = &'s mut dyn FnMut(&Found) -> bool;

pub(crate) struct Scanner<'a> {
    settings: ScanSettings<'a>,
    /// This thread's own clone, so that threads share no scratch space.
    pattern: Pattern,
    folders: FolderCache,
    /// Reused from file to file.
    buffer: Vec<u8>,
    /// Of the file that was scanned last.
    notes: FileNotes,
}

impl<'a> Scanner<'a> {
    pub fn new(settings: ScanSettings<'a>, pattern: &Pattern) -> Self {
        Self {
            settings,
            pattern: pattern.clone(),
            folders: FolderCache::of(&settings.base.root),
            buffer: Vec::new(),
            notes: FileNotes::default(),
        }
    }

    /// Gives `sink` the matches in the job's file from `start` on.
    pub fn scan(&mut self, job: &Job, start: ScanStart, sink: Sink) -> io::Result<Outcome> {
        self.notes = FileNotes::default();
        if matches!(job.reading, Reading::Nothing) {
            return Ok(Outcome::Finished);
        }

        let base = self.settings.base;
        // Most searches are of a whole root, where joining would only copy the path.
        let joined = (!base.is_root()).then(|| base.join(&job.path).path);
        let path = joined.as_ref().unwrap_or(&job.path);
        let file = self.folders.open(path)?;

        let mut scan = FileScan {
            settings: &self.settings,
            pattern: &self.pattern,
            masker: Masker {
                key: self.settings.masking,
                path,
            },
            has_no_secrets: false,
            start,
            end_line: u64::MAX,
            sink,
            quiet_chunks: 0,
            notes: &mut self.notes,
        };
        if let Reading::Pieces(pieces) = &job.reading
            && self.pattern.can_search_pieces()
            && let Some(outcome) = scan.read_pieces(&file, pieces, &mut self.buffer)?
        {
            return Ok(outcome);
        }

        let needs_stamp = self.settings.notes_stats
            || job.stamp_without_secrets.is_some()
            || matches!(job.reading, Reading::IfChanged(_));
        let stamp = needs_stamp.then(|| scan.stamp_of(&file)).transpose()?;
        if matches!(job.reading, Reading::IfChanged(known) if stamp == Some(known)) {
            return Ok(Outcome::Finished);
        }

        scan.has_no_secrets = self.settings.masking.is_none()
            || stamp.is_some() && stamp == job.stamp_without_secrets;
        scan.read_whole(&file, &mut self.buffer)
    }

    /// How many masked values the job's file has. `None` if it is searched, and has more than `most_bytes`.
    pub fn count_masks(&mut self, job: &Job, most_bytes: u64) -> io::Result<Option<u64>> {
        let path = &self.settings.base.join(&job.path).path;
        let file = self.folders.open(path)?;
        let is_too_large = disk::stat_of(&file)?.size > most_bytes;
        let masker = Masker {
            key: self.settings.masking,
            path,
        };

        let counted = read_text(
            self.settings.text_options(),
            &file,
            masker,
            &mut self.buffer,
            |mut chunks, _| {
                if is_too_large {
                    return Ok(None);
                }
                let mut count = 0;
                while let Some(chunk) = chunks.next()?
                    && (self.settings.has_time)()
                {
                    count += chunk.decode(masker)?.masked().mask_count() as u64;
                }
                Ok(Some(count))
            },
        )?;
        // A file that is skipped has no masks to count.
        Ok(counted.unwrap_or(Some(0)))
    }

    /// What the last scan learnt of its file.
    pub fn take_notes(&mut self) -> FileNotes {
        std::mem::take(&mut self.notes)
    }
}

impl<'a> ScanSettings<'a> {
    fn text_options(&self) -> TextOptions<'a> {
        TextOptions {
            label: self.label,
            documents: self.documents,
            is_named: self.is_base_a_file,
        }
    }
}

impl ScanStart {
    pub const BEGINNING: Self = Self::of_line(1);

    pub const fn of_line(line: u64) -> Self {
        Self {
            line,
            characters: 0,
        }
    }
}

impl<'a> Found<'a> {
    /// `text` begins at the start of a line.
    fn new(line_number: u64, text: &'a [u8], range: Range<usize>) -> Self {
        Self {
            line_number,
            text,
            range,
            lost_characters: 0,
            may_hold_others: false,
            locations: None,
        }
    }

    /// Where the match begins in its line, in characters from 1.
    pub fn column(&self) -> u64 {
        characters_before(self.text, self.range.start, self.lost_characters) + 1
    }

    /// The page, slide or cell in which the match begins.
    pub fn location(&self) -> Option<String> {
        let locations = self.locations?;
        let start = line_start(self.text, self.range.start);
        let line = &self.text[start..line_end(self.text, self.range.start)];
        locations.at(
            self.line_number,
            &String::from_utf8_lossy(line),
            self.range.start - start,
        )
    }

    /// Where the search goes on: in the next line, or after the end of a match that spans lines.
    pub fn next_start(&self) -> ScanStart {
        let line_ends = count_line_ends(&self.text[self.range.clone()]);
        if line_ends == 0 || self.may_hold_others {
            return ScanStart::of_line(self.line_number + 1);
        }
        ScanStart {
            line: self.line_number + line_ends,
            characters: characters_before(self.text, self.range.end, 0),
        }
    }
}

/// The characters before `at` in its line. The first line of `text` began `lost` characters earlier.
fn characters_before(text: &[u8], at: usize, lost: u64) -> u64 {
    let start = line_start(text, at);
    let lost = if start == 0 { lost } else { 0 };
    lost + count_chars(&text[start..at])
}
