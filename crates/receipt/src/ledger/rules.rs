//! Which admits of a page count.

use std::borrow::Cow;

use ziggurat_canon::Timestamp;

use super::{
    record::PageRecord,
    signers::{Admit, Tally},
};
use crate::{
    Act, Authorization, Decision, Ledger, Origin, PageVersion, Refusal, RefusalKind, Signer,
    Subject, v1,
};

/// The outcome of checking a page's version 1 receipt, if it has one.
type V1<'a> = Option<&'a Result<v1::Verified, Vec<Refusal>>>;

impl Ledger {
    /// Weighs every decision on the page.
    ///
    /// `v1` is the outcome of [`v1::Receipt::verify`], if the page has such a receipt.
    ///
    /// # Errors
    /// Each reason that the page is not authorized.
    pub fn authorize(
        &self,
        page: &Subject<'_>,
        v1: V1<'_>,
        now: Timestamp,
    ) -> Result<Authorization, Vec<Refusal>> {
        let (tally, mut refusals) = self.weigh(page, v1, now);
        let (signed, threshold) = (tally.counting.len(), self.policy.threshold as usize);
        if let Some((deciding, _)) = tally.counting.get(threshold - 1) {
            return Ok(Authorization {
                signers: tally.signers(),
                renewed_at: (deciding.receipt_version > 1).then_some(deciding.decided_at),
                decisions: to_remember(&tally, page, v1, now),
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
    pub fn signers(&self, page: &Subject<'_>, v1: V1<'_>, now: Timestamp) -> Vec<Signer> {
        self.weigh(page, v1, now).0.signers()
    }

    /// Gives the admits of the page as it is now and, if there are none, why.
    fn weigh(&self, page: &Subject<'_>, v1: V1<'_>, now: Timestamp) -> (Tally<'_>, Vec<Refusal>) {
        let record = self.record(page.path);
        let mut admits: Vec<Admit<'_>> = admits_of(record, page.version()).collect();
        let mut refusals = Vec::new();
        match v1.filter(|_| !ignores_v1(record, page)) {
            Some(Ok(receipt)) => admits.extend(self.v1_admit(receipt, page)),
            Some(Err(mismatches)) => refusals.clone_from(mismatches),
            None => {}
        }
        if admits.is_empty() {
            refusals.extend(refusals.is_empty().then(|| why_unsigned(record, page).into()));
            refusals.extend(record.is_revoked().then(|| RefusalKind::Revoked.into()));
            refusals.extend(was_put_back(record, page).then(|| RefusalKind::Superseded.into()));
        }
        (self.tally(admits, now), refusals)
    }

    fn v1_admit(&self, receipt: &v1::Verified, page: &Subject<'_>) -> Option<Admit<'_>> {
        let key = self.policy.same_key(&receipt.key).filter(|_| receipt.digest == page.digest)?;
        let origin = Origin {
            reviewer_id: key.reviewer_id.clone(),
            key_id: key.key_id.clone(),
            decided_at: receipt.at.instant(),
            receipt_version: 1,
            hash: receipt.hash,
            file: page.path.receipt_v1().to_string(),
            is_remembered_only: false,
            is_touched: false,
        };
        let against = DatedRules::new(self.record(page.path), PageVersion::v1(page.digest));
        Some(Admit {
            objections: against.objections(origin.decided_at),
            origin: Cow::Owned(origin),
        })
    }
}

/// The admits of one version that the vault holds in receipts of version 2 or 3.
pub(super) fn admits_of(
    record: &PageRecord,
    version: PageVersion,
) -> impl Iterator<Item = Admit<'_>> {
    let against = DatedRules::new(record, version);
    let dated = record.dated.iter().filter(move |it| it.version == Some(version));
    let dated = dated.filter_map(move |it| {
        Some(Admit {
            origin: Cow::Borrowed(it.origin.as_ref()?),
            objections: against.objections(it.at),
        })
    });
    let ordered = record.admits.iter().filter(move |it| it.version == version);
    dated.chain(ordered.map(|it| Admit {
        origin: Cow::Borrowed(&it.origin),
        objections: it.objections().collect(),
    }))
}

/// What stands against the v1 and v2 admits of one version. They have seen no withdrawal of the
/// history, and among themselves the later date wins.
struct DatedRules {
    is_revoked: bool,
    is_replaced: bool,
    last_revocation: Option<Timestamp>,
    last_other_version: Option<Timestamp>,
}

impl DatedRules {
    fn new(record: &PageRecord, version: PageVersion) -> Self {
        let revocations = record.deciding().filter(|it| it.version.is_none());
        let others = record.deciding().filter(|it| it.version.is_some_and(|it| it != version));
        Self {
            is_revoked: record.has_ordered_revocation(),
            is_replaced: record.replacements_of(version).next().is_some(),
            last_revocation: revocations.map(|it| it.at).max(),
            last_other_version: others.map(|it| it.at).max(),
        }
    }

    fn objections(&self, at: Timestamp) -> Vec<RefusalKind> {
        let revoked = self.is_revoked || self.last_revocation >= Some(at);
        let superseded = self.is_replaced || self.last_other_version > Some(at);
        [revoked.then_some(RefusalKind::Revoked), superseded.then_some(RefusalKind::Superseded)]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// A v1 receipt does not cover the sources' contents, so it must not outvote a receipt that does.
fn ignores_v1(record: &PageRecord, page: &Subject<'_>) -> bool {
    let mut signed = record.admits.iter().filter(|it| it.barred.is_none()).map(|it| it.version);
    record.has_v2_admit()
        || signed.any(|it| it.content_sha256 == page.digest && it != page.version())
}

/// The dated admits that count, and that are not dated in the future.
fn to_remember(tally: &Tally<'_>, page: &Subject<'_>, v1: V1<'_>, now: Timestamp) -> Vec<Decision> {
    let remembered = tally.counting.iter().filter_map(|(origin, key)| {
        let version = match origin.receipt_version {
            // A date without a time starts at midnight in UTC+14, before `decided_at`.
            1 if !v1?.as_ref().ok()?.at.earliest().is_future(now) => PageVersion::v1(page.digest),
            2 => page.version(),
            _ => return None,
        };
        let act = Act::Admit(page.path.clone(), version);
        Some(Decision { public_key: key.bytes, decided_at: origin.decided_at, act })
    });
    remembered.collect()
}

/// Why no receipt in the vault admits the page as it is now.
fn why_unsigned(record: &PageRecord, page: &Subject<'_>) -> RefusalKind {
    let dated = record.dated.iter().filter(|it| it.origin.is_some()).filter_map(|it| it.version);
    let signed: Vec<PageVersion> = dated.chain(record.admits.iter().map(|it| it.version)).collect();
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
fn was_put_back(record: &PageRecord, page: &Subject<'_>) -> bool {
    let last_admit = |of_live: bool| {
        let is_live = |version: PageVersion| version.content_sha256 == page.digest;
        let admits = record.deciding().filter(|it| it.version.map(is_live) == Some(of_live));
        admits.map(|it| it.at).max()
    };
    last_admit(true).is_some_and(|live| last_admit(false) > Some(live))
        || record.replacements_of(page.version()).next().is_some()
}
