//! Talking to a person. Nothing from a file or a model reaches the terminal except through [`printable`].

mod prompt;
mod text;

pub use prompt::ask;
pub use text::{FAINT, HIT, NUMBER, PATH, colour_diff, is_closed_pipe, note, printable, report};
