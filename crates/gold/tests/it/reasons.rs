//! What a verdict tells those who must mend a page.

use ziggurat_gold::Requirement;
use ziggurat_testkit::{Vault, revoke};

use crate::support::*;

#[test]
fn a_page_that_calls_itself_reviewed_only_awaits_a_signature() {
    let vault = Vault::new();
    let page = page(&vault, "watering");
    let rejection = verdict(&vault, &page, NOW).unwrap_err();
    assert_eq!(rejection.reasons.codes(), ["authorization.receipt-unreadable"]);
    assert!(rejection.awaits_signature());

    vault.decide(&vault.chair, &day(2), &[revoke(&page.path)]);
    let revoked = verdict(&vault, &page, NOW).unwrap_err();
    assert!(revoked.is_cured_by_signing() && !revoked.awaits_signature());
}

#[test]
fn a_rejection_names_its_page_and_each_code() {
    let vault = Vault::new();
    let page = page(&vault, "watering").with("pii", "true");
    vault.put(&page);
    let rejection = verdict(&vault, &page, NOW).unwrap_err();
    let expected =
        "knowledge/watering.md is not admitted: gold.pii, authorization.receipt-unreadable";
    assert_eq!(
        (&*rejection.to_string(), &*rejection.reasons[0].code.to_string()),
        (expected, "gold.pii")
    );
    assert!(!rejection.awaits_signature());
    assert!(
        Requirement::NoPersonalData.is_authors_choice() && !Requirement::Signed.is_authors_choice()
    );
}
