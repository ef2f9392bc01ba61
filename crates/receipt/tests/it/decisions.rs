//! Revoking, superseding, retiring and remembering, case by case.

use serde_json::json;
use ziggurat_canon::Sha256;
use ziggurat_receipt::{Decision, Ledger, RefusalKind::*, v2};
use ziggurat_testkit::{Key, revoke_source};

use crate::support::*;

fn by_chair<const N: usize>(decisions: [(i64, serde_json::Value); N]) -> Ledger {
    let key = chair();
    ledger(&chair_policy(), &decisions.map(|(on, decision)| (&key, on, decision)))
}

fn remembering(mut ledger: Ledger, decisions: &[Decision]) -> Ledger {
    decisions.iter().for_each(|decision| ledger.remember(decision));
    ledger
}

#[test]
fn a_revocation_voids_the_admits_up_to_its_own_time() {
    let text = Text::new("A");
    for (revoked_on, expected) in [(4, &[][..]), (5, &[Revoked]), (6, &[Revoked])] {
        let ledger = by_chair([(5, text.admit()), (revoked_on, text.revoke())]);
        assert_eq!(kinds(&text.under(&ledger)), expected);
        assert_eq!(ledger.latest(&text.path), Some(day(revoked_on.max(5))));
    }
    assert_eq!(kinds(&text.with_v1_under(&by_chair([(1, text.revoke())]))), [Revoked]);
}

#[test]
fn an_old_page_restored_with_its_old_receipt_is_superseded() {
    let (old, new) = (Text::new("A"), Text::new("B"));
    let both = by_chair([(2, old.admit()), (3, new.admit())]);
    assert_eq!(kinds(&old.under(&both)), [Superseded]);

    let seen = new.under(&both).unwrap();
    let restored = remembering(by_chair([(2, old.admit())]), seen.decisions());
    assert_eq!(kinds(&old.under(&restored)), [Superseded]);
}

#[test]
fn a_remembered_v1_admit_supersedes_an_older_one() {
    let (old, new) = (Text::reviewed_on(2, "A"), Text::reviewed_on(3, "B"));
    let seen = new.with_v1_under(&by_chair([])).unwrap();
    let ledger = remembering(by_chair([]), seen.decisions());
    assert_eq!(kinds(&old.with_v1_under(&ledger)), [Superseded]);
    assert!(new.with_v1_under(&ledger).is_ok());
}

#[test]
fn version_1_is_ignored_once_the_path_has_a_v2_admit() {
    let (v1, v2) = (Text::reviewed_on(9, "A"), Text::new("B"));
    let seen = v1.with_v1_under(&by_chair([])).unwrap();
    let ledger = remembering(by_chair([(2, v2.admit())]), seen.decisions());
    assert_eq!(kinds(&v1.with_v1_under(&ledger)), [ContentMismatch]);
    assert!(v2.under(&ledger).is_ok(), "the later v1 admit supersedes nothing");
}

#[test]
fn a_page_with_no_admit_at_hand_is_told_what_else_stands_against_it() {
    let (old, new) = (Text::new("A"), Text::new("B"));
    let seen = old.under(&by_chair([(2, old.admit())])).unwrap();
    let verdict = |ledger| kinds(&old.under(&remembering(ledger, seen.decisions())));
    assert_eq!(verdict(by_chair([])), [ReceiptUnreadable], "memory never admits");
    assert_eq!(verdict(by_chair([(2, old.revoke())])), [ReceiptUnreadable, Revoked]);
    assert_eq!(verdict(by_chair([(1, old.revoke())])), [ReceiptUnreadable]);
    assert_eq!(verdict(by_chair([(3, new.admit())])), [ContentMismatch, Superseded]);
    assert_eq!(verdict(by_chair([(2, new.admit())])), [ContentMismatch]);
    assert_eq!(verdict(by_chair([(1, new.admit())])), [ContentMismatch]);
}

#[test]
fn a_deleted_revocation_holds_while_its_key_is_in_the_policy() {
    let (text, clerk) = (Text::new("A"), Key::of("clerk"));
    let file = receipt(&clerk, day(5), &[text.revoke(), revoke_source(EVIDENCE)]);
    let verified = signed(&clerk, &file, &policy(&[clerk.entry()], json!({}))).unwrap();
    let revocations: Vec<_> = verified.revocations().collect();
    for (entry, holds) in [
        (clerk.entry(), true),
        (with(clerk.ssh_entry(), json!({"key_id": "renamed"})), true),
        (retired(&clerk, 5), true),
        (retired(&clerk, 4), false),
        (Key::of("treasurer").entry(), false),
    ] {
        let policy = policy(&[chair().entry(), entry], json!({}));
        let ledger = remembering(ledger(&policy, &[(&chair(), 2, text.admit())]), &revocations);
        assert_eq!(kinds(&text.under(&ledger)), holds.then_some(Revoked).as_slice());
        assert_eq!(ledger.is_source_revoked(&Sha256::of(EVIDENCE)), holds);
    }
}

