use serde::{Deserialize, Serialize};
use ziggurat_canon::{BronzePath, PagePath, Sha256};

use crate::PageVersion;

/// A record that a page rests on, with the hash of its body.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// The record.
    pub path: BronzePath,
    /// The hash of its body.
    pub body_sha256: Sha256,
}

/// What receipts are compared with: a page as it is now.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub(crate) path: &'a PagePath,
    pub(crate) digest: Sha256,
    pub(crate) title: &'a str,
    pub(crate) sources: &'a [Source],
    pub(crate) reviewed_by: Option<&'a str>,
    pub(crate) reviewed_at: Option<&'a str>,
    pub(crate) last_verified: Option<&'a str>,
}

impl<'a> Subject<'a> {
    /// Everything about a page that a receipt of version 2 or 3 signs.
    pub fn new(path: &'a PagePath, digest: Sha256, title: &'a str, sources: &'a [Source]) -> Self {
        Self {
            path,
            digest,
            title,
            sources,
            reviewed_by: None,
            reviewed_at: None,
            last_verified: None,
        }
    }

    /// Adds the page's review fields, as they are spelled there. Version 1 needs them.
    pub fn reviewed(
        self,
        reviewed_by: Option<&'a str>,
        reviewed_at: Option<&'a str>,
        last_verified: Option<&'a str>,
    ) -> Self {
        Self { reviewed_by, reviewed_at, last_verified, ..self }
    }

    /// The version that a receipt of version 2 or 3 must admit.
    pub fn version(&self) -> PageVersion {
        PageVersion::v2(self.digest, self.title, self.sources)
    }
}
