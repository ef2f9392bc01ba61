mod chain;
mod error;
mod inputs;
mod order;
mod roster;
mod seen;

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use ziggurat_canon::Sha256;

use crate::{Ledger, Policy, Refusal, SignedReceipt, Succession, fact::Fact};
use chain::Chain;
pub use error::HistoryError;
pub use inputs::{Inputs, NamedReceipt};
use roster::{Lists, Roster};
pub use roster::{VerifiedReceipt, list_hash};
use seen::SeenSets;

/// A vault's receipts, put in order under the policy in force.
///
/// A **withdrawal** is a receipt that takes something away: it revokes, replaces a page's text, or
/// changes the policy. Each version 3 receipt `follows` the newest withdrawals in its signer's
/// vault, and **has seen** all that it reaches that way. An admit counts only if it has seen every
/// revocation of its page, and every replacement of its version. Dates decide only a page's age.
///
/// It also weighs a vault without history, whose receipts are ordered by their dates.
#[derive(Debug)]
pub struct History {
    inputs: Arc<Inputs>,
    chain: Chain,
    roster: Roster,
    ledger: Ledger,
    /// The receipts that the vault's counting receipts have seen, themselves included.
    needed: SeenSets,
    gaps: Vec<HistoryError>,
}

impl History {
    /// Finds the policy in force, verifies the receipts under it, and puts them in order.
    ///
    /// A history with a receipt missing is still returned, so that reviewers can repair it, but its
    /// ledger authorizes nothing. [`require_complete`](Self::require_complete) gives the cause.
    ///
    /// # Errors
    /// If no signed changes link the policy to a pin, or nothing chooses between two branches.
    pub fn weigh(inputs: Inputs) -> Result<Self, HistoryError> {
        let chain = Chain::resolve(&inputs)?;
        Ok(Self::under(Arc::new(inputs), chain, &[]))
    }

    /// `unsigned_list` is a list of receipts that the policy names, and no receipt holds yet.
    fn under(inputs: Arc<Inputs>, chain: Chain, unsigned_list: &[Sha256]) -> Self {
        let lists = Lists::new(&inputs, unsigned_list);
        let roster = Roster::new(&inputs, &chain, &lists);
        let follows = |hash: &Sha256| roster.verified.get(hash).map(|it| it.receipt.follows());
        let hash = |verified: &VerifiedReceipt| verified.origin.hash;
        let needed = SeenSets::of(roster.counting_in_vault().map(hash), follows);

        // Numbering the withdrawals first keeps their numbers together, and so the sets small.
        let withdrawals = roster.verified.values().filter(|it| it.receipt.is_withdrawal());
        let seen = SeenSets::of(withdrawals.chain(roster.verified.values()).map(hash), follows);
        let mut ledger = Ledger::new(chain.in_force.clone());
        order::fill(&mut ledger, &roster, &seen);
        inputs.remembered_decisions.iter().for_each(|decision| ledger.remember(decision));
        for retirement in chain.in_force.keys.iter().filter_map(|key| key.retirement) {
            let kept = lists.get(&retirement.kept_receipts).into_iter().flatten();
            ledger
                .common
                .kept_v1_receipts
                .extend(kept.filter(|it| !roster.verified.contains_key(it)));
        }

        let mut history = Self { inputs, chain, roster, ledger, needed, gaps: Vec::new() };
        history.gaps = history.find_gaps(&lists);
        history.ledger.common.is_complete = history.gaps.is_empty();
        history
    }

    /// The policy in force.
    pub fn policy(&self) -> &Policy {
        &self.chain.in_force
    }

    /// The decisions, by page, file, source and rejected item.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The same receipts as they would be weighed under a change that nobody may have signed yet.
    /// `joins_rivals` says that the change also succeeds the other branches of a fork.
    pub fn supposing(&self, change: &Succession, joins_rivals: bool) -> Self {
        let mut chain = Chain { in_force: change.to.clone(), ..self.chain.clone() };
        if joins_rivals {
            chain.rival_receipts.clear();
        }
        Self::under(self.inputs.clone(), chain, &change.keeps)
    }

    /// The receipts that claim to approve this change, whoever signed them.
    pub fn approvals(&self, change: &Succession) -> impl Iterator<Item = &SignedReceipt> {
        self.inputs.all_receipts().filter(|receipt| receipt.claims_to_approve(change))
    }

    /// The pins that it was weighed under.
    pub fn pins(&self) -> &[Sha256] {
        &self.inputs.pins
    }

    /// Checks that nothing is missing which a counting receipt, the policy or the floor needs.
    ///
    /// # Errors
    /// The first of [`gaps`](Self::gaps).
    pub fn require_complete(&self) -> Result<(), HistoryError> {
        self.gaps.first().cloned().map_or(Ok(()), Err)
    }

    /// Everything that is missing.
    pub fn gaps(&self) -> &[HistoryError] {
        &self.gaps
    }

    /// What a new receipt must follow: the vault's withdrawals that no other one follows, sorted.
    ///
    /// Only withdrawals that count are considered. So a receipt that only a disowned one follows
    /// is followed again, and stays protected.
    pub fn heads(&self) -> Vec<Sha256> {
        let withdrawals = self.roster.counting_in_vault().filter(|it| it.receipt.is_withdrawal());
        let withdrawals = withdrawals.filter(|_| self.policy().has_history());
        let followed: HashSet<_> =
            withdrawals.clone().flat_map(|it| it.receipt.follows()).collect();
        withdrawals.map(|it| it.origin.hash).filter(|hash| !followed.contains(hash)).collect()
    }

