use std::collections::HashSet;

use ziggurat_canon::{PagePath, Timestamp};
use ziggurat_receipt::{
    KeyForm, Ledger, Policy, TrustedKey,
    v2::{Entry, Receipt},
};

use crate::{Candidate, RequestError};

/// The reviewer's one key that is in use and that `fits`.
///
/// # Errors
///
/// Fails if there is no such key, or more than one.
pub fn choose_key<'p>(
    policy: &'p Policy,
    reviewer_id: &str,
    fits: impl Fn(&TrustedKey) -> bool,
    now: Timestamp,
) -> Result<&'p TrustedKey, RequestError> {
    let usable =
        |key: &&TrustedKey| key.reviewer_id == reviewer_id && !key.is_retired(now) && fits(key);
    match policy.keys().iter().filter(usable).collect::<Vec<_>>()[..] {
        [] => Err(RequestError::NoKey),
        [only] => Ok(only),
        ref several => {
            Err(RequestError::SeveralKeys(several.iter().map(|key| key.key_id.clone()).collect()))
        }
    }
}

/// The unsigned version 2 receipt that admits these pages. [`Decisions`](crate::Decisions) also
/// writes version 3, which a vault with history needs.
///
/// # Errors
///
/// Fails if the vault has history, the key does not meet the policy, a page is given twice, or a decision on one of the
/// pages is dated in the future.
pub fn admitting(
    ledger: &Ledger,
    key: &TrustedKey,
    pages: &[Candidate],
    now: Timestamp,
) -> Result<Receipt, RequestError> {
    let policy = ledger.policy();
    if policy.has_history() {
        return Err(RequestError::NeedsVersion3);
    }
    require_presence(policy, key)?;
    let (mut decided_at, mut seen) = (now, HashSet::new());
    for path in pages.iter().map(Candidate::path) {
        if !seen.insert(path) {
            return Err(RequestError::Twice(path.clone()));
        }
        decided_at = decided_at.max(admit_date(ledger, path, now)?);
    }
    let decisions = pages.iter().map(|page| Entry::admit(&page.subject())).collect();
    Ok(Receipt::new(policy.vault_id().ok_or(RequestError::NoVaultId)?, key, decided_at, decisions))
}

pub(crate) fn require_presence(policy: &Policy, key: &TrustedKey) -> Result<(), RequestError> {
    let is_hardware = matches!(key.public_key.form(), KeyForm::Hardware { .. });
    (is_hardware || !policy.require_user_presence())
        .then_some(())
        .ok_or(RequestError::NeedsHardwareKey)
}

/// A colleague's clock may be a little ahead, and a v2 admit must come after their decision.
pub(crate) fn admit_date(
    ledger: &Ledger,
    page: &PagePath,
    now: Timestamp,
) -> Result<Timestamp, RequestError> {
    let date = ledger.latest(page).map_or(now, |last| last.plus_milliseconds(1)).max(now);
    if date.is_future(now) { Err(RequestError::FutureDecision(page.clone())) } else { Ok(date) }
}
