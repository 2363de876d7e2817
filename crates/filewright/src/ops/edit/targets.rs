//! Which files an `edit` call changes: those that it names, or those that its globs find.

use std::collections::HashMap;

use super::{EditRequest, EditResult, replacements::NamedReplacement};
use crate::{
    caller::Caller,
    editing::{Occurrence, Replacement},
    engine::Engine,
    error::{Code, Error, Result},
    ops::grep::{GrepOutput, GrepRequest},
    workspace::{Intent, Place},
};

/// A file, with all the replacements to make in it.
pub(super) struct Target<'a> {
    pub place: Place,
    pub replacements: Vec<&'a Replacement<'a>>,
    /// Whether only globs led to it, and no edit names it.
    pub is_globbed: bool,
    pub may_be_created: bool,
}

impl Engine {
    /// Several spellings of one path give one target.
    pub(super) fn targets<'a>(
        &self,
        request: &EditRequest,
        replacements: &'a [NamedReplacement<'a>],
        result: &mut EditResult,
        caller: &dyn Caller,
    ) -> Result<Vec<Target<'a>>> {
        let mut targets = Vec::new();
        let mut by_spelling = HashMap::new();
        let mut by_place = HashMap::new();

        for named in replacements {
            let places = match (named.path, named.file_glob) {
                (_, Some(_)) => self
                    .globbed_places(request, named, result, caller)
                    .map_err(|error| error.within_edit(named.replacement.index))?,
                (Some(path), None) => {
                    if !by_spelling.contains_key(path) {
                        by_spelling.insert(path, self.resolve_text(path, Intent::Edit)?);
                    }
                    vec![by_spelling[path].clone()]
                }
                (None, None) => {
                    return Err(Error::argument(
                        "`path` is missing.",
                        "Name the file to edit.",
                    ));
                }
            };

            for place in places {
                let index = *by_place.entry(place.absolute()).or_insert(targets.len());
                if index == targets.len() {
                    targets.push(Target {
                        place,
                        replacements: Vec::new(),
                        is_globbed: true,
                        may_be_created: true,
                    });
                }
                targets[index].replacements.push(&named.replacement);
                targets[index].is_globbed &= named.file_glob.is_some();
                targets[index].may_be_created &= named.may_create();
            }
        }
        Ok(targets)
    }

    /// The files in which `grep` finds the text, with what it left out noted in `result`. Documents are searched
    /// too, so that notebooks are edited and the others can be named.
    fn globbed_places(
        &self,
        request: &EditRequest,
        named: &NamedReplacement,
        result: &mut EditResult,
        caller: &dyn Caller,
    ) -> Result<Vec<Place>> {
        let replacement = &named.replacement;
        let is_narrowed = replacement.start_line.or(replacement.end_line).is_some()
            || replacement.symbol.is_some();
        let is_replace_all = replacement.occurrence == Occurrence::All && !is_narrowed;
        let Some(find) = replacement.find.as_deref().filter(|_| is_replace_all) else {
            let message =
                "`file_glob` needs `find` and occurrence=all, and takes no line range or `symbol`.";
            return Err(Error::argument(message, "Set occurrence=all."));
        };

        let (regex, syntax) = (replacement.regex.is_some(), replacement.pattern.is_some());
        let search = GrepRequest {
            path: named.path.map(str::to_owned),
            file_glob: named.file_glob.map(str::to_owned),
            regex,
            syntax,
            multiline: !syntax && request.spans_lines(find, regex),
            include_documents: !syntax,
            output: GrepOutput::Files,
            ..GrepRequest::new(find)
        };
        let (paths, skipped) = self.grep_paths(&search, caller)?;

        // The searches of one call mostly cover the same files, so their counts are not added up.
        if result.skipped.is_empty() {
            result.is_by_glob = true;
            result.skipped = skipped.without_arguments();
        }
        if result.masked_values.is_empty() {
            result.masked_values = self.grep_masked_values(&search, caller);
        }

        if paths.is_empty() {
            let message = if syntax {
                "The pattern matches nothing in the files that the glob matches."
            } else {
                "No file that the glob matches holds the text."
            };
            let mut error = Error::new(Code::NoMatches, message, "Try it with grep first.");
            if let Some(hint) = self.grep_hint(&search, caller) {
                error = error.with("hint", hint.to_string());
            }
            if !result.skipped.is_empty() {
                error = error.with("skipped", result.skipped.to_string());
            }
            return Err(result.masked_values.add_to(error));
        }

        paths
            .iter()
            .map(|path| self.workspace.resolve(path, Intent::Edit))
            .collect()
    }
}
