//! Which policy is in force.

use super::*;

fn change(key: &Key, from: &Trust, to: &Trust) -> ReceiptV3 {
    sign(key, &[], from.change_to(to))
}

fn refusal(mut machine: Machine, receipts: &[&ReceiptV3]) -> &'static str {
    machine.try_look(receipts).unwrap_err().code()
}

#[test]
fn a_change_needs_the_threshold_of_the_old_policy_and_of_the_new_one() {
    let (one, two) = (team(), team().set("threshold", 2));
    for (from, to) in [(&one, &two), (&two, &two.set("threshold", 1))] {
        let (chair, clerk) = (change(&CHAIR, from, to), change(&CLERK, from, to));
        let again = sign_on(6, &CHAIR, &[], &[from.change_to(to)]);
        assert!(is_under(&Machine::fresh(from).look(&[&chair, &again, &unsigned(&clerk)]), from));
        assert!(is_under(&Machine::fresh(from).look(&[&chair, &clerk]), to));
    }
    let with_intruder = one.add(TREASURER.ssh_entry());
    let own_invitation = change(&TREASURER, &one, &with_intruder);
    assert!(is_under(&Machine::fresh(&one).look(&[&own_invitation]), &one));
}

#[test]
fn the_file_may_hold_any_policy_of_the_chain_and_no_other() {
    let (first, second) = (team(), team().add(TREASURER.ssh_entry()));
    let third = second.retire(&CLERK, "planned", &[]);
    let chain = [&change(&CHAIR, &first, &second), &change(&TREASURER, &second, &third)];
    for file in [&first, &second, &third] {
        let mut machine = Machine::fresh(&first).with_file(file);
        assert!(is_under(&machine.look(&chain), &third));
        assert!(is_under(&machine.look(&[]), &third), "the memory holds the chain");
        machine = Machine(Inputs::new(parsed(file)));
        assert!(is_under(&machine.look(&chain), &third), "also with no pin");
    }
    let by_hand = third.add(Key::of("intruder").ssh_entry());
    assert_eq!(refusal(Machine::fresh(&first).with_file(&by_hand), &chain), "trust.pin-mismatch");
    assert_eq!(refusal(Machine::fresh(&second).with_file(&first), &chain), "trust.pin-mismatch");
    assert_eq!(
        refusal(Machine::fresh(&first).with_file(&third), &chain[1..]),
        "trust.pin-mismatch"
    );
    assert!(is_under(&Machine::fresh(&by_hand).look(&chain), &by_hand));
}

#[test]
fn a_change_must_raise_the_generation_keep_history_and_stay_in_its_vault() {
    let (first, other) = (team(), "7f1c0a52-7d3e-4b8a-9c41-2e5f8d7a1b90");
    let same_generation = first.set("min_receipt_version", 2).set("generation", 1);
    let history_off = Trust::without_history(VAULT_ID, &[CHAIR.ssh_entry()]);
    let (moved, next) = (first.set("vault_id", other), first.set("min_receipt_version", 2));
    let elsewhere =
        |to| ReceiptV3::new(other, &CHAIR, &day(5).to_string(), &[], &[first.change_to(to)]);
    for receipt in [
        change(&CHAIR, &first, &same_generation),
        change(&CHAIR, &first, &history_off),
        elsewhere(&moved),
        elsewhere(&next),
    ] {
        let history = Machine::fresh(&first).look(&[&receipt]);
        assert!(is_under(&history, &first) && PolicyChange::pending(&history).is_empty());
    }
}

#[test]
fn a_change_needs_a_touch_where_one_is_required_and_never_counts_a_key_with_a_retired_at() {
    let leaving = with(CLERK.ssh_entry(), json!({"retired_at": day(30)}));
    let first = Trust::new(VAULT_ID, &[CHAIR.hardware_entry(), leaving]);
    let (strict, other) =
        (first.set("require_user_presence", true), first.set("min_receipt_version", 2));
    let by_chair = |to, touched| by_device(&CHAIR, &change(&CHAIR, &first, to), touched);
    assert!(is_under(&Machine::fresh(&first).look(&[&by_chair(&strict, false)]), &first));
    assert!(is_under(&Machine::fresh(&first).look(&[&by_chair(&strict, true)]), &strict));
    assert!(is_under(&Machine::fresh(&first).look(&[&by_chair(&other, false)]), &other));
    assert!(is_under(&Machine::fresh(&first).look(&[&change(&CLERK, &first, &other)]), &first));
}

