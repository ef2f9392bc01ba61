use std::collections::HashSet;

use ziggurat_canon::Timestamp;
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

/// The unsigned receipt that admits these pages.
///
/// # Errors
///
/// Fails if the key does not meet the policy, a page is given twice, or a decision on one of the
/// pages is dated in the future.
pub fn admitting(
    ledger: &Ledger,
    key: &TrustedKey,
    pages: &[Candidate],
    now: Timestamp,
) -> Result<Receipt, RequestError> {
    let policy = ledger.policy();
    if policy.require_user_presence() && !matches!(key.public_key.form(), KeyForm::Hardware { .. })
    {
        return Err(RequestError::NeedsHardwareKey);
    }
    let (mut decided_at, mut seen) = (now, HashSet::new());
    for path in pages.iter().map(Candidate::path) {
        if !seen.insert(path) {
            return Err(RequestError::Twice(path.clone()));
        }
        // A colleague's clock may be a little ahead, and this admit must come after their decision.
        decided_at =
            ledger.latest(path).map_or(now, |last| last.plus_milliseconds(1)).max(decided_at);
        if decided_at.is_future(now) {
            return Err(RequestError::FutureDecision(path.clone()));
        }
    }
    let decisions = pages.iter().map(|page| Entry::admit(&page.subject())).collect();
    Ok(Receipt::new(policy.vault_id().ok_or(RequestError::NoVaultId)?, key, decided_at, decisions))
}
