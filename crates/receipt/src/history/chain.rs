//! Which policy is in force: the end of the signed chain that starts at the pin.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use ziggurat_canon::Sha256;

use super::{HistoryError, Inputs, seen::SeenSets};
use crate::{Policy, SignedReceipt, fact::Succession};

type Fingerprints = BTreeSet<Sha256>;

#[derive(Clone, Debug)]
pub(super) struct Chain {
    pub(super) in_force: Policy,
    /// Its fingerprint, and those of the policies that lead to it.
    pub(super) path: Fingerprints,
    /// The policies of `path` that no change leads to.
    pub(super) first: Fingerprints,
    /// The receipts of the changes that lead to it.
    pub(super) receipts: BTreeSet<Sha256>,
    /// The last policy of each other branch.
    pub(super) rivals: Vec<Policy>,
    /// The receipts of the changes that lead only to those.
    pub(super) rival_receipts: BTreeSet<Sha256>,
}

/// One succession, with every receipt that claims to approve it.
struct Link<'a> {
    succession: &'a Succession,
    receipts: Vec<&'a SignedReceipt>,
}

/// The links that have enough signatures, by the fingerprint at either end.
#[derive(Default)]
struct Graph<'a> {
    leaving: HashMap<Sha256, Vec<&'a Link<'a>>>,
    reaching: HashMap<Sha256, Vec<&'a Link<'a>>>,
}

impl Chain {
    pub(super) fn resolve(inputs: &Inputs) -> Result<Self, HistoryError> {
        let mut links: Vec<Link<'_>> = links(inputs).into_values().collect();
        links.retain(|link| link.is_approved_by(|_| true));
        let graph = Graph::new(&links);
        let file = inputs.policy_file.fingerprint();
        let policy = |fingerprint| match graph.policy(fingerprint) {
            Some(policy) if fingerprint != file => policy,
            _ => &inputs.policy_file,
        };

        let is_pin_for = |later: Sha256, it: &Sha256| {
            inputs.pins.contains(it)
                && (*it == later || policy(*it).has_history() || inputs.pins_follow_upgrade)
        };

        // The file may hold any policy of the chain.
        let mut starts = graph.before(file);
        if !inputs.pins.is_empty() {
            starts.retain(|it| is_pin_for(file, it));
            let newest = starts.iter().max_by_key(|it| policy(**it).generation());
            starts = [*newest.ok_or(HistoryError::PinMismatch { found: file })?].into();
        }
        let reachable = graph.after(starts);
        let ends: Vec<Sha256> =
            reachable.iter().filter(|it| !graph.leaving.contains_key(it)).copied().collect();
        let end = graph.choose(&ends, &reachable, inputs)?;

        let path = graph.before(end);
        if !inputs.pins.is_empty() && !path.iter().any(|it| is_pin_for(end, it)) {
            return Err(HistoryError::PinMismatch { found: end });
        }
        let receipts = graph.receipts_reaching(path.iter());
        let rival_receipts = &graph.receipts_reaching(reachable.difference(&path)) - &receipts;
        let rivals = ends.iter().filter(|it| **it != end).map(|it| policy(*it).clone());
        Ok(Self {
            in_force: policy(end).clone(),
            first: path.iter().filter(|it| !graph.reaching.contains_key(it)).copied().collect(),
            path,
            receipts,
            rivals: rivals.collect(),
            rival_receipts,
        })
    }
}

/// Every succession that a receipt claims, by its two fingerprints.
fn links(inputs: &Inputs) -> BTreeMap<(Sha256, Sha256), Link<'_>> {
    let mut changes: Vec<_> = inputs.all_receipts().filter(|it| it.changes_policy()).collect();
    changes.sort_by_key(|receipt| receipt.hash());
    let mut links = BTreeMap::new();
    for receipt in changes {
        for succession in receipt.successions().filter(|it| it.moves_forward()) {
            if succession.to.require_vault(&receipt.header.vault_id).is_ok() {
                let ends = (succession.from_fingerprint, succession.to_fingerprint);
                let link = links.entry(ends).or_insert(Link { succession, receipts: Vec::new() });
                link.receipts.push(receipt);
            }
        }
    }
    links
}