#[test]
fn at_a_fork_a_machine_stays_on_its_branch_or_on_that_of_its_floor() {
    let (left, right) = (team().set("min_receipt_version", 2), team().add(TREASURER.ssh_entry()));
    let both = [&change(&CHAIR, &team(), &left), &change(&CLERK, &team(), &right)];
    let Err(HistoryError::Fork { mut branches }) = Machine::fresh(&team()).try_look(&both) else {
        panic!()
    };
    branches.sort();
    assert_eq!(branches, hashes(&both));
    assert_eq!(refusal(Machine(Inputs::new(parsed(&left))), &both), "trust.fork");

    let mut machine = Machine::fresh(&team());
    machine.look(&both[..1]);
    let history = machine.clone().with_file(&right).look(&both);
    assert!(is_under(&history, &left));
    assert_eq!(history.rival_policies(), [parsed(&right)]);
    assert_eq!(history.heads(), hashes(&both[..1]));

    let later = sign(&CLERK, &both[1..], OLD.revoke());
    assert!(is_under(&machine.with_floor(&later).look(&[both[0], both[1], &later]), &right));
}

#[test]
fn the_newest_of_several_pins_is_where_the_chain_starts() {
    let (honest, thiefs) =
        (team().retire(&CLERK, "stolen", &[]), team().retire(&CHAIR, "stolen", &[]));
    let both = [&change(&CHAIR, &team(), &honest), &change(&CLERK, &team(), &thiefs)];
    let mut machine = Machine::fresh(&honest);
    machine.0.pins.push(hash(&team().fingerprint()));
    assert!(is_under(&machine.look(&both), &honest));
}

#[test]
fn a_floor_that_saw_only_the_first_signature_on_a_change_does_not_choose_that_branch() {
    let first = team().add(TREASURER.ssh_entry()).set("threshold", 2);
    let (abandoned, honest) =
        (first.set("min_receipt_version", 2), first.retire(&CLERK, "stolen", &[]));
    let begun = change(&CHAIR, &first, &abandoned);
    let retire = [change(&CHAIR, &first, &honest), change(&TREASURER, &first, &honest)];
    let mut machine = Machine::fresh(&first).with_floor(&begun);
    machine.look(&[&begun, &retire[0], &retire[1]]);
    let finished = sign(&CLERK, &[&begun], first.change_to(&abandoned));
    let vault = [&begun, &retire[0], &retire[1], &finished];
    assert!(is_under(&machine.look(&vault), &honest));
    let Err(HistoryError::Fork { branches }) = Machine::fresh(&first).try_look(&vault) else {
        panic!()
    };
    assert!(branches.contains(&hash(&finished.hash)));
}

#[test]
fn a_change_by_a_key_that_a_later_policy_drops_is_remembered_all_the_same() {
    let second = team().set("min_receipt_version", 2);
    let third = second.set("reviewers", json!([CHAIR.ssh_entry()]));
    let mut machine = Machine::fresh(&team());
    let (dropped, last) = (change(&CLERK, &team(), &second), change(&CHAIR, &second, &third));
    let history = machine.look(&[&dropped, &last]);
    let is_part = |receipt: &ReceiptV3| history.is_part_of_a_change(&named(receipt).receipt);
    assert!(is_part(&dropped) && is_part(&last));
    assert!(!is_part(&unsigned(&last)) && !is_part(&change(&TREASURER, &team(), &second)));
    assert!(is_under(&machine.look(&[]), &third));
}

#[test]
fn the_file_decides_how_a_key_of_the_policy_in_force_is_spelled() {
    let next = team().set("min_receipt_version", 2);
    let mut in_pem = next.clone();
    in_pem.fields["reviewers"][0] = CHAIR.entry();
    let history =
        Machine::fresh(&team()).with_file(&in_pem).look(&[&change(&CHAIR, &team(), &next)]);
    assert_eq!(*history.policy(), parsed(&in_pem));
}
