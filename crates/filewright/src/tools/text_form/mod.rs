//! The text that a model reads. It is the product: every byte here is paid for on every later turn.

mod changes;
mod reads;
mod searches;
mod words;

pub(super) use self::{
    reads::numbered,
    searches::Listing,
    words::{footer, size},
};
