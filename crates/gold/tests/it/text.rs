//! The last step: from an admitted page to the text that is served.

use proptest::prelude::*;
use serde_json::json;
use ziggurat_gold::Page;
use ziggurat_loader::VaultSnapshot;
use ziggurat_testkit::Vault;

use crate::support::*;

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn only_the_signed_body_becomes_gold_text(added in "[ -~\n]{1,8}", at in 0..17_usize) {
        let vault = Vault::new();
        let page = signed_page(&vault, "watering");
        let gold = verdict(&vault, &page, NOW).unwrap();
        let mut body = page.body.clone();
        body.insert_str(at, &added);
        prop_assert!(gold.clone().text(page.with_body(&body).text().as_bytes()).is_none());
        let text = gold.text(page.text().as_bytes()).unwrap();
        prop_assert_eq!((text.title(), text.body()), ("watering", &*page.body));
    }
}

/// A cache holds pages without their bodies, so it could pair a signed digest with other fields.
#[test]
fn a_cached_page_with_forged_fields_gives_no_text() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    let cached = json!(parsed(&page).page()).to_string();
    let forged: Page = serde_json::from_str(&cached.replace("concept", "order")).unwrap();
    assert_ne!(forged, *parsed(&page).page());
    let gold = VaultSnapshot::take(&site(&vault)).unwrap().admit(&forged, time(NOW)).unwrap();
    for file in [page.text(), page.with("type", "order").text()] {
        assert!(gold.clone().text(file.as_bytes()).is_none());
    }
}
