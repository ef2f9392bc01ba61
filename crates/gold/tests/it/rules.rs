use proptest::prelude::*;
use serde_json::{Value, json};
use ziggurat_gold::Rule;
use ziggurat_testkit::Vault;

use crate::support::*;

/// A field, a value that breaks one rule, and the rule's code.
fn breaches() -> Vec<(&'static str, Value, &'static str)> {
    vec![
        ("status", json!("draft"), "gold.status"),
        ("status", json!("in-review"), "gold.status"),
        ("retrieval_eligible", json!(false), "gold.retrieval-eligible"),
        ("pii", json!("true"), "gold.pii"),
        ("pii", json!("unknown"), "gold.pii"),
        ("sensitivity", json!("restricted"), "gold.sensitivity"),
        ("egress", json!("local-only"), "gold.egress"),
        ("egress", json!(null), "gold.egress"),
        ("reviewed_by", json!(null), "gold.reviewer-required"),
        ("reviewed_by", json!(" "), "gold.reviewer-required"),
        ("reviewed_at", json!(null), "gold.reviewed-at-required"),
        ("reviewed_at", json!("PLANTED"), "gold.reviewed-at-invalid"),
        ("reviewed_at", json!("2026-02-01"), "gold.reviewed-at-future"),
        ("sources", json!([]), "gold.sources-required"),
        ("last_verified", json!(null), "gold.last-verified-required"),
        ("last_verified", json!("2026-01-02T03:04"), "gold.last-verified-invalid"),
        ("last_verified", json!("2026-02-01"), "gold.last-verified-future"),
        ("last_verified", json!("2025-01-01"), "gold.last-verified-stale"),
        ("review_after", json!("PLANTED"), "gold.review-after-invalid"),
        ("review_after", json!("2026-01-02"), "gold.review-after-due"),
    ]
}

/// Long enough ago that a signature renews nothing.
const SIGNED: &str = "2025-01-01T00:00:00Z";

#[test]
fn each_rule_shuts_out_a_page_that_is_signed() {
    for (field, value, code) in breaches() {
        let vault = Vault::new();
        let page = page(&vault, "watering").with(field, value);
        vault.put(&page);
        vault.decide(&vault.chair, SIGNED, &[vault.admit(&page)]);
        let rejection = verdict(&vault, &page, NOW).unwrap_err();
        let [reason] = &*rejection.reasons else { panic!("{code}: {rejection}") };
        assert_eq!(
            (reason.code.as_str(), reason.field, &reason.path),
            (code, Some(field), &page.path)
        );
        assert_eq!(json!(reason)["code"], code);
        assert!(!reason.message.contains("PLANTED") && rejection.authorization.is_some());
        assert_eq!(rejection.is_cured_by_signing(), code == "gold.last-verified-stale");
    }
}

#[test]
fn an_internal_page_of_any_type_and_visibility_is_admitted() {
    let vault = Vault::new();
    let page = page(&vault, "watering").with("sensitivity", "internal");
    let page = page.with("type", "recipe").with("visibility", "private").with("confidence", "low");
    vault.put_signed(&page);
    assert_eq!(codes(&vault, &page), ADMITTED);
}

#[test]
fn a_contradiction_blocks_its_target_until_a_signed_page_resolves_it() {
    let vault = Vault::new();
    let (page, other) = (signed_page(&vault, "watering"), signed_page(&vault, "compost"));
    let propose = |operation| vault.proposal(operation, &page.path, source_of(&page), "At dusk.\n");
    propose("amend");
    assert_eq!(codes(&vault, &page), ADMITTED);

    let ids = [propose("contradict"), propose("contradict").to_uppercase()];
    assert_eq!(codes(&vault, &page), ["gold.contradictions-unresolved"]);
    assert_eq!(codes(&vault, &other), ADMITTED);
    vault.put_signed(&page.with("resolved_proposals", &ids[..1]));
    assert_eq!(codes(&vault, &page), ["gold.contradictions-unresolved"]);
    vault.put_signed(&page.with("resolved_proposals", &ids[..]));
    assert_eq!(codes(&vault, &page), ADMITTED);
}

#[test]
fn a_contradiction_blocks_even_when_its_evidence_is_gone() {
    let vault = Vault::new();
    let (page, source) = (signed_page(&vault, "watering"), vault.record("letter", "At dusk.\n"));
    vault.proposal("contradict", &page.path, &source, "At dusk.\n");
    vault.remove(&source);
    let reasons = verdict(&vault, &page, NOW).unwrap_err().reasons;
    assert!(reasons.contains(Rule::ContradictionsUnresolved) && !reasons.contains(Rule::Status));
}

#[test]
fn g7_a_malformed_proposal_shuts_out_every_page() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    vault.write(".ziggurat/proposals/half.json", "{\"operation\": \"contra");
    assert_eq!(codes(&vault, &page), ["silver.malformed"]);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_rule_that_a_page_breaks_is_reported_and_no_other(
        mut broken in prop::sample::subsequence(breaches(), 0..12),
    ) {
        broken.dedup_by_key(|(field, ..)| *field);
        let vault = Vault::new();
        let page = page(&vault, "watering");
        vault.put(&broken.iter().fold(page.clone(), |page, (field, to, _)| page.with(field, to.clone())));
        let expected = broken.iter().map(|(.., code)| *code).chain(["authorization.receipt-unreadable"]);
        prop_assert_eq!(codes(&vault, &page), expected.collect::<Vec<_>>());
    }
}
