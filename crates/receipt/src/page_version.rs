use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use ziggurat_canon::Sha256;

use crate::Source;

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
