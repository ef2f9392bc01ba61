//! Files that are made to hang, exhaust or crash their reader.

use std::{fs, path::Path, process::Command};

use ziggurat_testkit::{Output, Vault, seconds_ago};

use super::{
    capped::{self, AMPLE_MEMORY},
    support::{build, now},
};

const PAGE: &str = "knowledge/bad.md";
const RECORD: &str = "bronze/article/2026-01-02-bad.md";
const PROPOSAL: &str = ".ziggurat/proposals/bad.json";
const INDEX: &str = ".ziggurat/gold-index.json";
const RECEIPT_V1: &str = "authorizations/bad.md.authorization.json";
const RECEIPT_V2: &str = "authorizations/decisions/bad.json";
const POLICY: &str = "config/trust.yaml";

/// Each kind of file, with the code that refuses every request if it is a fault of the whole.
const FILES: [(&str, Option<&str>); 8] = [
    (PAGE, None),
    (RECORD, None),
    (RECEIPT_V1, None),
    (RECEIPT_V2, None),
    ("authorizations/decisions/bad.json.sig", None),
    (PROPOSAL, Some("silver.malformed")),
    (INDEX, Some("index.corrupt")),
    (POLICY, Some("config.unreadable")),
];

/// Spoils one file of a built vault. It must be named, and cost only itself or refuse everything.
#[track_caller]
fn survives(path: &str, refusal: Option<&str>, spoil: impl Fn(&Path)) {
    let vault = Vault::new();
    vault.signed_page("good", "The garden.\n");
    let bad = vault.signed_page("bad", "Text.\n");
    if path.starts_with(RECEIPT_V2) {
        let receipt = vault.receipt(&vault.chair, &seconds_ago(60), &[vault.admit(&bad)]);
        vault.write(RECEIPT_V2, &receipt);
        vault.write(&format!("{RECEIPT_V2}.sig"), vault.chair.sign(receipt.as_bytes()));
    }
    build(&vault, now());
    vault.write(path, "");
    vault.remove(path);
    spoil(&vault.root.join(path));

    let query = capped::run(&vault, AMPLE_MEMORY, &["query", "garden text", "--json"]);
    match refusal {
        Some(code) => assert!(query.stderr.contains(code), "{path}: {query:?}"),
        None => {
            let hits = query.ok().json();
            assert!(hits[0]["path"] == "knowledge/good.md" && hits[1].is_null(), "{path}: {hits}");
        }
    }
    let check = capped::run(&vault, AMPLE_MEMORY, &["check"]);
    // A v1 receipt is reported with its page, and a signature with its receipt.
    let name = if path == RECEIPT_V1 { PAGE } else { path.trim_end_matches(".sig") };
    assert!(check.code == Some(1) && format!("{check:?}").contains(name), "{path}: {check:?}");
}

fn pipe(path: &Path) {
    Output::of(Command::new("mkfifo").arg(path)).ok();
}

fn sparse(path: &Path) {
    fs::File::create(path).unwrap().set_len(1 << 40).unwrap();
}

/// Puts this YAML, as a value that is allowed and ignored, into each kind of file that has YAML.
fn survives_yaml(value: &str) {
    let frontmatter = format!("---\ntags:\n{value}\n---\nText.\n");
    for path in [PAGE, RECORD] {
        survives(path, None, |file| fs::write(file, &frontmatter).unwrap());
    }
    let policy = format!("trust:\n reviewers:\n{value}\n");
    survives(POLICY, Some(POLICY), |file| fs::write(file, &policy).unwrap());
}

#[test]
fn a_named_pipe_never_blocks() {
    FILES.iter().for_each(|(path, refusal)| survives(path, *refusal, pipe));
}

#[test]
fn a_sparse_file_of_a_terabyte_is_never_read() {
    FILES.iter().for_each(|(path, refusal)| survives(path, *refusal, sparse));
}

#[test]
fn a_pipe_or_a_sparse_file_in_the_inbox_stays_there_and_stops_no_other() {
    let vault = Vault::new();
    vault.write("inbox/note.md", "Text.\n");
    pipe(&vault.root.join("inbox/a-pipe.md"));
    pipe(&vault.root.join("inbox/.ziggurat-tmp-pipe"));
    sparse(&vault.root.join("inbox/a-sparse-file.md"));
    let rows = capped::run(&vault, AMPLE_MEMORY, &["ingest", "--all", "--json"]).json();
    assert_eq!(rows[0]["error"]["code"], "file.not-regular");
    assert_eq!(rows[1]["error"]["code"], "file.too-large");
    assert_eq!(rows[2]["status"], "created");
    assert!(vault.exists("inbox/a-pipe.md") && vault.exists("inbox/a-sparse-file.md"));
}

#[test]
fn yaml_aliases_do_not_multiply() {
    // With few enough aliases to be parsed, and with too many.
    for (levels, width) in [(49, 2), (11, 9), (30, 30)] {
        let level = |n: usize| format!(" - &a{} [{}]\n", n + 1, format!("*a{n},").repeat(width));
        survives_yaml(&format!(" - &a0 [x]\n{}", (0..levels).map(level).collect::<String>()));
    }
    survives_yaml(" - &itself [*itself]");
}

#[test]
fn deeply_nested_yaml_overflows_nothing() {
    survives_yaml(&format!(" {}{}", "[".repeat(1_990), "]".repeat(1_990)));
    survives_yaml(&format!(" {}", "[".repeat(60_000)));
    survives_yaml(&format!(" {}x", "- ".repeat(30_000)));
    survives_yaml(&format!(" {}x", "? ".repeat(30_000)));
}

#[test]
fn deeply_nested_json_overflows_nothing() {
    let nested = format!("{{\"decisions\":{}{}}}", "[".repeat(30_000), "]".repeat(30_000));
    for (path, refusal) in FILES.iter().filter(|(path, _)| path.ends_with(".json")) {
        survives(path, *refusal, |file| fs::write(file, &nested).unwrap());
    }
}

/// Other systems cannot name so long a path.
#[cfg(target_os = "linux")]
#[test]
fn deeply_nested_folders_are_reported_and_cost_only_themselves() {
    let vault = Vault::new();
    vault.signed_page("good", "The garden.\n");
    vault.write(&format!("bronze/{}a.md", "d/".repeat(600)), "Text.\n");
    let built = capped::run(&vault, AMPLE_MEMORY, &["build", "--json"]).ok().json();
    assert_eq!(built["gold_chunks"], 1);
    let detail = built["rejected_corpus_entries"][0]["detail"].as_str().unwrap();
    assert!(detail.contains("too long"), "{detail}");
}
