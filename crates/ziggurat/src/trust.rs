use ziggurat_canon::{Sha256, Step};

use crate::{Error, Result};

/// Which trust policy a vault must have. There is no default, so that nobody skips the pin by
/// accident.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trust {
    pub(crate) pins: Vec<Sha256>,
    pub(crate) floors: Vec<Sha256>,
}

impl Trust {
    /// Accepts only the policy with this fingerprint and, if it has history, its signed successors.
    ///
    /// # Errors
    ///
    /// Fails with `trust.pin-invalid` unless the fingerprint is 64 hexadecimal digits.
    pub fn pinned(fingerprint: impl AsRef<str>) -> Result<Self> {
        let pin = fingerprint.as_ref().trim().to_ascii_lowercase().parse().map_err(|_| {
            let message = "a trust pin is 64 hexadecimal digits";
            Error::new("trust.pin-invalid", message, "copy the policy's fingerprint")
                .with_step(Step::ShowPolicy)
        })?;
        Ok(Self::pinned_to(pin))
    }

    /// Like [`pinned`](Self::pinned), for a fingerprint that is already parsed.
    pub fn pinned_to(fingerprint: Sha256) -> Self {
        Self::unpinned().or_pinned_to(fingerprint)
    }

    /// Also accepts the policy with this fingerprint, as while a policy is being replaced.
    pub fn or_pinned_to(mut self, fingerprint: Sha256) -> Self {
        self.pins.push(fingerprint);
        self
    }

    /// Also refuses a vault that lacks the receipt with this hash. Nobody can then delete that
    /// receipt, or any withdrawal that it has seen, unnoticed.
    pub fn with_floor(mut self, receipt: Sha256) -> Self {
        self.floors.push(receipt);
        self
    }

    /// Accepts whatever policy the vault holds. Anyone who can write the vault can then add a key
    /// of their own, and so have any text served.
    pub fn unpinned() -> Self {
        Self { pins: Vec::new(), floors: Vec::new() }
    }
}
