//! Tells whether a change gave a file a syntax error.
//!
//! Two sorts of checker look at a [`Change`]. An exact one stops at its first [`Flaw`]: those of
//! JSON, YAML and TOML, of Python's indentation, of C's brackets and of C#'s directives. A grammar goes
//! on after an error, and finds some in valid code, so `grammar` compares all its errors before and after.

mod brackets;
mod c;
#[cfg(feature = "grammars")]
mod directives;
#[cfg(feature = "grammars")]
mod grammar;
mod python;
mod window;

use std::{ops::Range, time::Instant};

#[cfg(feature = "grammars")]
pub(crate) use self::c::{function_bodies, top_level_breaks};
use crate::{
    data::{self, Keys},
    flaw::Flaw,
    language::{self, Language},
};

/// Files of JSON whose readers allow comments, by how their names begin.
const COMMENTED_JSON: [&str; 11] = [
    "tsconfig",
    "jsconfig",
    ".eslintrc",
    "devcontainer",
    ".devcontainer",
    "settings.",
    "launch.",
    "tasks.",
    "extensions.",
    "keybindings.",
    "appsettings",
];

/// Texts are compared so many bytes at a time.
const BLOCK: usize = 256;

/// A syntax error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// Its line, from 1.
    pub line: u64,
    /// What is wrong, in a few words.
    pub message: String,
}

/// A syntax error that `after` has and `before` did not. A new file has an empty `before`.
///
/// Gives `None` if the language has no checker, or if its parser is still at work at the deadline.
#[cfg_attr(not(feature = "grammars"), expect(unused_variables))]
pub fn new_fault(before: &str, after: &str, file_name: &str, deadline: Instant) -> Option<Fault> {
    let language = Language::of(file_name, after)?;
    let change = Change { before, after };
    let read = |text: &str| data::read(text, language, &mut Keys::default());

    let flaw = match language {
        Language::Json if is_strict_json(file_name, before) => {
            change.first_flaw(data::check_strict_json)
        }
        Language::Yaml if is_template(before) || before.is_empty() && is_template(after) => None,
        Language::Json | Language::Toml | Language::Yaml => change.first_flaw(read),
        Language::Python => change.first_flaw(python::check),
        Language::C | Language::Cpp => change
            .first_flaw(c::check)
            .or_else(|| c::hidden_flaw(change)),
        _ => None,
    };
    #[cfg(feature = "grammars")]
    let flaw = flaw
        .or_else(|| directives::new_flaw(change, language, deadline))
        .or_else(|| grammar::new_flaw(change, language, deadline));

    let flaw = flaw?;
    // An error at the very end belongs to the last line that there is.
    let offset = after.floor_char_boundary(flaw.offset.min(after.trim_end().len()));
    Some(Fault {
        line: after[..offset].matches('\n').count() as u64 + 1,
        message: flaw.message,
    })
}

fn is_strict_json(file_name: &str, before: &str) -> bool {
    language::extension(file_name) != "jsonc"
        && !COMMENTED_JSON
            .iter()
            .any(|start| file_name.starts_with(start))
        && data::check_strict_json(before).is_ok()
}

/// Whether it is YAML only once the likes of Helm or Jinja have filled it in.
fn is_template(text: &str) -> bool {
    let is_directive = |line: &str| line.starts_with("{{") || line.starts_with("{%");
    text.contains("{{-")
        || text.contains("{{ .")
        || text.lines().any(|it| is_directive(it.trim_start()))
}

fn count_equal<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

#[derive(Clone, Copy)]
struct Change<'t> {
    before: &'t str,
    after: &'t str,
}

impl Change<'_> {
    /// The bytes of `after` from the first that differs to the last.
    fn extent(self) -> Range<usize> {
        let (before, after) = (self.before.as_bytes(), self.after.as_bytes());
        let mut start = BLOCK * count_equal(before.chunks_exact(BLOCK), after.chunks_exact(BLOCK));
        start += count_equal(before[start..].iter(), after[start..].iter());

        let (old, new) = (&before[start..], &after[start..]);
        let mut end = BLOCK * count_equal(old.rchunks_exact(BLOCK), new.rchunks_exact(BLOCK));
        end += count_equal(old.iter().rev().skip(end), new.iter().rev().skip(end));
        start..after.len() - end
    }

    /// The first flaw that `check` finds, if it is new. In a file that was broken already, it is
    /// new only if the old flaw lies past the change, and this one comes before it.
    fn first_flaw(self, check: impl Fn(&str) -> Result<(), Flaw>) -> Option<Flaw> {
        let flaw = check(self.after).err()?;
        let Err(old) = check(self.before) else {
            return Some(flaw);
        };

        let old_from_end = self.before.len().saturating_sub(old.offset);
        let old_offset = self.after.len().checked_sub(old_from_end)?;
        let extent = self.extent();
        (old_offset > extent.end && flaw.offset < old_offset).then_some(flaw)
    }
}