    /// The receipts that verify, from the vault and from this machine's memory, by hash.
    pub fn receipts(&self) -> impl Iterator<Item = &VerifiedReceipt> {
        self.roster.verified.values()
    }

    /// The verified receipt with this hash.
    pub fn receipt(&self, hash: &Sha256) -> Option<&VerifiedReceipt> {
        self.roster.verified.get(hash)
    }

    /// The vault's receipts that do not verify, and so decide nothing.
    pub fn refused(&self) -> &[(NamedReceipt, Refusal)] {
        &self.roster.refused
    }

    /// Whether the receipt is a valid part of a change of policy, even if the policy in force lacks
    /// its key.
    pub fn is_part_of_a_change(&self, receipt: &SignedReceipt) -> bool {
        let hash = receipt.hash();
        match self.receipt(&hash) {
            Some(verified) => verified.receipt.signature() == receipt.signature(),
            None => {
                self.chain.receipts.contains(&hash) || self.chain.rival_receipts.contains(&hash)
            }
        }
    }

    /// The last policy of each other branch, where one policy has several successors.
    pub fn rival_policies(&self) -> &[Policy] {
        &self.chain.rivals
    }

    /// Whether the policy with this fingerprint is in force, or was changed into the one that is.
    pub fn descends_from(&self, fingerprint: &Sha256) -> bool {
        self.chain.path.contains(fingerprint)
    }

    /// Every fingerprint for which [`descends_from`](Self::descends_from) holds.
    pub fn lineage(&self) -> impl Iterator<Item = Sha256> {
        self.chain.path.iter().copied()
    }

    /// The fingerprints at which the [`lineage`](Self::lineage) starts. As pins they accept every
    /// policy that the reviewers have signed, so an older commit or a colleague's branch still fits.
    pub fn first_policies(&self) -> Vec<Sha256> {
        self.chain.first.iter().copied().collect()
    }

    /// The withdrawals that count, and that a new receipt with this `follows` would not have seen.
    pub fn unseen_by(&self, follows: &[Sha256]) -> BTreeSet<Sha256> {
        let seen = self.seen_from(follows.iter().copied());
        let withdrawals = self.receipts().filter(|it| it.counts && it.receipt.is_withdrawal());
        withdrawals.map(|it| it.origin.hash).filter(|hash| seen.place(hash).is_none()).collect()
    }

    /// The receipts that hold on this machine, but are gone from the vault.
    pub fn missing_from_vault(&self) -> impl Iterator<Item = &VerifiedReceipt> {
        self.receipts().filter(|it| it.origin.is_remembered_only && self.matters(it))
    }

    /// The vault's receipts that a machine must keep whole, for [`Inputs::remembered`]: the
    /// withdrawals, the receipts that link them, and the changes that lead to the policy in force.
    pub fn to_remember(&self) -> Vec<NamedReceipt> {
        if !self.policy().has_history() {
            return Vec::new();
        }
        let kept = self.receipts().filter(|it| self.matters(it)).map(|it| it.origin.hash);
        let linked = self.seen_from(kept);
        let verified = self.receipts().filter(|it| linked.place(&it.origin.hash).is_some());
        let verified = verified.filter(|it| !it.origin.is_remembered_only);
        let named = verified
            .map(|it| NamedReceipt { file: it.origin.file.clone(), receipt: it.receipt.clone() });
        // A change can be signed by a key that a later policy no longer has.
        let refused = self.refused().iter().map(|(named, _)| named);
        let changes = refused.filter(|it| self.chain.receipts.contains(&it.receipt.hash()));
        named.chain(changes.cloned()).collect()
    }

    fn seen_from(&self, starts: impl Iterator<Item = Sha256>) -> SeenSets {
        SeenSets::of(starts, |hash| Some(self.receipt(hash)?.receipt.follows()))
    }

    /// Whether the vault's own receipts have seen this one, so that a fresh clone needs it.
    fn is_needed(&self, hash: &Sha256) -> bool {
        self.needed.place(hash).is_some()
    }

    /// Whether losing the receipt could bring back something that was taken away.
    fn matters(&self, verified: &VerifiedReceipt) -> bool {
        let hash = &verified.origin.hash;
        let is_link = self.is_needed(hash) && !verified.counts;
        (verified.counts && verified.facts().any(Fact::is_withdrawal))
            || is_link
            || self.chain.receipts.contains(hash)
    }

    fn find_gaps(&self, lists: &Lists) -> Vec<HistoryError> {
        let is_in_vault = |hash| self.receipt(hash).is_some_and(|it| !it.origin.is_remembered_only);
        let floors = self.inputs.floors.iter().filter(|hash| !is_in_vault(hash));
        let mut gaps: Vec<_> =
            floors.map(|hash| HistoryError::BelowFloor { missing: *hash }).collect();
        let Some(settings) = &self.policy().history else { return gaps };

        let mut reported: BTreeSet<Sha256> = settings.waived.clone();
        // A receipt that does not count can claim to follow anything.
        for needy in self.receipts().filter(|it| it.counts && self.is_needed(&it.origin.hash)) {
            for missing in needy.receipt.follows() {
                if self.receipt(missing).is_none() && reported.insert(*missing) {
                    let needed_by = needy.origin.file.clone();
                    gaps.push(HistoryError::MissingReceipt { missing: *missing, needed_by });
                }
            }
        }
        let retirements = self.policy().keys.iter().filter_map(|key| key.retirement);
        for missing in retirements.map(|it| it.kept_receipts).chain(settings.earlier_receipts) {
            if lists.get(&missing).is_none() && reported.insert(missing) {
                gaps.push(HistoryError::MissingList { missing });
            }
        }
        gaps
    }
}
