//! A change of policy on its way to having enough signatures.

use std::{collections::BTreeSet, iter};

use ziggurat_canon::{Sha256, Timestamp};

use super::{
    ChangeError, History,
    chain::{self, Chain, approver},
};
use crate::{
    Policy, SignedReceipt, TrustedKey,
    fact::Succession,
    ledger::record::DatedDecision,
    v3::{Entry, Receipt},
};

/// A new policy, with the policies that it is to succeed.
#[derive(Clone, Debug)]
pub struct PolicyChange {
    pub(super) main: Succession,
    /// The same successor, for other branches of a fork.
    pub(super) joins: Vec<Succession>,
}

impl PolicyChange {
    /// The change that these decisions approve, if they approve one new policy and nothing else.
    pub fn of(decisions: &[Entry]) -> Option<Self> {
        let succession = |entry: &Entry| match entry.clone() {
            Entry::Policy { from, to, keeps } => Some(Succession::new(*from, *to, keeps)),
            _ => None,
        };
        Self::of_successions(decisions.iter().map(succession).collect::<Option<_>>()?)
    }

    fn of_successions(successions: Vec<Succession>) -> Option<Self> {
        let mut successions = successions.into_iter();
        let change = Self { main: successions.next()?, joins: successions.collect() };
        let fits =
            |it: &Succession| it.moves_forward() && it.to_fingerprint == change.main.to_fingerprint;
        let is_one_change = change.successions().all(fits);
        is_one_change.then_some(change)
    }

    /// The new policy.
    pub fn new_policy(&self) -> &Policy {
        &self.main.to
    }

    /// The policies that it succeeds: one, or several where it joins the branches of a fork.
    pub fn old_policies(&self) -> impl Iterator<Item = &Policy> {
        self.successions().map(|succession| &succession.from)
    }

    /// The receipts that go on counting, where a key is retired or history is turned on.
    pub fn kept_receipts(&self) -> &[Sha256] {
        &self.main.keeps
    }

    fn successions(&self) -> impl Iterator<Item = &Succession> {
        iter::once(&self.main).chain(&self.joins)
    }
}

impl History {
    /// The changes that a reviewer has signed, and that need more signatures.
    pub fn pending_changes(&self) -> Vec<PolicyChange> {
        let links = chain::links(&self.inputs);
        let ends: BTreeSet<Sha256> = iter::once(self.policy())
            .chain(self.rival_policies())
            .map(Policy::fingerprint)
            .collect();
        // A link that had enough signatures would not start at the end of a branch.
        let is_open = |it: &Succession| {
            ends.contains(&it.from_fingerprint)
                && links.contains_key(&(it.from_fingerprint, it.to_fingerprint))
        };
        let mut offered = BTreeSet::new();
        (self.receipts().filter(|it| !it.origin.is_remembered_only).map(|it| &it.receipt))
            .filter(|it| it.successions().any(is_open) && approver(it, self.policy()).is_some())
            .filter_map(|it| PolicyChange::of_successions(it.successions().cloned().collect()))
            .filter(|change| self.concerns(change) && offered.insert(change.main.to_fingerprint))
            .collect()
    }

    /// Whether the change succeeds the policy in force, or joins another branch to it.
    pub fn concerns(&self, change: &PolicyChange) -> bool {
        let ours = self.policy().fingerprint();
        change.successions().any(|it| [it.from_fingerprint, it.to_fingerprint].contains(&ours))
    }

    /// The reviewers who have signed the change.
    pub fn approvers(&self, change: &PolicyChange) -> BTreeSet<String> {
        let keys = change.successions().flat_map(|it| self.approving_keys(it, &it.from));
        keys.map(|key| key.reviewer_id.clone()).collect()
    }

    /// Whether a signature of this key would bring the change nearer to a threshold.
    pub fn needs_signature(&self, change: &PolicyChange, key: &TrustedKey) -> bool {
        change.successions().any(|succession| {
            [&succession.from, &succession.to].into_iter().any(|policy| {
                let signed = self.approving_keys(succession, policy);
                let is_new = |key: &TrustedKey| signed.iter().all(|it| !it.is_same_party(key));
                usable(policy, key).is_some_and(is_new) && !policy.is_met_by(signed)
            })
        })
    }

