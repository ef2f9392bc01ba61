//! Working out the policy that a change leads to. The same change on two clones gives the same
//! policy, so that the two receipts co-sign each other.

use std::{collections::BTreeSet, num::NonZeroU32};

use uuid::Uuid;
use ziggurat_canon::{Sha256, Truth};
use ziggurat_receipt::{
    History, Policy, PolicyEntry, RetirementCause, Succession, TrustedKey, WrittenPolicy,
    list_hash, v1,
};

use super::{ChangeError, PolicyChange};

/// What a reviewer wants to change in the policy.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum PolicyEdit {
    /// Turns history on, and keeps the vault's v2 receipts. A policy with no `vault_id` gets this one.
    TurnOnHistory { new_vault_id: Uuid },
    /// Adds a key.
    AddKey(Box<TrustedKey>),
    /// Retires a key, and keeps all that it has signed. `v1_receipts` are those in the vault.
    Retire { key_id: String, v1_receipts: Vec<v1::Receipt> },
    /// Retires a stolen key, and keeps none of its admits. Its withdrawals count only if in `keep`.
    RetireStolen { key_id: String, keep: BTreeSet<Sha256> },
    /// Stops requiring the lost receipt with this hash.
    Waive(Sha256),
    /// Sets `threshold`.
    Threshold(NonZeroU32),
    /// Sets `max_verification_age_days`.
    MaxVerificationAgeDays(NonZeroU32),
    /// Sets `min_receipt_version`.
    MinReceiptVersion(u8),
    /// Sets `require_user_presence`.
    RequireUserPresence(bool),
}

impl PolicyEdit {
    /// The change that gives a setting a value, both spelled as in `trust.yaml`.
    ///
    /// # Errors
    /// If there is no such setting, or it cannot have that value.
    pub fn setting(name: &str, value: &str, new_vault_id: Uuid) -> Result<Self, ChangeError> {
        let number =
            || value.parse().or(Err(ChangeError::InvalidValue("a whole number from 1 up")));
        let truth = || match value.parse::<Truth>() {
            Ok(truth) => Ok(truth == Truth::True),
            Err(_) => Err(ChangeError::InvalidValue("`true` or `false`")),
        };
        match &*name.replace('-', "_") {
            "history" if truth()? => Ok(Self::TurnOnHistory { new_vault_id }),
            "history" => Err(ChangeError::HistoryStaysOn),
            "threshold" => number().map(Self::Threshold),
            "max_verification_age_days" => number().map(Self::MaxVerificationAgeDays),
            "min_receipt_version" => match value.parse() {
                Ok(version @ 1..=3) => Ok(Self::MinReceiptVersion(version)),
                _ => Err(ChangeError::InvalidValue("1, 2 or 3")),
            },
            "require_user_presence" => truth().map(Self::RequireUserPresence),
            _ => Err(ChangeError::UnknownSetting),
        }
    }
}

impl PolicyChange {
    /// Works out the successor of the policy in force. Where the policy has forked, the change also
    /// succeeds each other branch whose threshold these reviewers can meet, which joins them. A change
    /// that repeats a setting does only that.
    ///
    /// # Errors
    /// If the change makes no sense for this policy, or too few keys could ever sign it.
    pub fn propose(history: &History, change: PolicyEdit) -> Result<Self, ChangeError> {
        let from = history.policy();
        let (mut to, keeps) = changed(history, change)?;
        let is_unchanged = to == *from;
        if is_unchanged && history.rival_policies().is_empty() {
            return Err(ChangeError::Unchanged);
        }
        for (policy, name) in [(from, "old"), (&to, "new")] {
            if !can_approve(policy, from) {
                return Err(ChangeError::TooFewKeys {
                    policy: name,
                    threshold: policy.threshold(),
                });
            }
        }
        let mut predecessors = vec![from];
        for rival in history.rival_policies() {
            let joined = with_retirements_of(rival, &to, history)?;
            if can_approve(rival, &joined) && can_approve(&joined, from) {
                predecessors.push(rival);
                to = joined;
            }
        }
        if is_unchanged && predecessors.len() == 1 {
            return Err(ChangeError::Unchanged);
        }
        let newest = predecessors.iter().filter_map(|it| it.generation()).max().unwrap_or(0);
        let mut next = WrittenPolicy::from(to);
        next.generation = Some(newest.saturating_add(1));
        let to = Policy::try_from(next)?;
        // The policy must fit in `trust.yaml`, and be read back from it.
        Policy::parse(to.to_yaml().as_bytes())?;

        let succeed = |old: &Policy| Succession::new(old.clone(), to.clone(), keeps.clone());
        let joins = predecessors.split_off(1).into_iter().map(succeed).collect();
        Ok(Self { main: succeed(from), joins })
    }
}

