use ziggurat_canon::Sha256;
use ziggurat_cmdline::Step;

use crate::{Error, Result};

/// Which trust policy a vault must have. The default is the one that this machine remembers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trust {
    pub(crate) pins: Vec<Sha256>,
    pub(crate) floors: Vec<Sha256>,
    /// Whether the remembered pin applies where no pin is given.
    pub(crate) remembers: bool,
}

impl Default for Trust {
    fn default() -> Self {
        Self::remembered()
    }
}

impl Trust {
    /// Accepts what the `ziggurat` command accepts: the policy that this machine remembers for the
    /// vault, and its signed successors. The first use of a vault remembers the policy that it has.
    pub fn remembered() -> Self {
        Self { remembers: true, ..Self::unpinned() }
    }

    /// Accepts only the policy with this fingerprint and, if it has history, its signed successors.
    /// The remembered pin is neither applied nor changed.
    ///
    /// # Errors
    ///
    /// Fails with `trust.pin-invalid` unless the fingerprint is 64 hexadecimal digits.
    pub fn pinned(fingerprint: impl AsRef<str>) -> Result<Self> {
        Ok(Self::pinned_to(hash(fingerprint.as_ref())?))
    }

    /// What the `ziggurat` command accepts with these pins and floors, each a list with commas.
    /// With no pin, that is the [remembered](Self::remembered) one.
    ///
    /// # Errors
    ///
    /// Fails with `trust.pin-invalid` unless each is 64 hexadecimal digits.
    pub fn from_lists(pins: Option<&str>, floors: Option<&str>) -> Result<Self> {
        let hashes = |list: Option<&str>| -> Result<Vec<_>> {
            list.into_iter().flat_map(|it| it.split(',')).map(hash).collect()
        };
        Ok(Self { pins: hashes(pins)?, floors: hashes(floors)?, remembers: true })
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
        Self { pins: Vec::new(), floors: Vec::new(), remembers: false }
    }
}

fn hash(typed: &str) -> Result<Sha256> {
    typed.trim().to_ascii_lowercase().parse().map_err(|_| {
        let message = "a trust pin or a history floor is 64 hexadecimal digits";
        Error::new("trust.pin-invalid", message, "copy the policy's fingerprint")
            .with_step(Step::ShowPolicy)
    })
}
