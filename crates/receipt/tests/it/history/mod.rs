//! The specification of receipt version 3.

mod bad_input;
mod changes;
mod clones;
mod gaps;
mod model;
mod order;
mod policies;
mod questions;
mod retirement;
mod upgrade;
mod vectors;

use std::{
    collections::BTreeSet,
    sync::{Arc, LazyLock},
};

use serde_json::{Value, json};
use ziggurat_canon::Sha256;
use ziggurat_cmdline::Diagnostic;
use ziggurat_receipt::{History, HistoryError, Inputs, NamedReceipt, Policy, SignedReceipt};
use ziggurat_request::{PolicyChange, PolicyEdit};
use ziggurat_testkit::{Key, Policy as Trust, ReceiptV3, replacing};

use crate::support::*;

static CHAIR: LazyLock<Key> = LazyLock::new(chair);
static CLERK: LazyLock<Key> = LazyLock::new(|| Key::of("clerk"));
static TREASURER: LazyLock<Key> = LazyLock::new(|| Key::of("treasurer"));
static OLD: LazyLock<Text> = LazyLock::new(|| Text::new("Water at sunrise.\n"));
static NEW: LazyLock<Text> = LazyLock::new(|| Text::new("Water at dusk.\n"));

/// The first policy: the chair and the clerk, at threshold 1.
fn team() -> Trust {
    Trust::new(VAULT_ID, &[CHAIR.ssh_entry(), CLERK.ssh_entry()])
}

fn parsed(trust: &Trust) -> Policy {
    Policy::parse(trust.text().as_bytes()).unwrap()
}

fn hash(hex: &str) -> Sha256 {
    hex.parse().unwrap()
}

fn sign_on(on: i64, key: &Key, follows: &[&ReceiptV3], decisions: &[Value]) -> ReceiptV3 {
    let follows: Vec<&str> = follows.iter().map(|it| &*it.hash).collect();
    ReceiptV3::new(VAULT_ID, key, &day(on).to_string(), &follows, decisions)
}

fn sign(key: &Key, follows: &[&ReceiptV3], decision: Value) -> ReceiptV3 {
    sign_on(5, key, follows, &[decision])
}

/// A receipt of any version, as the three values that the tests pass around.
fn signed_json(key: &Key, receipt: &impl serde::Serialize) -> ReceiptV3 {
    let text = serde_json::to_string(receipt).unwrap();
    ReceiptV3 { signature: key.sign(text.as_bytes()), hash: Sha256::of(&text).to_string(), text }
}

fn sign_v2(on: i64, key: &Key, decisions: &[Value]) -> ReceiptV3 {
    signed_json(key, &receipt(key, day(on), decisions))
}

fn edit(from: &Text, to: &Text) -> Value {
    replacing(to.admit(), &[&from.page])
}

fn revoke_other(name: &str) -> Value {
    ziggurat_testkit::revoke(&format!("knowledge/{name}.md"))
}

fn named(receipt: &ReceiptV3) -> NamedReceipt {
    let signed = SignedReceipt::parse(receipt.text.clone().into(), receipt.signature.clone());
    NamedReceipt { file: receipt.path(), receipt: Arc::new(signed.unwrap()) }
}

fn hashes(receipts: &[&ReceiptV3]) -> Vec<Sha256> {
    receipts.iter().map(|it| hash(&it.hash)).collect::<BTreeSet<_>>().into_iter().collect()
}

/// A machine with a pin and a memory.
#[derive(Clone)]
struct Machine(Inputs);

impl Machine {
    /// A machine that has seen nothing, pinned to the policy that the vault's file holds.
    fn fresh(trust: &Trust) -> Self {
        let mut inputs = Inputs::new(parsed(trust));
        inputs.pins.push(hash(&trust.fingerprint()));
        Self(inputs)
    }

    fn with_file(mut self, trust: &Trust) -> Self {
        self.0.policy_file = parsed(trust);
        self
    }

    fn with_floor(mut self, floor: &ReceiptV3) -> Self {
        self.0.floors.push(hash(&floor.hash));
        self
    }

    /// Weighs a vault with these receipts, and remembers what it should.
    fn try_look(&mut self, receipts: &[&ReceiptV3]) -> Result<History, HistoryError> {
        self.0.receipts = receipts.iter().map(|it| named(it)).collect();
        let history = History::weigh(self.0.clone())?;
        self.0.remembered.extend(history.to_remember());
        self.0.remembered_decisions.extend(history.decisions_to_remember());
        self.0.accepted.insert(history.policy().fingerprint());
        Ok(history)
    }

