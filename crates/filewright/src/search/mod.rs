//! Finding files and lines.
//!
//! A `Walker` lists folders into a tree of `Folder`s, and a [`Traversal`] visits that tree in path order, listing on
//! the way whatever is missing. The index is the same tree, kept in memory and fresh, with signatures of each file's
//! text. It only narrows down where to look: the answer always comes from the files, by the same [`Scanner`].

mod cursor;
mod finder;
mod glob;
mod ignore_rules;
mod index;
mod jobs;
mod need;
mod parallel;
mod pattern;
mod scanner;
mod searcher;
mod shape;
mod skipped;
mod traversal;
mod tree;
mod walker;
mod window;

pub(crate) use cursor::Cursor;
pub(crate) use glob::Glob;
pub(crate) use jobs::{Job, Jobs};
pub(crate) use parallel::for_each_in_order;
pub(crate) use pattern::{Pattern, Syntax, invalid_regex};
pub(crate) use scanner::{Outcome, Scanner};
pub(crate) use searcher::{Scope, Searcher};
pub(crate) use skipped::Reason;
pub use skipped::Skipped;
pub(crate) use window::Found;
