//! Which admits of a page count.

use std::collections::HashSet;

use ziggurat_canon::{PagePath, Sha256, Timestamp};

use super::signers::{Admit, Tally};
use crate::{
    Authorization, CommonDecisions, PageDecisions, PageVersion, Policy, Refusal, RefusalKind,
    Signer, Subject, dated, v1,
};

/// All that a [`Ledger`](crate::Ledger) knows about one page. It authorizes no other page.
#[derive(Clone, Copy, Debug)]
pub struct PageLedger<'a> {
    pub(crate) policy: &'a Policy,
    pub(crate) common: &'a CommonDecisions,
    pub(crate) path: &'a PagePath,
    pub(crate) decisions: &'a PageDecisions,
}

impl<'a> PageLedger<'a> {
    /// Joins parts that were saved from a ledger. Nothing is verified, so they must come from a
    /// store that no attacker can write.
    pub fn from_trusted_parts(
        policy: &'a Policy,
        common: &'a CommonDecisions,
        path: &'a PagePath,
        decisions: &'a PageDecisions,
    ) -> Self {
        Self { policy, common, path, decisions }
    }

    /// The policy that decisions are weighed under.
    pub fn policy(self) -> &'a Policy {
        self.policy
    }

    /// The hashes of every record body that a reviewer revoked.
    pub fn revoked_sources(self) -> &'a HashSet<Sha256> {
        &self.common.revoked_sources
    }

    /// Weighs every decision on the page. `v1` is the outcome for its version 1 receipt, if it has one.
    ///
    /// # Errors
    /// Each reason that the page is not authorized.
    pub fn authorize(
        self,
        page: &Subject<'_>,
        v1: Option<&v1::Outcome>,
        now: Timestamp,
    ) -> Result<Authorization, Vec<Refusal>> {
        let (tally, mut refusals) = self.weigh(page, v1, now);
        let (signed, threshold) = (tally.counting.len(), self.policy.threshold as usize);
        if let Some((deciding, _)) = tally.counting.get(threshold - 1) {
            return Ok(Authorization {
                signers: tally.signers(),
                renewed_at: (deciding.receipt_version > 1).then_some(deciding.decided_at),
                decisions: dated::admits_to_remember(&tally, page, v1, now),
            });
        }
        if signed > 0 {
            let message = format!("{signed} of the {threshold} reviewers needed signed");
            refusals.push(Refusal::new(RefusalKind::Threshold, message));
        }
        refusals.extend(tally.objections.into_iter().map(Refusal::from));
        refusals.sort();
        refusals.dedup();
        Err(refusals)
    }

    /// The reviewers whose admits count, newest first, whether or not they are enough.
    pub fn signers(
        self,
        page: &Subject<'_>,
        v1: Option<&v1::Outcome>,
        now: Timestamp,
    ) -> Vec<Signer> {
        self.weigh(page, v1, now).0.signers()
    }

    /// The admits of one version that the vault holds in receipts of version 2 or 3.
    pub(super) fn admits_of(self, version: PageVersion) -> impl Iterator<Item = Admit<'a>> {
        let ordered = self.decisions.admits.iter().filter(move |it| it.version == version);
        self.v2_admits(version).chain(ordered.map(Admit::from))
    }

    /// Gives the admits of the page as it is now and, if there are none, why.
    fn weigh(
        self,
        page: &Subject<'_>,
        v1: Option<&v1::Outcome>,
        now: Timestamp,
    ) -> (Tally<'a>, Vec<Refusal>) {
        if page.path != self.path {
            return (Tally::default(), vec![RefusalKind::TargetMismatch.into()]);
        }
        let mut admits: Vec<Admit<'_>> = self.admits_of(page.version()).collect();
        let mut refusals = Vec::new();
        match v1.filter(|_| !self.ignores_v1(page)) {
            Some(Ok(receipt)) => admits.extend(self.v1_admit(receipt, page)),
            Some(Err(mismatches)) => refusals.clone_from(mismatches),
            None => {}
        }
        if admits.is_empty() {
            refusals.extend(refusals.is_empty().then(|| self.why_unsigned(page).into()));
            refusals.extend(self.decisions.is_revoked().then(|| RefusalKind::Revoked.into()));
            refusals.extend(self.was_put_back(page).then(|| RefusalKind::Superseded.into()));
        }
        (Tally::of(admits, self.policy, self.common, now), refusals)
    }

    /// Why no receipt in the vault admits the page as it is now.
    fn why_unsigned(self, page: &Subject<'_>) -> RefusalKind {
        let ordered = self.decisions.admits.iter().map(|it| it.version);
        let signed = Vec::from_iter(self.decisions.dated.versions_in_vault().chain(ordered));
        let live = page.version();
        if signed.iter().any(|version| version.has_text_of(&live)) {
            RefusalKind::SourcesMismatch
        } else if signed.is_empty() {
            RefusalKind::ReceiptUnreadable
        } else {
            RefusalKind::ContentMismatch
        }
    }

    /// Whether other text was signed in place of the page's, which means that old text was put back.
    fn was_put_back(self, page: &Subject<'_>) -> bool {
        self.decisions.dated.has_later_text_than(page.digest)
            || self.decisions.replacements_of(page.version()).next().is_some()
    }
}
