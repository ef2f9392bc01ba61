//! The invariants of docs/architecture.md that the compiler cannot see.

mod purity;

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::workspace;

/// A crate may depend only on those before it.
const ORDER: &[&str] = &[
    "atomic",
    "canon",
    "receipt",
    "gold",
    "cmdline",
    "inspect",
    "loopback",
    "search",
    "vault",
    "checkout",
    "git",
    "model",
    "state",
    "bronze",
    "silver",
    "loader",
    "import",
    "index",
    "clients",
    "recall",
    "guard",
    "refine",
    "review",
    "sync",
    "request",
    "triage",
    "audit",
    "mcp",
    "memory-tool",
    "ziggurat",
    "cli",
    "python",
];

/// Dependencies that give a power, and the only crates that may have each.
const POWERS: &[(&str, &[&str])] = &[
    ("p256", &["receipt"]),
    ("ed25519-dalek", &["receipt"]),
    ("ssh-key", &["receipt"]),
    ("serde_yaml", &["canon"]),
    ("ureq", &["loopback"]),
    ("ziggurat-loopback", &["index", "refine"]),
    ("ziggurat-git", &["sync"]),
    ("tokio", &["mcp"]),
    ("pyo3", &["python"]),
    (
        "cap-std",
        &["atomic", "search", "vault", "git", "state", "bronze", "index", "clients", "guard"],
    ),
    ("ziggurat-testkit", &[]),
];

/// The memory server can name no record or proposal.
const NOT_FOR_MCP: [&str; 3] = ["ziggurat-state", "ziggurat-bronze", "ziggurat-silver"];

/// Words that shipped code may use only in these files.
const WORDS: &[(&str, &[&str])] = &[
    ("SigningKey", &[]),
    ("PrivateKey", &[]),
    ("DecodePrivateKey", &[]),
    ("hazmat", &[]),
    ("clippy::all", &[]),
    ("clippy::style", &[]),
    ("serde_yaml", &["canon/src/yaml.rs"]),
    // The only writer of pages, receipts and the policy.
    (
        "mirror_writer",
        &[
            "vault/src/mirror.rs",
            "sync/src/join.rs",
            "sync/src/signed/mod.rs",
            "sync/src/waiting/machines.rs",
        ],
    ),
    // These make a proof from saved parts, which only a sealed table may supply.
    (
        "::from_trusted_",
        &["loader/src/checkpoint.rs", "loader/src/loader.rs", "receipt/src/ledger/mod.rs"],
    ),
    (
        "clippy::disallowed_",
        &[
            "checkout/src/disk.rs",
            "vault/src/open_files.rs",
            "vault/src/root.rs",
            "vault/src/stamp.rs",
            "state/src/home.rs",
            "import/src/disk.rs",
            "import/src/convert/child.rs",
            "clients/src/disk.rs",
            "guard/src/disk.rs",
            "ziggurat/src/files.rs",
            "model/src/store.rs",
            "vault/src/host.rs",
            "git/src/process.rs",
            "sync/src/background.rs",
            "cli/src/commands/triage/tty.rs",
        ],
    ),
];

/// The only crates that may name a command or a flag.
const KNOW_THE_COMMAND_LINE: [&str; 2] = ["cmdline/", "cli/"];

/// What a crate must not build, through any other crate, when it is used alone.
const NOT_BUILT: [(&str, &[&str]); 2] = [
    ("ziggurat-checkout", &["gix-command"]),
    ("ziggurat", &["tokio", "ziggurat-import", "ziggurat-review"]),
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
        let Some(name) = package["name"].as_str().and_then(ours) else {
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

    for (name, unwanted) in NOT_BUILT {
        let tree = ["tree", "--edges=normal", "--prefix=none", "--package", name];
        let tree = workspace::output(workspace::cargo().args(tree))?;
        let is_built =
            |other: &&&str| tree.lines().any(|line| line.split(' ').next() == Some(**other));
        faults.extend(unwanted.iter().filter(is_built).map(|it| format!("{name} builds {it}")));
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
    println!(
        "The {} shipped crates are tidy, and canon, receipt and gold can do no I/O.",
        ORDER.len()
    );
    Ok(())
}

/// The folder of a package of ours.
fn ours(package: &str) -> Option<&str> {
    package.strip_prefix("ziggurat-").or((package == "ziggurat").then_some(package))
}

fn dependency_fault(name: &str, dependency: &str) -> Option<String> {
    let rank = |name: &str| ORDER.iter().position(|known| *known == name);
    let ours = ours(dependency);
    let forbidden = match name {
        "testkit" => ours.is_some(),
        "cli" | "python" if ours.is_some_and(|ours| ours != "ziggurat") => true,
        _ if rank(name).is_none() => {
            return Some(format!("{name} has no place in the order of crates"));
        }
        _ => {
            ours.is_some_and(|ours| rank(ours) >= rank(name))
                || POWERS
                    .iter()
                    .any(|(power, holders)| *power == dependency && !holders.contains(&name))
                || !purity::may_depend_on(name, dependency)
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
    let is_library = !KNOW_THE_COMMAND_LINE.iter().any(|folder| path.starts_with(folder));
    let commands = source.lines().zip(1..).filter(|(line, _)| is_library && names_a_command(line));
    let reaches_vault =
        path.starts_with("mcp/") && !path.contains("/intake/") && source.contains("ziggurat_vault");
    let outside = purity::ways_out(path, source)
        .into_iter()
        .chain(reaches_vault.then(|| "ziggurat_vault".into()));
    (misplaced.map(|(word, _)| word.to_string()).chain(outside))
        .map(|word| format!("crates/{path} must not use `{word}`"))
        .chain(commands.map(|(_, number)| format!("crates/{path}:{number} must return a `Step`")))
        .collect()
}

/// Whether a line of code has `ziggurat WORD` or ` --WORD`. Git's options are not ours.
fn names_a_command(line: &str) -> bool {
    let has = |start| {
        line.split(start).skip(1).any(|it| it.starts_with(|c: char| c.is_ascii_lowercase()))
    };
    let is_exempt = line.trim_start().starts_with("//") || line.contains("git rev-parse");
    !is_exempt && ["ziggurat ", " --", "`--"].into_iter().any(has)
}

#[test]
fn a_dependency_down_the_order_or_with_a_power_is_a_fault() {
    assert!(dependency_fault("gold", "ziggurat-receipt").is_none());
    assert!(dependency_fault("cli", "ziggurat").is_none());
    for (name, dependency) in [
        ("receipt", "ziggurat-gold"),
        ("silver", "ziggurat-loopback"),
        ("cli", "ed25519-dalek"),
        ("cli", "ziggurat-testkit"),
        ("cli", "ziggurat-canon"),
        ("gold", "ziggurat"),
        ("gold", "ziggurat-atomic"),
        ("canon", "tempfile"),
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
    let writer = "use ziggurat_vault::InboxWriter;";
    assert_eq!(
        ["mcp/src/server.rs", "mcp/src/intake/note.rs"].map(|it| word_faults(it, writer).len()),
        [1, 0]
    );
    assert!(word_faults("vault/src/root.rs", exemption).is_empty());
}

#[test]
fn only_two_crates_may_name_a_command_or_a_flag() {
    for line in ["\"run `ziggurat build`\"", "\"choose a key with --key\""] {
        assert_eq!(word_faults("gold/src/fault.rs", line).len(), 1);
        assert!(word_faults("cmdline/src/names.rs", line).is_empty());
        assert!(word_faults("gold/src/fault.rs", &format!("// {line}")).is_empty());
    }
}