    /// Whether the new policy would be in force once this key has signed.
    pub fn is_completed_by(&self, change: &PolicyChange, key: &TrustedKey) -> bool {
        let ours = self.policy().fingerprint();
        let from_here = change.successions().find(|it| it.from_fingerprint == ours);
        from_here.is_none_or(|succession| {
            [&succession.from, &succession.to].into_iter().all(|policy| {
                let signed = self.approving_keys(succession, policy);
                policy.is_met_by(signed.into_iter().chain(usable(policy, key)))
            })
        })
    }

    /// The same receipts as they would be weighed once the change is in force.
    pub fn after(&self, change: &PolicyChange) -> Self {
        let mut chain = Chain { in_force: change.main.to.clone(), ..self.chain.clone() };
        if !change.joins.is_empty() {
            chain.rival_receipts.clear();
        }
        Self::under(self.inputs.clone(), chain, &change.main.keeps)
    }

    /// The unsigned receipt with which the holder of `key` approves the change.
    ///
    /// # Errors
    /// If that key's signature would add nothing.
    pub fn approving(
        &self,
        change: &PolicyChange,
        key: &TrustedKey,
        now: Timestamp,
    ) -> Result<Receipt, ChangeError> {
        if !self.needs_signature(change, key) {
            return Err(ChangeError::SignatureNotNeeded);
        }
        // The heads under the new policy, so that the receipt follows nothing that it disowns.
        let after = self.after(change);
        let mut follows: BTreeSet<Sha256> = after.heads().into_iter().collect();
        let earlier = after.roster.verified.values().filter(|it| !it.origin.is_remembered_only);
        let earlier = earlier.filter(|it| approves(&it.receipt, &change.main));
        let earlier = earlier.filter(|it| approver(&it.receipt, &change.main.from).is_some());
        follows.extend(earlier.map(|it| it.origin.hash));
        if !self.policy().has_history() {
            follows.extend(self.dated_replacements());
        }
        let decisions =
            change.successions().cloned().map(|Succession { from, to, keeps, .. }| Entry::Policy {
                from: from.into(),
                to: to.into(),
                keeps,
            });
        let vault_id = change.main.to.vault_id.unwrap_or_default();
        Ok(Receipt::new(vault_id, key, now, follows.into_iter().collect(), decisions.collect()))
    }

    /// The v2 receipts that changed a page's text. The upgrade follows them as withdrawals.
    fn dated_replacements(&self) -> Vec<Sha256> {
        let mut replacements = Vec::new();
        for record in self.ledger.pages.values() {
            let mut admits: Vec<&DatedDecision> =
                record.dated_in_effect().filter(|it| it.version.is_some()).collect();
            admits.retain(|it| it.origin.is_some());
            admits.sort_by_key(|it| it.at);
            admits.dedup_by_key(|it| it.version);
            replacements.extend(admits.iter().skip(1).flat_map(|it| &it.origin).map(|it| it.hash));
        }
        replacements
    }

    fn approving_keys<'p>(&self, of: &Succession, policy: &'p Policy) -> Vec<&'p TrustedKey> {
        let receipts = self.inputs.all_receipts().filter(|receipt| approves(receipt, of));
        receipts.filter_map(|receipt| approver(receipt, policy)).collect()
    }
}

fn approves(receipt: &SignedReceipt, wanted: &Succession) -> bool {
    let ends = |it: &Succession| (it.from_fingerprint, it.to_fingerprint);
    receipt.successions().any(|it| ends(it) == ends(wanted))
        && wanted.to.require_vault(&receipt.header.vault_id).is_ok()
}

fn usable<'p>(policy: &'p Policy, key: &TrustedKey) -> Option<&'p TrustedKey> {
    policy.same_key(key).filter(|key| policy.can_change_policy(key))
}
