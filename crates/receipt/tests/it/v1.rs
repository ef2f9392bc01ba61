use std::cell::RefCell;

use serde_json::{Value, json};
use ziggurat_canon::Sha256;
use ziggurat_receipt::{
    Ledger,
    RefusalKind::*,
    v1::{Payload, Receipt, SignatureMemo},
};
use ziggurat_testkit::{Key, Page};

use crate::support::*;

fn parsed(receipt: &Value) -> Receipt {
    Receipt::parse(receipt.to_string().as_bytes()).unwrap()
}

#[test]
fn a_receipt_of_the_page_by_its_reviewer_authorizes_it() {
    let authorization = Text::new("A").with_v1_under(&Ledger::new(chair_policy())).unwrap();
    let [signer] = authorization.signers() else { panic!("one signer is expected") };
    assert_eq!((&*signer.reviewer_id, &*signer.key_id), ("chair", "chair-key"));
    assert_eq!((signer.decided_at, signer.receipt_version), (day(1), 1));
    assert_eq!(signer.file, "authorizations/watering.md.authorization.json");
    assert_eq!(authorization.renewed_at(), None);
}

#[test]
fn each_fault_of_a_receipt_has_its_code() {
    let (text, clerk) = (Text::new("A"), Key::of("clerk"));
    let policy = policy(&[chair().entry(), clerk.entry()], json!({}));
    let good = text.page.receipt_v1(&chair());
    let edited = |changes| with(good.clone(), changes);
    let signature = good["signature"].as_str().unwrap();
    let elsewhere = Page { path: "knowledge/other.md".into(), ..text.page.clone() };
    let later = text.with("reviewed_at", "2026-01-01T00:00:00Z");
    for (receipt, expected) in [
        (elsewhere.receipt_v1(&chair()), &[TargetMismatch, ContentMismatch][..]),
        (Text::new("B").page.receipt_v1(&chair()), &[ContentMismatch]),
        (text.page.receipt_v1(&clerk), &[ReviewerMismatch]),
        (later.page.receipt_v1(&chair()), &[ContentMismatch, ReviewedAtMismatch]),
        (text.page.receipt_v1(&Key::new("chair", "stolen")), &[KeyUntrusted]),
        (text.page.receipt_v1(&Key::new("chair", "clerk-key")), &[KeyUntrusted]),
        (edited(json!({"signature": signature.trim_end_matches('=')})), &[SignatureEncoding]),
        (edited(json!({"signature": format!("{}B==", &signature[..85])})), &[SignatureEncoding]),
        (edited(json!({"signature": "AAAA"})), &[SignatureEncoding]),
        (edited(json!({"signature": format!("{}==", "A".repeat(86))})), &[SignatureInvalid]),
        (edited(json!({"schema_version": 2})), &[ReceiptSchemaInvalid]),
        (edited(json!({"decision": "revoke"})), &[ReceiptSchemaInvalid]),
        (edited(json!({"algorithm": "none"})), &[ReceiptSchemaInvalid]),
        (edited(json!({"reviewed_at": "today"})), &[ReceiptSchemaInvalid]),
        (edited(json!({"key_id": null})), &[ReceiptSchemaInvalid]),
        (edited(json!({"note": "unsigned"})), &[ReceiptSchemaInvalid]),
    ] {
        let checked = text.check_v1(&receipt, &policy);
        let verdict =
            Ledger::new(policy.clone()).authorize(&text.subject(), Some(&checked), day(2));
        assert_eq!(kinds(&verdict), expected, "{receipt}");
    }
}

#[test]
fn a_receipt_may_fill_its_limit_and_no_more() {
    let file = Text::new("A").page.receipt_v1(&chair()).to_string();
    let padded = |size: usize| Receipt::parse((" ".repeat(size - file.len()) + &file).as_bytes());
    assert!(padded(64 * 1024).is_ok());
    assert!(padded(64 * 1024 + 1).unwrap_err().to_string().contains("64 KiB"));
}

