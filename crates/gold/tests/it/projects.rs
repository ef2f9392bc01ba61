//! Page version 2: `projects` and `always`.

use serde_json::{Value, json};
use ziggurat_gold::PageText;
use ziggurat_testkit::{Vault, settle, sha256};

use crate::support::*;

fn parse(page: &ziggurat_testkit::Page) -> Result<PageText, ziggurat_canon::ParseError> {
    PageText::parse(page.path.parse().unwrap(), page.text().as_bytes())
}

#[test]
fn the_digest_of_version_two_has_its_own_domain_and_both_new_fields() {
    let first = page(&Vault::new(), "watering");
    let second = first.with("schema_version", 2).with("projects", vec!["garden"]);
    let mut fields: Value = json!(parse(&first).unwrap().page().fields());
    (fields["schema_version"], fields["projects"]) = (json!(2), json!(["garden"]));
    fields["always"] = json!(false);
    let domain = "ziggurat-curated-page-v2";
    let digested =
        json!({"domain": domain, "target_path": first.path, "page": fields, "body": first.body});

    let digest = |page: &ziggurat_testkit::Page| parse(page).unwrap().page().digest().to_string();
    assert_eq!(digest(&second), sha256(digested.to_string()));
    assert_eq!(digest(&second.with("projects", "garden")), digest(&second));
    for other in [second.with("always", true), second.with("projects", vec!["web"])] {
        assert_ne!(digest(&other), digest(&second));
    }
}

#[test]
fn a_page_that_uses_neither_field_is_of_version_one_and_one_that_does_must_say_two() {
    let page = page(&Vault::new(), "watering");
    let unused = page.with("schema_version", 2).with("always", false).with("projects", json!([]));
    assert_eq!(parse(&unused).unwrap().page().digest().to_string(), page.digest());
    for wrong in [page.with("always", true), page.with("projects", vec!["garden"])] {
        assert!(parse(&wrong).unwrap_err().message().contains("need `schema_version: 2`"));
    }
}

#[test]
fn both_fields_are_shown_to_the_reviewer_and_survive_the_file_cache() {
    let vault = Vault::new();
    let page = page(&vault, "watering").with("schema_version", 2);
    let page = page.with("projects", vec!["Garden"]).with("always", true);
    vault.put(&page);
    settle();
    let (text, site) = (parse(&page).unwrap(), site(&vault));
    let shown = PageText::parse(text.page().path().clone(), text.signed_text().as_bytes()).unwrap();
    assert_eq!(shown.page().digest(), text.page().digest());
    let loader = ziggurat_loader::Loader::cached(&site);
    for _ in ["read", "cached"] {
        assert_eq!(loader.page(text.page().path()).unwrap(), *text.page());
    }
}
