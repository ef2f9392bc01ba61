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
        // Whoever names a key file means to sign, even on a machine that has never signed.
        let sole = || {
            Some(vault.policy().ok()?.sole_reviewer()?.to_owned()).filter(|_| self.key.is_given())
        };
        let named = self.reviewer.clone().or_else(|| vault.reviewer()).or_else(sole);
        self.key.signing(vault.reviewer_or_default(named)?)
    }

    /// Whether the person has said that they are a reviewer.
    pub(super) fn is_given(&self) -> bool {
        self.reviewer.is_some() || self.key.is_given()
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
