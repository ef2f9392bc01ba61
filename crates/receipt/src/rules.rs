//! Which admits count.

use std::{cmp::Reverse, sync::Arc};

use ziggurat_canon::Timestamp;

use crate::{
    Act, Authorization, Decision, Ledger, PageVersion, Refusal, RefusalKind, Signer, Subject,
    ledger::{Entry, Proof},
    signature::Presence,
    v1,
};

/// The outcome of checking a page's version 1 receipt, if it has one.
type V1<'a> = Option<&'a Result<v1::Verified, Vec<Refusal>>>;

/// An admit of the live version whose signature is at hand.
struct Admit {
    at: Timestamp,
    /// Earlier than `at` for a plain date, which begins in the east.
    begins: Timestamp,
    version: PageVersion,
    proof: Arc<Proof>,
}

impl Ledger {
    /// Weighs every decision on the page, and gives each reason that it is not authorized.
    ///
    /// `v1` is the outcome of [`v1::Receipt::verify`], if the page has such a receipt.
    pub fn authorize(
        &self,
        page: &Subject<'_>,
        v1: V1<'_>,
        now: Timestamp,
    ) -> Result<Authorization, Vec<Refusal>> {
        let (counting, mut refusals) = self.weigh(page, v1, now);
        let threshold = self.policy().threshold() as usize;
        if let Some(deciding) = counting.get(threshold - 1) {
            let past = counting.iter().filter(|admit| !admit.begins.is_future(now));
            return Ok(Authorization {
                signers: counting.iter().map(Admit::signer).collect(),
                renewed_at: deciding.version.is_v2().then_some(deciding.at),
                decisions: past.map(|admit| admit.decision(page)).collect(),
            });
        }
        if !counting.is_empty() {
            let message = format!("{} of the {threshold} reviewers needed signed", counting.len());
            refusals.push(Refusal::new(RefusalKind::Threshold, message));
        }
        refusals.sort();
        refusals.dedup();
        Err(refusals)
    }

    /// The reviewers whose admits count, newest first, whether or not they are enough.
    pub fn signers(&self, page: &Subject<'_>, v1: V1<'_>, now: Timestamp) -> Vec<Signer> {
        self.weigh(page, v1, now).0.iter().map(Admit::signer).collect()
    }

    /// Each party's latest admit that counts, newest first, and why the others do not.
    fn weigh(&self, page: &Subject<'_>, v1: V1<'_>, now: Timestamp) -> (Vec<Admit>, Vec<Refusal>) {
        let in_v2 = self.has_v2_admit(page.path);
        let history: Vec<&Entry> = (self.entries(page.path).iter())
            .filter(|entry| !in_v2 || entry.version.is_none() || entry.is_v2_admit())
            .collect();

        let mut admits = v2_admits(&history, page.version());
        let mut refusals = Vec::new();
        match v1.filter(|_| !in_v2) {
            Some(Ok(receipt)) => admits.extend(self.v1_admit(receipt, page)),
            Some(Err(mismatches)) => refusals.clone_from(mismatches),
            None => {}
        }
        if admits.is_empty() {
            refusals.extend(why_unsigned(&history, page, refusals.is_empty()).map(Refusal::from));
        }

        admits.retain(|admit| {
            let before = refusals.len();
            refusals.extend(self.objections(admit, &history, now).map(Refusal::from));
            refusals.len() == before
        });
        admits.sort_by_cached_key(|admit| {
            let Proof { key, file, .. } = &*admit.proof;
            (key.party, Reverse(admit.at), key.key_id.clone(), file.clone())
        });
        admits.dedup_by_key(|admit| admit.proof.key.party);
        admits.sort_by_cached_key(|admit| (Reverse(admit.at), admit.proof.key.key_id.clone()));
        (admits, refusals)
    }

