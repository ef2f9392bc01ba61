use serde::{Deserialize, Serialize};
use ziggurat_canon::{PagePath, Sha256, VaultPath, json};

use crate::{FilePath, Policy, Source, Subject, v2};

/// One item of `decisions`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "decision", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are those of the file format")]
pub enum Entry {
    /// Lets one version of a page in. It also withdraws every other version of that page whose
    /// `content_sha256` is in `replaces`.
    Admit {
        target_path: PagePath,
        title: String,
        content_sha256: Sha256,
        #[serde(deserialize_with = "json::objects")]
        sources: Vec<Source>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        replaces: Vec<Sha256>,
    },
    /// Shuts a page out until a reviewer who has seen this admits it again.
    Revoke { target_path: PagePath, reason: String },
    /// Shuts out, for good, every page that cites a record with this body.
    RevokeSource { body_sha256: Sha256, reason: String },
    /// Takes a record or a proposal off every reviewer's queue. `sha256` is the hash of the
    /// record's body or of the proposal's file; `path` is only for people.
    Reject { path: VaultPath, sha256: Sha256, reason: String },
    /// Lets a client load this exact text as an instruction file.
    AdmitFile { path: FilePath, content_sha256: Sha256 },
    /// Takes that back, until a reviewer who has seen this admits the text again.
    RevokeFile { path: FilePath, content_sha256: Sha256, reason: String },
    /// Approves that the policy `from` is succeeded by `to`. `keeps` is the list of receipts
    /// that `to` names by its hash, where a key is retired or history is turned on.
    Policy {
        #[serde(deserialize_with = "json::object")]
        from: Box<Policy>,
        #[serde(deserialize_with = "json::object")]
        to: Box<Policy>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        keeps: Vec<Sha256>,
    },
}

impl Entry {
    /// The decision to admit a page as it is now, in place of the texts with these digests.
    pub fn admit(page: &Subject<'_>, replaces: Vec<Sha256>) -> Self {
        Self::Admit {
            target_path: page.path.clone(),
            title: page.title.into(),
            content_sha256: page.digest,
            sources: page.sources.to_vec(),
            replaces,
        }
    }

    /// The page that is admitted or revoked.
    pub fn page(&self) -> Option<&PagePath> {
        match self {
            Self::Admit { target_path, .. } | Self::Revoke { target_path, .. } => Some(target_path),
            _ => None,
        }
    }

    /// The same decision in version 2, which has no `replaces` and fewer kinds of decision.
    pub fn to_v2(&self) -> Option<v2::Entry> {
        match self.clone() {
            Self::Admit { target_path, title, content_sha256, sources, .. } => {
                Some(v2::Entry::Admit { target_path, title, content_sha256, sources })
            }
            Self::Revoke { target_path, reason } => Some(v2::Entry::Revoke { target_path, reason }),
            Self::RevokeSource { body_sha256, reason } => {
                Some(v2::Entry::RevokeSource { body_sha256, reason })
            }
            _ => None,
        }
    }
}

impl From<v2::Entry> for Entry {
    fn from(entry: v2::Entry) -> Self {
        match entry {
            v2::Entry::Admit { target_path, title, content_sha256, sources } => {
                Self::Admit { target_path, title, content_sha256, sources, replaces: Vec::new() }
            }
            v2::Entry::Revoke { target_path, reason } => Self::Revoke { target_path, reason },
            v2::Entry::RevokeSource { body_sha256, reason } => {
                Self::RevokeSource { body_sha256, reason }
            }
        }
    }
}
