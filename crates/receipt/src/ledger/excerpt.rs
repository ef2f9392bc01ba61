//! Parts of a ledger, which can be saved so that judging one page needs no other page's receipts.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use ziggurat_canon::{PagePath, Sha256};

use super::record::{FileRecord, PageRecord};
use crate::{Act, Decision, FilePath, Ledger, Policy};

/// What a ledger knows of one page, of one instruction file, or of the vault as a whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Excerpt {
    page: Option<PageRecord>,
    file: Option<FileRecord>,
    kept_receipts: Vec<Sha256>,
    revoked_sources: Vec<Sha256>,
}

impl Ledger {
    /// What bears on every page and file. There is none while the history is incomplete.
    pub fn common_excerpt(&self) -> Option<Excerpt> {
        let in_other_excerpts: HashSet<_> = self.receipts.iter().map(|it| it.hash).collect();
        self.is_complete.then(|| Excerpt {
            kept_receipts: self.kept_receipts.difference(&in_other_excerpts).copied().collect(),
            revoked_sources: self.revoked_sources.iter().copied().collect(),
            ..Excerpt::default()
        })
    }

    /// Each page that a decision names, with its excerpt.
    pub fn page_excerpts(&self) -> impl Iterator<Item = (&PagePath, Excerpt)> {
        self.pages.iter().map(|(path, record)| {
            let dated = record.dated.iter().filter_map(|it| Some(it.origin.as_ref()?.hash));
            let kept_receipts =
                self.kept(dated.chain(record.admits.iter().map(|it| it.origin.hash)));
            (path, Excerpt { page: Some(record.clone()), kept_receipts, ..Excerpt::default() })
        })
    }

    /// Each instruction file that a decision names, with its excerpt.
    pub fn file_excerpts(&self) -> impl Iterator<Item = (&FilePath, Excerpt)> {
        self.files.iter().map(|(path, record)| {
            let kept_receipts = self.kept(record.admits.iter().map(|it| it.origin.hash));
            (path, Excerpt { file: Some(record.clone()), kept_receipts, ..Excerpt::default() })
        })
    }

    /// A ledger that can judge only these pages and files.
    ///
    /// Nothing is verified, so the excerpts must come from a store that no attacker can write. Do
    /// not ask it about another page: it would not know of that page's revocations.
    pub fn from_trusted_excerpts(
        policy: Policy,
        common: &Excerpt,
        pages: impl IntoIterator<Item = (PagePath, Excerpt)>,
        files: impl IntoIterator<Item = (FilePath, Excerpt)>,
    ) -> Self {
        let mut ledger = Self { is_complete: true, ..Self::new(policy) };
        ledger.kept_receipts.extend(&common.kept_receipts);
        ledger.revoked_sources.extend(&common.revoked_sources);
        for (path, excerpt) in pages {
            ledger.pages.extend(excerpt.page.map(|record| (path, record)));
            ledger.kept_receipts.extend(excerpt.kept_receipts);
        }
        for (path, excerpt) in files {
            ledger.files.extend(excerpt.file.map(|record| (path, record)));
            ledger.kept_receipts.extend(excerpt.kept_receipts);
        }
        ledger
    }

    /// Whether this decision on a page was given to [`remember`](Self::remember).
    pub fn remembers(&self, Decision { public_key, decided_at, act }: &Decision) -> bool {
        let (path, version) = match act {
            Act::Admit(path, version) => (path, Some(*version)),
            Act::Revoke(path) => (path, None),
            Act::RevokeSource(_) => return false,
        };
        let mut remembered = self.record(path).dated.iter().filter(|it| it.origin.is_none());
        remembered.any(|it| (it.by, it.at, it.version) == (*public_key, *decided_at, version))
    }

    fn kept(&self, receipts: impl Iterator<Item = Sha256>) -> Vec<Sha256> {
        receipts.filter(|hash| self.kept_receipts.contains(hash)).collect()
    }
}
