use serde_json::json;
use ziggurat_receipt::{Ledger, RefusalKind::*};
use ziggurat_testkit::Key;

use crate::support::*;

/// Each key admits the text on its day, under a threshold of two.
fn cosigned(text: &Text, admits: &[(&Key, i64)], reviewers: &[serde_json::Value]) -> Ledger {
    let admits: Vec<_> = admits.iter().map(|(key, on)| (*key, *on, text.admit())).collect();
    ledger(&policy(reviewers, json!({"threshold": 2})), &admits)
}

#[test]
fn one_persons_two_keys_do_not_meet_a_threshold_of_two() {
    let (text, spare) = (Text::new("A"), Key::new("chair", "spare"));
    let ledger = cosigned(&text, &[(&chair(), 2), (&spare, 3)], &[chair().entry(), spare.entry()]);
    assert_eq!(kinds(&text.under(&ledger)), [Threshold]);

    let so_far = ledger.page(&text.path).signers(&text.subject(), None, day(TODAY));
    assert_eq!(so_far.iter().map(|signer| &*signer.key_id).collect::<Vec<_>>(), ["spare"]);
}

#[test]
fn one_key_under_two_names_does_not_meet_a_threshold_of_two() {
    let (text, mut alias) = (Text::new("A"), chair());
    (alias.reviewer_id, alias.key_id) = ("clerk".into(), "alias".into());
    let ledger =
        cosigned(&text, &[(&chair(), 2), (&alias, 3)], &[chair().entry(), alias.ssh_entry()]);
    assert_eq!(kinds(&text.under(&ledger)), [Threshold]);
}

#[test]
fn entries_joined_by_a_shared_key_are_one_party_in_any_order() {
    let mut bridge = chair();
    (bridge.reviewer_id, bridge.key_id) = ("clerk".into(), "bridge".into());
    let mut entries =
        [chair().entry(), Key::of("clerk").entry(), bridge.entry(), Key::of("treasurer").entry()];
    for _ in 0..entries.len() {
        entries.rotate_left(1);
        let policy = policy(&entries, json!({}));
        let key = |reviewer: &str| policy.key(reviewer, &format!("{reviewer}-key")).unwrap();
        assert!(key("chair").is_same_party(key("clerk")));
        assert!(!key("chair").is_same_party(key("treasurer")));
    }
}

#[test]
fn age_runs_from_the_threshold_th_newest_of_each_reviewers_latest_admit() {
    let (text, keys) = (Text::new("A"), ["clerk", "treasurer", "warden"].map(Key::of));
    let admits = [(&keys[0], 2), (&keys[0], 8), (&keys[0], 9), (&keys[1], 3), (&keys[2], 5)];
    let ledger = cosigned(&text, &admits, &keys.each_ref().map(Key::entry));
    let authorization = text.under(&ledger).unwrap();
    assert_eq!(authorization.renewed_at(), Some(day(5)));

    let signers = authorization.signers().iter().map(|it| (&*it.reviewer_id, it.decided_at));
    let expected = [("clerk", day(9)), ("warden", day(5)), ("treasurer", day(3))];
    assert_eq!(signers.collect::<Vec<_>>(), expected);
}

#[test]
fn a_v1_receipt_is_no_co_signature() {
    let (text, clerk) = (Text::new("A"), Key::of("clerk"));
    let ledger = cosigned(&text, &[(&clerk, 2)], &[chair().entry(), clerk.entry()]);
    assert_eq!(kinds(&text.with_v1_under(&ledger)), [Threshold]);
}
