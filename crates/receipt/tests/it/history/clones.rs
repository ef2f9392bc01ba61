//! Random work and sabotage on three clones, checked against the model after every step.
//! `ZIGGURAT_TEST_STEPS` sets how many steps are taken.

use std::collections::BTreeMap;

use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};
use ziggurat_receipt::FileStatus;
use ziggurat_testkit::{Page, admit_file, revoke_file};

use super::{
    model::{self, Decision, Id, REVIEWERS, Replica, Version, View},
    *,
};

const STEPS_IN_A_STORY: usize = 50;
const VERSIONS: [Version; 4] = [(0, 0), (0, 1), (1, 0), (2, 0)];

static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    (REVIEWERS.iter().enumerate()).map(|(n, name)| Key::new(name, &format!("key-{n}"))).collect()
});
static TEXTS: LazyLock<BTreeMap<(usize, Version), Text>> = LazyLock::new(|| {
    let text = |page: usize, (body, evidence): Version| {
        let page = Page::new(&format!("page-{page}"), &body.to_string(), &[SOURCE]);
        let at = day(1).to_string();
        Text::of(page.with("reviewed_at", &*at).with("last_verified", &*at), &evidence.to_string())
    };
    (0..2).flat_map(|page| VERSIONS.map(|it| ((page, it), text(page, it)))).collect()
});

struct Story<'a> {
    random: &'a mut TestRng,
    receipts: Vec<model::Receipt>,
    files: Vec<NamedReceipt>,
    replicas: [Replica; 3],
}

