use ziggurat_receipt::{FilePath, v3};
use ziggurat_testkit::{admit_file, revoke_file};

use super::*;

#[test]
fn a_file_that_does_not_verify_causes_no_gap_by_what_it_claims_to_follow() {
    let (admit, absent) = (sign(&CHAIR, &[], OLD.admit()), sign(&CHAIR, &[], OLD.revoke()));
    let (other_vault, at) = (VAULT_ID.replace("6f", "7f"), day(5).to_string());
    let foreign = ReceiptV3::new(&other_vault, &CHAIR, &at, &[&absent.hash], &[OLD.revoke()]);
    let (forged, stranger) =
        (sign(&CHAIR, &[&absent], OLD.revoke()), sign(&TREASURER, &[&absent], OLD.revoke()));
    let history = Machine::fresh(&team()).look(&[&admit, &unsigned(&forged), &stranger, &foreign]);
    assert!(OLD.under(history.ledger()).is_ok() && history.to_remember().is_empty());
    let refusals: Vec<_> = history.refused().iter().map(|(_, why)| why.clone()).collect();
    assert_eq!(codes(&Err(refusals)), "signature-invalid key-untrusted target-mismatch");
}

#[test]
fn a_malformed_receipt_is_refused_with_the_rule_that_it_breaks() {
    let good: Value = serde_json::from_str(&sign(&CHAIR, &[], OLD.admit()).text).unwrap();
    let with_follows = |count| with(good.clone(), json!({"follows": vec![Sha256::of("x"); count]}));
    assert!(v3::Receipt::parse(with_follows(100_000).to_string().as_bytes()).is_ok());
    let deciding = |decisions: &[Value]| with(good.clone(), json!({"decisions": decisions}));
    let change_to = |name, value: Value| team().change_to(&team().set(name, value));
    let entry = |changes| json!([with(CHAIR.ssh_entry(), changes)]);
    for (receipt, rule) in [
        (with_follows(100_001), "100,000"),
        (with(good.clone(), json!({"follows": ["ABC"]})), "64 lower-case hex"),
        (with(good.clone(), json!({"follows": null})), "`follows`"),
        (with(good.clone(), json!({"domain": "other"})), "`domain`"),
        (deciding(&[OLD.admit(), OLD.revoke()]), "more than once"),
        (deciding(&[admit_file("a", "x"), revoke_file("a", "x")]), "more than once"),
        (deciding(&[admit_file("a\n", "x")]), "control character"),
        (deciding(&[change_to("threshold", json!(2)), OLD.admit()]), "another kind"),
        (deciding(&[change_to("threshold", json!(0))]), "from 1 up"),
        (deciding(&[change_to("max_verification_age_days", json!(0))]), "from 1 up"),
        (deciding(&[change_to("min_receipt_version", json!(4))]), "1 or 2"),
        (deciding(&[change_to("history", json!(false))]), "need `history: true`"),
        (deciding(&[change_to("vault_id", json!(null))]), "needs a `vault_id`"),
        (deciding(&[change_to("reviewers", json!(vec![CHAIR.ssh_entry(); 2_501]))]), "2,500"),
        (deciding(&[change_to("reviewers", entry(json!({"retired": "stolen"})))]), "go together"),
        (
            deciding(&[change_to("reviewers", entry(json!({"algorithm": "ecdsa-sha2-nistp256"})))]),
            "`algorithm`",
        ),
    ] {
        let refusal = v3::Receipt::parse(receipt.to_string().as_bytes()).unwrap_err();
        assert!(refusal.to_string().contains(rule), "{refusal} lacks {rule}");
    }
    assert!(
        v3::Receipt::parse(&vec![b' '; (64 << 20) + 1]).unwrap_err().to_string().contains("64 MiB")
    );
    assert!("".parse::<FilePath>().is_err() && "x".repeat(4097).parse::<FilePath>().is_err());
    assert_eq!("~/AGENTS.md".parse::<FilePath>().unwrap().as_str(), "~/AGENTS.md");
}

/// `ZIGGURAT_TEST_STEPS=100000` makes the chain that long.
#[test]
fn a_long_chain_is_weighed_on_a_small_stack() {
    let length = std::env::var("ZIGGURAT_TEST_STEPS").map_or(1_500, |it| it.parse().unwrap());
    let mut chain = vec![sign(&CLERK, &[], OLD.revoke())];
    for _ in 0..length {
        chain.push(sign(&CLERK, &[chain.last().unwrap()], OLD.revoke()));
    }
    let [early, late] = [length - 1, length].map(|at| sign(&CHAIR, &[&chain[at]], OLD.admit()));
    let mut inputs = Inputs::new(parsed(&team()));
    inputs.receipts = chain.iter().chain([&early, &late]).map(named).collect();
    let weighing =
        std::thread::Builder::new().stack_size(256 << 10).spawn(|| History::weigh(inputs));
    let history = weighing.unwrap().join().unwrap().unwrap();
    assert_eq!(OLD.under(history.ledger()).unwrap().signers()[0].file, late.path());
}
