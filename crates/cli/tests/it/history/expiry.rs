use serde_json::json;
use ziggurat_testkit::{Key, ReceiptV3, days_ago};

use super::*;

#[test]
fn expiry_is_counted_by_build_and_status_and_a_renewal_lists_titles_instead_of_texts() {
    let (vault, ziggurat) = crate::setup();
    let clerk = Key::of("clerk");
    let policy = vault.trust_with_history(&[&vault.chair, &clerk]).set("threshold", 2);
    vault.write("config/trust.yaml", policy.text());
    for (name, chairs_age, clerks_age) in [("expired", 100, 100), ("soon", 1, 80), ("fresh", 1, 1)]
    {
        let at = days_ago(200);
        let page =
            vault.page(name, "The body.\n").with("reviewed_at", &*at).with("last_verified", &*at);
        vault.put(&page);
        for (key, age) in [(&vault.chair, chairs_age), (&clerk, clerks_age)] {
            vault.put_v3(&ReceiptV3::new(
                &vault.id,
                key,
                &days_ago(age),
                &[],
                &[vault.admit(&page)],
            ));
        }
    }
    assert!(
        ziggurat
            .run(&["build"])
            .ok()
            .stdout
            .contains("Expired: 1 page. Expiring within 14 days: 1.")
    );
    for command in ["build", "status"] {
        let result = ziggurat.json(&[command]);
        assert_eq!((&result["expired"], &result["expiring_soon"]), (&json!(1), &json!(1)));
    }
    assert_eq!(attention(&ziggurat, "expired")["details"], json!(["yet to sign: chair, clerk"]));
    assert_eq!(attention(&ziggurat, "near-expiry")["details"], json!(["yet to sign: clerk"]));

    let shown = ziggurat.run(&["request", "--reviewer", "clerk", "--expiring", "14"]).ok().stderr;
    assert!(shown.contains("knowledge/soon.md") && shown.contains(&days_ago(100)[..10]), "{shown}");
    assert!(!shown.contains("The body.") && !shown.contains("fresh"), "{shown}");
    let named = ziggurat.run(&["request", "--reviewer", "clerk", "knowledge/soon.md"]).ok().stderr;
    assert!(named.contains("The body."));
}
