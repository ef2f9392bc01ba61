use ziggurat_canon::{PagePath, Timestamp};
use ziggurat_gold::{GoldPage, Rejection, Rule};
use ziggurat_loader::{Survey, VaultSnapshot};
use ziggurat_receipt::{RefusalKind, Signer, TrustedKey};
use ziggurat_state::VerifiedTexts;

/// Refusals which suggest that someone other than the reviewer made the signature.
pub(crate) const DOUBTFUL: [RefusalKind; 3] =
    [RefusalKind::KeyRetired, RefusalKind::UserPresence, RefusalKind::DecidedAtFuture];

ziggurat_canon::words! {
    /// What signing a page now would mean.
    #[non_exhaustive]
    pub enum Standing {
        New = "new",
        CoSignature = "co-signature",
        Renewal = "renewal",
        Changed = "changed",
        Restored = "restored",
        Revoked = "revoked",
    }
}

impl Standing {
    /// Whether a page may be signed without being named. A changed, restored or revoked page
    /// must be named, because an attack would leave a page in one of those states.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::New | Self::CoSignature)
    }

    /// Where a page stands for the holder of `key`, or for a reviewer who has not signed it.
    ///
    /// `was_served` says whether this machine ever admitted a page at that path.
    pub fn of(
        verdict: Result<&GoldPage, &Rejection>,
        snapshot: &VaultSnapshot,
        key: Option<&TrustedKey>,
        was_served: bool,
        now: Timestamp,
    ) -> Standing {
        use RefusalKind::*;
        let is_mine = |signer: &Signer| {
            let theirs = snapshot.ledger().policy().key(&signer.reviewer_id, &signer.key_id);
            key.zip(theirs).is_some_and(|(mine, theirs)| mine.is_same_party(theirs))
        };
        let joining = |signers: &[Signer]| {
            if signers.iter().any(is_mine) { Standing::Renewal } else { Standing::CoSignature }
        };
        let Rejection { page, reasons, lineage, authorization, .. } = match verdict {
            Ok(gold) => return joining(gold.authorization().signers()),
            Err(rejection) => rejection,
        };
        let has = |kinds: &[RefusalKind]| kinds.iter().any(|kind| reasons.contains(*kind));
        let signers = snapshot.signers(page, lineage, now);
        let has_history = was_served
            || snapshot.ledger().knows(page.path())
            || snapshot.site().vault().is_taken(&page.path().receipt_v1());

        if authorization.is_some() && reasons.contains(Rule::LastVerifiedStale) {
            Standing::Renewal
        } else if !signers.is_empty() {
            match joining(&signers) {
                Standing::CoSignature if has(&DOUBTFUL) => Standing::Changed,
                standing => standing,
            }
        } else if has(&[Revoked]) {
            Standing::Revoked
        } else if has(&[Superseded]) {
            Standing::Restored
        } else if !has_history {
            Standing::New
        } else if has(&[Version]) && !has(&DOUBTFUL) {
            Standing::Renewal
        } else {
            Standing::Changed
        }
    }
}

/// The pages that are out and new, or that await this reviewer's co-signature.
pub(crate) fn pending(survey: &Survey, key: &TrustedKey, now: Timestamp) -> Vec<PagePath> {
    let mut texts = VerifiedTexts::open(survey.snapshot.site());
    let unsigned = survey.rejected.iter().filter(|rejection| rejection.authorization.is_none());
    let pending = unsigned.filter(|rejection| {
        let was_served = texts.get(rejection.page.path()).is_some();
        Standing::of(Err(rejection), &survey.snapshot, Some(key), was_served, now).is_pending()
    });
    pending.map(|rejection| rejection.page.path().clone()).collect()
}

/// The signed pages that are too old, or will be within `days`.
pub fn expiring(survey: &Survey, days: u32, now: Timestamp) -> Vec<PagePath> {
    let soon = survey.gold.iter().filter(|gold| gold.stale_at() <= now.plus_days(days.into()));
    let stale = (survey.rejected.iter())
        .filter(|it| it.authorization.is_some() && it.reasons.contains(Rule::LastVerifiedStale));
    let mut paths: Vec<_> = soon
        .map(GoldPage::page)
        .chain(stale.map(|it| &it.page))
        .map(|it| it.path().clone())
        .collect();
    paths.sort();
    paths
}
