//! The text that a model reads. It is the product: every byte here is paid for on every later turn.

use std::fmt::Write;

use serde::Serialize;

use super::reply::TextForm;
use crate::{
    ops::{
        Changed, Continuation, EditResult, EncodingSource, EntryType, FileResult, FindRequest, FindResult, FoundEntry,
        GrepItems, GrepResult, HistoryResult, Match, MkdirResult, Outline, PatchResult, Picture, ReadResult, Skipped,
        Sort, TextPage, TruncationReason, UndoResult, WriteResult,
    },
    workspace::spelling::one_line,
};

/// Such as `512B` or `1.2KB`.
pub(super) fn size(bytes: u64) -> String {
    match bytes.checked_ilog(1024).unwrap_or(0).min(4) {
        0 => format!("{bytes}B"),
        power => format!("{:.1}{}B", bytes as f64 / 1024f64.powi(power as i32), b" KMGT"[power as usize] as char),
    }
}

fn time(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds).unwrap_or_default().to_string()
}

fn reason(reason: Option<TruncationReason>) -> &'static str {
    match reason {
        Some(TruncationReason::SizeLimit) => "size_limit",
        Some(TruncationReason::TimeLimit) => "time_limit",
        _ => "result_limit",
    }
}

pub(super) fn footer(mut text: String, continuation: &Continuation, skipped: &Skipped) -> String {
    if let Some(cursor) = &continuation.cursor {
        _ = writeln!(text, "truncated: {}; cursor: {cursor}", reason(continuation.truncation_reason));
    }
    if !skipped.is_empty() {
        _ = writeln!(text, "skipped: {skipped}");
    }
    text.pop();
    text
}

fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn ids(revision: Option<&String>, change: Option<&String>) -> String {
    let named = |name: &str, id: Option<&String>| id.map(|id| format!("; {name}: {id}")).unwrap_or_default();
    named("revision", revision) + &named("change", change)
}

/// A page of `find`, with what of the request decides how it is best shown.
#[derive(Serialize)]
pub(super) struct Listing {
    #[serde(flatten)]
    result: FindResult,
    #[serde(skip)]
    sort: Sort,
    #[serde(skip)]
    is_one_folder: bool,
    #[serde(skip)]
    is_inspection: bool,
}

impl Listing {
    pub fn new(request: &FindRequest, result: FindResult) -> Self {
        let is_one_folder = request.pattern.is_none() && request.max_depth.unwrap_or(1) == 1;
        let is_inspection = request.max_depth == Some(0) || result.base.entry_type != EntryType::Directory;
        Self { result, sort: request.sort, is_one_folder, is_inspection }
    }

    fn write_entry(&self, text: &mut String, entry: &FoundEntry, path: &str) {
        *text += &one_line(path);
        *text += match entry.entry_type {
            EntryType::File => "",
            EntryType::Directory => "/",
            EntryType::Symlink => "\t(link)",
            EntryType::Other => "\t(special)",
        };
        match entry.size_bytes {
            Some(bytes) if self.is_inspection => _ = write!(text, "\t{bytes} bytes"),
            Some(bytes) if self.is_one_folder || self.sort == Sort::Size => _ = write!(text, "\t{}", short_size(bytes)),
            _ => {}
        }
        if self.is_inspection || self.sort == Sort::Modified {
            _ = write!(text, "\t{}", time(entry.modified));
        }
        text.push('\n');
    }
}

/// Such as `512B`, `1.2K` or `34K`.
fn short_size(bytes: u64) -> String {
    let size = size(bytes);
    match size.split_once('.') {
        Some((whole, rest)) if whole.len() > 1 => format!("{whole}{}", &rest[1..2]),
        Some(_) => size[..size.len() - 1].into(),
        None => size,
    }
}

impl TextForm for Listing {
    fn text(&self) -> String {
        let FindResult { base, entries, continuation, skipped } = &self.result;
        let mut text = String::new();
        // One folder's path is said once.
        let prefix = if self.is_one_folder && base.path != "." {
            format!("{}/", base.path.strip_suffix('/').unwrap_or(&base.path))
        } else {
            String::new()
        };
        match entries.len() {
            _ if self.is_inspection => self.write_entry(&mut text, base, base.path.trim_end_matches('/')),
            0 => text += "no entries\n",
            _ if !prefix.is_empty() => _ = writeln!(text, "in {}:", one_line(&prefix)),
            _ => {}
        }
        entries.iter().for_each(|entry| {
            self.write_entry(&mut text, entry, entry.path.strip_prefix(&prefix).unwrap_or(&entry.path))
        });
        footer(text, continuation, skipped)
    }
}

