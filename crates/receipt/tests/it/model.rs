//! The rules over the decisions on one page, as plainly as they can be written.

use std::collections::BTreeMap;

/// The owner of each key. The chair has two.
pub(crate) const OWNERS: [&str; 4] = ["chair", "chair", "clerk", "treasurer"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deed {
    AdmitV1(usize),
    AdmitV2(usize),
    Revoke,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Decided {
    pub(crate) key: usize,
    pub(crate) day: i64,
    pub(crate) deed: Deed,
}

#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub(crate) threshold: usize,
    pub(crate) retired_on: [Option<i64>; 4],
    pub(crate) accepts_v1: bool,
}

impl Rules {
    /// Each reviewer's latest admit of the `live` text that counts, newest first, if enough do.
    pub(crate) fn authorize(
        &self,
        files: &[Decided],
        memory: &[Decided],
        live: usize,
        today: i64,
    ) -> Option<Vec<Decided>> {
        let in_time = |it: &&Decided| self.retired_on[it.key].is_none_or(|day| it.day <= day);
        let mut known: Vec<&Decided> = files.iter().chain(memory).filter(in_time).collect();
        let has_v2 = known.iter().any(|it| matches!(it.deed, Deed::AdmitV2(_)));
        known.retain(|it| !(has_v2 && matches!(it.deed, Deed::AdmitV1(_))));

        let counts = |admit: &&Decided| {
            let is_live = admit.deed == Deed::AdmitV2(live)
                || admit.deed == Deed::AdmitV1(live) && self.accepts_v1;
            let shuts_out = |other: &&Decided| match other.deed {
                Deed::Revoke => other.day >= admit.day,
                version => version != admit.deed && other.day > admit.day,
            };
            is_live
                && known.contains(admit)
                && self.retired_on[admit.key].is_none_or(|day| today < day)
                && admit.day <= today
                && !known.iter().any(shuts_out)
        };
        let mut counting: Vec<&Decided> = files.iter().filter(counts).collect();
        counting.sort_by_key(|it| (it.day, std::cmp::Reverse(it.key)));
        let latest: BTreeMap<_, _> = counting.iter().map(|it| (OWNERS[it.key], **it)).collect();
        let mut latest: Vec<Decided> = latest.into_values().collect();
        latest.sort_by_key(|it| (-it.day, it.key));
        (latest.len() >= self.threshold).then_some(latest)
    }
}
