//! Verifies a vault's receipts with this crate alone, and says what they decide together.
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

use ziggurat_receipt::{
    History, Inputs, NamedReceipt, Policy, SignedReceipt, Subject, Timestamp, v3::Entry,
};

const VECTORS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/receipt-v3");

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let given: Vec<String> = env::args().skip(1).collect();
    let vectors = ["trust.yaml", "admit.json", "revoke.json", "forged.json"]
        .map(|name| format!("{VECTORS}/{name}"));
    let paths = if given.is_empty() { &vectors[..] } else { &given };
    let (lines, all_count) = weigh(&paths[0], &paths[1..], SystemTime::now().into())?;
    writeln!(io::stdout(), "{}", lines.join("\n"))?;
    Ok(if all_count || given.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A line for each decision, and whether every receipt counts.
fn weigh(
    policy: &str,
    files: &[String],
    now: Timestamp,
) -> Result<(Vec<String>, bool), Box<dyn Error>> {
    // With no `pins`, this believes the policy's file.
    let mut inputs = Inputs::new(Policy::parse(&fs::read(policy)?)?);
    for file in files {
        let receipt = SignedReceipt::parse(fs::read(file)?, fs::read(format!("{file}.sig"))?)?;
        inputs.receipts.push(NamedReceipt { file: file.clone(), receipt: receipt.into() });
    }
    let (receipts, history) = (inputs.receipts.clone(), History::weigh(inputs)?);
    history.require_complete()?;

    let (mut lines, mut all_count) = (Vec::new(), true);
    for NamedReceipt { file, receipt } in receipts {
        lines.push(file);
        if history.receipt(&receipt.hash()).is_some_and(|it| it.counts) {
            let decisions = receipt.decisions().into_iter().map(|it| describe(it, &history, now));
            lines.extend(decisions.map(|it| format!("  {} {it}", receipt.reviewer_id())));
        } else {
            let refusal = receipt.verify(history.policy()).err().map(|it| it.to_string());
            lines.push(format!("  refused: {}", refusal.unwrap_or("it no longer counts".into())));
            all_count = false;
        }
    }
    Ok((lines, all_count))
}

fn describe(decision: Entry, history: &History, now: Timestamp) -> String {
    match decision {
        Entry::Admit { target_path, title, content_sha256, sources, .. } => {
            // To judge a page that you hold, take these from the page and not from the receipt.
            let page = Subject::new(&target_path, content_sha256, &title, &sources);
            match history.ledger().authorize(&page, None, now) {
                Ok(_) => format!("admits {target_path}"),
                Err(against) => format!("signed {target_path}, but {}", against[0]),
            }
        }
        Entry::Revoke { target_path, .. } => format!("revokes {target_path}"),
        Entry::RevokeSource { body_sha256, .. } => format!("revokes {body_sha256}"),
        _ => "decides on a file, a note or the policy".into(),
    }
}

#[test]
fn the_example_weighs_receipts_of_both_versions_and_refuses_a_forged_one() {
    let weigh = |folder: &str, names: &[&str]| {
        let files = Vec::from_iter(names.iter().map(|name| format!("{folder}/{name}.json")));
        weigh(&format!("{folder}/trust.yaml"), &files, "2026-06-01T00:00:00Z".parse().unwrap())
            .unwrap()
    };
    for (folder, admit) in [(VECTORS, "admit"), (&VECTORS.replace("-v3", "-v2"), "ssh")] {
        let (lines, all_count) = weigh(folder, &[admit]);
        assert_eq!((&*lines[1], all_count), ("  chair admits knowledge/watering.md", true));
    }
    assert!(weigh(VECTORS, &["admit", "revoke"]).0[1].contains("but"));
    assert!(!weigh(VECTORS, &["forged"]).1);
}
