use std::sync::Arc;

use ziggurat_bronze::{Catalog, Record};
use ziggurat_canon::{BronzePath, Finding, Limit, PagePath, Sha256, Timestamp};
use ziggurat_receipt::{Ledger, Refusal, RefusalKind, Signer, Source, Subject, v1};
use ziggurat_silver::Summary;
use ziggurat_state::{FileCache, Site};
use ziggurat_vault::Depth;

use crate::{Fault, GoldPage, Monitor, Page, RejectedReceipt, Trust, monitor::Proposals};

/// The policy, decisions and proposals that a page is checked against. Take a new one for each
/// request.
#[derive(Clone, Debug)]
pub struct VaultSnapshot {
    site: Site,
    trust: Arc<Trust>,
    proposals: Arc<Proposals>,
    /// Set where all of Bronze was just verified, so that no record is looked at twice.
    pub(crate) catalog: Option<Arc<Catalog>>,
}

impl VaultSnapshot {
    pub(crate) fn new(site: Site, trust: Arc<Trust>, proposals: Arc<Proposals>) -> Self {
        Self { site, trust, proposals, catalog: None }
    }

    /// A snapshot for one task. A process that keeps running uses a [`Monitor`].
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, such as a policy that is not the pinned one.
    pub fn take(site: &Site) -> Result<Self, Fault> {
        Monitor::default().refresh(site, Depth::Files)
    }

    /// The old name of [`take`](Self::take).
    ///
    /// # Errors
    ///
    /// As for `take`.
    #[deprecated(note = "renamed to `take`")]
    pub fn gather(site: &Site) -> Result<Self, Fault> {
        Self::take(site)
    }

    /// The vault that it was taken from.
    pub fn site(&self) -> &Site {
        &self.site
    }

    /// The policy, and every decision under it.
    pub fn ledger(&self) -> &Ledger {
        &self.trust.ledger
    }

    /// The policy's fingerprint.
    pub fn policy_fingerprint(&self) -> Sha256 {
        self.trust.fingerprint
    }

    /// The files among the v2 receipts that decide nothing.
    pub fn rejected_receipts(&self) -> &[RejectedReceipt] {
        &self.trust.rejected
    }

    /// Every valid proposal, by ID.
    pub fn proposals(&self) -> &[Arc<Summary>] {
        &self.proposals.all
    }

    /// The files among the proposals that are not valid. While there is one, no page is admitted.
    pub fn malformed_proposals(&self) -> &[Finding] {
        &self.proposals.malformed
    }

    /// Fails if a malformed proposal shuts out every page.
    ///
    /// # Errors
    ///
    /// Names the first such file.
    pub fn require_valid_proposals(&self) -> Result<(), Fault> {
        self.proposals
            .malformed
            .first()
            .map_or(Ok(()), |file| Err(Fault::MalformedProposal(file.clone())))
    }

    /// The `contradict` proposals on a page, resolved or not.
    pub fn contradictions(&self, page: &PagePath) -> &[Arc<Summary>] {
        self.proposals.contradictions.get(page).map_or(&[], Vec::as_slice)
    }

    /// Verifies a record.
    ///
    /// # Errors
    ///
    /// Fails if it cannot be read or parsed, or its body does not match its hash.
    pub fn record(&self, path: &BronzePath) -> Result<Record, ziggurat_bronze::Fault> {
        let known = self.catalog.as_ref().and_then(|catalog| catalog.get(path));
        known.cloned().map_or_else(|| ziggurat_bronze::verify(&self.site, path), Ok)
    }

    /// The reviewers whose admits of this page count, whether or not they are enough.
    pub fn signers(&self, page: &Page, lineage: &[Source], now: Timestamp) -> Vec<Signer> {
        let subject = page.subject(lineage);
        self.ledger().signers(&subject, self.receipt_v1(page.path(), &subject).as_ref(), now)
    }

    /// Whether a v2 receipt that the page rests on was rewritten since this snapshot was taken.
    pub fn is_outdated_for(&self, page: &GoldPage) -> bool {
        let signers = page.authorization().signers();
        signers.iter().any(|signer| self.trust.stamps.is_outdated(self.site.vault(), &signer.file))
    }

    pub(crate) fn receipt_v1(
        &self,
        page: &PagePath,
        subject: &Subject<'_>,
    ) -> Option<Result<v1::Verified, Vec<Refusal>>> {
        let receipt = match self.site.vault().read(&page.receipt_v1(), Limit::RECEIPT_V1) {
            Ok(contents) => v1::Receipt::parse(&contents.bytes),
            Err(error) if error.is_missing() => return None,
            Err(error) => Err(Refusal::new(RefusalKind::ReceiptUnreadable, error.to_string())),
        };
        let verify = |receipt: v1::Receipt| {
            receipt.verify(subject, self.ledger().policy(), &SeenSignatures(self.site.file_cache()))
        };
        Some(receipt.map_err(|refusal| vec![refusal]).and_then(verify))
    }
}

/// The v1 signatures that verified before. The type is private, so no caller can add one.
struct SeenSignatures<'a>(&'a FileCache);

impl v1::SignatureMemo for SeenSignatures<'_> {
    fn holds(&self, inputs: Sha256, verify: &dyn Fn() -> bool) -> bool {
        self.0.has_passed::<Self>(inputs) || verify().then(|| self.0.pass::<Self>(inputs)).is_some()
    }
}
