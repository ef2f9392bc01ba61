//! Which texts a client may load as instruction files.

use std::{borrow::Cow, collections::BTreeSet};

use ziggurat_canon::{Sha256, Timestamp};

use super::signers::Admit;
use crate::{FilePath, Ledger, Signer};

ziggurat_canon::words! {
    /// What the reviewers have decided on one text of an instruction file.
    #[non_exhaustive]
    pub enum FileStatus { Signed = "signed", New = "new", Changed = "changed", Revoked = "revoked" }
}

impl Ledger {
    /// Whether enough reviewers admit this text at this path. Such admits do not expire.
    ///
    /// A text that is neither signed nor revoked is `Changed` if another text was admitted there.
    pub fn file_status(&self, path: &FilePath, text: Sha256, now: Timestamp) -> FileStatus {
        let Some(record) = self.files.get(path) else { return FileStatus::New };
        if self.file_signers(path, text, now).len() >= self.policy.threshold as usize {
            FileStatus::Signed
        } else if record.revoked.contains(&text) && self.file_versions(path).all(|it| it != text) {
            FileStatus::Revoked
        } else if record.admits.iter().any(|it| it.barred.is_none() && it.version != text) {
            FileStatus::Changed
        } else {
            FileStatus::New
        }
    }

    /// The reviewers whose admits of this text count, newest first, whether or not they are enough.
    pub fn file_signers(&self, path: &FilePath, text: Sha256, now: Timestamp) -> Vec<Signer> {
        let admits = self.files.get(path).into_iter().flat_map(|record| &record.admits);
        let admits = admits.filter(|it| it.version == text).map(|it| Admit {
            origin: Cow::Borrowed(&it.origin),
            objections: it.objections().collect(),
        });
        self.tally(admits, now).signers()
    }

    /// The hashes of the texts at this path that have an admit and are not revoked, in order.
    pub fn file_versions(&self, path: &FilePath) -> impl Iterator<Item = Sha256> + use<> {
        let admits = self.files.get(path).into_iter().flat_map(|record| &record.admits);
        admits.filter(|it| it.stands()).map(|it| it.version).collect::<BTreeSet<_>>().into_iter()
    }
}
