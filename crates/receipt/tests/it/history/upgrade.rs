//! Receipts of version 1 and 2 in a vault that turns history on.

use super::*;

fn plain() -> Trust {
    Trust::without_history(VAULT_ID, &[CHAIR.ssh_entry(), CLERK.ssh_entry()])
}

/// The upgrade of a vault with these receipts, and a fresh machine that pins its result.
fn upgraded(receipts: &[&ReceiptV3]) -> (ReceiptV3, Machine) {
    let history = Machine::fresh(&plain()).look(receipts);
    assert!(history.heads().is_empty() && history.to_remember().is_empty());
    let change = PolicyChange::propose(&history, setting("history", "true")).unwrap();
    let listed: Vec<&str> = receipts.iter().map(|it| &*it.hash).collect();
    assert_eq!(*change.new_policy(), parsed(&plain().upgrade(&listed)));
    (approve(&history, &change, &CHAIR), Machine::fresh(&plain().upgrade(&listed)))
}

#[test]
fn listed_v2_receipts_keep_their_meaning_and_their_withdrawals_are_protected() {
    let (first, second) = (sign_v2(2, &CHAIR, &[OLD.admit()]), sign_v2(4, &CHAIR, &[NEW.admit()]));
    let (revoke, renewal) =
        (sign_v2(3, &CLERK, &[OLD.revoke()]), sign_v2(5, &CHAIR, &[NEW.admit()]));
    let (upgrade, mut machine) = upgraded(&[&first, &second, &revoke, &renewal]);
    assert_eq!(named(&upgrade).receipt.follows(), hashes(&[&second, &revoke]));
    assert_eq!(machine.clone().says(&NEW, &[&second, &revoke, &upgrade]), "served");
    assert_eq!(machine.clone().says(&OLD, &[&first, &revoke, &upgrade]), "history.incomplete");
    assert_eq!(machine.clone().says(&OLD, &[&first]), "history.incomplete");
    assert_eq!(machine.says(&OLD, &[&first, &second, &revoke, &upgrade]), "revoked superseded");
    assert_eq!(machine.says(&OLD, &[&first]), "revoked superseded");
    assert_eq!(machine.says(&NEW, &[&first]), "content-mismatch", "a memory never admits");
    assert!(machine.0.remembered_decisions.is_empty());
}

#[test]
fn every_v3_receipt_comes_after_the_listed_ones_whatever_their_dates() {
    let (admit, ahead) =
        (sign_v2(19, &CHAIR, &[OLD.admit()]), sign_v2(30, &CLERK, &[NEW.revoke()]));
    let (upgrade, mut machine) = upgraded(&[&admit, &ahead]);
    assert_eq!(
        machine.says(&NEW, &[&admit, &ahead, &upgrade, &sign(&CHAIR, &[], NEW.admit())]),
        "served"
    );

    let (upgrade, machine) = upgraded(&[&admit]);
    for (decision, old) in
        [(NEW.admit(), "served"), (edit(&OLD, &NEW), "superseded"), (OLD.revoke(), "revoked")]
    {
        let later = sign_on(1, &CLERK, &[&upgrade], &[decision]);
        assert_eq!(machine.clone().says(&OLD, &[&admit, &upgrade, &later]), old);
    }
}

#[test]
fn any_other_v2_receipt_can_only_revoke() {
    let admit = sign_v2(9, &CHAIR, &[OLD.admit()]);
    let (upgrade, mut machine) = upgraded(&[&admit]);
    let (late_admit, late_revoke) =
        (sign_v2(10, &CLERK, &[NEW.admit()]), sign_v2(1, &CLERK, &[OLD.revoke()]));
    assert_eq!(machine.says(&NEW, &[&admit, &upgrade, &late_admit]), "version");
    assert_eq!(machine.says(&OLD, &[&admit, &upgrade, &late_admit]), "served");
    assert_eq!(machine.says(&OLD, &[&admit, &upgrade, &late_revoke]), "revoked");
    let again = sign(&CHAIR, &[&upgrade, &late_revoke], OLD.admit());
    assert_eq!(machine.says(&OLD, &[&admit, &upgrade, &late_revoke, &again]), "served");
}