#[test]
fn the_payload_is_what_a_signer_signs() {
    let text = Text::new("A");
    let domain = json!({"domain": "ziggurat-authorization-receipt-v1"});
    let signed = with(domain, with(text.page.receipt_v1(&chair()), json!({"signature": null})));
    let payload = Payload::for_page(&text.subject(), "chair-key").unwrap();
    assert_eq!(payload.to_json(), signed.to_string());
    assert!(Payload::for_page(&text.with("reviewed_by", ()).subject(), "chair-key").is_none());
}

#[test]
fn an_admit_is_dated_by_the_later_of_the_two_times_of_its_page() {
    for (last_verified, dated) in [("2026-01-09", 9), ("2026-01-02", 5), ("soon", 5)] {
        let text = Text::reviewed_on(5, "A").with("last_verified", last_verified);
        let receipt = text.page.receipt_v1(&chair());
        assert_eq!(text.check_v1(&receipt, &chair_policy()).unwrap().decided_at(), day(dated));
        assert_eq!(parsed(&receipt).signed_time(&chair_policy()), Some(day(5)));
        assert_eq!(parsed(&receipt).signed_time(&policy(&[], json!({}))), None);
    }
}

#[test]
fn an_admit_is_not_remembered_before_its_date_has_begun_anywhere() {
    let remembered = |reviewed_at: &str| {
        let text = Text::new("A").with("reviewed_at", reviewed_at);
        let text = text.with("last_verified", "2026-01-21T00:00:00Z");
        let v1 = text.check_v1(&text.page.receipt_v1(&chair()), &chair_policy());
        let noon = day(20).plus_milliseconds(12 * 3_600_000);
        let verdict = Ledger::new(chair_policy()).authorize(&text.subject(), Some(&v1), noon);
        verdict.unwrap().decisions().len()
    };
    assert_eq!(remembered("2026-01-21"), 1);
    assert_eq!(remembered("2026-01-21T00:00:00Z"), 0);
}

#[test]
fn a_policy_can_rule_version_1_out() {
    let under = |entry, settings| {
        kinds(&Text::new("A").with_v1_under(&Ledger::new(policy(&[entry], settings))))
    };
    assert_eq!(under(chair().entry(), json!({"min_receipt_version": 2})), [Version]);
    assert_eq!(under(chair().entry(), json!({"require_user_presence": true})), [UserPresence]);
    assert_eq!(under(chair().hardware_entry(), json!({})), [SignatureInvalid]);
    assert_eq!(under(retired(&chair(), 2), json!({})), [KeyRetired]);
}

#[test]
fn a_verified_receipt_serves_no_other_text_and_no_other_policy() {
    let (signed, other) = (Text::new("A"), Text::new("B"));
    let v1 = signed.check_v1(&signed.page.receipt_v1(&chair()), &chair_policy());
    let replaced =
        with(Key::of("clerk").entry(), json!({"reviewer_id": "chair", "key_id": "chair-key"}));
    for (text, policy) in [(&other, chair_policy()), (&signed, policy(&[replaced], json!({})))] {
        let verdict = Ledger::new(policy).authorize(&text.subject(), Some(&v1), day(2));
        assert_eq!(kinds(&verdict), [ReceiptUnreadable]);
    }
}

#[test]
fn a_memo_of_one_signature_vouches_for_no_other() {
    struct Seen(RefCell<Vec<Sha256>>);
    impl SignatureMemo for Seen {
        fn holds(&self, check: Sha256, verify: &dyn Fn() -> bool) -> bool {
            let holds = self.0.borrow().contains(&check) || verify();
            self.0.borrow_mut().extend(holds.then_some(check));
            holds
        }
    }
    let (memo, signed, other) = (Seen(RefCell::default()), Text::new("A"), Text::new("B"));
    let good = signed.page.receipt_v1(&chair());
    assert!(parsed(&good).verify(&signed.subject(), &chair_policy(), &memo).is_ok());

    let forged = with(good.clone(), json!({"content_sha256": other.page.digest()}));
    let stolen =
        with(Key::of("clerk").entry(), json!({"reviewer_id": "chair", "key_id": "chair-key"}));
    for (receipt, text, policy) in
        [(forged, &other, chair_policy()), (good, &signed, policy(&[stolen], json!({})))]
    {
        let verdict = parsed(&receipt).verify(&text.subject(), &policy, &memo);
        assert_eq!(kinds(&verdict), [SignatureInvalid]);
    }
}
