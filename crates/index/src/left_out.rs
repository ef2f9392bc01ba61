//! Pages that a build could not admit.
//!
//! The reason often passes by itself: a clock catches up, a source or a receipt arrives, an edit is
//! undone. So the build lists those pages beside the index, and readers put them through the rules
//! again. Like the index, the list grants nothing.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use ziggurat_canon::{Limit, PagePath, Timestamp, VaultPath, json};
use ziggurat_gold::{Code, Rejection, Rule};
use ziggurat_loader::Survey;
use ziggurat_receipt::RefusalKind;
use ziggurat_state::{Site, VerifiedTexts};
use ziggurat_vault::{FileError, IndexWriter, VaultReader, layout};

use crate::overview::has_only_expired;

const NAME: &str = "left-out";

/// The pages that the last build left out, and that readers serve as soon as they verify.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    signed: BTreeSet<PagePath>,
    /// Pages that lack a receipt, or a co-signature.
    unsigned: BTreeSet<PagePath>,
    /// Pages that had only expired, in the order in which they did. They come back only if the
    /// build's clock was ahead.
    expired: Vec<(Timestamp, PagePath)>,
}

impl LeftOut {
    /// The last build's list. One that is missing or damaged is empty.
    pub fn read(vault: &VaultReader) -> Self {
        let file = Self::path().and_then(|path| vault.read(&path, Limit::INDEX).ok());
        file.and_then(|file| json::parse(&file.bytes).ok()).unwrap_or_default()
    }

    /// The pages that may have come back by `now`.
    pub fn candidates(&self, now: Timestamp) -> impl Iterator<Item = &PagePath> {
        let not_yet = &self.expired[self.expired.partition_point(|(expiry, _)| *expiry < now)..];
        self.signed.iter().chain(&self.unsigned).chain(not_yet.iter().map(|(_, page)| page))
    }

    /// Counts as signed the pages that this machine has served: they had a receipt, which is gone.
    /// The saved list cannot say so, since it is the same on every machine.
    pub(crate) fn with_pages_served_at(mut self, site: &Site) -> Self {
        if !self.unsigned.is_empty() {
            let mut served = VerifiedTexts::open(site);
            self.signed.extend(self.unsigned.extract_if(.., |page| served.get(page).is_some()));
        }
        self
    }

    pub(crate) fn was_unsigned(&self, page: &PagePath) -> bool {
        self.unsigned.contains(page)
    }

    pub(crate) fn path() -> Option<VaultPath> {
        IndexWriter::path(NAME)
    }

    /// `survey` was taken at `now`.
    pub(crate) fn of(survey: &Survey, now: Timestamp) -> Self {
        let signed = BTreeSet::from_iter(missing_or_unreadable(survey, now));
        let mut list = Self { signed, ..Self::default() };
        for rejection @ Rejection { page, reasons, expires_at, .. } in &survey.rejected {
            // A receipt that does not verify, as when its signature is late, has a reason of its own.
            let has_no_receipt = reasons.contains(RefusalKind::ReceiptUnreadable)
                && !survey.snapshot.rejected_receipts().iter().any(|it| it.names(page.path()));
            let path = page.path().clone();
            if has_only_expired(rejection) {
                list.expired.extend(expires_at.map(|expiry| (expiry, path)));
            } else if has_no_receipt || lacks_only_a_co_signature(rejection) {
                let is_draft = reasons.iter().any(|it| it.code.requirement().is_authors_choice());
                list.unsigned
                    .extend((!is_draft && !reasons.contains(RefusalKind::Revoked)).then_some(path));
            } else if is_outage(rejection) {
                list.signed.insert(path);
            }
        }
        list.expired.sort();
        list
    }

    /// Writes the list if it has changed. An empty list has no file.
    pub(crate) fn save(&self, vault: &VaultReader, writer: &IndexWriter) -> Result<(), FileError> {
        if *self == Self::default() {
            return writer.remove(NAME);
        }
        let bytes = (json::compact(self) + "\n").into_bytes();
        let is_same = Self::path().is_some_and(|path| vault.has_bytes(&path, &bytes));
        if is_same { Ok(()) } else { writer.replace(&[(NAME, bytes)]) }
    }
}

/// Whether nobody meant a page with a receipt to be out. It is not revoked, was not signed as a
/// private one, does not just wait for a co-signature, and has not just expired.
pub(crate) fn is_outage(rejection: &Rejection) -> bool {
    let reasons = &rejection.reasons;
    // A page that is signed again under a fast clock stays revoked until that time.
    let is_revoked = reasons.contains(Rule::SourceRevoked)
        || reasons.contains(RefusalKind::Revoked)
            && !reasons.contains(RefusalKind::DecidedAtFuture);
    let is_private = rejection.authorization.is_some()
        && reasons.iter().any(|reason| reason.code.requirement().is_authors_choice());
    !(is_revoked
        || is_private
        || lacks_only_a_co_signature(rejection)
        || has_only_expired(rejection))
}

fn lacks_only_a_co_signature(rejection: &Rejection) -> bool {
    rejection.reasons.iter().all(|it| it.code == Code::Authorization(RefusalKind::Threshold))
}

/// The signed pages that have no file, or one that does not parse.
fn missing_or_unreadable(survey: &Survey, now: Timestamp) -> Vec<PagePath> {
    let (vault, ledger) = (survey.snapshot.site().vault(), survey.snapshot.ledger());
    let is_absent =
        |path: &PagePath| survey.verdict(path).is_none() && !ledger.is_page_revoked(path);
    let is_signed = |path: &&PagePath| ledger.versions(path, now).iter().any(|it| it.is_authorized);
    let in_ledger = ledger.pages().filter(|path| is_absent(path)).filter(is_signed).cloned();

    let takes_v1 = ledger.policy().min_receipt_version() == 1;
    let receipts = takes_v1.then(|| vault.list(layout::AUTHORIZATIONS).ok()).flatten();
    let with_v1 = receipts.into_iter().flatten().filter_map(|receipt| {
        let name = receipt.name().strip_suffix(".authorization.json")?;
        format!("{}/{name}", layout::KNOWLEDGE).parse().ok().filter(is_absent)
    });
    in_ledger.chain(with_v1).collect()
}