impl Link<'_> {
    /// Whether the chosen receipts meet the threshold of the old policy and of the new one.
    fn is_approved_by(&self, is_chosen: impl Fn(&SignedReceipt) -> bool) -> bool {
        [&self.succession.from, &self.succession.to].into_iter().all(|policy| {
            let chosen = self.receipts.iter().filter(|receipt| is_chosen(receipt));
            policy.is_met_by(chosen.filter_map(|receipt| receipt.approver(policy)))
        })
    }

    fn approvals(&self) -> impl Iterator<Item = Sha256> {
        let Succession { from, to, .. } = self.succession;
        let approves = |it: &&&SignedReceipt| it.approver(from).or(it.approver(to)).is_some();
        self.receipts.iter().filter(approves).map(|receipt| receipt.hash())
    }
}

impl<'a> Graph<'a> {
    fn new(links: &'a [Link<'a>]) -> Self {
        let mut graph = Self::default();
        for link in links {
            graph.leaving.entry(link.succession.from_fingerprint).or_default().push(link);
            graph.reaching.entry(link.succession.to_fingerprint).or_default().push(link);
        }
        graph
    }

    fn policy(&self, fingerprint: Sha256) -> Option<&'a Policy> {
        let as_successor = self.links_reaching(&fingerprint).next().map(|it| &it.succession.to);
        as_successor.or_else(|| Some(&self.leaving.get(&fingerprint)?.first()?.succession.from))
    }

    fn links_reaching(&self, policy: &Sha256) -> impl Iterator<Item = &'a Link<'a>> + use<'a, '_> {
        self.reaching.get(policy).into_iter().flatten().copied()
    }

    fn receipts_reaching<'f>(
        &self,
        policies: impl Iterator<Item = &'f Sha256>,
    ) -> BTreeSet<Sha256> {
        policies.flat_map(|it| self.links_reaching(it)).flat_map(Link::approvals).collect()
    }

    /// The policy, and all that lead to it.
    fn before(&self, policy: Sha256) -> Fingerprints {
        walk([policy].into(), &self.reaching, |it| it.from_fingerprint)
    }

    /// The policies, and all that they lead to.
    fn after(&self, policies: Fingerprints) -> Fingerprints {
        walk(policies, &self.leaving, |it| it.to_fingerprint)
    }

    /// Picks a branch: the one that the floor names, or else the one that this machine is on.
    fn choose(
        &self,
        ends: &[Sha256],
        reachable: &Fingerprints,
        inputs: &Inputs,
    ) -> Result<Sha256, HistoryError> {
        if let [only] = ends {
            return Ok(*only);
        }
        let follows: HashMap<Sha256, &[Sha256]> =
            inputs.all_receipts().map(|it| (it.hash(), it.follows())).collect();
        let under_floor =
            SeenSets::of(inputs.floors.iter().copied(), |it| follows.get(it).copied());
        // Only a complete change counts. Otherwise a stolen key could finish one that was abandoned.
        let is_named_by_floor = |policy: &&Sha256| {
            let has_seen = |receipt: &SignedReceipt| under_floor.place(&receipt.hash()).is_some();
            self.links_reaching(policy).any(|link| link.is_approved_by(has_seen))
        };
        let named: Fingerprints = reachable.iter().filter(is_named_by_floor).copied().collect();

        let mut left = ends.to_vec();
        for wanted in [named, &inputs.accepted & reachable] {
            let matching: Vec<Sha256> =
                left.iter().filter(|end| wanted.is_subset(&self.before(**end))).copied().collect();
            if !matching.is_empty() {
                left = matching;
            }
        }
        match left[..] {
            [only] => Ok(only),
            _ => {
                let branches = left.iter().filter_map(|end| self.last_approval(end)).collect();
                Err(HistoryError::Fork { branches })
            }
        }
    }

    /// A receipt that approves the policy, and that no other approval follows.
    fn last_approval(&self, policy: &Sha256) -> Option<Sha256> {
        let link = self.links_reaching(policy).next()?;
        link.approvals().find(|hash| link.receipts.iter().all(|it| !it.follows().contains(hash)))
    }
}

fn walk(
    mut found: Fingerprints,
    links: &HashMap<Sha256, Vec<&Link<'_>>>,
    other_end: impl Fn(&Succession) -> Sha256,
) -> Fingerprints {
    let mut waiting: Vec<Sha256> = found.iter().copied().collect();
    while let Some(policy) = waiting.pop() {
        let next = links.get(&policy).into_iter().flatten().map(|link| other_end(link.succession));
        waiting.extend(next.filter(|it| found.insert(*it)));
    }
    found
}
