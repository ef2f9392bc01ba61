use serde_json::json;
use ziggurat_testkit::Vault;

use crate::support::*;

const STALE: [&str; 1] = ["gold.last-verified-stale"];

#[test]
fn a_page_is_served_up_to_the_age_that_the_policy_allows() {
    for (days, last_day) in [(json!(null), "2026-04-01"), (json!(30), "2026-01-31")] {
        let vault = Vault::new();
        vault.trust(&[vault.chair.entry()], json!({"max_verification_age_days": days}));
        let (page, end) = (signed_page(&vault, "watering"), format!("{last_day}T00:00:00Z"));
        let gold = verdict(&vault, &page, &end).unwrap();
        assert_eq!((gold.stale_at(), gold.expires_at()), (time(&end), time(&end)));
        assert_eq!(codes_of(verdict(&vault, &page, &end.replace('Z', ".001Z"))), STALE);
    }
}

#[test]
fn a_v2_admit_renews_a_page_without_an_edit_and_never_ages_it() {
    let vault = Vault::new();
    let page = page(&vault, "watering");
    for (signed, stale_at) in [("2025-12-01", "2026-04-01"), ("2026-01-11", "2026-04-11")] {
        vault.decide(&vault.chair, &format!("{signed}T00:00:00Z"), &[vault.admit(&page)]);
        assert_eq!(verdict(&vault, &page, NOW).unwrap().stale_at().date(), stale_at);
    }
    assert_eq!(codes_of(verdict(&vault, &page, "2026-04-11T00:00:01Z")), STALE);
}

#[test]
fn a_page_falls_due_when_its_review_after_first_arrives_anywhere() {
    for (written, due) in [
        ("2026-02-01T09:00:00+01:00", "2026-02-01T08:00:00Z"),
        ("2026-02-01", "2026-01-31T10:00:00Z"),
    ] {
        let vault = Vault::new();
        let page = page(&vault, "watering").with("review_after", written);
        vault.put_signed(&page);
        let just_before = time(due).plus_milliseconds(-1).to_string();
        let gold = verdict(&vault, &page, &just_before).unwrap();
        assert_eq!((gold.expires_at(), &*gold.stale_at().date()), (time(due), "2026-04-01"));
        assert_eq!(codes_of(verdict(&vault, &page, due)), ["gold.review-after-due"]);
    }
}

#[test]
fn a_review_is_not_in_the_future_within_five_minutes_of_its_beginning_anywhere() {
    for (written, first) in
        [("2026-01-21T00:00:00Z", "2026-01-20T23:55:00Z"), ("2026-01-21", "2026-01-20T09:55:00Z")]
    {
        let vault = Vault::new();
        let page =
            page(&vault, "watering").with("reviewed_at", written).with("last_verified", written);
        vault.put_signed(&page);
        assert_eq!(codes_of(verdict(&vault, &page, first)), ADMITTED);
        let early = verdict(&vault, &page, &time(first).plus_milliseconds(-1).to_string());
        assert_eq!(codes_of(early), ["gold.reviewed-at-future", "gold.last-verified-future"]);
    }
}
