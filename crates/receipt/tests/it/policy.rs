use std::collections::HashSet;

use serde_json::{Value, json};
use ziggurat_cmdline::Diagnostic;
use ziggurat_receipt::Policy;
use ziggurat_testkit::Key;

use crate::support::*;

fn settings(policy: &Policy) -> (u32, u32, u8, bool) {
    let age = policy.max_verification_age_days();
    (policy.threshold(), age, policy.min_receipt_version(), policy.require_user_presence())
}

fn strict() -> Value {
    json!({"threshold": 3, "max_verification_age_days": 30, "min_receipt_version": 2, "require_user_presence": true})
}

#[test]
fn settings_have_their_defaults_until_they_are_given() {
    let empty = Policy::parse(b"trust:\n  reviewers:\n").unwrap();
    assert_eq!(settings(&empty), (1, 90, 1, false));
    assert_eq!((empty.keys().len(), empty.vault_id()), (0, None));

    let given = policy(&[], strict());
    assert_eq!(settings(&given), (3, 30, 2, true));
    assert_eq!(given.vault_id().unwrap().to_string(), VAULT_ID);
}

#[test]
fn a_policy_that_breaks_a_rule_is_refused_whole() {
    let entry = |changes| vec![with(chair().entry(), changes)];
    let setting = |settings| (vec![], settings);
    for (reviewers, settings) in [
        setting(json!({"threshold": 0})),
        setting(json!({"max_verification_age_days": 0})),
        setting(json!({"min_receipt_version": 0})),
        setting(json!({"min_receipt_version": 3})),
        setting(json!({"require_user_presence": "yes"})),
        setting(json!({"vault_id": "garden"})),
        setting(json!({"treshold": 2})),
        (entry(json!({"reviewer_id": ""})), json!({})),
        (entry(json!({"key_id": ""})), json!({})),
        (entry(json!({"algorithm": "rsa"})), json!({})),
        (entry(json!({"public_key_pem": null})), json!({})),
        (entry(json!({"retired_at": "2026-01-02"})), json!({})),
        (entry(chair().ssh_entry()), json!({})),
    ] {
        let text = policy_text(&reviewers, settings);
        assert_eq!(Policy::parse(text.as_bytes()).unwrap_err().code(), "config.invalid", "{text}");
    }
}

#[test]
fn a_repeated_key_id_is_refused_by_the_number_of_its_entry() {
    let reviewers = [Key::of("clerk"), chair(), Key::new("treasurer", "chair-key")];
    let text = policy_text(&reviewers.map(|key| key.entry()), json!({}));
    let error = Policy::parse(text.as_bytes()).unwrap_err().to_string();
    assert!(error.starts_with("reviewer entry 3:"), "{error}");
}

#[test]
fn a_key_belongs_to_its_own_reviewer() {
    let two_keys = [chair().entry(), Key::new("chair", "spare").entry()];
    let one_person = policy(&two_keys, json!({}));
    assert_eq!(one_person.key("chair", "spare").unwrap().key_id, "spare");
    assert_eq!(one_person.key("clerk", "spare"), None);
    assert_eq!(one_person.sole_reviewer(), Some("chair"));

    let two_people = policy(&[chair().entry(), Key::of("clerk").entry()], json!({}));
    assert_eq!(two_people.key("chair", "clerk-key"), None);
    assert_eq!(two_people.sole_reviewer(), None);
}

#[test]
fn comments_order_line_ends_and_spelled_out_defaults_keep_the_fingerprint() {
    let (first, second) = (chair().entry(), Key::of("clerk").entry());
    let plain = policy(&[first.clone(), second.clone()], json!({}));
    let edited = format!(
        "\u{FEFF}# Ours.\r\ntrust:\r\n  threshold: 1 # for now\r\n  reviewers:\r\n  - {second}\r\n  \
         - {first}\r\n  vault_id: {VAULT_ID}\r\n"
    );
    assert_eq!(Policy::parse(edited.as_bytes()).unwrap().fingerprint(), plain.fingerprint());
}

#[test]
fn every_value_changes_the_fingerprint() {
    let entry = |changes| policy(&[with(chair().entry(), changes)], json!({}));
    let setting = |settings| policy(&[chair().entry()], settings);
    let mut policies = vec![
        chair_policy(),
        policy(&[], json!({})),
        policy(&[chair().entry(), Key::of("intruder").entry()], json!({})),
        policy(&[chair().hardware_entry()], json!({})),
        entry(json!({"reviewer_id": "clerk"})),
        entry(json!({"key_id": "spare"})),
        entry(json!({"public_key_pem": Key::of("intruder").entry()["public_key_pem"]})),
        entry(json!({"retired_at": day(1)})),
        entry(json!({"retired_at": day(2)})),
        setting(json!({"vault_id": null})),
        setting(json!({"vault_id": VAULT_ID.replace('6', "7")})),
    ];
    let strict = strict();
    policies.extend(strict.as_object().unwrap().iter().map(|(key, to)| setting(json!({key: to}))));
    let distinct: HashSet<_> = policies.iter().map(Policy::fingerprint).collect();
    assert_eq!(distinct.len(), policies.len());
}

/// Pins live in clients' configuration, so no release may compute it otherwise.
#[test]
fn the_fingerprint_hashes_the_documented_json() {
    let key = json!(["chair-key", "chair", chair().ssh_entry()["ssh_public_key"], day(9)]);
    let hashed = json!(["ziggurat-trust-policy-v1", [key], VAULT_ID, 3, 30, 2, true]);
    let fingerprint = policy(&[retired(&chair(), 9)], strict()).fingerprint();
    assert_eq!(fingerprint.to_string(), ziggurat_testkit::sha256(hashed.to_string()));
}
