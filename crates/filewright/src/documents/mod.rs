//! Files that are not plain text: what they are, and the text or picture in them.
//!
//! [`classify`] tells a file by its first bytes. [`Documents`] extracts and caches; the parsers themselves (`pdf`,
//! `office`, `archive`, `picture`) run behind `isolation`, because parsers hang and panic. What comes out is plain
//! text, which reaches a model only through `text`, and so masked.

#[cfg(feature = "documents")]
mod archive;
mod cache;
mod classify;
mod isolation;
pub(crate) mod notebook;
#[cfg(feature = "documents")]
mod office;
#[cfg(feature = "documents")]
mod pdf;
#[cfg(feature = "documents")]
mod picture;
#[cfg(feature = "documents")]
mod slides;

pub(crate) use cache::{Document, Documents};
pub(crate) use classify::{Class, DocumentKind, classify, is_document_extension};
pub use isolation::serve_extraction;

use crate::error::{Code, Error};

pub(crate) fn unreadable(why: impl std::fmt::Display) -> Error {
    let message = format!("The document cannot be read: {}.", crate::text::clip(&why.to_string(), 300));
    Error::new(Code::UnreadableDocument, message, "Ask the user for another copy, or for its text.")
}

#[cfg(feature = "documents")]
fn encrypted() -> Error {
    Error::new(Code::EncryptedDocument, "The document needs a password.", "Ask the user for a copy without one.")
}
