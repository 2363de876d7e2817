//! `grep`: finds the lines that hold a text or match a regex.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{
    hit::Match,
    page::{Clock, Continuation, Page, item_limit},
};
use crate::{
    caller::Caller,
    engine::Engine,
    error::{Code, Error, Result},
    outline::{self, OutlineItem},
    search::{Cursor, Glob, Job, Jobs, Outcome, Pattern, Reason, Scanner, Scope, Skipped, Syntax, for_each_in_order},
    text::Label,
    workspace::{Intent, Place, spelling},
};

const MOST_CONTEXT: u64 = 1000;
/// What a worker collects of one file ahead of its turn. The rest is searched when the turn comes.
const BUFFERED_BYTES: usize = 256 << 10;

/// The arguments of [`Engine::grep`].
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GrepRequest {
    /// Literal text, or with `regex` a regular expression.
    pub query: String,
    /// The folder or file to search. By default, the first root.
    pub path: Option<String>,
    /// Searches only the files that match, as `find`'s pattern does.
    pub file_glob: Option<String>,
    /// Takes `query` as a regular expression.
    pub regex: bool,
    /// Ignores letter case.
    pub ignore_case: bool,
    /// Lets a match span lines.
    pub multiline: bool,
    /// Lines to show on each side of a match.
    pub context: u64,
    /// Names the definition that holds each match.
    pub definitions: bool,
    /// What to report.
    pub output: GrepOutput,
    /// Searches what `.gitignore` and `.ignore` leave out.
    pub include_ignored: bool,
    /// Searches the text of PDFs, office files, notebooks and `.gz` files too.
    pub include_documents: bool,
    /// For a single file.
    pub encoding: Option<String>,
    /// The most items on a page. 200 by default.
    pub limit: Option<u64>,
    /// From the page before.
    pub cursor: Option<String>,
}

/// What `grep` reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GrepOutput {
    /// Each matching line.
    #[default]
    Lines,
    /// Each file that has one.
    Files,
    /// How many there are.
    Count,
}

/// The matching lines of one file, counted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FileCount {
    /// The file.
    pub path: String,
    /// Its matching lines.
    pub count: u64,
}

/// The items of a page, according to [`GrepOutput`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum GrepItems {
    /// For [`GrepOutput::Lines`].
    Lines {
        /// By path, then line.
        matches: Vec<Match>,
    },
    /// For [`GrepOutput::Files`].
    Files {
        /// In order.
        files: Vec<String>,
    },
    /// For [`GrepOutput::Count`].
    Count {
        /// Matching lines in the whole search.
        match_count: u64,
        /// Files with any, in the whole search.
        file_count: u64,
        /// This page's files.
        counts: Vec<FileCount>,
    },
}

/// A page of a search.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct GrepResult {
    /// What was found.
    #[serde(flatten)]
    pub items: GrepItems,
    /// Whether more follows.
    #[serde(flatten)]
    pub continuation: Continuation,
    /// What was left out.
    pub skipped: Skipped,
    /// Why nothing may have been found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<&'static str>,
}

/// What [`Engine::grep_each`] reports.
#[derive(Clone, Debug)]
pub enum GrepEvent {
    /// For [`GrepOutput::Lines`].
    Line(Match),
    /// For the other outputs. With [`GrepOutput::Files`] the count is 1.
    File(FileCount),
}

impl GrepRequest {
    /// Searches the first root for literal text.
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: query.into(), ..Self::default() }
    }

    /// Why this request may have found nothing.
    pub fn hint(&self) -> Option<&'static str> {
        let has = |marks: &[&str]| marks.iter().any(|mark| self.query.contains(mark));
        let looks_like_regex = has(&["|", ".*", ".+", "\\", "[^", "]+", "]*", "(?"])
            || self.query.starts_with('^')
            || self.query.ends_with('$');
        match () {
            () if !self.multiline && (has(&["\n"]) || self.regex && has(&["\\n"])) => {
                Some("The query spans lines: set multiline=true.")
            }
            () if !self.regex && looks_like_regex => {
                Some("The query was taken literally. If it is a regex, set regex=true.")
            }
            () => None,
        }
    }
}

impl GrepResult {
    /// The matching lines, if those were asked for.
    pub fn matches(&self) -> &[Match] {
        if let GrepItems::Lines { matches } = &self.items { matches } else { &[] }
    }
}

/// Gets each event, its file's path below the base, and what has been skipped so far. Returns whether to go on.
type Sink<'a> = &'a mut (dyn FnMut(GrepEvent, &Path, Skipped) -> bool + Send);

