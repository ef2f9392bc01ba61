//! Any bytes as a version 3 receipt beside a signed one. A file that nobody signed changes nothing.
#![no_main]

use std::sync::{Arc, LazyLock};

use ziggurat_canon::json;
use ziggurat_receipt::{History, Inputs, NamedReceipt, Policy, SignedReceipt, v3};
use ziggurat_request::PolicyChange;

const TRUST: &[u8] = include_bytes!("../../../fixtures/receipt-v3/trust.yaml");
const RECEIPT: &[u8] = include_bytes!("../../../fixtures/receipt-v3/revoke.json");
const SIGNATURE: &[u8] = include_bytes!("../../../fixtures/receipt-v3/revoke.json.sig");

static SIGNED: LazyLock<NamedReceipt> = LazyLock::new(|| named(RECEIPT, SIGNATURE).unwrap());
static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::parse(TRUST).unwrap());

fn named(file: &[u8], signature: &[u8]) -> Option<NamedReceipt> {
    let receipt = SignedReceipt::parse(file.into(), signature.into()).ok()?;
    Some(NamedReceipt { file: receipt.hash().to_string(), receipt: Arc::new(receipt) })
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(receipt) = v3::Receipt::parse(bytes) {
        assert_eq!(v3::Receipt::parse(json::pretty(&receipt).as_bytes()), Ok(receipt));
    }
    if let Ok(policy) = Policy::parse(bytes) {
        let written = Policy::parse(policy.to_yaml().as_bytes());
        assert_eq!(written.unwrap().fingerprint(), policy.fingerprint());
    }

    let mut inputs = Inputs::new(POLICY.clone());
    inputs.receipts.push(SIGNED.clone());
    inputs.receipts.extend(named(bytes, SIGNATURE));
    inputs.receipts.extend(named(RECEIPT, bytes));
    let history = History::weigh(inputs).unwrap();
    assert_eq!(history.require_complete(), Ok(()));
    assert_eq!(history.policy(), &*POLICY);
    assert_eq!(history.heads(), [SIGNED.receipt.hash()]);
    assert!(PolicyChange::pending(&history).is_empty());
});
