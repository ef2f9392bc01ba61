//! Which texts a client may load as instruction files.

use std::collections::BTreeSet;

use ziggurat_canon::{Sha256, Timestamp};

use super::signers::{Admit, Tally};
use crate::{CommonDecisions, FileDecisions, Policy, Signer};

ziggurat_canon::words! {
    /// What the reviewers have decided on one text of an instruction file.
    #[non_exhaustive]
    pub enum FileStatus { Signed = "signed", New = "new", Changed = "changed", Revoked = "revoked" }
}

/// All that a [`Ledger`](crate::Ledger) knows about the instruction file at one path.
#[derive(Clone, Copy, Debug)]
pub struct FileLedger<'a> {
    policy: &'a Policy,
    common: &'a CommonDecisions,
    decisions: &'a FileDecisions,
}

impl<'a> FileLedger<'a> {
    /// Joins parts that were saved from a ledger. Nothing is verified, so they must come from a
    /// store that no attacker can write.
    pub fn from_trusted_parts(
        policy: &'a Policy,
        common: &'a CommonDecisions,
        decisions: &'a FileDecisions,
    ) -> Self {
        Self { policy, common, decisions }
    }

    /// Whether enough reviewers admit this text. Such admits do not expire.
    ///
    /// A text that is neither signed nor revoked is `Changed` if another text was admitted there.
    pub fn status(self, text: Sha256, now: Timestamp) -> FileStatus {
        let FileDecisions { admits, revoked } = self.decisions;
        if self.signers(text, now).len() >= self.policy.threshold as usize {
            FileStatus::Signed
        } else if revoked.contains(&text) && !self.versions().contains(&text) {
            FileStatus::Revoked
        } else if admits.iter().any(|it| it.barred.is_none() && it.version != text) {
            FileStatus::Changed
        } else {
            FileStatus::New
        }
    }

    /// The reviewers whose admits of this text count, newest first, whether or not they are enough.
    pub fn signers(self, text: Sha256, now: Timestamp) -> Vec<Signer> {
        let admits = self.decisions.admits.iter().filter(|it| it.version == text);
        Tally::of(admits.map(Admit::from), self.policy, self.common, now).signers()
    }

    /// The hashes of the texts that have an admit and are not revoked.
    pub fn versions(self) -> BTreeSet<Sha256> {
        self.decisions.admits.iter().filter(|it| it.stands()).map(|it| it.version).collect()
    }
}
