//! Proposals as anyone who can write the vault may leave them.

use serde_json::{Value, json};
use ziggurat_canon::{BronzePath, Finding};
use ziggurat_silver::{Proposal, Summary};
use ziggurat_state::Site;
use ziggurat_testkit::{Vault, sha256};
use ziggurat_vault::{Cause, FileError};

use crate::support::*;

/// A vault with one staged contradiction, the proposal's path and its JSON.
fn with_proposal() -> (Vault, String, Value) {
    let vault = Vault::new();
    vault.write(PAGE, "A page.\n");
    let proposal = staged(&vault, &draft("contradict"), &shown(&vault, &[ROTA])).unwrap();
    (vault, path_of(&proposal), json!(proposal))
}

fn summary(site: &Site, path: &str) -> Result<Summary, Finding> {
    let bad_name = |_| ziggurat_silver::unreadable(&FileError::new(path, Cause::BadName));
    ziggurat_silver::read(site.vault(), &path.parse().map_err(bad_name)?).map(|it| it.0)
}

fn cited_records(site: &Site, summary: &Summary) -> Result<usize, &'static str> {
    let read = |path: &BronzePath| ziggurat_bronze::read(site.vault(), path).ok();
    let records = summary.cited_records(|path| Some(read(path)?.0)).map_err(|it| it.code)?;
    summary.require_true_quotes(site.vault(), read).map(|()| records.len()).map_err(|it| it.code)
}

#[test]
fn a_proposal_by_another_writer_is_summarized_whatever_its_line_ends() {
    let vault = Vault::new();
    let id = vault.proposal("create", PAGE, &vault.record("rota", ROTA), "One\rtwo\n");
    let path = format!(".ziggurat/proposals/{id}.json");
    let long = set(&vault.read(&path).parse().unwrap(), "/candidate/title", "é".repeat(200));
    let file = format!("{long:#}\n");
    for saved in [file.clone(), file.replace('\n', "\r\n")] {
        vault.write(&path, saved);
        let summary = summary(&site(&vault), &path).unwrap();
        assert_eq!((summary.id.to_string(), &*summary.title), (id.clone(), &*"é".repeat(120)));
        assert_eq!(summary.content_sha256.to_string(), sha256(&file));
        assert_eq!(summary.body_sha256.to_string(), sha256("One\ntwo\n"));
        assert_eq!(cited_records(&site(&vault), &summary), Ok(1));
    }
}

#[test]
fn a_file_that_is_not_a_whole_v2_proposal_is_malformed() {
    let (.., good) = with_proposal();
    // What a citation claims is judged as evidence, not as shape.
    let is_evidence = |json: &Value| {
        let claims =
            |at: &str| ["/quote", "/source_path", "/sources/0"].iter().any(|end| at.ends_with(end));
        walk(json, "").iter().any(|(at, value)| value == "" && claims(at))
    };
    let others = [
        set(&good, "/schema_version", 1),
        set(&good, "/state", "approved"),
        set(&good, "/operation", "create"),
        set(&good, "/contradictions", json!([])),
        set(&good, "/target_path", "config/trust.yaml"),
    ];
    for broken in misshapen(&good).into_iter().filter(|it| !is_evidence(it)).chain(others) {
        let error =
            Proposal::parse(&broken.to_string()).err().unwrap_or_else(|| panic!("{broken}"));
        assert!(!error.to_string().contains("PLANTED"));
    }
}

#[test]
fn g7_whatever_else_stands_among_the_proposals_is_named_as_malformed() {
    let (vault, path, good) = with_proposal();
    let at = |name| format!(".ziggurat/proposals/{name}.json");
    vault.write(&at("renamed"), good.to_string());
    vault.write(&at("binary"), b"\xFF");
    vault.write(&format!("{}/inside", at("folder")), "");
    vault.write(&path, &good.to_string()[..200]);
    for path in [at("renamed"), at("binary"), at("folder"), at("back\\slash"), path] {
        let finding = summary(&site(&vault), &path).unwrap_err();
        assert_eq!((finding.code, finding.path), ("silver.malformed", path));
    }
}

#[test]
fn g5_a_tampered_citation_never_verifies() {
    let (vault, path, good) = with_proposal();
    let (site, other) = (site(&vault), vault.record("other", "Other.\n"));
    assert_eq!(cited_records(&site, &summary(&site, &path).unwrap()), Ok(1));
    for at in ["/evidence/0", "/contradictions/0/evidence/0"] {
        let edit = |json: &Value, key: &str, value: Value| set(json, &format!("{at}/{key}"), value);
        let quoting = |quote: &str| {
            edit(&edit(&good, "quote", json!(quote)), "quote_sha256", json!(sha256(quote)))
        };
        for tampered in [
            quoting("Water at noon."),
            edit(&quoting(""), "line_start", json!(4)),
            edit(&good, "quote_sha256", json!(sha256("other"))),
            edit(&good, "body_sha256", json!(sha256("other"))),
            edit(&good, "line_start", json!(0)),
            edit(&good, "line_start", json!(2)),
            edit(&good, "line_end", json!(u64::MAX)),
            edit(&good, "source_path", json!("../outside.md")),
            set(&good, "/candidate/sources/0", &*other),
        ] {
            vault.write(&path, tampered.to_string());
            let summary = summary(&site, &path).unwrap();
            assert_eq!(cited_records(&site, &summary), Err("silver.evidence"), "{tampered}");
        }
    }
}

#[test]
fn evidence_that_verified_once_fails_when_its_record_is_replaced() {
    let (vault, path, _) = with_proposal();
    let site = site(&vault);
    let summary = summary(&site, &path).unwrap();
    assert_eq!(cited_records(&site, &summary), Ok(1));
    vault.record("z", &format!("{ROTA}One more line.\n"));
    assert_eq!(cited_records(&site, &summary), Err("silver.evidence"));
}

#[test]
fn a_true_proposal_swapped_in_cannot_vouch_for_a_false_one() {
    let (vault, path, good) = with_proposal();
    vault.write(&path, set(&good, "/evidence/0/quote", "False.").to_string());
    let false_one = summary(&site(&vault), &path).unwrap();
    vault.write(&path, good.to_string());
    assert_eq!(cited_records(&site(&vault), &false_one), Err("silver.evidence"));
}
