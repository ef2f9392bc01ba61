use serde_json::json;
use ziggurat_testkit::{Vault, revoke_source, sha256};

use crate::support::*;

#[test]
fn each_fault_of_a_source_is_reported_as_that_and_nothing_else() {
    for is_v2 in [false, true] {
        let vault = Vault::new();
        let page = signed_page(&vault, "watering");
        if is_v2 {
            vault.decide(&vault.chair, &day(2), &[vault.admit(&page)]);
        }
        let (source, record) = (source_of(&page), vault.read(source_of(&page)));
        for (from, to, code) in [
            ("---\n", "", "lineage.missing-frontmatter"),
            ("source_id: ", "source_id: a: ", "lineage.invalid-yaml"),
            ("source_id", "trusted: true\nsource_id", "lineage.schema-invalid"),
            ("sunrise", "dusk", "lineage.hash-mismatch"),
        ] {
            vault.write(source, record.replacen(from, to, 1));
            let rejection = verdict(&vault, &page, NOW).unwrap_err();
            assert_eq!(rejection.reasons.codes(), [code]);
            assert_eq!(rejection.reasons[0].path, source);
            assert!(!rejection.is_cured_by_signing() && !rejection.awaits_signature());
        }
        vault.remove(source);
        assert_eq!(codes(&vault, &page), ["lineage.unreadable"]);
    }
}

#[test]
fn every_source_must_be_a_record_and_a_bad_path_is_never_repeated() {
    let vault = Vault::new();
    let page = page(&vault, "watering");
    let sources = [source_of(&page), "bronze/../PLANTED.md", "knowledge/watering.md"];
    vault.put_signed(&page.with("sources", &sources[..]));
    let rejection = verdict(&vault, &page, NOW).unwrap_err();
    assert_eq!(
        (rejection.reasons.codes(), rejection.reasons.len()),
        (vec!["lineage.path-invalid"], 2)
    );
    assert!(!format!("{:?}", rejection.reasons).contains("PLANTED"));
}

#[test]
fn a_source_may_be_restricted() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    vault.record_with("rota", EVIDENCE, json!({"sensitivity": "restricted", "pii": "true"}));
    let lineage = json!(verdict(&vault, &page, NOW).unwrap().lineage());
    assert_eq!(lineage, json!([{"path": source_of(&page), "body_sha256": sha256(EVIDENCE)}]));
}

#[cfg(unix)]
#[test]
fn g8_a_source_behind_a_link_is_unreadable() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    std::fs::rename(vault.root.join("bronze/article"), vault.outside("moved")).unwrap();
    std::os::unix::fs::symlink(vault.outside("moved"), vault.root.join("bronze/article")).unwrap();
    assert_eq!(codes(&vault, &page), ["lineage.unreadable"]);
}

#[test]
fn evidence_replaced_together_with_its_hash_voids_a_v2_admit() {
    let vault = Vault::new();
    let page = page(&vault, "watering");
    vault.decide(&vault.chair, &day(2), &[vault.admit(&page)]);
    vault.record("rota", "The rota says dusk.\n");
    assert_eq!(codes(&vault, &page), ["authorization.sources-mismatch"]);
}

#[test]
fn a_revoked_source_stays_out_under_any_name_and_any_later_signature() {
    let vault = Vault::new();
    let page = page(&vault, "watering").with("sources", json!([vault.record("copy", EVIDENCE)]));
    vault.put(&page);
    vault.decide(&vault.chair, &day(2), &[revoke_source(EVIDENCE)]);
    vault.decide(&vault.chair, &day(3), &[vault.admit(&page)]);
    assert_eq!(codes(&vault, &page), ["lineage.revoked"]);
}

#[test]
fn a_source_that_does_not_verify_is_not_also_called_other_evidence() {
    let vault = Vault::new();
    let page = page(&vault, "watering");
    vault.decide(&vault.chair, &day(2), &[vault.admit(&page)]);
    assert_eq!(verdict(&vault, &page, NOW).unwrap().lineage()[0].path.as_str(), source_of(&page));
    vault.remove(source_of(&page));
    assert_eq!(codes(&vault, &page), ["lineage.unreadable"]);
    vault.put(&page.with_body("Changed.\n"));
    assert_eq!(codes(&vault, &page), ["lineage.unreadable", "authorization.content-mismatch"]);
}

#[test]
fn changing_a_revoked_record_does_not_free_a_page_with_a_version_1_receipt() {
    let vault = Vault::new();
    let (page, other) = (signed_page(&vault, "watering"), page(&vault, "compost"));
    let other = other.with("sources", json!([vault.record("letter", "Turn it.\n")]));
    vault.put_signed(&other);
    let reasons = |page| verdict(&vault, page, NOW).map_or_else(|out| out.reasons.len(), |_| 0);
    vault.decide(&vault.chair, &day(2), &[revoke_source(EVIDENCE)]);
    build(&vault);
    assert_eq!([&page, &other].map(reasons), [1, 0]);
    vault.record("rota", "Changed.\n");
    assert_eq!((codes(&vault, &page), reasons(&other)), (vec!["lineage.revoked"], 0));

    // If this machine cannot tell what stood there, any such page may be one.
    let seen = vault.files("../state").into_keys().find(|it| it.ends_with("revoked-records.json"));
    vault.write(&seen.unwrap(), "damaged");
    assert_eq!([&page, &other].map(reasons), [1, 1]);
}
