//! Drawn histories of one page, judged by the crate and by the [model](crate::model).

use std::{collections::HashMap, sync::LazyLock};

use proptest::{prelude::*, sample::Index};
use serde_json::json;
use ziggurat_receipt::{Decision, Ledger, Policy, v1, v2};
use ziggurat_testkit::Key;

use crate::{
    model::{Decided, Deed, OWNERS, Rules},
    support::*,
};

const FIRST_DAY: i64 = 3;
const LAST_DAY: i64 = 7;

static KEYS: LazyLock<[Key; 4]> =
    LazyLock::new(|| [0, 1, 2, 3].map(|key| Key::new(OWNERS[key], &format!("key-{key}"))));
/// Text 0 was reviewed on day 1, and text 1 on day 2.
static TEXTS: LazyLock<[Text; 2]> =
    LazyLock::new(|| [Text::reviewed_on(1, "A"), Text::reviewed_on(2, "B")]);

#[derive(Clone, Debug)]
enum Step {
    Sign(Decided),
    Delete(Index),
    Restore(Index),
    /// Puts this text in place, with or without its v1 receipt.
    Write(usize, bool),
    Wait,
}

fn step() -> impl Strategy<Value = Step> {
    let deed = prop_oneof![4 => Just(Deed::AdmitV2(0)), 2 => Just(Deed::AdmitV2(1)), 1 => Just(Deed::Revoke)];
    prop_oneof![
        5 => (0..4_usize, 1..=LAST_DAY, deed).prop_map(|(key, day, deed)| Step::Sign(Decided { key, day, deed })),
        2 => any::<Index>().prop_map(Step::Delete),
        1 => any::<Index>().prop_map(Step::Restore),
        3 => (0..2_usize, any::<bool>()).prop_map(|(text, has_v1)| Step::Write(text, has_v1)),
        2 => Just(Step::Wait),
    ]
}

fn rules() -> impl Strategy<Value = Rules> {
    let threshold = prop::sample::select(&[1, 1, 1, 2, 2, 3][..]);
    let retired_on = prop::array::uniform4(prop::option::weighted(0.25, 1..=LAST_DAY));
    (threshold, retired_on, prop::bool::weighted(0.8))
        .prop_map(|(threshold, retired_on, accepts_v1)| Rules { threshold, retired_on, accepts_v1 })
}

fn policy_of(rules: &Rules) -> Policy {
    let entry = |(key, on): (&Key, Option<i64>)| on.map_or(key.entry(), |on| retired(key, on));
    let entries: Vec<_> = KEYS.iter().zip(rules.retired_on).map(entry).collect();
    let version = if rules.accepts_v1 { 1 } else { 2 };
    policy(&entries, json!({"threshold": rules.threshold, "min_receipt_version": version}))
}

fn verified(decided: Decided, policy: &Policy) -> v2::Verified {
    let decision = match decided.deed {
        Deed::AdmitV1(text) | Deed::AdmitV2(text) => TEXTS[text].admit(),
        Deed::Revoke => TEXTS[0].revoke(),
    };
    let key = &KEYS[decided.key];
    signed(key, &receipt(key, day(decided.day), &[decision]), policy).unwrap()
}

/// The vault's files, and a machine that serves the page after every step.
struct World {
    policy: Policy,
    files: Vec<(String, Decided, v2::Verified)>,
    deleted: Vec<(String, Decided, v2::Verified)>,
    v1: HashMap<usize, Result<v1::Verified, Vec<ziggurat_receipt::Refusal>>>,
    live: (usize, bool),
    today: i64,
    memory: Vec<Decision>,
}

impl World {
    fn new(rules: &Rules) -> Self {
        let policy = policy_of(rules);
        let v1 = |text: &Text| text.check_v1(&text.page.receipt_v1(&KEYS[0]), &policy);
        let v1 = TEXTS.iter().map(v1).enumerate().collect();
        let (files, deleted, memory) = Default::default();
        Self { policy, files, deleted, v1, live: (0, true), today: FIRST_DAY, memory }
    }

    fn take(&mut self, step: &Step) {
        let shift = |from: &mut Vec<_>, to: &mut Vec<_>, at: &Index| {
            to.extend((!from.is_empty()).then(|| from.remove(at.index(from.len()))));
        };
        match step {
            Step::Sign(decided) => {
                let name = format!("{}.json", self.files.len() + self.deleted.len());
                self.files.push((name, *decided, verified(*decided, &self.policy)));
            }
            Step::Delete(at) => shift(&mut self.files, &mut self.deleted, at),
            Step::Restore(at) => shift(&mut self.deleted, &mut self.files, at),
            Step::Write(text, has_v1) => self.live = (*text, *has_v1),
            Step::Wait => self.today += 1,
        }
        self.memory.extend(self.files.iter().flat_map(|(.., receipt)| receipt.revocations()));
    }

    fn verdict<'a>(
        &self,
        files: impl Iterator<Item = &'a (String, Decided, v2::Verified)>,
    ) -> Verdict {
        let mut ledger = Ledger::new(self.policy.clone());
        files.for_each(|(name, _, receipt)| ledger.add(name, receipt));
        self.memory.iter().for_each(|decision| ledger.remember(decision));
        let (text, has_v1) = self.live;
        ledger.authorize(&TEXTS[text].subject(), has_v1.then(|| &self.v1[&text]), day(self.today))
    }

    fn decided(&self) -> Vec<Decided> {
        let (text, has_v1) = self.live;
        let v1 = Decided { key: 0, day: text as i64 + 1, deed: Deed::AdmitV1(text) };
        self.files.iter().map(|(_, decided, _)| *decided).chain(has_v1.then_some(v1)).collect()
    }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn any_history_is_judged_as_the_model_judges_it_whatever_the_order_and_duplicates(
        rules in rules(), steps in prop::collection::vec(step(), 1..20),
    ) {
        let (mut world, mut memory) = (World::new(&rules), Vec::new());
        for step in &steps {
            world.take(step);
            let files = world.decided();
            memory.extend(files.iter().filter(|it| it.deed == Deed::Revoke));
            let expected = rules.authorize(&files, &memory, world.live.0, world.today);

            let verdict = world.verdict(world.files.iter());
            world.memory.reverse();
            prop_assert_eq!(&verdict, &world.verdict(world.files.iter().rev().chain(&world.files)));
            match (verdict, expected) {
                (Ok(authorization), Some(counting)) => {
                    let signers = authorization.signers().iter().map(|it| (&it.key_id, it.decided_at));
                    prop_assert!(signers.eq(counting.iter().map(|it| (&KEYS[it.key].key_id, day(it.day)))));
                    let deciding = counting[rules.threshold - 1];
                    let renews = matches!(deciding.deed, Deed::AdmitV2(_));
                    prop_assert_eq!(authorization.renewed_at(), renews.then(|| day(deciding.day)));
                    world.memory.extend_from_slice(authorization.decisions());
                    memory.extend(counting);
                }
                (Err(refusals), None) => prop_assert!(!refusals.is_empty()),
                (verdict, expected) => prop_assert!(false, "{verdict:?}, not {expected:?}"),
            }
        }
    }
}
