//! Any bytes as a policy, a key, a receipt or a signature. Only what was signed verifies.
#![no_main]

use std::sync::LazyLock;

use ziggurat_canon::json;
use ziggurat_receipt::{Policy, PublicKey, v1, v2};

const TRUST: &[u8] = include_bytes!("../../../fixtures/receipt-v2/trust.yaml");
const RECEIPT: &[u8] = include_bytes!("../../../fixtures/receipt-v2/ssh.json");
const SIGNATURE: &[u8] = include_bytes!("../../../fixtures/receipt-v2/ssh.json.sig");

static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::parse(TRUST).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Policy::parse(bytes).map(|policy| policy.fingerprint());
    if let Some(key) = str::from_utf8(bytes).ok().and_then(|text| PublicKey::parse(text).ok()) {
        assert_eq!(PublicKey::parse(&key.to_openssh()).unwrap().bytes(), key.bytes());
    }
    let _ = v1::Receipt::parse(bytes).map(|receipt| receipt.signed_time(&POLICY));
    match v2::Receipt::parse(bytes) {
        Ok(receipt) => {
            assert_eq!(v2::Receipt::parse(json::pretty(&receipt).as_bytes()), Ok(receipt))
        }
        Err(refusal) => assert!(refusal.to_string().is_ascii()),
    }
    assert_eq!(v2::verify(bytes, SIGNATURE, &POLICY).is_ok(), bytes == RECEIPT);
    let _ = v2::verify(RECEIPT, bytes, &POLICY);
});