#[test]
fn a_key_admits_nothing_from_the_moment_that_it_retires() {
    let text = Text::new("A");
    let ledger =
        ledger(&policy(&[retired(&chair(), 5)], json!({})), &[(&chair(), 2, text.admit())]);
    let at = |now| kinds(&ledger.authorize(&text.subject(), None, now));
    assert_eq!(at(day(5).plus_milliseconds(-1)), []);
    assert_eq!(at(day(5)), [KeyRetired]);
}

#[test]
fn what_a_key_signs_after_it_retires_is_ignored() {
    let (text, clerk) = (Text::new("A"), Key::of("clerk"));
    let policy = policy(&[chair().entry(), retired(&clerk, 5)], json!({}));
    for decision in [text.revoke(), Text::new("B").admit(), revoke_source(EVIDENCE)] {
        let ledger = ledger(&policy, &[(&clerk, 6, decision)]);
        assert!(text.with_v1_under(&ledger).is_ok());
        assert!(!ledger.is_source_revoked(&Sha256::of(EVIDENCE)));
        assert_eq!(ledger.latest(&text.path), None);
    }
    // Within the clocks' tolerance such an admit is not yet in the future, nor its key retired.
    let late = receipt(&clerk, day(5).plus_milliseconds(1), &[text.admit()]);
    let mut ledger = Ledger::new(policy.clone());
    ledger.add("late.json", &signed(&clerk, &late, &policy).unwrap());
    let verdict = ledger.authorize(&text.subject(), None, day(5).plus_milliseconds(-1));
    assert_eq!(kinds(&verdict), [KeyRetired]);
}

#[test]
fn a_future_decision_is_reported_shuts_out_at_once_and_admits_when_its_time_comes() {
    let (old, new) = (Text::new("A"), Text::new("B"));
    let ledger = by_chair([(2, old.admit()), (25, new.admit())]);
    assert_eq!(ledger.future_receipts(day(TODAY)).collect::<Vec<_>>(), ["chair-key-25.json"]);
    assert_eq!(kinds(&old.under(&ledger)), [Superseded]);

    let early_by = |milliseconds: i64| {
        kinds(&ledger.authorize(&new.subject(), None, day(25).plus_milliseconds(-milliseconds)))
    };
    assert_eq!(early_by(300_001), [DecidedAtFuture]);
    assert_eq!(early_by(300_000), []);
}

#[test]
fn a_ledger_knows_only_the_pages_that_a_decision_names() {
    let text = Text::new("A");
    assert!(by_chair([(2, text.revoke())]).knows(&text.path));
    assert!(!by_chair([(2, revoke_source(EVIDENCE))]).knows(&text.path));
}

#[test]
fn a_decision_is_overruled_by_just_what_would_undo_it() {
    let (text, other) = (Text::new("A"), Text::new("B"));
    let act = |decision| serde_json::from_value::<v2::Entry>(decision).unwrap().act();
    let (admit, revoke) = (act(text.admit()), act(text.revoke()));
    // Whether a decision of day 4, 5 and 6 is overruled by a known one of day 5.
    for (known, new, expected) in [
        (text.revoke(), &admit, [true, true, false]),
        (other.admit(), &admit, [true, false, false]),
        (text.admit(), &admit, [false; 3]),
        (text.admit(), &revoke, [true, false, false]),
        (text.revoke(), &revoke, [false; 3]),
        (text.admit(), &act(revoke_source(EVIDENCE)), [false; 3]),
    ] {
        let ledger = by_chair([(5, known)]);
        assert_eq!([4, 5, 6].map(|on| ledger.overrules(new, day(on))), expected, "{new:?}");
    }
}

#[test]
fn the_first_admit_of_a_text_is_not_moved_by_a_renewal() {
    let (text, other) = (Text::new("A"), Text::new("B"));
    let ledger = by_chair([(2, other.admit()), (5, text.admit()), (3, text.admit())]);
    assert_eq!(ledger.first_admit(&text.path, text.page.digest().parse().unwrap()), Some(day(3)));
    assert_eq!(ledger.first_admit(&text.path, Sha256::of("never signed")), None);
    assert_eq!(
        ledger.receipts().collect::<Vec<_>>(),
        ["chair-key-2.json", "chair-key-5.json", "chair-key-3.json"]
    );
}