impl Engine {
    /// Searches the text of files.
    pub fn grep(&self, request: &GrepRequest, caller: &dyn Caller) -> Result<GrepResult> {
        let (limit, cursor) = (item_limit(request.limit)?, Cursor::decode(request.cursor.as_deref())?);
        let (mut lines, mut files) = (Page::<Match>::new(limit, 0), Page::new(limit, 0));
        let mut totals = cursor.as_ref().map_or([0; 2], |cursor| cursor.carried);
        let sink: Sink = &mut |event, below, skipped| match event {
            GrepEvent::Line(hit) => {
                let previous = lines.last().filter(|last| last.path == hit.path);
                let shown_through =
                    previous.map_or(0, |last| last.last_line() + last.after.as_ref().map_or(0, Vec::len) as u64);
                let cost = hit.cost(shown_through)
                    + if previous.is_none() { spelling::one_line(&hit.path).len() + 1 } else { 0 };
                let next = hit.line_number as i64 + 1;
                lines.add(hit, cost, (below, next, [0; 2]), skipped)
            }
            GrepEvent::File(file) => {
                let (is_counting, cost) =
                    (request.output == GrepOutput::Count, spelling::one_line(&file.path).len() + 12);
                totals = [totals[0].saturating_add(file.count as i64), totals[1].saturating_add(1)];
                files.add(file, cost, (below, Cursor::PAST, if is_counting { totals } else { [0; 2] }), skipped)
                    || is_counting
            }
        };
        let (all_skipped, stopped_at) =
            self.search(request, cursor.as_ref(), Some(limit), Clock::for_one_page(caller), sink)?;
        let (items, mut continuation, skipped, is_empty) = if request.output == GrepOutput::Lines {
            let (matches, continuation, skipped) = lines.finish(all_skipped, stopped_at.clone());
            let is_empty = matches.is_empty();
            (GrepItems::Lines { matches }, continuation, skipped, is_empty)
        } else {
            let (counts, continuation, skipped) =
                files.finish(all_skipped, stopped_at.clone().map(|at| Cursor { carried: totals, ..at }));
            match request.output {
                GrepOutput::Files => (
                    GrepItems::Files { files: counts.into_iter().map(|it| it.path).collect() },
                    continuation,
                    skipped,
                    totals[1] == 0,
                ),
                _ => (
                    GrepItems::Count { match_count: totals[0] as u64, file_count: totals[1] as u64, counts },
                    continuation,
                    all_skipped,
                    totals[1] == 0,
                ),
            }
        };
        if request.output == GrepOutput::Count && stopped_at.is_some() {
            // The totals are incomplete, which matters more than that the list is.
            continuation.truncation_reason = Some(super::TruncationReason::TimeLimit);
        }
        let hint = request.hint().filter(|_| is_empty && cursor.is_none() && !continuation.truncated);
        Ok(GrepResult { items, continuation, skipped, hint })
    }

    /// [`grep`](Self::grep) without pages: gives `each` everything in order and uncut, until it returns false. It
    /// disregards `limit` and `cursor`.
    pub fn grep_each(
        &self,
        request: &GrepRequest,
        caller: &dyn Caller,
        mut each: impl FnMut(GrepEvent) -> bool + Send,
    ) -> Result<Skipped> {
        Ok(self.search(request, None, None, Clock::unlimited(caller), &mut |event, _, _| each(event))?.0)
    }

    /// Returns what was skipped, and where time ran out. `limit` is that of the page, if there is one.
    fn search(
        &self,
        request: &GrepRequest,
        from: Option<&Cursor>,
        limit: Option<usize>,
        clock: Clock,
        sink: Sink,
    ) -> Result<(Skipped, Option<Cursor>)> {
        self.recover_once()?;
        if request.query.is_empty() {
            return Err(Error::argument("`query` is empty.", "Give the text to look for, or use find to list files."));
        }
        if request.context > MOST_CONTEXT {
            return Err(Error::limit("`context` is over the limit of 1,000 lines.", "Use less, or read the file."));
        }
        let label = Label::parse(request.encoding.as_deref())?;
        let context = if request.output == GrepOutput::Lines { request.context as usize } else { 0 };
        let pattern = Pattern::new(
            &request.query,
            Syntax { regex: request.regex, ignore_case: request.ignore_case, multiline: request.multiline, context },
        )?;
        let glob = request.file_glob.as_deref().map(|glob| Glob::new("file_glob", glob)).transpose()?;
        let (base, stat) = self.workspace.existing(request.path.as_deref().unwrap_or("."), Intent::Read)?;
        let jobs: Box<dyn Iterator<Item = Job> + Send> = if !stat.is_dir() {
            base.require_file(&stat)?;
            Box::new(std::iter::once(Job::default()))
        } else if label.is_some() {
            return Err(Error::argument(
                "`encoding` is for one file, and `path` is a folder.",
                "Leave it out: each file is decoded by itself.",
            ));
        } else {
            let scope = Scope {
                searcher: &self.searcher,
                base: &base,
                glob: glob.as_ref(),
                include_ignored: request.include_ignored,
                max_depth: usize::MAX,
            };
            Box::new(Jobs::new(
                scope,
                from.map_or(Path::new(""), |cursor| &cursor.path),
                &pattern,
                request.include_documents,
            )?)
        };
        let search = Search { engine: self, request, base: &base, from, limit, clock, is_one_file: !stat.is_dir() };
        // A count cannot resume inside a file.
        let go_on =
            || if request.output == GrepOutput::Lines { clock.has_time() } else { !clock.caller.is_cancelled() };
        let documents = (request.include_documents || search.is_one_file).then_some(&self.documents);
        let start = || Scanner::new(&base, &pattern, label, self.masking(), documents, &go_on);
        let outcome = search.run(jobs, start, sink);
        clock.caller.check_cancelled()?;
        outcome
    }
}

