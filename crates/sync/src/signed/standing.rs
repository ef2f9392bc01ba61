//! What the receipts make of one text of a page, and of one record.

use std::collections::{BTreeSet, HashMap};

use ziggurat_canon::{BronzePath, PagePath, Sha256, Timestamp};
use ziggurat_gold::Page;
use ziggurat_receipt::{History, Ledger, v1, v3::Entry};
use ziggurat_state::Erased;

/// No clock is expected to be further ahead than this.
const FAR_AHEAD_DAYS: i64 = 100 * 365;

/// Of two texts for one page's file, the higher one takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Unsigned,
    /// It was signed, and has since been revoked or replaced.
    Withdrawn,
    /// It lacks a co-signature.
    HalfSigned,
    Signed,
}

pub(super) struct Decided<'a> {
    pub(super) ledger: &'a Ledger,
    pub(super) erased: Erased,
    /// The hashes that admits give for the record at each path.
    sources: HashMap<BronzePath, BTreeSet<Sha256>>,
    now: Timestamp,
}

impl<'a> Decided<'a> {
    pub(super) fn new(history: &'a History, now: Timestamp) -> Self {
        let (mut sources, mut erased) = (HashMap::<_, BTreeSet<_>>::new(), Erased::default());
        let admitting = history.receipts().filter(|it| it.counts && it.admits_nothing.is_none());
        for entry in admitting.flat_map(|it| it.receipt.decisions()) {
            if let Entry::Admit { sources: cited, .. } = entry {
                cited
                    .into_iter()
                    .for_each(|it| _ = sources.entry(it.path).or_default().insert(it.body_sha256));
            }
        }
        for erasure in Erased::all(history) {
            erased.sources.extend(erasure.sources);
            erased.pages.extend(erasure.pages);
        }
        erased.pages.retain(|page| history.ledger().is_page_revoked(page));
        Self { ledger: history.ledger(), erased, sources, now }
    }

    /// `v1` are the page's version 1 receipts that verify, the newest last.
    pub(super) fn standing(&self, page: &Page, v1: &[v1::Receipt]) -> Standing {
        let (path, digest, ledger) = (page.path(), page.digest(), self.ledger);
        // A signature from a clock that is ahead must travel too.
        let times = [self.now, self.now.plus_days(FAR_AHEAD_DAYS)];
        let versions = Vec::from_iter(times.iter().flat_map(|at| ledger.versions(path, *at)));
        let own = || versions.iter().filter(|it| it.content_sha256 == digest);
        let signs = |receipt: &v1::Receipt| receipt.signed_digest(ledger.policy()) == Some(digest);
        let stands_by_v1 = || {
            v1.last().is_some_and(signs)
                && versions.iter().all(|it| !it.is_authorized)
                && ledger.page_withdrawals(path).is_empty()
        };
        let standing = if own().any(|it| it.is_authorized) || stands_by_v1() {
            Standing::Signed
        } else if own().next().is_some() && ledger.rejection(&digest).is_none() {
            Standing::HalfSigned
        } else if ledger.first_admit(path, digest).is_some() || v1.iter().any(signs) {
            Standing::Withdrawn
        } else {
            Standing::Unsigned
        };
        if self.cites_revoked(page) { standing.min(Standing::Withdrawn) } else { standing }
    }

    /// Whether a signed decision keeps out the page as a whole, and not only this text of it.
    pub(super) fn is_revoked(&self, path: &PagePath, page: Option<&Page>) -> bool {
        self.ledger.is_page_revoked(path) || page.is_some_and(|it| self.cites_revoked(it))
    }

    /// The hashes that admits give for the record at a path, if any names it.
    pub(super) fn signed_hashes(&self, path: &BronzePath) -> Option<&BTreeSet<Sha256>> {
        self.sources.get(path)
    }

    /// Each path that an admit names, with its hashes.
    pub(super) fn signed_paths(&self) -> impl Iterator<Item = (&BronzePath, &BTreeSet<Sha256>)> {
        self.sources.iter()
    }

    fn cites_revoked(&self, page: &Page) -> bool {
        let mut cited = page.cited_paths().filter_map(|path| self.sources.get(&path));
        cited.any(|hashes| hashes.iter().all(|hash| self.ledger.is_source_revoked(hash)))
    }
}
