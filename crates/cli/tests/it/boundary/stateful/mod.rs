//! Honest work interleaved with an agent's file access, under the eyes of one live reader.
//!
//! `ZIGGURAT_TEST_STEPS=100000` makes it a long run.

mod agent;
#[cfg(unix)]
#[path = "../../../../../loader/tests/it/agreement/checkpoints.rs"]
mod checkpoints;
mod clones;
mod honest;
#[path = "../../../../../loader/tests/it/agreement/machines.rs"]
mod machines;
mod model;
mod reader;
mod world;

use std::{collections::BTreeMap, thread};

use parking_lot::Mutex;
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed, TestRunner},
};
use ziggurat_testkit::settle;

use self::world::World;
use super::support::amount;

const HISTORY_LENGTH: usize = 50;
/// Histories spend much of their time waiting for files to settle.
const THREADS: usize = 4;

#[derive(Clone, Copy, Debug)]
enum Action {
    Publish,
    Sign,
    Revoke,
    RevokeSource,
    Refine,
    Build,
    MendAndBuild,
    PassTime,
    Restart,
    SaveAgain,
    Edit,
    Delete,
    DeleteLatestDecision,
    Swap,
    Restore,
    RollBack,
    Link,
    LinkFolder,
    ReplaceEvidence,
    Impersonate,
    PlantJunkProposal,
    ForgeIndex,
}

/// An action, which file or page it picks, and whether the files settle before the next request.
type Step = (Action, u16, bool);

#[derive(Default)]
struct Tally(Mutex<BTreeMap<&'static str, usize>>);

impl Tally {
    fn add(&self, what: &'static str) {
        *self.0.lock().entry(what).or_default() += 1;
    }
}

fn step() -> impl Strategy<Value = Step> {
    use Action::*;
    let weights: [(usize, &[Action]); 4] = [
        (5, &[Publish, MendAndBuild, Edit]),
        (3, &[Sign, SaveAgain, ForgeIndex]),
        (2, &[Revoke, Refine, Build, Delete, DeleteLatestDecision, Restore, RollBack]),
        (
            1,
            &[
                RevokeSource,
                PassTime,
                Restart,
                Swap,
                Link,
                LinkFolder,
                ReplaceEvidence,
                Impersonate,
                PlantJunkProposal,
            ],
        ),
    ];
    let actions: Vec<_> =
        weights.iter().flat_map(|(weight, actions)| actions.repeat(*weight)).collect();
    (select(actions), any::<u16>(), proptest::bool::weighted(0.2))
}

/// Returns whether the index now lists every page that may be served.
fn act(world: &mut World<'_>, action: Action, pick: usize) -> bool {
    let coin = pick & 0x100 != 0;
    match action {
        // The first page keeps to v1 receipts, until it is signed again.
        Action::Publish => world.publish(pick, pick.is_multiple_of(3)),
        Action::Sign => world.sign(pick),
        Action::Revoke => world.revoke(pick),
        Action::RevokeSource => world.revoke_source(pick),
        Action::Refine => world.refine(pick, coin),
        Action::Build => return world.build(),
        Action::MendAndBuild => {
            world.mend();
            return world.build();
        }
        Action::PassTime => world.model.minute += (pick % 100 * 24 * 60) as i64,
        Action::Restart => world.restart(),
        Action::SaveAgain => world.save_again(),
        Action::Edit => world.edit(pick),
        Action::Delete => world.delete(pick),
        Action::DeleteLatestDecision => world.delete_latest_decision(),
        Action::Swap => world.swap(pick),
        Action::Restore => world.restore(pick),
        Action::RollBack => world.roll_back(pick),
        Action::Link => world.link(pick),
        Action::LinkFolder => world.link_folder(pick),
        Action::ReplaceEvidence => world.replace_evidence(pick),
        Action::Impersonate => world.impersonate(pick, coin),
        Action::PlantJunkProposal => world.plant_junk_proposal(),
        Action::ForgeIndex => {
            world.forge_index();
            return true;
        }
    }
    false
}

fn run(history: &[Step], tally: &Tally) {
    let mut world = World::new(tally);
    assert_eq!(world.check(true).len(), model::PAGES.len());
    for &(action, pick, settles) in history {
        // Some decisions share their minute with the one before.
        world.model.minute += i64::from(pick < 0xE000);
        let index_is_complete = act(&mut world, action, pick.into());
        if settles {
            settle();
        }
        let vault = world.root.reader();
        let settled: Vec<_> = model::PAGES.iter().filter(|it| vault.stamp(it).is_some()).collect();
        let has_stamp = |path: &String| settled.contains(&&path.as_str());
        let served = world.check(index_is_complete);
        for (happened, what) in [
            (true, "steps"),
            (index_is_complete, "steps checked for equality"),
            (!served.is_empty(), "steps that served a page"),
            (served.iter().any(has_stamp), "steps that served a settled page"),
            (!served.iter().all(has_stamp), "steps that served a fresh page"),
        ] {
            happened.then(|| tally.add(what));
        }
    }
}

#[test]
fn a_live_reader_serves_only_what_the_model_allows_and_all_of_it_after_a_build() {
    let histories = amount("ZIGGURAT_TEST_STEPS", 600).div_ceil(HISTORY_LENGTH * THREADS);
    let tally = &Tally::default();
    thread::scope(|scope| {
        for seed in 0..THREADS as u64 {
            scope.spawn(move || {
                let config =
                    Config { rng_seed: RngSeed::Fixed(seed), ..crate::cases(histories as u32) };
                let strategy = proptest::collection::vec(step(), HISTORY_LENGTH);
                let outcome = TestRunner::new(config).run(&strategy, |history| {
                    run(&history, tally);
                    Ok(())
                });
                outcome.unwrap();
            });
        }
    });
    let counts = tally.0.lock();
    println!("{counts:#?}");
    assert!(counts["steps that served a page"] * 3 > counts["steps"], "{counts:?}");
    if ziggurat_testkit::has_stamps() {
        assert!(counts["steps that served a settled page"] * 10 > counts["steps"], "{counts:?}");
    }
    assert!(counts.contains_key("proposals staged"), "{counts:?}");
}
