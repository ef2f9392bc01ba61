use serde_json::json;
use ziggurat_canon::Sha256;
use ziggurat_receipt::{
    Act, Ledger,
    RefusalKind::*,
    v2::{Entry, Receipt},
};
use ziggurat_testkit::{Key, revoke, revoke_source};

use crate::support::*;

#[test]
fn the_receipt_that_is_made_for_signing_is_the_documented_one() {
    let (text, policy) = (Text::new("A"), chair_policy());
    let decisions = vec![Entry::admit(&text.subject())];
    let made = Receipt::new(policy.vault_id().unwrap(), &policy.keys()[0], day(2), decisions);
    assert_eq!(json!(made).to_string(), receipt(&chair(), day(2), &[text.admit()]).to_string());
}

#[test]
fn one_signature_carries_many_decisions() {
    let (text, policy) = (Text::new("A"), chair_policy());
    let file =
        receipt(&chair(), day(2), &[text.admit(), revoke("knowledge/b.md"), revoke_source("C")]);
    let verified = signed(&chair(), &file, &policy).unwrap();
    assert_eq!(verified.key(), &policy.keys()[0]);

    let revoked: Vec<Act> = verified.revocations().map(|decision| decision.act).collect();
    let other_page = "knowledge/b.md".parse().unwrap();
    assert_eq!(revoked, [Act::Revoke(other_page), Act::RevokeSource(Sha256::of("C"))]);

    let mut ledger = Ledger::new(policy);
    ledger.add("many.json", &verified);
    let signer = text.under(&ledger).unwrap().signers()[0].clone();
    assert_eq!((signer.receipt_version, &*signer.file), (2, "many.json"));
}

#[test]
fn a_malformed_receipt_decides_nothing_though_it_is_signed() {
    let admit = Text::new("A").admit();
    let deciding = |decision| json!({"decisions": [decision]});
    let source = &admit["sources"][0];
    let listed = json!([[source["path"], source["body_sha256"]]]);
    for changes in [
        json!({"domain": "ziggurat-authorization-receipt-v1"}),
        json!({"decided_at": "2026-01-02"}),
        json!({"decisions": null}),
        json!({"note": "unknown"}),
        json!({"decisions": [admit, Text::new("A").revoke()]}),
        deciding(with(admit.clone(), json!({"decision": "approve"}))),
        deciding(with(admit.clone(), json!({"title": null}))),
        deciding(with(admit.clone(), json!({"reason": "unknown here"}))),
        deciding(with(admit.clone(), json!({"target_path": "config/trust.yaml"}))),
        deciding(with(admit.clone(), json!({"content_sha256": "AB".repeat(32)}))),
        deciding(with(admit.clone(), json!({"sources": listed}))),
        deciding(json!(["revoke", "knowledge/a.md", "A list is no decision."])),
    ] {
        let file = with(receipt(&chair(), day(2), &[]), changes);
        let refusal = signed(&chair(), &file, &chair_policy()).unwrap_err();
        assert_eq!(refusal.kind(), ReceiptSchemaInvalid, "{file}");
    }
}

#[test]
fn a_repeated_key_or_a_half_written_file_is_malformed() {
    let file = receipt(&chair(), day(2), &[Text::new("A").admit()]).to_string();
    let repeated = ["key_id", "decision", "title", "path"].map(|key| {
        file.replace(&format!("\"{key}\":"), &format!("\"{key}\":\"admit\",\"{key}\":"))
    });
    for broken in repeated.iter().map(String::as_str).chain((0..file.len()).map(|end| &file[..end]))
    {
        assert_eq!(Receipt::parse(broken.as_bytes()).unwrap_err().kind(), ReceiptSchemaInvalid);
    }
}

#[test]
fn a_receipt_past_the_limit_is_refused_unparsed() {
    let refusal = Receipt::parse(&vec![0; 64 * 1024 * 1024 + 1]).unwrap_err();
    assert!(refusal.to_string().contains("64 MiB"), "{refusal}");
}

#[test]
fn another_vaults_receipt_or_an_unknown_key_decides_nothing() {
    let refusal = |key: &Key, settings| {
        let policy = policy(&[chair().entry()], settings);
        signed(key, &receipt(key, day(2), &[]), &policy).unwrap_err().kind()
    };
    assert_eq!(refusal(&chair(), json!({"vault_id": VAULT_ID.replace('6', "7")})), TargetMismatch);
    assert_eq!(refusal(&chair(), json!({"vault_id": null})), TargetMismatch);
    assert_eq!(refusal(&Key::of("intruder"), json!({})), KeyUntrusted);
    assert_eq!(refusal(&Key::new("clerk", "chair-key"), json!({})), KeyUntrusted);
}

#[test]
fn a_receipt_verified_under_one_policy_admits_nothing_under_another() {
    let text = Text::new("A");
    let file = receipt(&chair(), day(2), &[text.admit()]);
    let verified = signed(&chair(), &file, &chair_policy()).unwrap();
    let other_key = json!({"public_key_pem": Key::of("clerk").entry()["public_key_pem"]});
    for policy in [
        policy(&[chair().entry()], json!({"vault_id": VAULT_ID.replace('6', "7")})),
        policy(&[with(chair().entry(), other_key)], json!({})),
        policy(&[], json!({})),
    ] {
        let mut ledger = Ledger::new(policy);
        ledger.add("moved.json", &verified);
        assert_eq!(kinds(&text.under(&ledger)), [ReceiptUnreadable]);
    }
}

#[test]
fn an_admit_binds_the_digest_the_title_and_the_hash_of_each_source() {
    let text = Text::new("A");
    let verdict = |admit| kinds(&text.under(&ledger(&chair_policy(), &[(&chair(), 2, admit)])));
    assert_eq!(verdict(Text::new("B").admit()), [ContentMismatch]);
    assert_eq!(verdict(with(text.admit(), json!({"title": "Harmless"}))), [ContentMismatch]);
    assert_eq!(verdict(Text::of(text.page.clone(), "Other evidence.").admit()), [SourcesMismatch]);
    assert_eq!(verdict(with(text.admit(), json!({"sources": []}))), [SourcesMismatch]);
    let elsewhere = with(text.admit(), json!({"target_path": "knowledge/b.md"}));
    assert_eq!(verdict(elsewhere), [ReceiptUnreadable]);
}
