//! A running server and a new process always agree with a machine that has no checkpoint.

use std::thread;

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed, TestRunner},
};
use ziggurat_loader::{Depth, Gatekeeper, Loader};
use ziggurat_testkit::{revoke, seeded, settle};

use super::machines::{Action, Machines, site};

const STEPS: usize = 25;

#[test]
fn a_checkpoint_never_changes_what_a_running_or_a_new_process_serves() {
    use Action::*;
    let actions = [
        [Renew, Renew, Renew, Revoke, Revoke, SignNewText, RemoveReceipt, RemoveReceipt].as_slice(),
        &[RenameRevocationOverReceipt, FinishHalfWrittenRevocation, Contradict, RemoveProposals],
        &[RenewFromOldClone, RenewFromOldClone, RevokeFromOldClone, AdmitFile, RevokeFile],
        &[RemoveProposals, DamageCaches, RestoreOldCaches, Build, Build],
    ];
    let steps = std::env::var("ZIGGURAT_TEST_STEPS").map_or(600, |it| it.parse::<usize>().unwrap());
    let histories = steps.div_ceil(STEPS * 8) as u32;
    let run = |has_history: bool| {
        // A pull brings several changes at once.
        let changes = prop::collection::vec((select(actions.concat()), 0..6_usize), 1..=2);
        let step = (changes, select(&["sow", "beans", "leeks", "peas"][..]));
        let counts = parking_lot::Mutex::new([0; 3]);
        let config = Config {
            rng_seed: RngSeed::Fixed(has_history.into()),
            max_shrink_iters: 0,
            ..seeded(histories)
        };
        let outcome = TestRunner::new(config).run(&prop::collection::vec(step, STEPS), |steps| {
            let mut machines = Machines::new(has_history);
            for (changes, word) in steps {
                changes.into_iter().for_each(|(action, pick)| machines.act(action, pick));
                machines.require_agreement(word);
                // Once the files have settled, a checkpoint is saved for the next step to outdate.
                settle();
                machines.require_agreement(word);
                let (served, had_checkpoint) = machines.require_agreement(word);
                let mut counts = counts.lock();
                *counts = [
                    counts[0] + 1,
                    counts[1] + usize::from(served),
                    counts[2] + usize::from(had_checkpoint),
                ];
            }
            Ok(())
        });
        outcome.unwrap();
        let [steps, served, had_checkpoint] = *counts.lock();
        assert!(
            served * 4 > steps && had_checkpoint * 2 > steps,
            "{steps} {served} {had_checkpoint}"
        );
    };
    thread::scope(|scope| {
        _ = [false, true].map(|has_history| scope.spawn(move || run(has_history)))
    });
}

#[test]
fn a_revocation_that_a_running_server_saw_in_passing_holds_once_it_is_deleted() {
    for has_history in [false, true] {
        let mut machines = settled(has_history, &[]);
        machines.act(Action::Revoke, 0);
        // This request does not meet the revoked page, so it need not weigh the history.
        machines.require_agreement("peas");
        machines.act(Action::RemoveReceipt, 0);
        assert!(!machines.require_agreement("beans").0);
    }
}

/// Machines that all have a checkpoint, and have answered from it.
pub(super) fn settled(has_history: bool, changes: &[(Action, usize)]) -> Machines {
    let mut machines = Machines::new(has_history);
    changes.iter().for_each(|&(action, pick)| machines.act(action, pick));
    settle();
    (0..2).for_each(|_| _ = machines.require_agreement("sow"));
    assert_eq!(machines.require_agreement("sow"), (true, true));
    machines
}

// In the next two, the change is to the receipt of a page that the search does not find.
#[test]
fn a_revocation_that_is_renamed_over_another_receipt_holds_at_once() {
    for has_history in [false, true] {
        let mut machines = settled(has_history, &[]);
        machines.act(Action::RenameRevocationOverReceipt, 0);
        assert!(!machines.require_agreement("beans").0);
    }
}

#[test]
fn removing_a_receipt_that_another_follows_stops_the_vault_at_once() {
    let mut machines = settled(true, &[(Action::RenewFromOldClone, 1)]);
    machines.act(Action::RemoveReceipt, 1);
    assert!(!machines.require_agreement("beans").0);
}

#[test]
fn replacing_a_followed_receipt_that_arrived_after_the_checkpoint_stops_the_vault_at_once() {
    let mut machines = settled(true, &[]);
    for _ in 0..2 {
        machines.act(Action::RenewFromOldClone, 1);
        assert!(machines.require_agreement("peas").0);
    }
    machines.act(Action::RenameRenewalOverReceipt, 1);
    assert!(!machines.require_agreement("peas").0);
}

#[test]
fn a_revocation_is_remembered_with_the_plain_receipt_that_it_follows() {
    for arrive_together in [false, true] {
        let mut machines = settled(true, &[]);
        machines.act(Action::RenewFromOldClone, 1);
        (!arrive_together).then(|| machines.require_agreement("peas"));
        machines.act(Action::RevokeFromOldClone, 0);
        machines.require_agreement("peas");
        for pick in [1, 0] {
            machines.act(Action::RemoveReceipt, pick);
            assert!(machines.require_agreement("peas").0 && !machines.require_agreement("beans").0);
        }
    }
}

#[test]
fn a_running_server_that_had_to_weigh_the_history_goes_back_to_the_checkpoint() {
    let (mut machines, mut keeper) = (Machines::new(true), Gatekeeper::default());
    let site = site(&machines.vault, "another server");
    let weighs_after = |action: Option<Action>| {
        action.into_iter().for_each(|it| machines.act(it, 0));
        settle();
        keeper.gate(&Loader::plain(&site), Depth::Folder, None).unwrap().snapshot().is_some()
    };
    let actions = [Some(Action::Contradict), None, Some(Action::Renew), None];
    assert_eq!(actions.map(weighs_after), [true, false, true, false]);
}

#[test]
fn a_receipt_that_is_rewritten_in_place_is_noticed_by_a_hit_on_it_or_by_the_next_build() {
    let mut machines = settled(false, &[]);
    let (text, signature) = machines.sign(revoke(&machines.pages[1].path));
    let rewrite = |file: &str| {
        machines.vault.write(file, &text);
        machines.vault.write(&format!("{file}.sig"), &signature);
    };
    rewrite(&machines.receipts[0]);
    assert!(!machines.require_agreement("beans").0, "its own receipt is gone");

    settle();
    machines.require_agreement("sow");
    let (text, signature) = machines.sign(revoke(&machines.pages[2].path));
    machines.vault.write(&machines.receipts[1], text);
    machines.vault.write(&format!("{}.sig", machines.receipts[1]), signature);
    let index = machines.vault.files(".ziggurat");
    machines.act(Action::Build, 0);
    index.iter().for_each(|(path, bytes)| machines.vault.write(path, bytes));
    assert!(!machines.require_agreement("peas").0, "even under the old index");
}
