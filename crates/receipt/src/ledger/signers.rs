//! The rules that admits of pages and of files share: keys, dates, and one vote for each reviewer.

use std::{borrow::Cow, cmp::Reverse, collections::HashSet};

use ziggurat_canon::Timestamp;

use super::decisions::OrderedAdmit;
use crate::{
    CommonDecisions, Origin, Policy, RefusalKind, RefusalKind::KeyRetired, Signer, TrustedKey,
};

/// A verified admit, with the reasons against it that the order of decisions gives.
pub(crate) struct Admit<'a> {
    pub(crate) origin: Cow<'a, Origin>,
    pub(crate) objections: Vec<RefusalKind>,
}

/// The outcome of weighing the admits of one text.
#[derive(Default)]
pub(crate) struct Tally<'a> {
    /// Each reviewer's latest admit that counts, newest first.
    pub(crate) counting: Vec<(Cow<'a, Origin>, &'a TrustedKey)>,
    /// Why the others do not count.
    pub(crate) objections: HashSet<RefusalKind>,
}

impl<'a, V> From<&'a OrderedAdmit<V>> for Admit<'a> {
    fn from(admit: &'a OrderedAdmit<V>) -> Self {
        Self { origin: Cow::Borrowed(&admit.origin), objections: admit.objections().collect() }
    }
}

impl<'a> Tally<'a> {
    pub(super) fn of(
        admits: impl IntoIterator<Item = Admit<'a>>,
        policy: &'a Policy,
        common: &CommonDecisions,
        now: Timestamp,
    ) -> Self {
        let mut tally = Self::default();
        let (mut against, mut with_key_in_use) = (HashSet::new(), HashSet::new());
        for Admit { origin, mut objections } in admits {
            let Some(key) = policy.key(&origin.reviewer_id, &origin.key_id) else { continue };
            objections.extend((!common.is_complete).then_some(RefusalKind::HistoryIncomplete));
            objections.extend(policy_objections(&origin, key, policy, now));
            with_key_in_use.extend((!objections.contains(&KeyRetired)).then_some(key.party));
            if objections.is_empty() {
                tally.counting.push((origin, key));
            }
            against.extend(objections.into_iter().map(|kind| (key.party, kind)));
        }
        fn newest_first(origin: &Origin) -> (Reverse<Timestamp>, &str, &str) {
            (Reverse(origin.decided_at), &origin.key_id, &origin.file)
        }
        tally.counting.sort_by(|(a, _), (b, _)| newest_first(a).cmp(&newest_first(b)));
        let mut parties = HashSet::new();
        tally.counting.retain(|(_, key)| parties.insert(key.party));

        // A problem that the reviewer has fixed by signing again is not why the page is out.
        let is_fixed = |(party, kind): &(usize, RefusalKind)| {
            parties.contains(party) || (*kind == KeyRetired && with_key_in_use.contains(party))
        };
        tally.objections = against.iter().filter(|it| !is_fixed(it)).map(|it| it.1).collect();
        tally
    }

    pub(crate) fn signers(&self) -> Vec<Signer> {
        let signer = |origin: &Origin| Signer {
            reviewer_id: origin.reviewer_id.clone(),
            key_id: origin.key_id.clone(),
            decided_at: origin.decided_at,
            receipt_version: origin.receipt_version,
            file: origin.file.clone(),
        };
        self.counting.iter().map(|(origin, _)| signer(origin)).collect()
    }
}

fn policy_objections(
    origin: &Origin,
    key: &TrustedKey,
    policy: &Policy,
    now: Timestamp,
) -> impl Iterator<Item = RefusalKind> + use<> {
    let (at, version) = (origin.decided_at, origin.receipt_version);
    [
        (key.is_stolen() || key.is_past_retired_at(now) || !key.could_decide(at), KeyRetired),
        // The date of a v1 receipt is the page's own, which the page's rules judge.
        (version > 1 && at.is_future(now), RefusalKind::DecidedAtFuture),
        (policy.require_user_presence && !origin.is_touched, RefusalKind::UserPresence),
        (version < policy.min_receipt_version, RefusalKind::Version),
    ]
    .into_iter()
    .filter_map(|(applies, kind)| applies.then_some(kind))
}
