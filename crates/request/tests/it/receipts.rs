//! Which receipt a plan of decisions becomes.

use proptest::prelude::*;
use serde_json::{Value, json};
use ziggurat_canon::{Clock, Sha256, Timestamp};
use ziggurat_request::Decisions;
use ziggurat_testkit::{Policy, revoke, seconds_ago, seeded};

use crate::desk::*;

fn kinds(receipt: &Value) -> Vec<&str> {
    receipt["decisions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["decision"].as_str().unwrap())
        .collect()
}

fn without_history() -> Desk {
    let desk = Desk::new();
    desk.trust(&Policy::without_history(&desk.vault.id, &desk.keys));
    desk
}

#[test]
fn each_decision_is_one_entry_and_a_revoked_file_is_not_also_admitted() {
    let (desk, mut decisions) = (Desk::new(), Decisions::default());
    let head = desk.vault.decide_v3(&desk.vault.chair, &[], &[revoke("knowledge/z.md")]);
    let file = |text| ("AGENTS.md".parse().unwrap(), Sha256::of(text));
    assert!(decisions.is_empty());
    decisions.admitted_files = vec![file("Good."), file("Bad."), file("Good.")];
    decisions.revoked_files.insert(file("Bad."), "Wrong.".into());
    decisions.revoked_sources.insert(Sha256::of("Poison."), "Wrong.".into());
    decisions.rejected.push((Sha256::of("No."), "No.".into()));
    assert!(!decisions.is_empty());
    let receipt = desk.receipt(&desk.request(&decisions).unwrap());
    assert_eq!(kinds(&receipt), ["revoke-source", "admit-file", "revoke-file", "reject"]);
    assert_eq!(receipt["decisions"][1]["content_sha256"], json!(file("Good.").1));
    assert_eq!(
        (&receipt["follows"], &receipt["reviewer_id"]),
        (&json!([head.hash]), &json!("editor"))
    );
}

#[test]
fn a_page_gets_one_decision_and_a_software_key_can_only_revoke_where_a_touch_is_required() {
    let (desk, mut decisions) = (Desk::new(), Decisions::default());
    desk.vault.page("a", "New.\n");
    decisions.admitted = desk.admission(&desk.signing("editor"), &["a"]).unwrap().candidates;
    decisions.revoked_pages.insert(path("a"), "Wrong.".into());
    assert_eq!(desk.request(&decisions).err(), Some("request.twice"));
    desk.trust(&desk.policy().set("require_user_presence", true));
    assert_eq!(desk.request(&decisions).err(), Some("authorization.user-presence"));
    decisions.admitted.clear();
    assert!(desk.request(&decisions).is_ok());
}

#[test]
fn without_history_only_renewals_and_revocations_can_be_signed() {
    let (desk, mut decisions) = (without_history(), Decisions::default());
    desk.vault.signed_page("old", "Old.\n");
    desk.vault.page("new", "New.\n");
    assert_eq!(desk.receipt(&desk.admit(&["old"]))["domain"], "ziggurat-authorization-receipt-v2");
    assert_eq!(
        desk.admission(&desk.signing("editor"), &["new"]).err(),
        Some(ziggurat_request::RequestError::NeedsHistory)
    );
    decisions.admitted_files.push(("AGENTS.md".parse().unwrap(), Sha256::of("Good.")));
    assert_eq!(desk.request(&decisions).err(), Some("history.off"));
}

#[test]
fn without_history_a_revocation_is_no_earlier_than_a_version_1_receipt() {
    for is_changed in [false, true] {
        let (desk, mut decisions) = (without_history(), Decisions::default());
        let ahead: Timestamp = seconds_ago(-9_000).parse().unwrap();
        let page = desk.vault.page("a", "Old.\n").with("reviewed_at", ahead.to_string());
        desk.vault.put_signed(&page);
        is_changed.then(|| desk.vault.remove(&page.path));
        decisions.revoked_pages.insert(path("a"), "Wrong.".into());
        assert_eq!(desk.receipt(&desk.request(&decisions).unwrap())["decided_at"], json!(ahead));
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn only_without_history_a_receipt_is_dated_after_a_colleagues_clock(ahead in -200..600_i64, has_history: bool) {
        let mut desk = if has_history { Desk::new() } else { without_history() };
        let now = desk.requester.clock.now().plus_milliseconds(1_000).to_string().parse::<Timestamp>().unwrap();
        desk.requester.clock = Clock::new(move || now);
        let (page, theirs) = (desk.vault.page("a", "Old.\n"), now.plus_milliseconds(ahead * 1_000));
        desk.vault.decide(&desk.vault.chair, &seconds_ago(900), &[desk.vault.admit(&page)]);
        let (mut admit, mut revocation) = (Decisions::default(), Decisions::default());
        admit.admitted = desk.admission(&desk.signing("editor"), &["a"]).unwrap().candidates;
        revocation.revoked_pages.insert(path("a"), "Wrong.".into());
        desk.vault.decide(&desk.vault.chair, &theirs.to_string(), &[revoke(&page.path)]);

        let date = |decisions| desk.request(decisions).map(|it| desk.receipt(&it)["decided_at"].take());
        let after = |theirs: Timestamp| json!(if has_history { now } else { theirs.max(now) });
        prop_assert_eq!(date(&revocation), Ok(after(theirs)));
        let is_refused = !has_history && ahead >= 300;
        let expected = if is_refused { Err("authorization.decided-at-future") } else { Ok(after(theirs.plus_milliseconds(1))) };
        prop_assert_eq!(date(&admit), expected);
    }
}
