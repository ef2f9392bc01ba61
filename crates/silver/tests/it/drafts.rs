use serde_json::json;
use ziggurat_cmdline::Diagnostic;
use ziggurat_silver::{Draft, DraftErrorKind::*, Reference};
use ziggurat_testkit::Vault;

use crate::support::*;

#[test]
fn an_answer_that_is_not_one_json_value_is_invalid_json() {
    let whole = draft("create").to_string();
    for answer in ["", "Sure!", &whole[..90], &format!("```json\n{whole}\n```"), &whole.repeat(2)] {
        assert_eq!(Draft::parse(answer).unwrap_err().kind(), InvalidJson, "{answer}");
    }
}

#[test]
fn every_key_is_required_no_other_is_allowed_and_no_string_is_empty() {
    for broken in misshapen(&draft("create")) {
        let error = Draft::parse(&broken.to_string()).err().unwrap_or_else(|| panic!("{broken}"));
        assert_eq!(error.kind(), DraftSchema, "{broken}");
        assert!(!error.to_string().contains("PLANTED"));
    }
}

#[test]
fn g5_a_draft_has_no_place_for_a_quote_a_hash_or_a_review() {
    for at in [
        "/evidence/0/quote",
        "/evidence/0/body_sha256",
        "/base_content_sha256",
        "/candidate/status",
        "/candidate/reviewed_by",
    ] {
        let claimed = set(&draft("create"), at, "mine").to_string();
        assert_eq!(Draft::parse(&claimed).unwrap_err().kind(), DraftSchema);
    }
}

#[test]
fn only_contradict_needs_a_contradiction() {
    let parses = |operation| {
        Draft::parse(&set(&draft(operation), "/contradictions", json!([])).to_string()).is_ok()
    };
    assert_eq!(["create", "amend", "contradict"].map(parses), [true, true, false]);
}

#[test]
fn a_draft_past_the_limit_is_refused_unparsed() {
    let error = Draft::parse(&"x".repeat(1024 * 1024 + 1)).unwrap_err();
    assert!(error.kind() == DraftSchema && error.to_string().contains("1 MiB"), "{error}");
}

#[test]
fn each_fault_of_a_well_formed_draft_has_its_code() {
    let vault = Vault::new();
    vault.write(PAGE, "Any page.\n");
    let reference = shown(&vault, &[ROTA]);
    for (at, value, code) in [
        ("/evidence/0/source_id", json!("PLANTED"), "unknown-source"),
        ("/evidence/0/source_id", json!(reference.sources[0].record().path()), "unknown-source"),
        ("/contradictions/0/evidence/0", lines(2, 1, 1), "unknown-source"),
        ("/contradictions/0/evidence/0", lines(1, 3, 4), "line-range"),
        ("/evidence/0", lines(1, i64::MIN, i64::MAX), "line-range"),
        ("/target_path", json!("knowledge/../PLANTED.md"), "target-path"),
        ("/target_path", json!("config/trust.yaml"), "target-path"),
        ("/target_path", json!("knowledge/other.md"), "target-context"),
        ("/affected_paths/0", json!("../PLANTED"), "canonical-schema"),
        ("/related_paths/0", json!("/PLANTED"), "canonical-schema"),
    ] {
        let error = materialized(&set(&draft("amend"), at, value), &reference).unwrap_err();
        assert_eq!(error.code(), code, "{at}");
        assert!(!error.to_string().contains("PLANTED"));
    }
    let nothing_shown = materialized(&draft("create"), &Reference::default());
    assert_eq!(nothing_shown.unwrap_err().code(), "no-evidence");
}

#[test]
fn a_page_that_was_not_shown_cannot_be_amended_or_contradicted() {
    let free_path = shown(&Vault::new(), &[ROTA]);
    let no_target = Reference { target: None, ..free_path.clone() };
    for reference in [free_path, no_target] {
        for operation in ["amend", "contradict"] {
            assert_eq!(
                materialized(&draft(operation), &reference).unwrap_err().kind(),
                TargetContext
            );
        }
    }
}