struct Search<'a> {
    engine: &'a Engine,
    request: &'a GrepRequest,
    base: &'a Place,
    from: Option<&'a Cursor>,
    limit: Option<usize>,
    clock: Clock<'a>,
    is_one_file: bool,
}

/// What a worker found in one file.
struct Findings {
    matches: Vec<Match>,
    count: u64,
    outcome: std::io::Result<Outcome>,
}

impl Search<'_> {
    fn run<'s>(
        &self,
        jobs: impl Iterator<Item = Job> + Send,
        start: impl Fn() -> Scanner<'s> + Sync,
        sink: Sink,
    ) -> Result<(Skipped, Option<Cursor>)> {
        let (mut skipped, mut ending, mut searched) = (Skipped::default(), Ok(None), 0u64);
        for_each_in_order(
            jobs,
            start,
            |scanner, job| self.collect(scanner, job),
            |scanner, job, findings| {
                skipped += job.skipped;
                searched += 1;
                if searched % 1024 == 0 {
                    self.clock.caller.progress(searched, None);
                }
                match self.report(scanner, &job, findings, skipped, sink) {
                    Ok(Outcome::Finished) => {}
                    Ok(Outcome::Stopped) => return false,
                    Ok(Outcome::Interrupted(line)) => ending = Ok(Some(Cursor::new(&job.path, line as i64))),
                    Ok(Outcome::Skipped(_)) if self.is_one_file => {
                        ending = Err(Error::new(
                            Code::BinaryFile,
                            format!("{} holds no text.", self.base),
                            "If it is UTF-16, name its `encoding`.",
                        ));
                    }
                    Ok(Outcome::Skipped(reason)) => skipped.count(reason),
                    Err(error) if self.is_one_file => ending = Err(Error::io(self.base, error)),
                    // It went while the search was running.
                    Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
                    Err(_) => skipped.count(Reason::Unreadable),
                }
                let is_new = self.from.is_none_or(|from| job.path > from.path) && !job.path.as_os_str().is_empty();
                if matches!(ending, Ok(None)) && is_new && !self.clock.has_time() {
                    ending = Ok(Some(Cursor::new(&job.path, Cursor::PAST)));
                }
                matches!(ending, Ok(None))
            },
        );
        ending.map(|stopped_at| (skipped, stopped_at))
    }

    fn collect(&self, scanner: &mut Scanner, job: &Job) -> Findings {
        let (mut matches, mut count, mut bytes) = (Vec::new(), 0, 0);
        let first_line = match self.from.filter(|from| from.path.as_os_str() == job.path.as_os_str()) {
            Some(from) if from.line == Cursor::PAST => {
                return Findings { matches, count, outcome: Ok(Outcome::Finished) };
            }
            from => from.map_or(1, |from| from.line.max(1) as u64),
        };
        let outcome = scanner.scan(job, first_line, &mut |found| {
            count += 1;
            if self.request.output != GrepOutput::Lines {
                return self.request.output == GrepOutput::Count;
            }
            let hit = Match::new(&found, self.request.context as usize, self.limit.is_some());
            bytes += hit.line_text.len() + size_of::<Match>() * (1 + self.request.context as usize);
            matches.push(hit);
            bytes < BUFFERED_BYTES && self.limit.is_none_or(|limit| matches.len() <= limit)
        });
        Findings { matches, count, outcome }
    }

    fn report(
        &self,
        scanner: &mut Scanner,
        job: &Job,
        findings: Findings,
        skipped: Skipped,
        sink: Sink,
    ) -> std::io::Result<Outcome> {
        let Findings { matches, count, outcome } = findings;
        if count == 0 {
            return outcome;
        }
        let place = self.base.join(&job.path);
        let Some(last) = matches.last().map(|last| last.line_number) else {
            let goes_on = sink(GrepEvent::File(FileCount { path: place.show(), count }), &job.path, skipped);
            return if goes_on { outcome.map(|_| Outcome::Finished) } else { Ok(Outcome::Stopped) };
        };
        let outline: Vec<OutlineItem> =
            if self.request.definitions { self.engine.outline_of(&place).unwrap_or_default() } else { Vec::new() };
        let path = place.show();
        let mut emit = |hit: Match| {
            let definition = outline::enclosing(&outline, hit.line_number).cloned();
            sink(GrepEvent::Line(Match { path: path.clone(), definition, ..hit }), &job.path, skipped)
        };
        match (matches.into_iter().all(&mut emit), outcome?) {
            (false, _) => Ok(Outcome::Stopped),
            (true, Outcome::Stopped) => scanner.scan(job, last + 1, &mut |found| {
                emit(Match::new(&found, self.request.context as usize, self.limit.is_some()))
            }),
            (true, outcome) => Ok(outcome),
        }
    }
}
