//! The invariants of docs/architecture.md that the compiler cannot see.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::workspace;

/// A crate may depend only on those before it.
const ORDER: [&str; 17] = [
    "canon", "receipt", "loopback", "search", "vault", "state", "bronze", "import", "silver",
    "gold", "index", "refine", "review", "audit", "mcp", "intake", "cli",
];

/// Dependencies that give a power, and the only crates that may have each.
const POWERS: [(&str, &[&str]); 8] = [
    ("ed25519-dalek", &["receipt"]),
    ("ssh-key", &["receipt"]),
    ("serde_yaml", &["canon"]),
    ("ureq", &["loopback"]),
    ("ziggurat-loopback", &["index", "refine"]),
    ("tokio", &["mcp"]),
    ("cap-std", &["search", "vault", "state", "bronze", "index"]),
    ("ziggurat-testkit", &[]),
];

/// The memory server can name no writer, record or proposal.
const NOT_FOR_MCP: [&str; 4] =
    ["ziggurat-vault", "ziggurat-state", "ziggurat-bronze", "ziggurat-silver"];

/// Words that shipped code may use only in these files.
const WORDS: [(&str, &[&str]); 8] = [
    ("SigningKey", &[]),
    ("PrivateKey", &[]),
    ("DecodePrivateKey", &[]),
    ("hazmat", &[]),
    ("clippy::all", &[]),
    ("clippy::style", &[]),
    ("serde_yaml", &["canon/src/yaml.rs"]),
    (
        "clippy::disallowed_",
        &[
            "vault/src/root.rs",
            "vault/src/stamp.rs",
            "state/src/home.rs",
            "import/src/disk.rs",
            "import/src/convert/child.rs",
            "cli/src/host.rs",
        ],
    ),
];

pub(crate) fn run() -> Result<()> {
    let metadata = workspace::output(workspace::cargo().args([
        "metadata",
        "--no-deps",
        "--format-version",
        "1",
    ]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let mut faults = Vec::new();
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let Some(name) = package["name"].as_str().and_then(|name| name.strip_prefix("ziggurat-"))
        else {
            continue;
        };
        let shipped = package["dependencies"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|it| it["kind"] != "dev");
        faults.extend(
            shipped.filter_map(|dependency| dependency_fault(name, dependency["name"].as_str()?)),
        );
    }

    let crates = workspace::root().join("crates");
    for name in ORDER {
        let manifest = fs::read_to_string(crates.join(name).join("Cargo.toml"))?;
        if !manifest.contains("[lints]\nworkspace = true") {
            faults.push(format!("{name} does not take the workspace's lints"));
        }
        check_sources(&crates, &format!("{name}/src"), &mut faults)?;
    }
    ensure!(faults.is_empty(), "the workspace is untidy:\n  {}", faults.join("\n  "));
    println!("The {} shipped crates are tidy.", ORDER.len());
    Ok(())
}

fn dependency_fault(name: &str, dependency: &str) -> Option<String> {
    let rank = |name: &str| ORDER.iter().position(|known| *known == name);
    let ours = dependency.strip_prefix("ziggurat-");
    let forbidden = match name {
        "testkit" => ours.is_some(),
        _ if rank(name).is_none() => {
            return Some(format!("{name} has no place in the order of crates"));
        }
        _ => {
            ours.is_some_and(|ours| rank(ours) >= rank(name))
                || POWERS
                    .iter()
                    .any(|(power, holders)| *power == dependency && !holders.contains(&name))
                || name == "mcp" && NOT_FOR_MCP.contains(&dependency)
        }
    };
    forbidden.then(|| format!("{name} must not depend on {dependency}"))
}

fn check_sources(crates: &Path, folder: &str, faults: &mut Vec<String>) -> Result<()> {
    for entry in fs::read_dir(crates.join(folder))? {
        let entry = entry?;
        let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            check_sources(crates, &path, faults)?;
        } else if path.ends_with(".rs") {
            faults.extend(word_faults(&path, &fs::read_to_string(entry.path())?));
        }
    }
    Ok(())
}

fn word_faults(path: &str, source: &str) -> Vec<String> {
    let misplaced =
        WORDS.iter().filter(|(word, files)| source.contains(word) && !files.contains(&path));
    misplaced.map(|(word, _)| format!("crates/{path} must not use `{word}`")).collect()
}

#[test]
fn a_dependency_down_the_order_or_with_a_power_is_a_fault() {
    assert!(dependency_fault("gold", "ziggurat-receipt").is_none());
    for (name, dependency) in [
        ("receipt", "ziggurat-gold"),
        ("silver", "ziggurat-loopback"),
        ("cli", "ed25519-dalek"),
        ("cli", "ziggurat-testkit"),
        ("index", "tokio"),
        ("mcp", "ziggurat-bronze"),
        ("testkit", "ziggurat-canon"),
        ("signer", "serde"),
    ] {
        assert!(dependency_fault(name, dependency).is_some(), "{name} on {dependency}");
    }
}

#[test]
fn a_signing_key_or_an_unlisted_exemption_is_a_fault() {
    let exemption = "#[allow(clippy::disallowed_methods)]";
    assert_eq!(word_faults("receipt/src/key.rs", "use ed25519_dalek::SigningKey;").len(), 1);
    assert_eq!(word_faults("gold/src/page.rs", exemption).len(), 1);
    assert!(word_faults("vault/src/root.rs", exemption).is_empty());
}
