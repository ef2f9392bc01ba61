//! Receipts that are missing: gaps, the floor, the memory and waivers.

use super::*;

/// An admit, its revocation, and a later admit of another page.
fn revoked() -> [ReceiptV3; 3] {
    let revoke = sign(&CLERK, &[], OLD.revoke());
    let other = with(NEW.admit(), json!({"target_path": "knowledge/compost.md"}));
    [sign(&CHAIR, &[], OLD.admit()), revoke.clone(), sign(&CHAIR, &[&revoke], other)]
}

#[test]
fn a_fresh_clone_notices_a_deleted_or_spoiled_withdrawal_that_another_receipt_follows() {
    let [admit, revoke, later] = revoked();
    for vault in [&[&admit, &later][..], &[&admit, &later, &unsigned(&revoke)]] {
        let history = Machine::fresh(&team()).look(vault);
        let gap =
            HistoryError::MissingReceipt { missing: hash(&revoke.hash), needed_by: later.path() };
        assert_eq!(history.gaps(), [gap]);
        assert_eq!(codes(&OLD.under(history.ledger())), "history.incomplete");
    }
    assert_eq!(fresh(&OLD, &[&admit, &later, &unsigned(&revoke), &revoke]), "revoked");
}

#[test]
fn the_floor_protects_the_newest_withdrawal_and_all_that_it_has_seen() {
    let [admit, revoke, _] = revoked();
    let newest = sign(&CHAIR, &[&revoke], revoke_other("compost"));
    let mut machine = Machine::fresh(&team()).with_floor(&newest);
    assert_eq!(fresh(&OLD, &[&admit]), "served");
    assert_eq!(machine.clone().says(&OLD, &[&admit]), "history.incomplete");
    assert_eq!(machine.clone().says(&OLD, &[&admit, &unsigned(&newest)]), "history.incomplete");
    assert_eq!(machine.clone().says(&OLD, &[&admit, &newest]), "history.incomplete");
    assert_eq!(machine.says(&OLD, &[&admit, &newest, &revoke]), "revoked");
    assert_eq!(machine.says(&OLD, &[&admit, &revoke]), "history.incomplete");
}

#[test]
fn a_remembered_withdrawal_still_holds_and_fills_the_gap() {
    let [admit, revoke, later] = revoked();
    let mut machine = Machine::fresh(&team());
    assert_eq!(machine.look(&[&admit, &revoke, &later]).missing_from_vault().count(), 0);
    assert_eq!(machine.0.remembered.len(), 1);
    assert_eq!(machine.says(&OLD, &[&admit, &later]), "revoked");
    assert!(machine.look(&[&admit]).unseen_by(&hashes(&[&revoke])).is_empty());

    let history = machine.look(&[&admit]);
    assert!(history.missing_from_vault().map(|it| it.origin.hash).eq(hashes(&[&revoke])));
    assert!(history.heads().is_empty() && history.to_remember().is_empty());
    assert_eq!(Vec::from_iter(history.unseen_by(&[])), hashes(&[&revoke]));
    assert!(history.ledger().receipts().eq([admit.path()]));
}

#[test]
fn a_remembered_replacement_shuts_the_old_text_out_and_does_not_let_the_new_text_in() {
    let (admit, replace) = (sign(&CHAIR, &[], OLD.admit()), sign(&CHAIR, &[], edit(&OLD, &NEW)));
    let mut machine = Machine::fresh(&team());
    assert_eq!(machine.says(&NEW, &[&admit, &replace]), "served");
    assert_eq!(machine.says(&OLD, &[&admit]), "superseded");
    assert_eq!(machine.says(&NEW, &[&admit]), "content-mismatch");
}

#[test]
fn a_gap_on_an_abandoned_branch_does_not_outlast_the_branch() {
    let [admit, lost, _] = revoked();
    let on_branch = sign(&CHAIR, &[&lost], revoke_other("compost"));
    let mut machine = Machine::fresh(&team());
    assert_eq!(machine.says(&OLD, &[&admit, &on_branch]), "history.incomplete");
    assert_eq!(machine.says(&OLD, &[&admit]), "served");
}

#[test]
fn a_lost_withdrawal_can_be_waived_and_still_holds_where_it_is_remembered() {
    let [admit, revoke, later] = revoked();
    let history = Machine::fresh(&team()).look(&[&admit, &later]);
    let unrelated = PolicyChange::propose(&history, PolicyEdit::Waive(hash(&admit.hash)));
    assert_eq!(unrelated.unwrap_err().code(), "trust.not-missing");
    let change = PolicyChange::propose(&history, PolicyEdit::Waive(hash(&revoke.hash))).unwrap();
    assert!(change.new_policy().waived().eq(&hashes(&[&revoke])));
    let waiver = approve(&history, &change, &CHAIR);
    assert_eq!(fresh(&OLD, &[&admit, &later, &waiver]), "served");

    let mut witness = Machine::fresh(&team());
    witness.look(&[&revoke]);
    assert!(
        PolicyChange::propose(
            &witness.look(&[&admit, &later]),
            PolicyEdit::Waive(hash(&revoke.hash))
        )
        .is_ok()
    );
    assert!(
        PolicyChange::propose(
            &witness.look(&[&admit, &later]),
            PolicyEdit::Waive(hash(&admit.hash))
        )
        .is_err()
    );
    assert_eq!(witness.says(&OLD, &[&admit, &later, &waiver]), "revoked");
}

#[test]
fn a_remembered_replacement_can_be_forgotten_for_one_page_and_a_revocation_cannot() {
    let admit = sign(&CHAIR, &[], OLD.admit());
    for (decisions, expected, still_missing) in [
        (vec![edit(&OLD, &NEW)], "served", 0),
        (vec![edit(&OLD, &NEW), revoke_other("compost")], "served", 1),
        (vec![OLD.revoke()], "revoked", 1),
    ] {
        let (on_branch, mut machine) =
            (sign_on(5, &CHAIR, &[], &decisions), Machine::fresh(&team()));
        machine.0.forgotten_replacements.insert((hash(&on_branch.hash), OLD.path.clone()));
        assert_ne!(machine.says(&OLD, &[&admit, &on_branch]), "served");
        assert_eq!(machine.says(&OLD, &[&admit]), expected);
        assert_eq!(machine.look(&[&admit]).missing_from_vault().count(), still_missing);
    }
}
