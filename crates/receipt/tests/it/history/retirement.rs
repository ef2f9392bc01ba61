//! Keys that a signed change retires.

use ziggurat_receipt::v1;
use ziggurat_testkit::reject;

use super::*;

fn stolen(keep: &[&ReceiptV3]) -> PolicyEdit {
    PolicyEdit::RetireStolen {
        key_id: "clerk-key".into(),
        keep: hashes(keep).into_iter().collect(),
    }
}

#[test]
fn after_a_planned_retirement_only_the_listed_receipts_count_whatever_their_dates() {
    let (admit, chairs) =
        (sign(&CLERK, &[], OLD.admit()), sign(&CHAIR, &[], revoke_other("compost")));
    let history = Machine::fresh(&team()).look(&[&admit, &chairs]);
    let change = PolicyEdit::Retire { key_id: "clerk-key".into(), v1_receipts: Vec::new() };
    let change = PolicyChange::propose(&history, change).unwrap();
    assert_eq!(change.kept_receipts(), hashes(&[&admit]));
    assert!(OLD.under(change.applied_to(&history).ledger()).is_ok());
    assert!(!change.is_completed_by(&history, &history.policy().keys()[1]));
    assert!(!change.needs_signature(&history, &TREASURER_ENTRY));
    let retire = approve(&history, &change, &CHAIR);

    let backdated = sign_on(1, &CLERK, &[], &[edit(&OLD, &NEW), reject(SOURCE, "note")]);
    let vault = [&admit, &chairs, &retire, &backdated, &sign_v2(1, &CLERK, &[OLD.revoke()])];
    assert_eq!((&*fresh(&OLD, &vault), &*fresh(&NEW, &vault)), ("served", "key-retired"));
    let after = Machine::fresh(&team()).look(&vault);
    assert!(after.ledger().rejection(&Sha256::of("note")).is_none());
    assert!(
        after.policy().keys()[1].is_retired(day(1))
            && after.policy().keys()[1].is_retired_by_change()
    );
    assert!(!after.policy().keys()[0].is_retired_by_change());
}

static TREASURER_ENTRY: LazyLock<ziggurat_receipt::TrustedKey> =
    LazyLock::new(|| parsed(&team().add(TREASURER.ssh_entry())).keys()[2].clone());

#[test]
fn a_planned_retirement_keeps_the_keys_v1_receipts_and_no_later_one() {
    let history = Machine::fresh(&team()).look(&[]);
    let v1_of =
        |text: &Text, key| v1::Receipt::parse(text.page.receipt_v1(key).to_string().as_bytes());
    let v1_receipts = vec![v1_of(&OLD, &CHAIR).unwrap(), v1_of(&NEW, &CLERK).unwrap()];
    assert_eq!(v1_receipts[0].signed_digest(history.policy()), Some(hash(&OLD.page.digest())));
    let change = PolicyChange::propose(
        &history,
        PolicyEdit::Retire { key_id: "chair-key".into(), v1_receipts },
    )
    .unwrap();
    assert_eq!(change.kept_receipts().len(), 1);
    let after = Machine::fresh(&team()).look(&[&approve(&history, &change, &CLERK)]);
    assert_eq!(codes(&OLD.with_v1_under(after.ledger())), "served");
    assert_eq!(codes(&NEW.with_v1_under(after.ledger())), "key-retired");
}

#[test]
fn a_stolen_key_keeps_no_admit_and_only_the_chosen_withdrawals_even_where_they_are_remembered() {
    let (admit, replace) = (sign(&CHAIR, &[], OLD.admit()), sign(&CLERK, &[], edit(&OLD, &NEW)));
    let mut witness = Machine::fresh(&team());
    let history = witness.look(&[&admit, &replace]);
    for (keep, old) in [(&[][..], "served"), (&[&replace], "superseded")] {
        let retire =
            approve(&history, &PolicyChange::propose(&history, stolen(keep)).unwrap(), &CHAIR);
        assert_eq!(fresh(&OLD, &[&admit, &replace, &retire]), old);
        assert_eq!(fresh(&NEW, &[&admit, &replace, &retire]), "key-retired");
        assert_eq!(witness.clone().says(&OLD, &[&admit, &retire]), old);
    }
}

#[test]
fn a_disowned_receipt_stays_a_link_and_what_it_followed_stays_protected() {
    let honest = sign(&CHAIR, &[], OLD.revoke());
    let thiefs = sign(&CLERK, &[&honest], revoke_other("compost"));
    let readmit = sign(&CHAIR, &[&thiefs], OLD.admit());
    let history = Machine::fresh(&team()).look(&[&honest, &thiefs, &readmit]);
    let retire = approve(&history, &PolicyChange::propose(&history, stolen(&[])).unwrap(), &CHAIR);
    assert_eq!(named(&retire).receipt.follows(), hashes(&[&honest]));

    let mut machine = Machine::fresh(&team());
    assert_eq!(machine.says(&OLD, &[&honest, &thiefs, &readmit, &retire]), "served");
    assert_eq!(machine.says(&OLD, &[&readmit]), "served", "the memory holds the link");
    assert_eq!(machine.look(&[&readmit]).missing_from_vault().count(), 3);
    assert_eq!(machine.look(&[&honest, &retire]).missing_from_vault().count(), 0);
    assert_eq!(fresh(&OLD, &[&thiefs, &readmit, &retire]), "history.incomplete");
    assert_eq!(fresh(&OLD, &[&honest, &readmit, &retire]), "history.incomplete");
}

#[test]
fn retiring_a_stolen_key_closes_the_gap_that_it_made() {
    let (admit, never_published) =
        (sign(&CHAIR, &[], OLD.admit()), sign(&CLERK, &[], OLD.revoke()));
    let sabotage = sign(&CLERK, &[&never_published], revoke_other("compost"));
    let history = Machine::fresh(&team()).look(&[&admit, &sabotage]);
    assert!(history.require_complete().is_err());
    let retire = approve(&history, &PolicyChange::propose(&history, stolen(&[])).unwrap(), &CHAIR);
    assert_eq!(fresh(&OLD, &[&admit, &sabotage, &retire]), "served");
}

#[test]
fn a_new_pin_needs_the_list_that_its_policy_names() {
    let (admit, revoke) = (sign(&CHAIR, &[], OLD.admit()), sign(&CLERK, &[], OLD.revoke()));
    let next = team().retire(&CLERK, "planned", &[&revoke.hash]);
    let retire = sign(&CHAIR, &[], team().change_to(&next));
    assert_eq!(Machine::fresh(&next).says(&OLD, &[&admit, &revoke, &retire]), "revoked");
    let history = Machine::fresh(&next).look(&[&admit, &revoke]);
    let [gap @ HistoryError::MissingList { .. }] = history.gaps() else { panic!() };
    let waiver =
        PolicyChange::propose(&history, PolicyEdit::Waive(gap.waivable().unwrap())).unwrap();
    assert!(waiver.applied_to(&history).require_complete().is_ok());
}
