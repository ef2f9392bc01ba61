//! A change of policy on its way to having enough signatures.

use std::{collections::BTreeSet, iter};

use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_receipt::{
    History, Policy, Succession, TrustedKey,
    v3::{Entry, Receipt},
};

use super::ChangeError;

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

    /// The changes that a reviewer has signed, and that need more signatures.
    pub fn pending(history: &History) -> Vec<Self> {
        let ends = iter::once(history.policy()).chain(history.rival_policies());
        let ends = BTreeSet::from_iter(ends.map(Policy::fingerprint));
        // A change that had enough signatures would not start at the end of a branch.
        let is_open = |it: &Succession| {
            ends.contains(&it.from_fingerprint) && history.approvals(it).next().is_some()
        };
        let mut offered = BTreeSet::new();
        (history.receipts().filter(|it| !it.origin.is_remembered_only).map(|it| &it.receipt))
            .filter(|it| it.successions().any(is_open) && it.approver(history.policy()).is_some())
            .filter_map(|it| Self::of_successions(it.successions().cloned().collect()))
            .filter(|it| it.concerns(history.policy()) && offered.insert(it.main.to_fingerprint))
            .collect()
    }

    /// Whether it succeeds this policy, or joins another branch to it.
    pub fn concerns(&self, policy: &Policy) -> bool {
        let ours = policy.fingerprint();
        self.successions().any(|it| [it.from_fingerprint, it.to_fingerprint].contains(&ours))
    }

    /// The reviewers who have signed it.
    pub fn approvers(&self, history: &History) -> BTreeSet<String> {
        let keys = self.successions().flat_map(|it| approving_keys(history, it, &it.from));
        keys.map(|key| key.reviewer_id.clone()).collect()
    }

    /// Whether a signature of this key would bring it nearer to a threshold.
    pub fn needs_signature(&self, history: &History, key: &TrustedKey) -> bool {
        self.successions().any(|succession| {
            [&succession.from, &succession.to].into_iter().any(|policy| {
                let signed = approving_keys(history, succession, policy);
                let is_new = |key: &TrustedKey| signed.iter().all(|it| !it.is_same_party(key));
                usable(policy, key).is_some_and(is_new) && !policy.is_met_by(signed)
            })
        })
    }

    /// Whether the new policy would be in force once this key has signed.
    pub fn is_completed_by(&self, history: &History, key: &TrustedKey) -> bool {
        let ours = history.policy().fingerprint();
        let from_here = self.successions().find(|it| it.from_fingerprint == ours);
        from_here.is_none_or(|succession| {
            [&succession.from, &succession.to].into_iter().all(|policy| {
                let signed = approving_keys(history, succession, policy);
                policy.is_met_by(signed.into_iter().chain(usable(policy, key)))
            })
        })
    }

    /// The same receipts as they would be weighed once it is in force.
    pub fn applied_to(&self, history: &History) -> History {
        history.supposing(&self.main, !self.joins.is_empty())
    }

    /// The unsigned receipt with which the holder of `key` approves it.
    ///
    /// # Errors
    /// If that key's signature would add nothing.
    pub fn receipt(
        &self,
        history: &History,
        key: &TrustedKey,
        now: Timestamp,
    ) -> Result<Receipt, ChangeError> {
        if !self.needs_signature(history, key) {
            return Err(ChangeError::SignatureNotNeeded);
        }
        // The heads under the new policy, so that the receipt follows nothing that it disowns.
        let after = self.applied_to(history);
        let mut follows = BTreeSet::from_iter(after.heads());
        let earlier = after.receipts().filter(|it| !it.origin.is_remembered_only);
        let earlier = earlier.filter(|it| it.receipt.claims_to_approve(&self.main));
        let earlier = earlier.filter(|it| it.receipt.approver(&self.main.from).is_some());
        follows.extend(earlier.map(|it| it.origin.hash));
        if !history.policy().has_history() {
            follows.extend(history.ledger().dated_replacements());
        }
        let decisions =
            self.successions().cloned().map(|Succession { from, to, keeps, .. }| Entry::Policy {
                from: from.into(),
                to: to.into(),
                keeps,
            });
        let vault_id = self.main.to.vault_id().unwrap_or_default();
        Ok(Receipt::new(vault_id, key, now, follows.into_iter().collect(), decisions.collect()))
    }

    fn successions(&self) -> impl Iterator<Item = &Succession> {
        iter::once(&self.main).chain(&self.joins)
    }
}

fn approving_keys<'p>(
    history: &History,
    change: &Succession,
    policy: &'p Policy,
) -> Vec<&'p TrustedKey> {
    history.approvals(change).filter_map(|receipt| receipt.approver(policy)).collect()
}

fn usable<'p>(policy: &'p Policy, key: &TrustedKey) -> Option<&'p TrustedKey> {
    policy.same_key(key).filter(|key| policy.can_change_policy(key))
}
