//! Filewright's front ends. Each turns one wire format or terminal into calls on the library's toolbox.

mod assistant;
mod commands;
mod mcp;
mod setup;
mod terminal;

use std::process::ExitCode;

fn main() -> ExitCode {
    setup::allow_deep_trees();
    commands::run().unwrap_or_else(|error| {
        if !terminal::is_closed_pipe(&error) {
            terminal::report(&error);
            return ExitCode::from(2);
        }
        ExitCode::SUCCESS
    })
}
