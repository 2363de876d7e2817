//! The shape of a file: its definitions, the code that fits a pattern, and its syntax errors.
//!
//! A file's [`Language`] follows from its name. [`outline`] lists its [`OutlineItem`]s in the order
//! in which they begin, and [`select`] finds the ones that a symbol names. A [`Pattern`] finds and
//! rewrites code by its structure. [`new_fault`] tells whether a change broke a file.
//!
//! Names are copied from the text, so Filewright masks it first.

#[cfg(feature = "grammars")]
mod branches;
mod check;
mod data;
mod flaw;
#[cfg(feature = "grammars")]
mod hazards;
mod language;
mod lines;
mod masks;
mod outline;
mod pattern;
mod tokens;
#[cfg(feature = "grammars")]
mod tree;

pub use check::{Fault, new_fault};
pub use language::Language;
pub use outline::{
    Heading, ItemKind, LazyOutline, NoOutline, OutlineItem, enclosing, last_name, nest, outline,
    qualified_name, select, symbols, variables,
};
pub use pattern::{Pattern, PatternError, Rewrite};
pub use tokens::{lines_with_name, strings};
