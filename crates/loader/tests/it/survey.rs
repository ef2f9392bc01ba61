use serde_json::json;
use ziggurat_canon::Sha256;
use ziggurat_testkit::{Vault, revoke};

use crate::support::*;

#[test]
fn a_bad_file_costs_only_itself_and_leftovers_cost_nothing() {
    let vault = Vault::new();
    signed_page(&vault, "watering");
    let future = vault.decide(&vault.chair, &day(30), &[revoke("knowledge/other.md")]);
    for path in [
        "bronze/a.md",
        "knowledge/Gate.md",
        "knowledge/a.md",
        "knowledge/beds/a.md",
        "knowledge/.a.md",
        "knowledge/a.md~",
        "knowledge/a.png",
    ] {
        vault.write(path, "No frontmatter.\n");
    }
    let survey = survey(&vault);
    let expected = [
        (&*future, "authorization.decided-at-future"),
        ("bronze/a.md", "lineage.missing-frontmatter"),
        ("knowledge/Gate.md", "page.path-invalid"),
        ("knowledge/a.md", "page.missing-frontmatter"),
        ("knowledge/beds/a.md", "page.path-invalid"),
    ];
    assert_eq!(findings(&survey), expected);
    assert_eq!((survey.gold.len(), survey.rejected.len()), (1, 0));
}

#[test]
fn a_survey_finds_each_verdict_and_the_pages_that_rest_on_a_source() {
    let vault = Vault::new();
    signed_page(&vault, "b");
    page(&vault, "a");
    vault.page("c", "It cites another record.\n");
    let survey = survey(&vault);
    let is_in = |name| {
        survey.verdict(&format!("knowledge/{name}.md").parse().unwrap()).map(|it| it.is_ok())
    };
    assert_eq!(["a", "b", "c", "d"].map(is_in), [Some(false), Some(true), Some(false), None]);
    let hash = Sha256::of(EVIDENCE);
    assert_eq!(survey.resting_on(&hash).map(|path| path.stem()).collect::<Vec<_>>(), ["b", "a"]);
}

#[test]
fn a_proposal_is_policy_safe_if_it_and_all_its_evidence_are() {
    let vault = Vault::new();
    let propose = |name, labels| {
        let source = vault.record_with(name, EVIDENCE, labels);
        (vault.proposal("create", "knowledge/a.md", &source, "A draft.\n"), source)
    };
    let (safe, _) = propose("safe", json!({}));
    propose("restricted", json!({"sensitivity": "restricted"}));
    propose("personal", json!({"pii": "unknown"}));
    let [(claims_pii, _), (orphan, source)] =
        ["claims", "gone"].map(|name| propose(name, json!({})));
    let file = |id| format!(".ziggurat/proposals/{id}.json");
    vault.tamper(&file(claims_pii), "\"pii\":\"false\"", "\"pii\":\"unknown\"");
    vault.remove(&source);

    let survey = survey(&vault);
    let listed = survey.proposals.iter().filter(|proposal| proposal.is_policy_safe());
    assert_eq!(listed.map(|it| it.summary.id.to_string()).collect::<Vec<_>>(), [safe]);
    assert_eq!(findings(&survey), [(&*file(orphan), "silver.evidence")]);
}
