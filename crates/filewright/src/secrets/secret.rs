//! What every rule finds.

use std::ops::Range;

/// A secret, within one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Secret {
    pub range: Range<usize>,
    pub kind: &'static str,
}
