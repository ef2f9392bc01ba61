//! Receipts as files in a vault. The rules over them are specified in `ziggurat-receipt`.

use serde_json::json;
use ziggurat_loader::{Loader, VaultSnapshot, read_gold};
use ziggurat_testkit::{Key, Vault, revoke, sha256};

use crate::support::*;

#[test]
fn a_v1_receipt_that_cannot_be_used_is_told_from_one_that_is_missing() {
    let vault = Vault::new();
    let page = page(&vault, "watering");
    let reason = || verdict(&vault, &page, NOW).unwrap_err().reasons[0].clone();
    assert!(reason().message.contains("no signed receipt"));
    vault.write(&page.receipt_v1_path(), "{");
    assert_eq!(reason().code.as_str(), "authorization.receipt-schema-invalid");
    vault.write(&page.receipt_v1_path(), " ".repeat(64 * 1024 + 1));
    assert_eq!(reason().code.as_str(), "authorization.receipt-unreadable");
    assert!(reason().message.contains("64 KiB"));
}

#[test]
fn a_bad_v2_receipt_is_reported_by_name_and_harms_no_other() {
    let vault = Vault::new();
    let page = page(&vault, "watering");
    vault.decide(&vault.chair, &day(2), &[vault.admit(&page)]);
    let revoking = |key: &Key| vault.receipt(key, &day(3), &[revoke(&page.path)]);
    let (ours, intruder) = (revoking(&vault.chair), Key::of("intruder"));
    let foreign = ours.replace(&vault.id, "6f1c0a52-7d3e-4b8a-9c41-2e5f8d7a1b90");
    let unsigned = vault.put_receipt(&ours, b"");
    vault.remove(&format!("{unsigned}.sig"));
    vault.write("authorizations/decisions/folder.json/inside", "");
    vault.write("authorizations/decisions/.draft.json", "ignored");
    let mut expected = [
        (unsigned, "authorization.receipt-unreadable"),
        ("authorizations/decisions/folder.json".into(), "authorization.receipt-unreadable"),
        (vault.put_receipt(&ours[..40], &[0; 64]), "authorization.receipt-schema-invalid"),
        (vault.put_receipt(&ours, b"half"), "authorization.signature-encoding"),
        (
            vault.put_receipt(&ours, &intruder.sign(ours.as_bytes())),
            "authorization.signature-invalid",
        ),
        (
            vault.put_receipt(&foreign, &vault.chair.sign(foreign.as_bytes())),
            "authorization.target-mismatch",
        ),
        (vault.decide(&intruder, &day(3), &[revoke(&page.path)]), "authorization.key-untrusted"),
    ];
    expected.sort();
    let survey = survey(&vault);
    assert_eq!(
        findings(&survey),
        expected.iter().map(|(path, code)| (&**path, *code)).collect::<Vec<_>>()
    );
    assert_eq!(survey.gold.len(), 1);
}

#[test]
fn a_page_that_is_out_is_pointed_to_the_bad_receipt_that_names_it() {
    let vault = Vault::new();
    let [named, also_named, other] = ["watering", "compost", "gate"].map(|name| page(&vault, name));
    let admits = [vault.admit(&named), vault.admit(&also_named)];
    let receipt = vault.decide(&Key::of("intruder"), &day(2), &admits);
    for (page, is_named) in [(named, true), (also_named, true), (other, false)] {
        let reasons = verdict(&vault, &page, NOW).unwrap_err().reasons;
        assert_eq!(reasons.iter().any(|reason| reason.path == receipt), is_named);
        assert_eq!(reasons.has_code("authorization.key-untrusted"), is_named);
    }
}

#[test]
fn a_page_short_of_the_threshold_shows_who_has_signed() {
    let (vault, clerk) = (Vault::new(), Key::of("clerk"));
    vault.trust(&[vault.chair.entry(), clerk.entry()], json!({"threshold": 2}));
    let page = page(&vault, "watering");
    vault.decide(&clerk, &day(2), &[vault.admit(&page)]);
    let evidence = VaultSnapshot::take(&site(&vault)).unwrap();
    let rejection = weigh(&evidence, &page, NOW).unwrap_err();
    assert_eq!(rejection.reasons.codes(), ["authorization.threshold"]);
    let signers = evidence.signers(&rejection.page, &rejection.lineage, time(NOW));
    assert_eq!(signers.iter().map(|it| &*it.reviewer_id).collect::<Vec<_>>(), ["clerk"]);

    vault.decide(&vault.chair, &day(3), &[vault.admit(&page)]);
    assert_eq!(verdict(&vault, &page, NOW).unwrap().authorization().signers().len(), 2);
    let latest =
        Loader::plain(&site(&vault)).known_decisions().unwrap().latest(rejection.page.path());
    assert_eq!(latest, Some(time(&day(3))));
}

#[test]
fn a_body_that_changed_since_its_verdict_is_not_handed_over() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    let gold = verdict(&vault, &page, NOW).unwrap();
    vault.tamper(&page.path, "sunrise", "sundown");
    assert!(read_gold(site(&vault).vault(), gold).is_none());
}

#[test]
fn only_the_bytes_that_were_verified_say_which_hash_was_signed_at_a_path() {
    let vault = Vault::new();
    let page = page(&vault, "watering");
    let receipt =
        vault.decide(&vault.chair, &day(2), &[vault.admit(&page), revoke("knowledge/old.md")]);
    vault.decide(&Key::of("stranger"), &day(2), &[page.admit(|_| sha256("Forged."))]);
    vault.record("rota", "Swapped.\n");
    let site = site(&vault);
    let trust = Loader::plain(&site).known_decisions().unwrap();
    let signed =
        |path| -> Vec<_> { trust.signed_hashes(path).iter().map(ToString::to_string).collect() };

    assert_eq!(signed(source_of(&page)), [sha256(EVIDENCE)]);
    assert_eq!(signed("bronze/other.md"), [""; 0]);
    vault.tamper(&receipt, &sha256(EVIDENCE), &sha256("Forged."));
    assert_eq!(signed(source_of(&page)), [sha256(EVIDENCE)]);
}
