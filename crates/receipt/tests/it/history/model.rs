//! The rules of history, written as slowly and plainly as possible, with no product code.

use std::collections::{BTreeMap, BTreeSet};

/// A receipt's position in the list of all that were ever made.
pub(super) type Id = usize;
/// A page's text and its evidence.
pub(super) type Version = (usize, usize);

/// The reviewer behind each key. The first two keys are one person's.
pub(super) const REVIEWERS: [&str; 5] = ["chair", "chair", "clerk", "treasurer", "warden"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Policy {
    pub(super) generation: usize,
    pub(super) threshold: usize,
    /// The policy has the keys below this number.
    pub(super) keys: usize,
    /// For each retired key, whether it was stolen, and what it keeps.
    pub(super) retired: BTreeMap<usize, (bool, BTreeSet<Id>)>,
    pub(super) waived: BTreeSet<Id>,
}

#[derive(Clone, Debug)]
pub(super) enum Decision {
    Admit {
        page: usize,
        version: Version,
        replaces: Vec<usize>,
    },
    Revoke {
        page: usize,
    },
    AdmitFile {
        text: usize,
    },
    RevokeFile {
        text: usize,
    },
    /// Each of these policies is succeeded by `to`.
    PolicyEdit {
        from: Vec<Policy>,
        to: Policy,
        keeps: BTreeSet<Id>,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Receipt {
    pub(super) key: usize,
    pub(super) is_signed: bool,
    pub(super) is_future: bool,
    pub(super) follows: BTreeSet<Id>,
    pub(super) decision: Decision,
}

/// One clone on one machine.
#[derive(Clone, Debug, Default)]
pub(super) struct Replica {
    pub(super) vault: BTreeSet<Id>,
    pub(super) memory: BTreeSet<Id>,
    pub(super) accepted: BTreeSet<Policy>,
}

/// What a replica should conclude.
pub(super) struct View<'a> {
    all: &'a [Receipt],
    replica: &'a Replica,
    pub(super) policy: Policy,
    pub(super) rivals: Vec<Policy>,
    on_other_branch: BTreeSet<Id>,
}

impl Policy {
    pub(super) fn first() -> Self {
        Self {
            generation: 1,
            threshold: 1,
            keys: 4,
            retired: BTreeMap::new(),
            waived: BTreeSet::new(),
        }
    }

    fn accepts(&self, receipt: &Receipt) -> bool {
        receipt.is_signed && receipt.key < self.keys && !self.retired.contains_key(&receipt.key)
    }

    fn is_met_by<'a>(&self, receipts: impl Iterator<Item = &'a Receipt>) -> bool {
        receipts.map(|it| REVIEWERS[it.key]).collect::<BTreeSet<_>>().len() >= self.threshold
    }
}

impl Receipt {
    pub(super) fn is_withdrawal(&self) -> bool {
        match &self.decision {
            Decision::Admit { replaces, .. } => !replaces.is_empty(),
            Decision::AdmitFile { .. } => false,
            _ => true,
        }
    }
}

impl<'a> View<'a> {
    /// Nothing at a fork that the replica cannot decide.
    pub(super) fn of(all: &'a [Receipt], replica: &'a Replica) -> Option<Self> {
        let mut links: BTreeMap<(&Policy, &Policy), Vec<Id>> = BTreeMap::new();
        for &id in replica.vault.union(&replica.memory) {
            if let Decision::PolicyEdit { from, to, .. } = &all[id].decision {
                for from in from.iter().filter(|it| it.accepts(&all[id]) || to.accepts(&all[id])) {
                    links.entry((from, to)).or_default().push(id);
                }
            }
        }
        links.retain(|(from, to), ids| {
            let receipts = || ids.iter().map(|id| &all[*id]);
            [from, to]
                .iter()
                .all(|it| it.is_met_by(receipts().filter(|receipt| it.accepts(receipt))))
        });
        let after = |start: &Policy| {
            let mut found = BTreeSet::from([start.clone()]);
            // The links are sorted by generation, so one pass is enough.
            for (from, to) in links.keys() {
                found.extend(found.contains(from).then(|| (*to).clone()));
            }
            found
        };

        let reachable = after(&Policy::first());
        let ends: Vec<&Policy> = reachable.iter().filter(|it| after(it).len() == 1).collect();
        let is_ours = |end: &&Policy| {
            replica.accepted.intersection(&reachable).all(|it| after(it).contains(end))
        };
        let ours: Vec<&Policy> = ends.iter().copied().filter(is_ours).collect();
        let [policy] = &ours[..] else { return None };
        let receipts = |on_path: bool| -> BTreeSet<Id> {
            let chosen =
                |to: &Policy| reachable.contains(to) && after(to).contains(policy) == on_path;
            links
                .iter()
                .filter(|((_, to), _)| chosen(to))
                .flat_map(|(_, ids)| ids.clone())
                .collect()
        };
        Some(Self {
            all,
            replica,
            on_other_branch: &receipts(false) - &receipts(true),
            rivals: ends.iter().filter(|end| *end != policy).map(|end| (*end).clone()).collect(),
            policy: (*policy).clone(),
        })
    }

    fn known(&self) -> impl Iterator<Item = Id> {
        self.replica.vault.union(&self.replica.memory).copied()
    }

    fn verifies(&self, id: Id) -> bool {
        self.known().any(|it| it == id)
            && self.all[id].is_signed
            && self.all[id].key < self.policy.keys
    }

    fn has_list(&self, list: &BTreeSet<Id>) -> bool {
        let holds = |id: Id| matches!(&self.all[id].decision, Decision::PolicyEdit { keeps, .. } if keeps == list);
        list.is_empty() || self.known().any(holds)
    }

    pub(super) fn counts(&self, id: Id) -> bool {
        let retirement = self.policy.retired.get(&self.all[id].key);
        self.verifies(id)
            && !self.on_other_branch.contains(&id)
            && retirement.is_none_or(|(_, kept)| kept.contains(&id) && self.has_list(kept))
    }

    pub(super) fn counting_in_vault(&self) -> impl Iterator<Item = Id> {
        self.replica.vault.iter().copied().filter(|id| self.counts(*id))
    }

    fn seen_by(&self, id: Id) -> BTreeSet<Id> {
        let mut seen = BTreeSet::from([id]);
        // A receipt can follow only older ones.
        for older in (0..=id).rev() {
            if seen.contains(&older) && self.verifies(older) {
                seen.extend(&self.all[older].follows);
            }
        }
        seen
    }

    pub(super) fn missing(&self) -> BTreeSet<Id> {
        let needed: BTreeSet<Id> =
            self.counting_in_vault().flat_map(|id| self.seen_by(id)).collect();
        let followed =
            needed.iter().filter(|id| self.counts(**id)).flat_map(|id| &self.all[*id].follows);
        followed
            .filter(|id| !self.verifies(**id) && !self.policy.waived.contains(id))
            .copied()
            .collect()
    }

    pub(super) fn is_complete(&self) -> bool {
        self.missing().is_empty()
            && self.policy.retired.values().all(|(_, kept)| self.has_list(kept))
    }

    pub(super) fn heads(&self) -> BTreeSet<Id> {
        let withdrawals = || self.counting_in_vault().filter(|id| self.all[*id].is_withdrawal());
        withdrawals()
            .filter(|id| withdrawals().all(|it| !self.all[it].follows.contains(id)))
            .collect()
    }

    pub(super) fn serves(&self, the_page: usize, the_version: Version) -> bool {
        self.is_admitted(
            |it| matches!(*it, Decision::Admit { page, version, .. } if (page, version) == (the_page, the_version)),
            |it| match it {
                Decision::Revoke { page } => *page == the_page,
                Decision::Admit { page, version, replaces } => {
                    *page == the_page && *version != the_version && replaces.contains(&the_version.0)
                }
                _ => false,
            },
        )
    }

    pub(super) fn loads(&self, the_text: usize) -> bool {
        self.is_admitted(
            |it| matches!(*it, Decision::AdmitFile { text } if text == the_text),
            |it| matches!(*it, Decision::RevokeFile { text } if text == the_text),
        )
    }

    fn is_admitted(
        &self,
        admits: impl Fn(&Decision) -> bool,
        withdraws: impl Fn(&Decision) -> bool,
    ) -> bool {
        let must_see: BTreeSet<Id> = self
            .known()
            .filter(|id| withdraws(&self.all[*id].decision) && self.counts(*id))
            .collect();
        let counting = self.counting_in_vault().filter(|id| {
            let receipt = &self.all[*id];
            let is_stolen = self.policy.retired.get(&receipt.key).is_some_and(|it| it.0);
            admits(&receipt.decision)
                && !receipt.is_future
                && !is_stolen
                && self.seen_by(*id).is_superset(&must_see)
        });
        self.policy.is_met_by(counting.map(|id| &self.all[id]))
    }
}
