use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use ziggurat_canon::{PagePath, Sha256, Timestamp};

use crate::{KeyBytes, Source};

/// A decision of version 1 or 2 without its signature, as a machine remembers it.
///
/// Anyone can make one, so a [`Ledger`](crate::Ledger) lets it shut pages out and never admit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    /// The key that signed it.
    pub public_key: KeyBytes,
    /// When it was made.
    pub decided_at: Timestamp,
    /// What was decided.
    pub act: Act,
}

/// What a reviewer decided.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Act {
    /// This version of the page may be served.
    Admit(PagePath, PageVersion),
    /// No version signed until now may be served.
    Revoke(PagePath),
    /// No page may rest on a record with this body.
    RevokeSource(Sha256),
}

/// A page's digest with, from receipt version 2 on, its title and the hashes of its sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PageVersion {
    pub(crate) content_sha256: Sha256,
    /// Hashes of the title and of the sources, or nothing in version 1.
    pub(crate) bound: Option<(Sha256, Sha256)>,
}

impl PageVersion {
    pub(crate) fn v1(content_sha256: Sha256) -> Self {
        Self { content_sha256, bound: None }
    }

    pub(crate) fn v2(content_sha256: Sha256, title: &str, sources: &[Source]) -> Self {
        // The digest already fixes their order.
        let sources: BTreeSet<&Source> = sources.iter().collect();
        let parts = (sources.iter())
            .flat_map(|source| [source.path.as_str().as_bytes(), source.body_sha256.as_ref()]);
        Self { content_sha256, bound: Some((Sha256::of(title), Sha256::of_parts(parts))) }
    }

    /// The digest of the page's text.
    pub fn digest(&self) -> Sha256 {
        self.content_sha256
    }

    pub(crate) fn binds_sources(&self) -> bool {
        self.bound.is_some()
    }

    /// Whether the two are the same text, whatever their sources held.
    pub(crate) fn has_text_of(&self, other: &Self) -> bool {
        let title = |version: &Self| version.bound.map(|(title, _)| title);
        self.content_sha256 == other.content_sha256 && title(self) == title(other)
    }
}
