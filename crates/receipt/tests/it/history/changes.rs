//! Proposing, co-signing and joining changes of policy.

use ziggurat_receipt::{PublicKey, TrustedKey, v3};

use super::*;

fn add(key: &Key) -> PolicyEdit {
    let public = PublicKey::parse(key.ssh_entry()["ssh_public_key"].as_str().unwrap()).unwrap();
    PolicyEdit::AddKey(TrustedKey::new(&key.reviewer_id, Some(&key.key_id), public).into())
}

fn retire(key: &Key) -> PolicyEdit {
    PolicyEdit::Retire { key_id: key.key_id.clone(), v1_receipts: Vec::new() }
}

#[test]
fn each_change_gives_the_next_generation_and_says_what_differs() {
    let first = Trust::new(VAULT_ID, &[CHAIR.ssh_entry(), CLERK.hardware_entry()]);
    let history = Machine::fresh(&first).look(&[]);
    let stolen = PolicyEdit::RetireStolen { key_id: "clerk-key".into(), keep: BTreeSet::new() };
    for (change, expected, words) in [
        (setting("threshold", "2"), first.set("threshold", 2), "sets threshold from 1 to 2"),
        (
            setting("max-verification-age-days", "7"),
            first.set("max_verification_age_days", 7),
            "sets max_",
        ),
        (setting("min_receipt_version", "3"), first.set("min_receipt_version", 3), "sets min_"),
        (
            setting("require_user_presence", "True"),
            first.set("require_user_presence", true),
            "sets req",
        ),
        (
            add(&TREASURER),
            first.add(TREASURER.ssh_entry()),
            "adds key treasurer-key of treasurer (SHA256:",
        ),
        (retire(&CLERK), first.retire(&CLERK, "planned", &[]), "retires key clerk-key"),
        (stolen, first.retire(&CLERK, "stolen", &[]), "retires as stolen key clerk-key"),
    ] {
        let change = PolicyChange::propose(&history, change).unwrap();
        assert_eq!(*change.new_policy(), parsed(&expected));
        let differences = history.policy().differences(change.new_policy());
        assert!(differences.len() == 1 && differences[0].starts_with(words), "{differences:?}");
    }
}

#[test]
fn whatever_a_colleagues_change_takes_back_is_spelled_out() {
    let lost = Sha256::of("lost").to_string();
    let leaving = with(CHAIR.ssh_entry(), json!({"retired_at": day(30)}));
    let old = team().add(TREASURER.ssh_entry()).retire(&CLERK, "stolen", &[]).waive(&lost);
    let new = Trust::without_history(VAULT_ID, &[leaving, CLERK.ssh_entry()]).upgrade(&[&lost]);
    let lines = parsed(&old).differences(&parsed(&new));
    let starts = [
        "removes key treasurer",
        "sets retired_at",
        "brings back",
        "lists other",
        "no longer waives",
    ];
    assert_eq!(lines.len(), starts.len());
    assert!(lines.iter().zip(starts).all(|(line, start)| line.starts_with(start)), "{lines:?}");
    assert!(
        parsed(&new)
            .differences(&parsed(&old))
            .contains(&format!("waives the lost receipt {lost}"))
    );
}

#[test]
fn a_change_that_is_pointless_or_could_never_be_signed_is_refused() {
    let history = Machine::fresh(&team().set("threshold", 2)).look(&[]);
    for (change, code) in [
        (setting("threshold", "2"), "trust.unchanged"),
        (setting("history", "true"), "trust.unchanged"),
        (add(&CLERK), "trust.unchanged"),
        (setting("threshold", "3"), "trust.too-few-keys"),
        (setting("require_user_presence", "true"), "trust.too-few-keys"),
        (retire(&CLERK), "trust.too-few-keys"),
        (retire(&TREASURER), "trust.unknown-key"),
    ] {
        assert_eq!(PolicyChange::propose(&history, change).unwrap_err().code(), code);
    }
    for (name, value) in [
        ("history", "false"),
        ("threshold", "0"),
        ("min_receipt_version", "4"),
        ("history", "on"),
        ("x", "1"),
    ] {
        let error = PolicyEdit::setting(name, value, VAULT_ID.parse().unwrap()).unwrap_err();
        assert_eq!(error.code(), "trust.setting");
    }
}

