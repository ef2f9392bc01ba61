//! Decisions as the rules need them: without titles and reasons, and with their hashes worked out.

use ziggurat_canon::{PagePath, Sha256};

use crate::{FilePath, PageVersion, Policy, v3::Entry};

#[derive(Clone, Debug)]
pub(crate) enum Fact {
    Admit { path: PagePath, version: PageVersion, sources: Box<[Sha256]>, replaces: Box<[Sha256]> },
    Revoke(PagePath),
    RevokeSource(Sha256),
    Reject(Sha256),
    AdmitFile(FilePath, Sha256),
    RevokeFile(FilePath, Sha256),
    Policy(Box<Succession>),
}

/// One policy and the one that is to succeed it.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields name themselves")]
pub struct Succession {
    pub from: Policy,
    pub to: Policy,
    pub from_fingerprint: Sha256,
    pub to_fingerprint: Sha256,
    /// The list of receipts that `to` names by its hash.
    pub keeps: Vec<Sha256>,
}

impl Fact {
    pub(crate) fn of(entry: Entry) -> Self {
        match entry {
            Entry::Admit { target_path, title, content_sha256, sources, replaces } => Self::Admit {
                path: target_path,
                version: PageVersion::v2(content_sha256, &title, &sources),
                sources: sources.iter().map(|source| source.body_sha256).collect(),
                replaces: replaces.into(),
            },
            Entry::Revoke { target_path, .. } => Self::Revoke(target_path),
            Entry::RevokeSource { body_sha256, .. } => Self::RevokeSource(body_sha256),
            Entry::Reject { sha256, .. } => Self::Reject(sha256),
            Entry::AdmitFile { path, content_sha256 } => Self::AdmitFile(path, content_sha256),
            Entry::RevokeFile { path, content_sha256, .. } => {
                Self::RevokeFile(path, content_sha256)
            }
            Entry::Policy { from, to, keeps } => {
                Self::Policy(Succession::new(*from, *to, keeps).into())
            }
        }
    }

    /// Whether the decision takes something away.
    pub(crate) fn is_withdrawal(&self) -> bool {
        match self {
            Self::Admit { replaces, .. } => !replaces.is_empty(),
            Self::Reject(_) | Self::AdmitFile(..) => false,
            Self::Revoke(_) | Self::RevokeSource(_) | Self::RevokeFile(..) | Self::Policy(_) => {
                true
            }
        }
    }
}

impl Succession {
    /// Works out the two fingerprints.
    pub fn new(from: Policy, to: Policy, keeps: Vec<Sha256>) -> Self {
        let (from_fingerprint, to_fingerprint) = (from.fingerprint(), to.fingerprint());
        Self { from, to, from_fingerprint, to_fingerprint, keeps }
    }

    /// Whether `to` has history, a higher generation and the same vault. So the chain of policies
    /// has no cycle, and history cannot be turned off.
    pub fn moves_forward(&self) -> bool {
        self.to.generation() > self.from.generation()
            && self.from.vault_id.is_none_or(|id| self.to.vault_id == Some(id))
    }
}