impl TextForm for GrepResult {
    fn text(&self) -> String {
        let mut text = String::new();
        match &self.items {
            GrepItems::Lines { matches } => {
                matches.chunk_by(|a, b| a.path == b.path).for_each(|file| write_matches(&mut text, file))
            }
            GrepItems::Files { files } => files.iter().for_each(|path| _ = writeln!(text, "{}", one_line(path))),
            GrepItems::Count { match_count, file_count, counts } => {
                _ = writeln!(text, "match_count: {match_count}; file_count: {file_count}");
                counts.iter().for_each(|file| _ = writeln!(text, "{}:{}", one_line(&file.path), file.count));
            }
        }
        if text.is_empty() {
            text += if self.continuation.truncated { "no matches so far\n" } else { "no matches\n" };
        }
        self.hint.inspect(|hint| _ = writeln!(text, "hint: {hint}"));
        footer(text, &self.continuation, &self.skipped)
    }
}

/// A file's path, then `12:` before a matching line and `13-` before context. No line is shown twice.
fn write_matches(text: &mut String, matches: &[Match]) {
    text.extend([&*one_line(&matches[0].path), "\n"]);
    let (mut shown, mut definition) = (0, None);
    for (index, hit) in matches.iter().enumerate() {
        let before = hit.before.as_deref().unwrap_or_default();
        let first = hit.line_number - before.len() as u64;
        if hit.definition.as_ref() != definition {
            definition = hit.definition.as_ref();
            _ = match definition {
                Some(it) => writeln!(text, "in {} {} ({}-{})", it.kind, it.name, it.start_line, it.end_line),
                None => writeln!(text, "at top level"),
            };
        } else if hit.before.is_some() && shown > 0 && first > shown + 1 {
            *text += "--\n";
        }
        let column = if hit.is_window { format!("[column {}] ", hit.column) } else { String::new() };
        let next = matches.get(index + 1).map_or(u64::MAX, |next| next.line_number);
        let mut write = |number: u64, sign: char, lead: &str, line: &str| {
            if number > shown && (sign == ':' || number < next) {
                shown = number;
                _ = write!(text, "{number}{sign}");
                text.extend([lead, line, "\n"]);
            }
        };
        (first..).zip(before).for_each(|(number, line)| write(number, '-', "", line));
        (hit.line_number..)
            .zip(hit.line_text.split('\n'))
            .for_each(|(number, line)| write(number, ':', if number == hit.line_number { &column } else { "" }, line));
        (hit.last_line() + 1..).zip(hit.after.iter().flatten()).for_each(|(number, line)| write(number, '-', "", line));
    }
}

pub(super) fn numbered(page: &TextPage) -> String {
    let mut text = String::with_capacity(page.text.len() + page.text.len() / 4);
    for (number, line) in (page.start_line..).zip(page.text.split_inclusive('\n')) {
        _ = write!(text, "{number}\t");
        text += line;
    }
    text
}

fn next_page(why: Option<TruncationReason>, line: Option<u64>, column: Option<u64>) -> String {
    let column =
        column.filter(|column| *column > 1).map(|column| format!("; next_start_column: {column}")).unwrap_or_default();
    line.map(|line| format!("truncated: {}; next_start_line: {line}{column}", reason(why))).unwrap_or_default()
}

impl TextForm for TextPage {
    fn text(&self) -> String {
        let total = self.total_lines.map(|total| format!(" of {total}")).unwrap_or_default();
        let mut text = match self.total_lines {
            Some(0) => format!("{}: empty", one_line(&self.path)),
            _ if self.text.is_empty() => format!("{}: no line {}{total}", one_line(&self.path), self.start_line),
            _ => format!("{}: lines {}-{}{total}", one_line(&self.path), self.start_line, self.end_line),
        };
        if self.source_type != "text" {
            _ = write!(text, "; {}", self.source_type);
        }
        if self.encoding != "utf-8" {
            _ = write!(
                text,
                "; encoding: {}{}",
                self.encoding,
                if self.encoding_source == EncodingSource::Detected { " (detected)" } else { "" }
            );
        }
        _ = write!(text, "; revision: {}\n{}", self.revision, numbered(self));
        if self.truncated && !text.ends_with('\n') {
            text.push('\n');
        }
        text + &next_page(self.truncation_reason, self.next_start_line, self.next_start_column)
    }
}

impl TextForm for Outline {
    fn text(&self) -> String {
        let mut text = format!(
            "{}: outline of {}; revision: {}\n",
            one_line(&self.path),
            plural(self.total_lines, "line"),
            self.revision
        );
        for item in &self.items {
            let kind = match item.kind {
                "function" | "method" => "fn ".into(),
                "heading" => String::new(),
                kind => format!("{kind} "),
            };
            let end = if item.end_line > item.start_line { format!("-{}", item.end_line) } else { String::new() };
            _ = writeln!(text, "{}{}{end} {kind}{}", " ".repeat(item.depth), item.start_line, item.name);
        }
        text += if self.items.is_empty() { "no definitions or headings\n" } else { "" };
        text + &next_page(self.truncation_reason, self.next_start_line, self.next_start_column)
    }
}

