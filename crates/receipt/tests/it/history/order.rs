//! Which admits count.

use ziggurat_receipt::{FileStatus, Ledger};
use ziggurat_testkit::{admit_file, reject, revoke_file, revoke_source};

use super::*;

#[test]
fn a_renewal_that_has_not_seen_a_revocation_does_not_undo_it_whatever_its_date() {
    let (admit, revoke) = (sign(&CHAIR, &[], OLD.admit()), sign(&CLERK, &[], OLD.revoke()));
    let renewal = sign_on(19, &CHAIR, &[], &[OLD.admit()]);
    assert_eq!(fresh(&OLD, &[&admit, &renewal]), "served");
    assert_eq!(fresh(&OLD, &[&admit, &revoke, &renewal]), "revoked");
    assert_eq!(fresh(&OLD, &[&renewal, &revoke, &admit]), "revoked");
    assert_eq!(fresh(&NEW, &[&admit, &revoke]), "content-mismatch revoked");
}

#[test]
fn an_admit_that_has_seen_every_revocation_counts_whatever_its_date() {
    let first = sign_on(30, &CLERK, &[], &[OLD.revoke()]);
    let between = sign(&CHAIR, &[&first], revoke_other("compost"));
    let second = sign(&CHAIR, &[], OLD.revoke());
    let early = sign_on(1, &CHAIR, &[&between], &[OLD.admit()]);
    assert_eq!(fresh(&OLD, &[&first, &between, &early]), "served");
    assert_eq!(fresh(&NEW, &[&first, &between, &early]), "content-mismatch");
    assert_eq!(fresh(&OLD, &[&first, &between, &early, &second]), "revoked");
}

#[test]
fn a_renewal_of_replaced_text_neither_brings_it_back_nor_takes_the_new_text_offline() {
    let (admit, replace) = (sign(&CHAIR, &[], OLD.admit()), sign(&CLERK, &[], edit(&OLD, &NEW)));
    let vault = [&admit, &replace, &sign_on(19, &CHAIR, &[], &[OLD.admit()])];
    assert_eq!((&*fresh(&OLD, &vault), &*fresh(&NEW, &vault)), ("superseded", "served"));
    assert_eq!(fresh(&OLD, &[&replace]), "content-mismatch superseded");

    let restore = sign(&CHAIR, &[&replace], edit(&NEW, &OLD));
    let vault = [&admit, &replace, &restore];
    assert_eq!((&*fresh(&OLD, &vault), &*fresh(&NEW, &vault)), ("served", "superseded"));
}

#[test]
fn new_evidence_under_the_same_text_replaces_only_the_old_evidence() {
    let swapped = Text::of(OLD.page.clone(), "Other evidence.\n");
    let two = team().set("threshold", 2);
    let old = [sign(&CHAIR, &[], OLD.admit()), sign(&CLERK, &[], OLD.admit())];
    let (first, last) =
        (sign(&CHAIR, &[], swapped.admit()), sign(&CLERK, &[], edit(&OLD, &swapped)));
    let says = |text, receipts: &[_]| Machine::fresh(&two).says(text, receipts);
    assert_eq!(says(&OLD, &[&old[0], &old[1], &first]), "served");
    assert_eq!(says(&swapped, &[&old[0], &old[1], &first]), "threshold");
    assert_eq!(says(&OLD, &[&old[0], &old[1], &first, &last]), "superseded");
    assert_eq!(says(&swapped, &[&old[0], &old[1], &first, &last]), "served");
}

#[test]
fn a_wrong_date_is_put_right_by_signing_again() {
    let ahead = sign_on(30, &CHAIR, &[], &[edit(&OLD, &NEW)]);
    assert_eq!(fresh(&NEW, &[&ahead]), "decided-at-future");
    let again = sign_on(19, &CHAIR, &[&ahead], &[NEW.admit()]);
    let history = Machine::fresh(&team()).look(&[&ahead, &again]);
    let authorization = NEW.under(history.ledger()).unwrap();
    assert_eq!(authorization.renewed_at(), Some(day(19)));
    assert_eq!(authorization.signers()[0].receipt_version, 3);
    assert_eq!(authorization.decisions(), []);
    assert_eq!(history.ledger().future_receipts(day(TODAY)).count(), 0);
    let colleagues = sign(&CLERK, &[&ahead], NEW.admit());
    let unfixed = Machine::fresh(&team()).look(&[&ahead, &colleagues]);
    assert!(unfixed.ledger().future_receipts(day(TODAY)).eq([ahead.path()]));
}

