//! The options of a command that prints a signing line for whoever is at the keyboard.

use std::io::{self, IsTerminal};

use ziggurat::{Vault, request::Signing};

use super::request::KeyArgs;
use crate::failure::Result;

#[derive(clap::Args)]
pub(super) struct SignerArgs {
    /// Who will sign [default: $ZIGGURAT_REVIEWER, or the only reviewer with a key here]
    #[arg(long, value_name = "ID")]
    reviewer: Option<String>,
    #[command(flatten)]
    key: KeyArgs,
}

impl SignerArgs {
    pub(super) fn signing(&self, vault: &Vault) -> Result<Signing> {
        self.key.signing(vault.reviewer_or_default(self.reviewer.clone())?)
    }
}

/// What to say above a line that does this. Under `eval`, the line is run and never seen.
pub(super) fn heading(purpose: &str) -> String {
    if io::stdout().is_terminal() {
        format!("To {purpose}, run:")
    } else {
        format!("Handing your shell the line to {purpose}.")
    }
}
