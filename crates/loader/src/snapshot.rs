//! The plain path: all that pages are judged against, read at one moment.

use std::sync::Arc;

use ziggurat_bronze::{Record, RecordFault};
use ziggurat_canon::{BronzePath, Finding, PagePath, Timestamp};
use ziggurat_gold::{Page, Verdict};
use ziggurat_receipt::{History, Ledger, Signer, Source};
use ziggurat_silver::Summary;
use ziggurat_state::Site;

use crate::{
    Depth, Fault, Loader, RejectedReceipt, Survey,
    facts::{Decided, FactFinder},
    proposals::{ProposalWatch, Proposals},
    receipts::{ReceiptWatch, Receipts},
};

/// The policy, every decision and every proposal. Take a new one for each task.
#[derive(Clone, Debug)]
pub struct VaultSnapshot {
    pub(crate) finder: FactFinder,
    pub(crate) receipts: Arc<Receipts>,
    pub(crate) proposals: Arc<Proposals>,
}

/// What a change of policy would do to the pages.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct ChangeEffect {
    /// The pages that are served now, and would not be.
    pub goes_offline: Vec<PagePath>,
    /// The pages that are not served now, and would be.
    pub comes_back: Vec<PagePath>,
}

impl Loader {
    /// Verifies the receipts, remembers the withdrawals among them, and reads the proposals.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, such as a policy that is not the pinned one.
    pub fn snapshot(&self) -> Result<VaultSnapshot, Fault> {
        let snapshot = self.snapshot_for_repair()?;
        snapshot.history().require_complete()?;
        Ok(snapshot)
    }

    /// Like [`snapshot`](Self::snapshot), but a missing receipt is no error, so that reviewers can
    /// repair the history. Until they do, its ledger authorizes nothing.
    ///
    /// # Errors
    ///
    /// Fails on any other vault-wide error.
    pub fn snapshot_for_repair(&self) -> Result<VaultSnapshot, Fault> {
        let receipts = ReceiptWatch::new(self.site())?.refresh(self, Depth::Files)?;
        VaultSnapshot::new(self, receipts, &mut ProposalWatch::default(), Depth::Files)
    }
}

impl VaultSnapshot {
    /// A [snapshot](Loader::snapshot) that reuses nothing.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error.
    pub fn take(site: &Site) -> Result<Self, Fault> {
        Loader::plain(site).snapshot()
    }

    pub(crate) fn new(
        loader: &Loader,
        receipts: Arc<Receipts>,
        proposals: &mut ProposalWatch,
        depth: Depth,
    ) -> Result<Self, Fault> {
        Ok(Self {
            finder: FactFinder::new(loader),
            receipts,
            proposals: proposals.refresh(loader, depth)?,
        })
    }

    /// Gathers the facts about a page, and gives the verdict of [`ziggurat_gold::admit`].
    ///
    /// # Errors
    ///
    /// Gives every rule that the page fails.
    pub fn admit(&self, page: &Page, now: Timestamp) -> Verdict {
        let refused = self.rejected_receipts().iter().filter(|it| it.names(page.path()));
        let decided = Decided {
            ledger: self.ledger().page(page.path()),
            refused_receipts: refused.map(|it| (&*it.path, &it.refusal)).collect(),
            contradictions: self.contradictions(page.path()).iter().map(|it| &it.path).collect(),
            malformed_proposal: self.malformed_proposals().first().map(|it| &*it.path),
        };
        ziggurat_gold::admit(page, &self.finder.facts(page, decided), now)
    }

    /// The reviewers whose admits of this page count, whether or not they are enough.
    pub fn signers(&self, page: &Page, lineage: &[Source], now: Timestamp) -> Vec<Signer> {
        let v1 = self.finder.receipt_v1(page, self.history().policy());
        self.ledger().page(page.path()).signers(&page.subject(lineage), v1.as_ref(), now)
    }

    /// The pages that would go offline or come back if the history were `supposed` instead.
    pub fn effect_of(&self, supposed: History, now: Timestamp) -> ChangeEffect {
        let before = Survey::take(self.clone(), now);
        let receipts =
            Receipts { history: supposed.into(), rejected: Vec::new(), stamps: Default::default() };
        let after = Self { receipts: receipts.into(), ..before.snapshot.clone() };
        let mut effect = ChangeEffect::default();
        for (page, ..) in before.pages() {
            let was_in = before.verdict(page.path()).is_some_and(|verdict| verdict.is_ok());
            match (was_in, after.admit(page, now).is_ok()) {
                (true, false) => effect.goes_offline.push(page.path().clone()),
                (false, true) => effect.comes_back.push(page.path().clone()),
                _ => {}
            }
        }
        effect
    }

    /// What it was loaded with.
    pub fn loader(&self) -> &Loader {
        &self.finder.loader
    }

    /// The vault that it was taken from.
    pub fn site(&self) -> &Site {
        self.loader().site()
    }

    /// The policy, and every decision under it.
    pub fn ledger(&self) -> &Ledger {
        self.history().ledger()
    }

    /// The receipts, and the chain of policies.
    pub fn history(&self) -> &History {
        &self.receipts.history
    }

    /// The files among the receipts that decide nothing.
    pub fn rejected_receipts(&self) -> &[RejectedReceipt] {
        &self.receipts.rejected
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
    pub fn record(&self, path: &BronzePath) -> Result<Record, RecordFault> {
        self.finder.record(path)
    }
}