/// The changed policy, with the list of receipts that it newly names.
fn changed(history: &History, change: PolicyEdit) -> Result<(Policy, Vec<Sha256>), ChangeError> {
    let (mut policy, mut keeps) = (WrittenPolicy::from(history.policy().clone()), Vec::new());
    let counting_by = |key_id: &str| {
        let by_key = history.receipts().filter(|it| it.counts && it.origin.key_id == key_id);
        BTreeSet::from_iter(by_key.map(|it| it.origin.hash))
    };
    match change {
        PolicyEdit::TurnOnHistory { .. } if policy.history => {}
        PolicyEdit::TurnOnHistory { new_vault_id } => {
            keeps.extend(history.receipts().filter(|it| it.is_dated).map(|it| it.origin.hash));
            policy.history = true;
            policy.earlier_receipts = (!keeps.is_empty()).then(|| list_hash(&keeps));
            policy.vault_id.get_or_insert(new_vault_id.to_string());
        }
        _ if !policy.history => return Err(ChangeError::NeedsHistory),
        PolicyEdit::AddKey(new) => {
            let is_same = |key: &&TrustedKey| key.public_key.bytes() == new.public_key.bytes();
            if let Some(known) = history.policy().keys().iter().find(is_same) {
                return Err(ChangeError::KnownKey(known.key_id.clone()));
            }
            policy.reviewers.push((*new).into());
        }
        PolicyEdit::Retire { key_id, v1_receipts } => {
            let is_by_key = |receipt: &&v1::Receipt| {
                receipt.signer(history.policy()).is_some_and(|key| key.key_id == key_id)
            };
            let mut all = counting_by(&key_id);
            all.extend(v1_receipts.iter().filter(is_by_key).map(v1::Receipt::hash));
            keeps.extend(all);
            let key = entry_of(&mut policy, &key_id)?;
            key.retired.get_or_insert(RetirementCause::Planned);
            key.kept_receipts.get_or_insert(list_hash(&keeps));
        }
        PolicyEdit::RetireStolen { key_id, keep } => {
            keeps.extend(counting_by(&key_id).intersection(&keep));
            let key = entry_of(&mut policy, &key_id)?;
            (key.retired, key.kept_receipts) =
                (Some(RetirementCause::Stolen), Some(list_hash(&keeps)));
        }
        PolicyEdit::Waive(hash) => {
            let is_gone = history.missing_from_vault().any(|it| it.origin.hash == hash);
            if !is_gone && history.gaps().iter().all(|gap| gap.waivable() != Some(hash)) {
                return Err(ChangeError::NotMissing);
            }
            policy.waived.insert(hash);
        }
        PolicyEdit::Threshold(threshold) => policy.threshold = threshold.get(),
        PolicyEdit::MaxVerificationAgeDays(days) => policy.max_verification_age_days = days.get(),
        PolicyEdit::MinReceiptVersion(version) => policy.min_receipt_version = version,
        PolicyEdit::RequireUserPresence(required) => policy.require_user_presence = required,
    }
    Ok((policy.try_into()?, keeps))
}

/// Joining a colleague's branch must not bring back a key that they retired. A branch that only
/// retired keys signed may be a thief's, so nothing is taken from it.
fn with_retirements_of(
    rival: &Policy,
    policy: &Policy,
    history: &History,
) -> Result<Policy, ChangeError> {
    let fingerprint = rival.fingerprint();
    let is_colleagues = history.receipts().any(|it| {
        it.receipt.successions().any(|succession| succession.to_fingerprint == fingerprint)
            && it.receipt.approver(policy).is_some()
    });
    let mut joined = WrittenPolicy::from(policy.clone());
    for key in policy.keys().iter().filter(|key| is_colleagues && !key.is_stolen()) {
        if let Some(theirs) = rival.same_key(key).filter(|key| key.is_retired_by_change()) {
            let (ours, theirs) =
                (entry_of(&mut joined, &key.key_id)?, PolicyEntry::from(theirs.clone()));
            (ours.retired, ours.kept_receipts) = (theirs.retired, theirs.kept_receipts);
        }
    }
    Ok(joined.try_into()?)
}

/// Whether the keys that are in use in `holders` can meet the threshold of `policy`.
fn can_approve(policy: &Policy, holders: &Policy) -> bool {
    let is_held =
        |key: &&TrustedKey| holders.same_key(key).is_some_and(|it| !it.is_retired_by_change());
    policy
        .is_met_by(policy.keys().iter().filter(is_held).filter(|key| policy.can_change_policy(key)))
}

fn entry_of<'p>(
    policy: &'p mut WrittenPolicy,
    key_id: &str,
) -> Result<&'p mut PolicyEntry, ChangeError> {
    policy.reviewers.iter_mut().find(|key| key.key_id == key_id).ok_or(ChangeError::UnknownKey)
}
