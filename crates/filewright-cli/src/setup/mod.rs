//! From flags, the config file and the environment to the library's settings.

mod config;
mod environment;
mod flags;

pub use config::{Access, Config, Format, Service};
pub use environment::{allow_deep_trees, state_dir, variable};
pub use flags::{PolicyFlags, ServerFlags};