#[test]
fn a_problem_that_the_reviewer_fixed_by_signing_again_is_not_reported() {
    let spare = Key::new("chair", "chair-spare");
    let old_key = with(spare.ssh_entry(), json!({"retired_at": day(10)}));
    let trust = team().add(old_key).set("threshold", 2);
    let (first, again) = (sign(&spare, &[], OLD.admit()), sign(&CHAIR, &[], OLD.admit()));
    let revoke = sign(&CLERK, &[], OLD.revoke());
    let after = sign(&CHAIR, &[&revoke], OLD.admit());
    let says = |receipts: &[_]| Machine::fresh(&trust).says(&OLD, receipts);
    assert_eq!(says(&[&first]), "key-retired");
    assert_eq!(says(&[&first, &again]), "threshold");
    assert_eq!(says(&[&first, &again, &revoke]), "revoked");
    assert_eq!(says(&[&first, &again, &revoke, &after]), "threshold");
}

#[test]
fn the_heads_are_the_withdrawals_that_no_other_withdrawal_follows() {
    let first = sign(&CHAIR, &[], OLD.revoke());
    let plain = sign_on(
        5,
        &CHAIR,
        &[&first],
        &[OLD.admit(), admit_file("AGENTS.md", "a"), reject(SOURCE, "b")],
    );
    let heads = |receipts: &[&ReceiptV3]| Machine::fresh(&team()).look(receipts).heads();
    assert_eq!(heads(&[&first, &plain]), hashes(&[&first]));
    let change = team().change_to(&team().set("threshold", 2));
    for decision in [edit(&OLD, &NEW), revoke_source("x"), revoke_file("AGENTS.md", "a"), change] {
        let (next, beside) = (sign(&CHAIR, &[&first], decision), sign(&CLERK, &[], OLD.revoke()));
        assert_eq!(heads(&[&first, &plain, &next, &beside]), hashes(&[&next, &beside]));
    }
}

#[test]
fn several_texts_of_a_file_stand_until_each_is_revoked() {
    let two = team().set("threshold", 2);
    let both = [admit_file("AGENTS.md", "main"), admit_file("AGENTS.md", "branch")];
    let (chair, clerk) = (sign_on(1, &CHAIR, &[], &both), sign_on(1, &CLERK, &[], &both));
    let revoke = sign(&CLERK, &[], revoke_file("AGENTS.md", "branch"));
    let again = [&*CHAIR, &*CLERK].map(|key| sign(key, &[&revoke], both[1].clone()));
    let alone = sign(&CHAIR, &[], both[0].clone());
    let status = |receipts: &[_], path: &str| {
        let history = Machine::fresh(&two).look(receipts);
        ["main", "branch", "other"].map(|text| {
            history.ledger().file(&path.parse().unwrap()).status(Sha256::of(text), day(TODAY))
        })
    };
    use FileStatus::*;
    assert_eq!(status(&[&chair, &clerk], "AGENTS.md"), [Signed, Signed, Changed]);
    assert_eq!(status(&[&chair, &clerk], "CLAUDE.md"), [New, New, New]);
    assert_eq!(status(&[&alone], "AGENTS.md"), [New, Changed, Changed]);
    assert_eq!(status(&[&chair, &clerk, &revoke], "AGENTS.md"), [Signed, Revoked, Changed]);
    assert_eq!(status(&[&chair, &clerk, &revoke, &again[0]], "AGENTS.md")[1], Changed);
    assert_eq!(status(&[&revoke, &again[0], &again[1]], "AGENTS.md")[1], Signed);
}

#[test]
fn one_reviewer_rejects_an_item_or_revokes_a_source_for_everyone() {
    let receipt = sign_on(5, &CLERK, &[], &[reject(SOURCE, "note"), revoke_source("planted")]);
    let history = Machine::fresh(&team().set("threshold", 2)).look(&[&receipt]);
    let ledger = history.ledger();
    assert_eq!(ledger.rejection(&Sha256::of("note")).unwrap().reviewer_id, "clerk");
    assert!(ledger.rejection(&Sha256::of("planted")).is_none());
    assert!(ledger.is_source_revoked(&Sha256::of("planted")));
}

#[test]
fn a_ledger_that_was_filled_by_hand_authorizes_nothing_under_history() {
    let mut ledger = Ledger::new(parsed(&team()));
    let admit = signed(&CHAIR, &receipt(&CHAIR, day(2), &[OLD.admit()]), ledger.policy());
    ledger.add("admit.json", &admit.unwrap());
    assert_eq!(codes(&OLD.under(&ledger)), "receipt-unreadable");
    assert_eq!(codes(&OLD.with_v1_under(&ledger)), "history.incomplete");
}
