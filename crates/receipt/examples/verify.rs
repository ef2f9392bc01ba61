//! Verifies a signed receipt with this crate alone, and says what it decides.
//!
//! `cargo run -p ziggurat-receipt --example verify -- TRUST.yaml RECEIPT.json…`
//!
//! With no arguments it shows three of the test vectors, the last of which is refused.
#![allow(clippy::disallowed_methods, reason = "the caller does the I/O")]

use std::{
    env,
    error::Error,
    fs,
    io::{self, Write},
    process::ExitCode,
    time::SystemTime,
};

use ziggurat_receipt::{Ledger, Policy, Refusal, Subject, Timestamp, v2};

const VECTORS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/receipt-v2");

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let given: Vec<String> = env::args().skip(1).collect();
    let vectors = ["trust.yaml", "ssh.json", "revoke.json", "other-namespace.json"]
        .map(|name| format!("{VECTORS}/{name}"));
    let paths = if given.is_empty() { &vectors[..] } else { &given };

    let policy = Policy::parse(&fs::read(&paths[0])?)?;
    let (mut out, mut all_verify) = (io::stdout(), true);
    for path in &paths[1..] {
        let (file, signature) = (fs::read(path)?, fs::read(format!("{path}.sig"))?);
        match decisions(&file, &signature, &policy, SystemTime::now().into()) {
            Ok(lines) => writeln!(out, "{path}\n  {}", lines.join("\n  "))?,
            Err(refusal) => {
                writeln!(out, "{path}\n  refused: {refusal} [{}]", refusal.kind())?;
                all_verify = false;
            }
        }
    }
    Ok(if all_verify || given.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// What the receipt decides, if it were the only one in its vault.
fn decisions(
    file: &[u8],
    signature: &[u8],
    policy: &Policy,
    now: Timestamp,
) -> Result<Vec<String>, Refusal> {
    let verified = v2::verify(file, signature, policy)?;
    let mut ledger = Ledger::new(policy.clone());
    ledger.add("this receipt", &verified);

    let reviewer = &verified.key().reviewer_id;
    let describe = |entry: &v2::Entry| match entry {
        v2::Entry::Admit { target_path, title, content_sha256, sources } => {
            // To judge a page that you hold, take these from the page and not from the receipt.
            let page = Subject::new(target_path, *content_sha256, title, sources);
            match ledger.authorize(&page, None, now) {
                Ok(_) => format!("{reviewer} admits {target_path}"),
                Err(against) => format!("{reviewer} signed {target_path}, but {}", against[0]),
            }
        }
        v2::Entry::Revoke { target_path, .. } => format!("{reviewer} revokes {target_path}"),
        v2::Entry::RevokeSource { body_sha256, .. } => format!("{reviewer} revokes {body_sha256}"),
    };
    Ok(v2::Receipt::parse(file)?.decisions.iter().map(describe).collect())
}

#[test]
fn the_example_tells_a_good_signature_from_a_bad_one() {
    let read = |name: &str| fs::read(format!("{VECTORS}/{name}")).unwrap();
    let (policy, now) = (Policy::parse(&read("trust.yaml")).unwrap(), "2026-01-20T00:00:00Z");
    let signed_by = |name| decisions(&read("ssh.json"), &read(name), &policy, now.parse().unwrap());
    assert_eq!(signed_by("ssh.json.sig").unwrap(), ["chair admits knowledge/watering.md"]);
    assert!(signed_by("other-namespace.json.sig").is_err());
}
