use std::collections::{BTreeSet, HashSet};

use ziggurat_bronze::Catalog;
use ziggurat_canon::{Limit, PagePath, Sha256, Timestamp};
use ziggurat_gold::Page;
use ziggurat_receipt::{
    KeyForm, Ledger, Policy, TrustedKey,
    v1::{self, NoMemo},
    v2::{Entry, Receipt},
};
use ziggurat_state::Site;

use super::{Candidate, RequestError};

/// What a reviewer takes back.
#[derive(Clone, Debug, Default)]
pub struct Revocation {
    /// Pages, which need not exist.
    pub pages: BTreeSet<PagePath>,
    /// Hashes of records' bodies.
    pub sources: BTreeSet<Sha256>,
    /// Why, for the people who read the receipt.
    pub reason: String,
}

impl Revocation {
    /// Adds the record with this path or hash, also if it has since been damaged or deleted.
    pub fn add_source(&mut self, catalog: &Catalog, typed: &str) -> Result<(), RequestError> {
        let damaged = catalog.rejected().iter().find(|fault| fault.path == typed);
        let claimed = damaged.and_then(|fault| fault.claimed_sha256.as_deref().copied());
        let found = match catalog.matching(typed)[..] {
            [record] => Some(record.sha256()),
            _ => None,
        };
        self.sources
            .insert(claimed.or(found).or(typed.parse().ok()).ok_or(RequestError::NoSource)?);
        Ok(())
    }
}

/// The reviewer's one key that is in use and that `fits`.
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

/// The unsigned receipt that revokes. It is dated no earlier than any decision on those pages.
pub fn revoking(
    (site, ledger): (&Site, &Ledger),
    key: &TrustedKey,
    Revocation { pages, sources, reason }: &Revocation,
    now: Timestamp,
) -> Result<Receipt, RequestError> {
    let policy = ledger.policy();
    let known = pages.iter().flat_map(|path| [ledger.latest(path), v1_date(site, policy, path)]);
    let decided_at = known.flatten().fold(now, Timestamp::max);
    let decisions = (pages
        .iter()
        .map(|path| Entry::Revoke { target_path: path.clone(), reason: reason.clone() }))
    .chain(
        sources
            .iter()
            .map(|hash| Entry::RevokeSource { body_sha256: *hash, reason: reason.clone() }),
    );
    Ok(Receipt::new(
        policy.vault_id().ok_or(RequestError::NoVaultId)?,
        key,
        decided_at,
        decisions.collect(),
    ))
}

fn v1_date(site: &Site, policy: &Policy, path: &PagePath) -> Option<Timestamp> {
    let receipt =
        v1::Receipt::parse(&site.vault().read(&path.receipt_v1(), Limit::RECEIPT_V1).ok()?.bytes)
            .ok()?;
    let verified = Page::load(site, path)
        .ok()
        .and_then(|page| receipt.verify(&page.subject(&[]), policy, &NoMemo).ok());
    verified.map(|verified| verified.decided_at()).or_else(|| receipt.signed_time(policy))
}
