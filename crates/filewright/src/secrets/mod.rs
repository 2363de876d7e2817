//! Finds secrets in text, and names the masks that stand for them.
//!
//! One pass looks for three-byte anchors; each kind of secret then reads around its anchor. No secret spans lines,
//! and all but private keys can be recognised from their own line. Only `text` calls this module.

mod assigned;
mod mask;
mod private_key;
mod providers;
mod randomness;
mod scan;
mod secret;
mod tokens;
mod url;

pub(crate) use mask::{MASK_START, Masker, masks_in, part_outside_masks};
pub(crate) use private_key::{LONGEST_KEY, may_hold_key, open_key_start};
pub(crate) use scan::find_secrets;
pub(crate) use secret::Secret;
