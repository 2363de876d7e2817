//! What a parser gives.

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Extracted {
    /// A document's source type, or a picture's media type.
    pub label: String,
    /// A picture's width and height, as they were in the file.
    pub size: (u32, u32),
    #[serde(skip)]
    pub bytes: Vec<u8>,
}
