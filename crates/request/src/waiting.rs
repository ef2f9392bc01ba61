//! New text that waits in the vault for its co-signatures, while the old text is still served.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use ziggurat_canon::{Limit, PagePath, Sha256, Timestamp};
use ziggurat_gold::Page;
use ziggurat_loader::VaultSnapshot;
use ziggurat_receipt::Signer;
use ziggurat_vault::layout;

use crate::IncomingPage;

/// A waiting text that an admit counts for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Waiting {
    /// The text.
    pub draft: IncomingPage,
    /// The reviewers who have signed it, newest first.
    pub signers: Vec<Signer>,
    /// Whether they are enough. They then signed at the same time, so neither line moved it in.
    pub is_authorized: bool,
}

/// The files in the vault's folder of waiting texts. Anyone may have written them.
#[derive(Clone, Debug, Default)]
pub struct WaitingTexts {
    copies: BTreeMap<(PagePath, Sha256), Vec<IncomingPage>>,
}

impl WaitingTexts {
    /// Reads every file there that parses as a page.
    pub fn load(snapshot: &VaultSnapshot) -> Self {
        let (vault, mut texts) = (snapshot.site().vault(), Self::default());
        if !snapshot.ledger().policy().has_history() {
            return texts;
        }
        for path in vault.markdown_below(layout::WAITING).files {
            let file: Utf8PathBuf = vault.path().join(path.as_str());
            let read = vault.read(&path, Limit::PAGE).ok();
            let Some(draft) = read.and_then(|it| IncomingPage::parse(&file, &it.bytes).ok()) else {
                continue;
            };
            let page = draft.text().page();
            if snapshot.ledger().first_admit(page.path(), page.digest()).is_some() {
                texts.copies.entry((page.path().clone(), page.digest())).or_default().push(draft);
            }
        }
        texts
    }

    /// The texts that a verified admit counts for, and that are not in their page's file yet.
    pub fn signed(&self, snapshot: &VaultSnapshot, now: Timestamp) -> Vec<Waiting> {
        let signed = self.copies.iter().filter_map(|((path, digest), copies)| {
            let is_in_place = snapshot.loader().page(path).is_ok_and(|it| it.digest() == *digest);
            let mut versions = snapshot.ledger().versions(path, now).into_iter();
            let version = versions.find(|it| it.content_sha256 == *digest && !is_in_place)?;
            let draft =
                copies.first().filter(|_| !self.is_twin(path, *digest, snapshot, now))?.clone();
            Some(Waiting { draft, signers: version.signers, is_authorized: version.is_authorized })
        });
        signed.collect()
    }

    /// Whether a waiting text says just what the signed text in the page's file says, from the same
    /// evidence. Two reviewers who accept one note make such a pair, and need not choose.
    pub(crate) fn is_twin(
        &self,
        path: &PagePath,
        digest: Sha256,
        snapshot: &VaultSnapshot,
        now: Timestamp,
    ) -> bool {
        let meaning = |page: &Page| {
            let mut fields = page.fields().clone();
            (fields.reviewed_by, fields.reviewed_at, fields.last_verified) = (None, None, None);
            fields.sources.clear();
            let evidence =
                page.cited_paths().map(|it| snapshot.record(&it).ok().map(|it| it.sha256()));
            (fields, page.body_sha256(), BTreeSet::from_iter(evidence))
        };
        let signers = |digest| {
            let versions = snapshot.ledger().versions(path, now).into_iter();
            versions.filter(|it| it.content_sha256 == digest).map(|it| it.signers.len()).max()
        };
        self.copies_of(path, digest).first().is_some_and(|copy| {
            snapshot.loader().page(path).is_ok_and(|live| {
                signers(live.digest()) >= signers(digest).max(Some(1))
                    && meaning(&live) == meaning(copy.text().page())
            })
        })
    }

    /// The files that hold this text of the page.
    pub fn copies_of(&self, page: &PagePath, digest: Sha256) -> &[IncomingPage] {
        self.copies.get(&(page.clone(), digest)).map_or(&[], Vec::as_slice)
    }
}