impl Story<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    fn any_of(&mut self, ids: &BTreeSet<Id>) -> Option<Id> {
        ids.iter().nth(self.below(ids.len().max(1))).copied()
    }

    fn hex(&self, ids: &BTreeSet<Id>) -> Vec<String> {
        ids.iter().map(|id| self.files[*id].receipt.hash().to_string()).collect()
    }

    /// `keeps` is the list that the change to this policy carries.
    fn written(&self, policy: &model::Policy, keeps: &BTreeSet<Id>) -> Trust {
        let entries: Vec<Value> = KEYS[..policy.keys].iter().map(Key::ssh_entry).collect();
        let mut trust = Trust::new(VAULT_ID, &entries).set("threshold", policy.threshold);
        for hash in self.hex(&policy.waived) {
            trust = trust.waive(&hash);
        }
        let mut retired = Vec::from_iter(&policy.retired);
        retired.sort_by_key(|(_, (_, kept))| kept == keeps);
        for (key, (is_stolen, kept)) in retired {
            let (cause, kept) = (if *is_stolen { "stolen" } else { "planned" }, self.hex(kept));
            trust = trust.retire(&KEYS[*key], cause, &Vec::from_iter(kept.iter().map(|it| &**it)));
        }
        if keeps.is_empty() {
            trust = trust.set("history", true);
        }
        trust.fields["generation"] = policy.generation.into();
        trust
    }

    fn step(&mut self, at: usize) {
        let other = self.below(3);
        match self.below(40) {
            0..12 => self.replicas[at].vault.extend(self.replicas[other].vault.clone()),
            12 => {
                let picked = self.any_of(&self.replicas[other].vault.clone());
                self.replicas[at].vault.extend(picked);
            }
            13 | 14 => {
                let deleted = self.any_of(&self.replicas[at].vault.clone());
                self.replicas[at].vault.retain(|id| Some(*id) != deleted);
            }
            15 => {
                self.replicas[at] =
                    Replica { vault: self.replicas[at].vault.clone(), ..Replica::default() }
            }
            _ => self.decide(at),
        }
    }

    fn decide(&mut self, at: usize) {
        let (receipts, replica) = (self.receipts.clone(), self.replicas[at].clone());
        let Some(view) = View::of(&receipts, &replica) else { return };
        let (page, text, version) = (self.below(2), self.below(2), VERSIONS[self.below(4)]);
        let decision = match self.below(20) {
            0..7 => Decision::Admit { page, version, replaces: Vec::new() },
            7..10 => {
                Decision::Admit { page, version, replaces: vec![self.below(3), self.below(3)] }
            }
            10 | 11 => Decision::Revoke { page },
            12 | 13 => Decision::AdmitFile { text },
            14 => Decision::RevokeFile { text },
            15..18 => {
                let mut known = replica.vault.iter().rev().map(|id| &receipts[*id].decision);
                let last = known.find(|it| matches!(it, Decision::PolicyEdit { .. }));
                last.cloned().unwrap_or(Decision::AdmitFile { text })
            }
            _ => self.change(&view, &receipts),
        };
        let (is_signed, is_future) = (self.below(15) > 0, self.below(15) == 0);
        let mut follows = view.heads();
        follows.extend((!is_signed).then(|| self.any_of(&(0..receipts.len()).collect())).flatten());
        self.publish(at, model::Receipt { key: 0, is_signed, is_future, follows, decision });
    }

    fn change(&mut self, view: &View<'_>, receipts: &[model::Receipt]) -> Decision {
        let from: Vec<_> = [view.policy.clone()].into_iter().chain(view.rivals.clone()).collect();
        let (mut to, mut keeps) = (view.policy.clone(), BTreeSet::new());
        to.generation = from.iter().map(|it| it.generation).max().unwrap() + 1;
        match (view.missing().first(), self.below(5)) {
            (Some(lost), _) => to.waived.extend([lost]),
            (_, 0) => to.keys = REVIEWERS.len(),
            (_, 1 | 2) => to.threshold = 3 - to.threshold,
            (_, kind) => {
                let (key, is_stolen) = (self.below(to.keys), kind == 3);
                keeps.extend(view.counting_in_vault().filter(|id| receipts[*id].key == key));
                keeps.retain(|_| !is_stolen || self.below(2) == 0);
                to.retired.insert(key, (is_stolen, keeps.clone()));
            }
        }
        Decision::PolicyEdit { from, to, keeps }
    }

    fn publish(&mut self, at: usize, mut receipt: model::Receipt) {
        receipt.key = self.below(REVIEWERS.len());
        let decisions = match &receipt.decision {
            Decision::Admit { page, version, replaces } => {
                let older: Vec<_> =
                    replaces.iter().map(|body| &TEXTS[&(*page, (*body, 0))].page).collect();
                vec![replacing(TEXTS[&(*page, *version)].admit(), &older)]
            }
            Decision::Revoke { page } => vec![TEXTS[&(*page, (0, 0))].revoke()],
            Decision::AdmitFile { text } => vec![admit_file("AGENTS.md", &text.to_string())],
            Decision::RevokeFile { text } => vec![revoke_file("AGENTS.md", &text.to_string())],
            Decision::PolicyEdit { from, to, keeps } => {
                let change = |from| self.written(from, keeps).change_to(&self.written(to, keeps));
                from.iter().map(change).collect()
            }
        };
        // The milliseconds make each receipt unique.
        let date = day(if receipt.is_future { 30 } else { 1 + self.below(19) as i64 });
        let date = date.plus_milliseconds(self.receipts.len() as i64).to_string();
        let follows = self.hex(&receipt.follows);
        let follows: Vec<&str> = follows.iter().map(|it| &**it).collect();
        let file = ReceiptV3::new(VAULT_ID, &KEYS[receipt.key], &date, &follows, &decisions);
        self.files.push(named(&if receipt.is_signed { file } else { unsigned(&file) }));
        self.replicas[at].vault.insert(self.receipts.len());
        self.receipts.push(receipt);
    }

    /// Compares Ziggurat with the model, and says what kind of outcome it was.
    fn check(&mut self, at: usize) -> &'static str {
        let replica = self.replicas[at].clone();
        let fingerprint =
            |it: &model::Policy| hash(&self.written(it, &BTreeSet::new()).fingerprint());
        let mut inputs = Machine::fresh(&self.written(&model::Policy::first(), &BTreeSet::new())).0;
        inputs.accepted = replica.accepted.iter().map(fingerprint).collect();
        inputs.remembered = replica.memory.iter().map(|id| self.files[*id].clone()).collect();
        inputs.receipts = replica.vault.iter().map(|id| self.files[*id].clone()).collect();
        let view = View::of(&self.receipts, &replica);
        let expected_policy = view.as_ref().map(|it| fingerprint(&it.policy));
        inputs.receipts.sort_by_cached_key(|_| self.random.next_u32());

        let weighed = History::weigh(inputs);
        assert_eq!(weighed.as_ref().ok().map(|it| it.policy().fingerprint()), expected_policy);
        let (Some(view), Ok(history)) = (view, weighed) else { return "fork" };
        let id_of = |hash| self.files.iter().position(|it| it.receipt.hash() == hash).unwrap();
        assert_eq!(history.heads().into_iter().map(id_of).collect::<BTreeSet<_>>(), view.heads());
        let is_complete = view.is_complete();
        assert_eq!(history.require_complete().is_ok(), is_complete);
        let mut outcome = if is_complete { "nothing served" } else { "incomplete" };
        for ((page, version), text) in TEXTS.iter() {
            let is_served = text.under(history.ledger()).is_ok();
            assert_eq!(
                is_served,
                is_complete && view.serves(*page, *version),
                "{:#?}",
                self.receipts
            );
            outcome = if is_served { "served" } else { outcome };
        }
        for text in 0..2 {
            let (path, hash) = ("AGENTS.md".parse().unwrap(), Sha256::of(text.to_string()));
            let status = history.ledger().file(&path).status(hash, day(TODAY));
            assert_eq!(status == FileStatus::Signed, is_complete && view.loads(text));
        }
        let kept: BTreeSet<Id> =
            history.to_remember().iter().map(|it| id_of(it.receipt.hash())).collect();
        assert!(
            view.counting_in_vault()
                .all(|id| !self.receipts[id].is_withdrawal() || kept.contains(&id))
        );
        self.replicas[at].memory.extend(kept);
        self.replicas[at].accepted.insert(view.policy);
        outcome
    }
}

#[test]
fn every_clone_agrees_with_the_model_after_every_step() {
    let steps = std::env::var("ZIGGURAT_TEST_STEPS").map_or(1_000, |it| it.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut outcomes: BTreeMap<&str, usize> = BTreeMap::new();
    for _ in 0..steps / STEPS_IN_A_STORY {
        let (receipts, files, replicas) = Default::default();
        let mut story = Story { random: &mut random, receipts, files, replicas };
        for _ in 0..STEPS_IN_A_STORY {
            let at = story.below(3);
            story.step(at);
            *outcomes.entry(story.check(at)).or_default() += 1;
        }
    }
    #[allow(clippy::print_stdout, reason = "a long run reports what it covered")]
    {
        println!("{outcomes:?}");
    }
    assert_eq!(outcomes.len(), 4, "some kind of outcome never came up: {outcomes:?}");
}
