//! The operations as tools for a model: names, schemas, loose arguments, and results as text.
//!
//! A [`Tool`] is declared once, in its [`Toolset`]; its schema, its command-line flags and its reference page all
//! come from that. A [`Toolbox`] calls tools by name. A tool set holds no file logic: each tool maps its arguments to
//! a request in [`ops`](crate::ops).
//!
//! ```
//! use filewright::{Engine, Settings, Unattended, tools::{Toolbox, Toolset}};
//!
//! let toolbox = Toolbox::new(Engine::new(Settings::new("."))?, Toolset::Standard);
//! let arguments = serde_json::json!({"path": "Cargo.toml", "max_lines": "1"});
//! assert!(toolbox.call("read", arguments, &Unattended).text().contains("[package]"));
//! # Ok::<(), filewright::Error>(())
//! ```

mod arguments;
mod ironclaw;
mod nexus;
mod reference;
mod reply;
mod shared;
mod standard;
mod text_form;
mod tool;
mod toolbox;
mod zo;

pub use arguments::parse_arguments;
pub use reference::reference;
pub use reply::Reply;
pub use tool::{Effect, Param, ParamKind, Tool};
pub use toolbox::{Toolbox, Toolset};