#[test]
fn a_change_waits_for_its_co_signature_and_two_identical_ones_co_sign_each_other() {
    let mut machine = Machine::fresh(&team());
    let empty = machine.look(&[]);
    let [chair, clerk] = empty.policy().keys() else { panic!() };
    let change = PolicyChange::propose(&empty, setting("threshold", "2")).unwrap();
    assert!(!change.is_completed_by(&empty, chair));
    let (first, at_once) = (approve(&empty, &change, &CHAIR), approve(&empty, &change, &CLERK));
    assert_eq!(Machine::fresh(&team()).look(&[&first, &at_once]).policy().threshold(), 2);

    let other = team().change_to(&team().add(TREASURER.ssh_entry()).set("threshold", 3));
    let (forged, uninvited) =
        (unsigned(&sign(&CLERK, &[], other.clone())), sign(&TREASURER, &[], other));
    let waiting = machine.look(&[&first, &forged, &uninvited]);
    let [pending] = &PolicyChange::pending(&waiting)[..] else { panic!() };
    assert_eq!(Vec::from_iter(pending.approvers(&waiting)), ["chair"]);
    assert!(pending.is_completed_by(&waiting, clerk) && !pending.is_completed_by(&waiting, chair));
    let again = pending.receipt(&waiting, chair, day(6));
    assert_eq!(again.unwrap_err().code(), "trust.signature-not-needed");

    let second = approve(&waiting, pending, &CLERK);
    assert!(PolicyChange::pending(&machine.clone().look(&[])).is_empty());
    let done = machine.look(&[&first, &second]);
    assert_eq!((done.policy().threshold(), done.heads()), (2, hashes(&[&second])));
    assert!(PolicyChange::pending(&done).is_empty());

    let decisions = v3::Receipt::parse(second.text.as_bytes()).unwrap().decisions;
    let read = PolicyChange::of(&decisions).unwrap();
    assert!(read.old_policies().eq([empty.policy()]) && read.concerns(empty.policy()));
    assert!(!read.concerns(Machine::fresh(&team().set("threshold", 1)).look(&[]).policy()));
}

#[test]
fn a_receipt_that_approves_two_different_policies_is_not_offered_for_co_signing() {
    let (shown, hidden) =
        (team().set("threshold", 2), team().add(TREASURER.ssh_entry()).set("threshold", 2));
    let both = sign_on(5, &CHAIR, &[], &[team().change_to(&shown), team().change_to(&hidden)]);
    assert!(PolicyChange::pending(&Machine::fresh(&team()).look(&[&both])).is_empty());
}

#[test]
fn the_next_change_joins_a_colleagues_branch_and_keeps_its_retirements() {
    let first = team().add(TREASURER.ssh_entry());
    let ours = sign(&CHAIR, &[], first.change_to(&first.set("min_receipt_version", 2)));
    let their_policy = first.retire(&TREASURER, "stolen", &[]).set("generation", 9);
    let theirs = sign(&CLERK, &[], first.change_to(&their_policy));
    let forked = Machine::fresh(&first).with_floor(&ours).look(&[&ours, &theirs]);
    let change =
        PolicyChange::propose(&forked, setting("max_verification_age_days", "30")).unwrap();
    let join = approve(&forked, &change, &CHAIR);

    let joined = Machine::fresh(&first).look(&[&ours, &theirs, &join]);
    let policy = joined.policy();
    assert_eq!((policy.generation(), policy.min_receipt_version()), (Some(10), 2));
    assert!(policy.keys()[2].is_stolen() && joined.rival_policies().is_empty());
    assert_eq!(joined.heads(), hashes(&[&join]));
}