#[test]
fn a_v1_receipt_counts_until_a_v3_receipt_withdraws_it_or_names_other_evidence() {
    let swapped = Text::of(OLD.page.clone(), "Other evidence.\n");
    let two = team().set("threshold", 2);
    for (trust, decision, expected) in [
        (&team(), NEW.admit(), "served"),
        (&two, OLD.admit(), "served"),
        (&team(), OLD.revoke(), "revoked"),
        (&team(), edit(&OLD, &NEW), "superseded"),
        (&team(), swapped.admit(), "sources-mismatch"),
        (&team().retire(&CLERK, "stolen", &[]), swapped.admit(), "served"),
        (&team().set("min_receipt_version", 3), NEW.admit(), "version"),
    ] {
        let history = Machine::fresh(trust).look(&[&sign(&CLERK, &[], decision)]);
        assert_eq!(codes(&OLD.with_v1_under(history.ledger())), expected);
    }
}

#[test]
fn a_pin_without_history_stays_exact() {
    let (upgrade, _) = upgraded(&[]);
    let (old, new) = (plain(), plain().upgrade(&[]));
    for file in [&old, &new] {
        let mut machine = Machine::fresh(&old).with_file(file);
        assert_eq!(machine.says(&OLD, &[&upgrade]), "trust.pin-mismatch");
        machine.0.pins.push(hash(&new.fingerprint()));
        assert!(is_under(&machine.look(&[&upgrade]), &new));
    }
}

#[test]
fn a_pin_that_follows_the_upgrade_takes_only_one_that_its_own_reviewers_signed() {
    let (old, outsider) = (plain(), ziggurat_testkit::Key::of("outsider"));
    let (new, taken_over) = (old.upgrade(&[]), old.add(outsider.ssh_entry()).upgrade(&[]));
    let follower = |file| {
        let mut machine = Machine::fresh(&old).with_file(file);
        machine.0.pins_follow_upgrade = true;
        machine
    };
    for file in [&old, &new] {
        assert!(is_under(&follower(file).look(&[&upgraded(&[]).0]), &new));
    }
    let forged = sign(&outsider, &[], old.change_to(&taken_over));
    for (file, receipts) in [(&new, &[][..]), (&taken_over, &[&forged])] {
        assert_eq!(follower(file).says(&OLD, receipts), "trust.pin-mismatch");
    }
}

#[test]
fn without_history_a_v3_receipt_admits_nothing_and_its_revocations_hold() {
    let mut machine = Machine::fresh(&plain());
    let (admit, revoke) = (sign_v2(9, &CHAIR, &[OLD.admit()]), sign(&CHAIR, &[], OLD.revoke()));
    assert_eq!(machine.says(&OLD, &[&sign(&CHAIR, &[&revoke], OLD.admit())]), "version");
    assert_eq!(machine.says(&OLD, &[&admit, &revoke]), "revoked");
    assert_eq!(
        PolicyChange::propose(&machine.look(&[]), setting("threshold", "2")).unwrap_err().code(),
        "history.off"
    );
}

#[test]
fn a_revocation_that_was_remembered_before_the_upgrade_holds_until_its_key_is_stolen() {
    let admit = sign_v2(2, &CHAIR, &[OLD.admit()]);
    let mut witness = Machine::fresh(&plain());
    witness.look(&[&admit, &sign_v2(3, &CLERK, &[OLD.revoke()])]);
    let (upgrade, mut machine) = upgraded(&[&admit]);
    machine.0.remembered_decisions = witness.0.remembered_decisions;
    assert_eq!(machine.says(&OLD, &[&admit, &upgrade]), "revoked");
    let first = plain().upgrade(&[&admit.hash]);
    let retire = sign(&CHAIR, &[], first.change_to(&first.retire(&CLERK, "stolen", &[])));
    assert_eq!(machine.says(&OLD, &[&admit, &upgrade, &retire]), "served");
}

#[test]
fn a_vault_with_no_id_gets_one_and_its_upgrade_can_be_co_signed() {
    let old =
        policy(&[CHAIR.ssh_entry(), CLERK.ssh_entry()], json!({"vault_id": null, "threshold": 2}));
    let mut machine = Machine(Inputs::new(old));
    let before = machine.look(&[]);
    let first = approve(
        &before,
        &PolicyChange::propose(&before, setting("history", "true")).unwrap(),
        &CHAIR,
    );
    let waiting = machine.look(&[&first, &sign(&CHAIR, &[], OLD.revoke())]);
    assert_eq!(waiting.refused().len(), 1);
    let second = approve(&waiting, &PolicyChange::pending(&waiting)[0], &CLERK);
    assert_eq!(machine.look(&[&first, &second]).policy().vault_id(), VAULT_ID.parse().ok());
}