    /// An admit of the live version counts when none of these applies.
    fn objections(
        &self,
        admit: &Admit,
        history: &[&Entry],
        now: Timestamp,
    ) -> impl Iterator<Item = RefusalKind> + use<> {
        let (policy, proof, is_v2) = (self.policy(), &admit.proof, admit.version.is_v2());
        let any = |applies: &dyn Fn(&Entry) -> bool| {
            history.iter().any(|entry| entry.shuts_out && applies(entry))
        };
        let untouched = proof.presence != Presence::Touched;
        [
            (any(&|entry| entry.revokes(admit.at)), RefusalKind::Revoked),
            (any(&|entry| entry.supersedes(admit.version, admit.at)), RefusalKind::Superseded),
            (
                proof.key.is_retired(now) || !proof.key.could_decide(admit.at),
                RefusalKind::KeyRetired,
            ),
            // The date of a v1 receipt is the page's own, which the page's rules judge.
            (is_v2 && admit.at.is_future(now), RefusalKind::DecidedAtFuture),
            (policy.require_user_presence() && untouched, RefusalKind::UserPresence),
            (policy.min_receipt_version() > 1 && !is_v2, RefusalKind::Version),
        ]
        .into_iter()
        .filter_map(|(applies, kind)| applies.then_some(kind))
    }

    fn v1_admit(&self, receipt: &v1::Verified, page: &Subject<'_>) -> Option<Admit> {
        let key = self.trusted(&receipt.key).filter(|_| receipt.digest == page.digest)?.clone();
        let file = page.path.receipt_v1().to_string();
        Some(Admit {
            at: receipt.at.instant(),
            begins: receipt.at.earliest(),
            version: PageVersion::v1(receipt.digest),
            proof: Arc::new(Proof { key, presence: Presence::Unknown, file }),
        })
    }
}

fn v2_admits(history: &[&Entry], live: PageVersion) -> Vec<Admit> {
    let of_live = history.iter().filter(|entry| entry.version == Some(live));
    let admit = |entry: &&Entry| {
        Some(Admit { at: entry.at, begins: entry.at, version: live, proof: entry.proof.clone()? })
    };
    of_live.filter_map(admit).collect()
}

/// What the history says of a page whose live version no signature at hand admits.
fn why_unsigned(
    history: &[&Entry],
    page: &Subject<'_>,
    needs_cause: bool,
) -> impl Iterator<Item = RefusalKind> + use<> {
    let live = page.version();
    let signed: Vec<PageVersion> = history
        .iter()
        .filter(|entry| entry.proof.is_some())
        .filter_map(|entry| entry.version)
        .collect();
    let cause = if signed.iter().any(|version| version.has_text_of(&live)) {
        RefusalKind::SourcesMismatch
    } else if signed.is_empty() {
        RefusalKind::ReceiptUnreadable
    } else {
        RefusalKind::ContentMismatch
    };

    let effective = || history.iter().filter(|entry| entry.shuts_out);
    let last = effective().max_by_key(|entry| (entry.at, entry.version.is_none()));
    let revoked = last.is_some_and(|entry| entry.version.is_none());
    let last_admit = |of_live: bool| {
        let is_live = |version: PageVersion| version.content_sha256 == page.digest;
        let admits = effective().filter(|entry| entry.version.map(is_live) == Some(of_live));
        admits.map(|entry| entry.at).max()
    };
    // A remembered admit of other text, later than this text's, means that the page was put back.
    let superseded = last_admit(true).is_some_and(|live| last_admit(false) > Some(live));

    [(needs_cause, cause), (revoked, RefusalKind::Revoked), (superseded, RefusalKind::Superseded)]
        .into_iter()
        .filter_map(|(applies, kind)| applies.then_some(kind))
}

impl Admit {
    fn signer(&self) -> Signer {
        Signer {
            reviewer_id: self.proof.key.reviewer_id.clone(),
            key_id: self.proof.key.key_id.clone(),
            decided_at: self.at,
            receipt_version: if self.version.is_v2() { 2 } else { 1 },
            file: self.proof.file.clone(),
        }
    }

    fn decision(&self, page: &Subject<'_>) -> Decision {
        Decision {
            public_key: self.proof.key.public_key.bytes(),
            decided_at: self.at,
            act: Act::Admit(page.path.clone(), self.version),
        }
    }
}
