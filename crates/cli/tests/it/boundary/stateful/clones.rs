//! Three reviewers on three clones of a vault with history, each clone under a live server.
//!
//! The receipt crate checks the rules against a fuller model. This checks that files, the state
//! folder and running servers carry those rules out.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::Value;
use ziggurat_testkit::{Client, Key, Page, Policy, ReceiptV3, Vault, days_ago, replacing, revoke};

use crate::{boundary::support::amount, program};

const STEPS_IN_A_STORY: usize = 30;
const REVIEWERS: [&str; 3] = ["chair", "clerk", "treasurer"];
const BODIES: [&str; 2] = ["Water at sunrise.\n", "Water at dusk.\n"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Decision {
    Admit { text: usize, replaces_other: bool },
    Revoke,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    /// This reviewer decides, under a clock that is this many days behind.
    Decide(usize, Decision, i64),
    PullFrom(usize),
    DeleteReceipt(usize),
    PutText(usize),
    RestartServer,
    LoseState,
}

struct Signed {
    reviewer: usize,
    decision: Decision,
    follows: BTreeSet<usize>,
    file: ReceiptV3,
}

struct Machine {
    vault: Vault,
    server: Client,
    text: usize,
    receipts: BTreeSet<usize>,
    remembered: BTreeSet<usize>,
}

impl Signed {
    fn withdraws(&self, version: usize) -> bool {
        match self.decision {
            Decision::Admit { text, replaces_other } => replaces_other && text != version,
            Decision::Revoke => true,
        }
    }

    fn is_withdrawal(&self) -> bool {
        self.withdraws(0) || self.withdraws(1)
    }
}

impl Machine {
    fn new(policy: &Policy, page: &Page) -> Self {
        let vault = Vault::new();
        vault.write("config/trust.yaml", policy.text());
        vault.page("watering", BODIES[0]);
        vault.put(page);
        let server = program(&vault).serve(&["mcp", "--trust-pin", &policy.fingerprint()]);
        Self { vault, server, text: 0, receipts: BTreeSet::new(), remembered: BTreeSet::new() }
    }

    fn knows(&self, id: &usize) -> bool {
        self.receipts.contains(id) || self.remembered.contains(id)
    }

    fn seen_by(&self, all: &[Signed], id: usize) -> BTreeSet<usize> {
        let followed = all[id].follows.iter().filter(|_| self.knows(&id));
        followed.flat_map(|older| self.seen_by(all, *older)).chain([id]).collect()
    }

    /// Whether the page is served, or nothing if the history is incomplete.
    fn expected(&self, all: &[Signed], threshold: usize) -> Option<bool> {
        if !self.receipts.iter().flat_map(|id| self.seen_by(all, *id)).all(|id| self.knows(&id)) {
            return None;
        }
        let known = self.receipts.union(&self.remembered).copied();
        let must_see: BTreeSet<usize> = known.filter(|id| all[*id].withdraws(self.text)).collect();
        let counting = self.receipts.iter().filter(|id| {
            matches!(all[**id].decision, Decision::Admit { text, .. } if text == self.text)
                && self.seen_by(all, **id).is_superset(&must_see)
        });
        Some(counting.map(|id| all[*id].reviewer).collect::<BTreeSet<_>>().len() >= threshold)
    }

    fn answer(&mut self) -> Result<Value, String> {
        self.server.search("water")
    }
}

fn run(threshold: usize, steps: &[(usize, Action)]) {
    let (keys, sample) = (REVIEWERS.map(Key::of), Vault::new());
    let policy =
        Policy::new(&sample.id, &keys.each_ref().map(Key::ssh_entry)).set("threshold", threshold);
    let first = sample.page("watering", BODIES[0]);
    let pages = BODIES.map(|body| first.with_body(body));
    let mut machines = [(); 3].map(|()| Machine::new(&policy, &first));
    let mut all: Vec<Signed> = Vec::new();

    for &(at, action) in steps {
        let theirs = match action {
            Action::PullFrom(other) => machines[other].receipts.clone(),
            _ => BTreeSet::new(),
        };
        let machine = &mut machines[at];
        let mut arriving = &theirs - &machine.receipts;
        match action {
            Action::Decide(reviewer, decision, days) => {
                let withdrawals =
                    || machine.receipts.iter().copied().filter(|id| all[*id].is_withdrawal());
                let follows: BTreeSet<usize> = withdrawals()
                    .filter(|id| withdrawals().all(|it| !all[it].follows.contains(id)))
                    .collect();
                let entry = match decision {
                    Decision::Admit { text, replaces_other: false } => sample.admit(&pages[text]),
                    Decision::Admit { text, .. } => {
                        replacing(sample.admit(&pages[text]), &[&pages[1 - text]])
                    }
                    Decision::Revoke => revoke(&first.path),
                };
                let hashes: Vec<&str> = follows.iter().map(|id| &*all[*id].file.hash).collect();
                let file =
                    ReceiptV3::new(&sample.id, &keys[reviewer], &days_ago(days), &hashes, &[entry]);
                arriving.insert(all.len());
                all.push(Signed { reviewer, decision, follows, file });
            }
            Action::DeleteReceipt(pick) => {
                if let Some(id) = machine.receipts.iter().rev().nth(pick).copied() {
                    machine.vault.remove_v3(&all[id].file);
                    machine.receipts.remove(&id);
                }
            }
            Action::PutText(text) => {
                machine.vault.put(&pages[text]);
                machine.text = text;
            }
            Action::RestartServer => {
                machine.server =
                    program(&machine.vault).serve(&["mcp", "--trust-pin", &policy.fingerprint()]);
            }
            Action::LoseState => {
                let _ = std::fs::remove_dir_all(machine.vault.outside("state"));
                machine.remembered.clear();
            }
            Action::PullFrom(_) => {}
        }
        arriving.iter().for_each(|id| machine.vault.put_v3(&all[*id].file));
        machine.receipts.extend(arriving);
        machine.remembered.extend(machine.receipts.iter().filter(|id| all[**id].is_withdrawal()));

        let expected = machine.expected(&all, threshold);
        let is_hit = |hits: Value| hits[0]["excerpt"].is_string();
        assert!(
            !machine.answer().is_ok_and(is_hit) || expected == Some(true),
            "served before a build"
        );
        assert_eq!(program(&machine.vault).run(&["build"]).code == Some(0), expected.is_some());
        assert_eq!(machine.answer().map(is_hit).ok(), expected);
    }
}

fn action() -> impl Strategy<Value = Action> {
    let admit = (0..2usize, proptest::bool::weighted(0.3))
        .prop_map(|(text, replaces_other)| Decision::Admit { text, replaces_other });
    let decision = prop_oneof![5 => admit, 1 => Just(Decision::Revoke)];
    prop_oneof![
        9 => (0..3usize, decision, 0..60i64).prop_map(|(who, what, days)| Action::Decide(who, what, days)),
        5 => (0..3usize).prop_map(Action::PullFrom),
        3 => (0..4usize).prop_map(Action::DeleteReceipt),
        2 => (0..2usize).prop_map(Action::PutText),
        1 => Just(Action::RestartServer),
        1 => Just(Action::LoseState),
    ]
}

proptest! {
    #![proptest_config(crate::cases(amount("ZIGGURAT_TEST_STEPS", 120).div_ceil(STEPS_IN_A_STORY) as u32))]

    #[test]
    fn every_clones_server_follows_the_history_through_merges_deletions_and_wrong_clocks(
        threshold in 1..3usize,
        steps in proptest::collection::vec((0..3usize, action()), STEPS_IN_A_STORY),
    ) {
        run(threshold, &steps);
    }
}