    fn look(&mut self, receipts: &[&ReceiptV3]) -> History {
        self.try_look(receipts).unwrap()
    }

    /// `served`, the vault-wide error's code, or the codes that shut the text out.
    fn says(&mut self, text: &Text, receipts: &[&ReceiptV3]) -> String {
        match self.try_look(receipts).and_then(|it| it.require_complete().map(|()| it)) {
            Ok(history) => codes(&text.under(history.ledger())),
            Err(error) => error.code().into(),
        }
    }
}

fn codes(verdict: &Verdict) -> String {
    let kinds = kinds(verdict).into_iter().map(|it| it.as_str().replace("authorization.", ""));
    if verdict.is_ok() { "served".into() } else { kinds.collect::<Vec<_>>().join(" ") }
}

/// What a fresh clone under the first policy says of a text.
fn fresh(text: &Text, receipts: &[&ReceiptV3]) -> String {
    Machine::fresh(&team()).says(text, receipts)
}

fn is_under(history: &History, trust: &Trust) -> bool {
    history.policy().fingerprint() == hash(&trust.fingerprint())
}

fn setting(name: &str, value: &str) -> PolicyEdit {
    PolicyEdit::setting(name, value, VAULT_ID.parse().unwrap()).unwrap()
}

/// Signs the receipt that Ziggurat prepares for a change.
fn approve(history: &History, change: &PolicyChange, key: &Key) -> ReceiptV3 {
    let entry = history.policy().key(&key.reviewer_id, &key.key_id).unwrap();
    signed_json(key, &change.receipt(history, entry, day(6)).unwrap())
}

/// The same receipt, as a security key signs it.
fn by_device(key: &Key, receipt: &ReceiptV3, touched: bool) -> ReceiptV3 {
    let signature = key.ssh_signature(receipt.text.as_bytes(), "ziggurat", Some(touched.into()));
    ReceiptV3 { signature: Key::armor(&signature), ..receipt.clone() }
}

fn unsigned(receipt: &ReceiptV3) -> ReceiptV3 {
    ReceiptV3 { signature: vec![0; 64], ..receipt.clone() }
}

#[test]
fn history_enters_the_fingerprint_only_when_it_is_on() {
    let plain = Trust::without_history(VAULT_ID, &[CHAIR.ssh_entry()]);
    let released = policy(&[CHAIR.ssh_entry()], json!({}));
    assert_eq!(parsed(&plain).fingerprint(), released.fingerprint());

    let (first, lost) = (plain.upgrade(&[]), Sha256::of("lost").to_string());
    let policies = [
        plain.upgrade(&[&lost]),
        first.set("threshold", 1),
        first.waive(&lost),
        first.retire(&CHAIR, "planned", &[]),
        first.retire(&CHAIR, "planned", &[&lost]),
        first.retire(&CHAIR, "stolen", &[]),
        first.add(Key::p256("clerk").hardware_entry()),
        first,
        plain,
    ];
    let fingerprints: BTreeSet<_> = policies.iter().map(Trust::fingerprint).collect();
    assert_eq!(fingerprints.len(), policies.len());
    for trust in &policies {
        let policy = parsed(trust);
        assert_eq!(policy.fingerprint(), hash(&trust.fingerprint()));
        assert_eq!(Policy::parse(policy.to_yaml().as_bytes()).unwrap(), policy);
        assert_eq!(serde_json::to_value(&policy).unwrap(), trust.fields);
    }
}

#[test]
fn a_p256_key_signs_from_a_file_or_a_security_key() {
    let key = Key::p256("chair");
    let admit = sign(&key, &[], OLD.admit());
    let in_file = Trust::new(VAULT_ID, &[key.ssh_entry()]);
    let in_device =
        Trust::new(VAULT_ID, &[key.hardware_entry()]).set("require_user_presence", true);
    let (touched, untouched) = (by_device(&key, &admit, true), by_device(&key, &admit, false));
    let other_text = ReceiptV3 { text: admit.text.replace("01-05", "01-06"), ..admit.clone() };
    let raw = ReceiptV3 { signature: key.sign(admit.text.as_bytes()), ..admit.clone() };
    for (trust, receipts, expected) in [
        (&in_file, &[&admit][..], "served"),
        (&in_file, &[&other_text, &raw, &touched], "receipt-unreadable"),
        (&in_device, &[&touched], "served"),
        (&in_device, &[&untouched, &touched], "served"),
        (&in_device, &[&touched, &untouched], "served"),
        (&in_device, &[&untouched], "user-presence"),
        (&in_device, &[&admit], "receipt-unreadable"),
    ] {
        assert_eq!(Machine::fresh(trust).says(&OLD, receipts), expected);
    }
}