#[test]
fn a_join_waits_for_the_threshold_of_the_other_branch() {
    let (left, right) = (team().set("min_receipt_version", 2), team().set("threshold", 2));
    let ours = sign(&CHAIR, &[], team().change_to(&left));
    let theirs = [&*CHAIR, &*CLERK].map(|key| sign(key, &[], team().change_to(&right)));
    let mut vault = vec![&ours, &theirs[0], &theirs[1]];
    let mut machine = Machine::fresh(&team()).with_floor(&ours);
    let forked = machine.look(&vault);
    let begun = approve(
        &forked,
        &PolicyChange::propose(&forked, setting("min_receipt_version", "3")).unwrap(),
        &CHAIR,
    );
    vault.push(&begun);
    assert_eq!(Machine::fresh(&team()).says(&OLD, &vault), "trust.fork");

    let waiting = machine.look(&vault);
    let finished = approve(&waiting, &PolicyChange::pending(&waiting)[0], &CLERK);
    vault.push(&finished);
    assert_eq!(Machine::fresh(&team()).look(&vault).policy().min_receipt_version(), 3);
}

#[test]
fn nothing_is_taken_from_a_thiefs_branch_and_one_that_cannot_be_joined_is_left() {
    let first = team().add(TREASURER.ssh_entry());
    let honest = first.retire(&CLERK, "stolen", &[]);
    let ours = sign(&CHAIR, &[], first.change_to(&honest));
    let spiteful = first.retire(&TREASURER, "stolen", &[]);
    for (thiefs, predecessors) in [(&spiteful, 2), (&spiteful.retire(&CHAIR, "stolen", &[]), 1)] {
        let theirs = sign(&CLERK, &[], first.change_to(thiefs));
        let forked = Machine::fresh(&first).with_floor(&ours).look(&[&ours, &theirs]);
        let change = PolicyChange::propose(&forked, setting("min_receipt_version", "2")).unwrap();
        assert_eq!(change.old_policies().count(), predecessors);
        assert_eq!(forked.policy().differences(change.new_policy()).len(), 1);
    }
}

#[test]
fn history_cannot_be_turned_off() {
    let refused = PolicyEdit::setting("history", "false", VAULT_ID.parse().unwrap());
    assert_eq!(refused.unwrap_err(), ziggurat_request::ChangeError::HistoryStaysOn);
}

#[test]
fn a_change_with_two_of_three_signatures_is_offered_once() {
    let first = team().add(TREASURER.ssh_entry());
    let [chair, clerk] =
        [&*CHAIR, &*CLERK].map(|key| sign(key, &[], first.change_to(&first.set("threshold", 3))));
    assert_eq!(PolicyChange::pending(&Machine::fresh(&first).look(&[&chair, &clerk])).len(), 1);
}

#[test]
fn a_co_signature_follows_the_first_signature_even_if_that_key_is_the_one_to_retire() {
    let mut machine = Machine::fresh(&team());
    let empty = machine.look(&[]);
    let change = PolicyChange::propose(&empty, retire(&CLERK)).unwrap();
    let own = approve(&empty, &change, &CLERK);
    let second = approve(&machine.look(&[&own]), &change, &CHAIR);
    assert_eq!(named(&second).receipt.follows(), hashes(&[&own]));
    let done = Machine::fresh(&team()).look(&[&own, &second]);
    assert!(
        done.descends_from(&hash(&team().fingerprint()))
            && !empty.descends_from(&done.policy().fingerprint())
    );
    assert_eq!(done.lineage().count(), 2);
    assert!(
        named(&own)
            .receipt
            .successions()
            .map(|it| it.to_fingerprint)
            .eq([done.policy().fingerprint()])
    );
}
