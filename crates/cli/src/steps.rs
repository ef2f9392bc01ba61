//! How this run writes the commands that it suggests.

use std::sync::OnceLock;

use ziggurat::{CommandLine, Step, Vault};

/// The vault that the command works on, and whether it was named with `--root`.
static SUBJECT: OnceLock<(Vault, bool)> = OnceLock::new();

/// Makes later suggestions fit this vault and its reviewer.
pub(crate) fn aim_at(vault: &Vault, needs_root: bool) {
    SUBJECT.get_or_init(|| (vault.clone(), needs_root));
}

pub(crate) fn command_line() -> CommandLine {
    match SUBJECT.get() {
        Some((vault, true)) => vault.command_line(),
        Some((vault, false)) => CommandLine::default().for_reviewer(vault.reviewer().as_deref()),
        None => CommandLine::default(),
    }
}

pub(crate) fn render(step: &Step) -> String {
    command_line().render(step)
}

/// A hint, followed by the command or flag that acts on it.
pub(crate) fn hint(hint: &str, step: Option<&Step>) -> String {
    step.map_or_else(|| hint.into(), |step| command_line().hint(hint, Some(step)))
}