impl TextForm for ReadResult {
    fn text(&self) -> String {
        let of_file = |file: &FileResult| match file {
            FileResult::Ok(result) => result.text().trim_end_matches('\n').to_owned(),
            FileResult::Error(error) => error.to_string(),
        };
        match self {
            Self::Text(page) => page.text(),
            Self::Outline(outline) => outline.text(),
            Self::Picture(it) => format!("{}: {}, {}x{} px", one_line(&it.path), it.mime_type, it.width, it.height),
            Self::Files { files } => files.iter().map(of_file).collect::<Vec<_>>().join("\n\n"),
        }
    }

    fn pictures(&self) -> Vec<&Picture> {
        match self {
            Self::Picture(picture) => vec![picture],
            Self::Files { files } => files
                .iter()
                .flat_map(|file| if let FileResult::Ok(result) = file { result.pictures() } else { Vec::new() })
                .collect(),
            _ => Vec::new(),
        }
    }
}

impl TextForm for WriteResult {
    fn text(&self) -> String {
        let verb = match () {
            () if self.created => "created",
            () if self.change.is_some() => "wrote",
            () => "no change to",
        };
        let encoding = self
            .encoding_changed
            .as_ref()
            .map(|change| format!("; encoding changed from {change}"))
            .unwrap_or_default();
        format!(
            "{verb} {} ({}){encoding}{}",
            one_line(&self.path),
            plural(self.bytes_written, "byte"),
            ids(Some(&self.revision), self.change.as_ref())
        )
    }
}

fn slip(matched: &str) -> String {
    if matched == "exact" { String::new() } else { format!("; match: {matched}") }
}

impl TextForm for EditResult {
    fn text(&self) -> String {
        let verb = if self.dry_run { "dry run: would replace" } else { "replaced" };
        let files = match self.file_count {
            0 => ", with the same text".into(),
            1 => String::new(),
            count => format!(" in {count} files"),
        };
        // With one file, its name in the diff's header is known already.
        let diff = self
            .diff
            .splitn(3, '\n')
            .nth(2)
            .filter(|_| self.revision.is_some() && self.diff.starts_with("--- "))
            .unwrap_or(&self.diff);
        let text = format!(
            "{verb} {}{files}{}{}\n{diff}",
            self.replaced_count,
            slip(self.matched),
            ids(self.revision.as_ref(), self.change.as_ref())
        );
        footer(text, &Continuation::default(), &self.skipped)
    }
}

impl TextForm for PatchResult {
    fn text(&self) -> String {
        let verb = if self.dry_run { "dry run: would patch" } else { "patched" };
        let mut text = format!(
            "{verb} {}{}{}",
            plural(self.file_count, "file"),
            slip(self.matched),
            ids(None, self.change.as_ref())
        );
        self.files
            .iter()
            .for_each(|file| _ = write!(text, "\n{} +{} -{}", one_line(&file.path), file.added, file.removed));
        text + &more(self.file_count, self.files.len(), "\n")
            + &self.diff.as_ref().map(|diff| format!("\n{diff}")).unwrap_or_default()
    }
}

fn more(all: u64, shown: usize, separator: &str) -> String {
    if all > shown as u64 { format!("{separator}and {} more", all - shown as u64) } else { String::new() }
}

fn paths(paths: &[String], count: u64) -> String {
    paths.iter().map(|path| one_line(path)).collect::<Vec<_>>().join(", ") + &more(count, paths.len(), " ")
}

impl TextForm for MkdirResult {
    fn text(&self) -> String {
        if self.created { format!("created{}", ids(None, self.change.as_ref())) } else { "exists already".into() }
    }
}

impl TextForm for Changed {
    fn text(&self) -> String {
        format!("done{}", ids(None, Some(&self.change)))
    }
}

impl TextForm for UndoResult {
    fn text(&self) -> String {
        format!(
            "undid {} ({} of {}){}",
            self.undoes,
            self.tool,
            paths(&self.paths, self.path_count),
            ids(None, Some(&self.change))
        )
    }
}

impl TextForm for HistoryResult {
    fn text(&self) -> String {
        let mut text = String::from(if self.changes.is_empty() { "no changes\n" } else { "" });
        for it in &self.changes {
            let undoes = it.undoes.as_ref().map(|id| format!(" of {id}")).unwrap_or_default();
            let undone = if it.undone { " (undone)" } else { "" };
            _ = writeln!(
                text,
                "{} {} {}{undoes}{undone}: {}",
                it.change,
                time(it.time),
                it.tool,
                paths(&it.paths, it.path_count)
            );
        }
        footer(text + self.diff.as_deref().unwrap_or_default(), &self.continuation, &Skipped::default())
    }
}
