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

#[test]
fn a_survey_counts_the_signed_pages_that_have_expired_or_will_within_a_fortnight() {
    let vault = Vault::new();
    let dated =
        |name, day: &str| page(&vault, name).with("last_verified", format!("2025-{day}T12:00:00Z"));
    for (name, day) in [
        ("old", "01-01"),
        ("older", "01-02"),
        ("soon", "11-05"),
        ("sooner", "11-04"),
        ("later", "11-06"),
    ] {
        vault.put_signed(&dated(name, day));
    }
    vault.put(&dated("unsigned", "01-01"));
    vault.put_signed(&dated("private", "12-01").with("pii", "true"));
    let expiry = survey(&vault).expiry(time(NOW));
    assert_eq!((expiry.expired, expiry.expiring_soon), (2, 2));
}

#[test]
fn a_survey_looks_at_each_record_once_and_knows_who_has_signed() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    let survey = ziggurat_loader::Survey::of(&site(&vault), time(NOW)).unwrap();
    assert_eq!(survey.snapshot.loader().catalog().records().len(), 1);
    vault.remove(source_of(&page));
    assert!(survey.snapshot.record(&source_of(&page).parse().unwrap()).is_ok());
    let gold = &survey.gold[0];
    assert_eq!(
        survey.snapshot.signers(gold.page(), gold.lineage(), time(NOW))[0].reviewer_id,
        "chair"
    );
}

#[test]
fn a_supposed_history_names_the_pages_that_would_go_and_come() {
    let (vault, other) = (Vault::new(), Vault::new());
    let [goes, comes, stays, _] =
        ["goes", "comes", "stays", "unsigned"].map(|name| page(&vault, name));
    vault.decide(&vault.chair, &day(2), &[vault.admit(&goes), vault.admit(&stays)]);
    other.decide(&other.chair, &day(2), &[vault.admit(&comes), vault.admit(&stays)]);
    let supposed = std::sync::Arc::into_inner(
        ziggurat_loader::Loader::plain(&site(&other)).history().unwrap(),
    );
    let effect = survey(&vault).snapshot.effect_of(supposed.unwrap(), time(NOW));
    assert_eq!(
        serde_json::json!(effect),
        serde_json::json!({"goes_offline": [goes.path], "comes_back": [comes.path]})
    );
}

#[test]
fn a_copy_of_a_proposal_under_another_name_hides_nothing_and_a_false_quote_is_a_finding() {
    let vault = Vault::new();
    let (page, source) = (signed_page(&vault, "watering"), vault.record("letter", "At dusk.\n"));
    let file =
        format!(".ziggurat/proposals/{}.json", vault.proposal("amend", &page.path, &source, "No."));
    vault.write(".ziggurat/proposals/copy.json", vault.read(&file).replace('\n', "\r\n"));
    assert_eq!((survey(&vault).gold.len(), survey(&vault).findings.len()), (1, 0));
    vault.remove(".ziggurat/proposals/copy.json");
    let [old, new] = ["At dusk.", "At dawn."];
    let forged = vault
        .read(&file)
        .replace(old, new)
        .replace(&ziggurat_testkit::sha256(old), &ziggurat_testkit::sha256(new));
    vault.write(&file, forged);
    assert_eq!(findings(&survey(&vault)), [(&*file, "silver.evidence")]);
}
