//! How this run writes the commands that it suggests.

use std::sync::OnceLock;

use ziggurat::{CommandLine, Step, Vault};

/// The vault that the command works on.
static SUBJECT: OnceLock<Vault> = OnceLock::new();

/// Makes later suggestions fit this vault and its reviewer.
pub(crate) fn aim_at(vault: &Vault) {
    SUBJECT.get_or_init(|| vault.clone());
}

pub(crate) fn command_line() -> CommandLine {
    SUBJECT.get().map_or_else(CommandLine::default, Vault::short_command_line)
}

pub(crate) fn render(step: &Step) -> String {
    command_line().render(step)
}

/// A hint, followed by the command or flag that acts on it.
pub(crate) fn hint(hint: &str, step: Option<&Step>) -> String {
    step.map_or_else(|| hint.into(), |step| command_line().hint(hint, Some(step)))
}
