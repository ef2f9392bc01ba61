use proptest::prelude::*;
use serde_json::{Value, json};
use ziggurat_gold::{PageFields, PageText};
use ziggurat_testkit::{Page, Vault, sha256};

use crate::support::*;

/// Another valid value for each signed field but `schema_version`, which has none.
fn other_values() -> Value {
    json!({
        "title": "Other", "type": "entity", "sources": [], "confidence": "low", "status": "draft",
        "retrieval_eligible": false, "pii": "true", "sensitivity": "internal", "visibility": "board",
        "egress": null, "reviewed_by": "clerk", "reviewed_at": "2026-01-01T00:00:00.000Z",
        "last_verified": "2026-01-02", "review_after": "2030-01-01", "resolved_proposals": ["an ID"],
    })
}

/// The test kit writes strings as JSON, in which YAML reads a few raw characters otherwise.
fn field() -> impl Strategy<Value = String> {
    let characters: Vec<char> =
        "aZ 1:#'\"\\/[{&*-\n\r\t\u{1}éß漢😀\u{A0}\u{202E}".chars().collect();
    prop::collection::vec(prop::sample::select(characters), 1..8).prop_map(String::from_iter)
}

fn any_page() -> impl Strategy<Value = Page> {
    let pieces =
        &["a", "é😀", "\"\\", "\n", "\r", "\r\n", "---\n", "\u{0}\u{7F}\u{2028}\u{FEFF}"][..];
    let body = prop::collection::vec(prop::sample::select(pieces), 0..10);
    let changes: Vec<_> = other_values().as_object().unwrap().clone().into_iter().collect();
    let changes = prop::sample::subsequence(changes, 0..=15);
    (field(), prop::collection::vec(field(), 0..3), body, changes).prop_map(
        |(text, list, body, changes)| {
            let page = Page::new("a", &body.concat(), &[])
                .with("reviewed_at", &*text)
                .with("last_verified", ());
            let page = page.with("title", text).with("sources", list);
            changes.into_iter().fold(page, |page, (field, value)| page.with(&field, value))
        },
    )
}

#[test]
fn editing_any_signed_field_or_the_body_shuts_the_page_out() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    let others = other_values();
    let edits = others.as_object().unwrap().iter().map(|(field, to)| page.with(field, to.clone()));
    for edited in edits.chain([page.with_body("Water at sunrise. \n")]) {
        vault.put(&edited);
        assert!(codes(&vault, &page).contains(&"authorization.content-mismatch"), "{edited:?}");
    }
}

#[test]
fn a_page_and_its_receipt_copied_to_another_name_are_out() {
    let vault = Vault::new();
    let page = signed_page(&vault, "watering");
    let copy = Page { path: "knowledge/copy.md".into(), ..page.clone() };
    vault.put(&copy);
    vault.write(&copy.receipt_v1_path(), vault.read(&page.receipt_v1_path()));
    let expected = ["authorization.target-mismatch", "authorization.content-mismatch"];
    assert_eq!(codes(&vault, &copy), expected);
}

#[test]
fn a_lone_carriage_return_keeps_the_digest_but_not_the_pinned_body() {
    let with_ends = |end| {
        parsed(
            &Page::new("a", &format!("One{end}two\n"), &[])
                .with("reviewed_at", ())
                .with("last_verified", ()),
        )
    };
    let [lf, crlf, cr] = ["\n", "\r\n", "\r"].map(with_ends);
    assert_eq!(lf, crlf);
    assert_eq!((cr.body(), cr.page().digest()), ("One\ntwo\n", lf.page().digest()));
    let hashes = |text: &PageText| {
        [text.page().body_sha256(), text.page().pinned_body_sha256()].map(|it| it.to_string())
    };
    assert_eq!(hashes(&lf), ["One\ntwo\n", "One\ntwo\n"].map(sha256));
    assert_eq!(hashes(&cr), ["One\ntwo\n", "One\rtwo\n"].map(sha256));
}

#[test]
fn a_draft_is_written_with_the_most_private_settings() {
    let file = PageFields::draft("A".into(), "concept".into(), Vec::new()).above("Body.\n");
    let lines = [
        "sources: []",
        "status: draft",
        "retrieval_eligible: false",
        "pii: \"unknown\"",
        "sensitivity: restricted",
        "egress: local-only",
    ];
    assert!(lines.iter().all(|line| file.lines().any(|it| it == *line)), "{file}");
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn any_page_has_the_digest_that_a_second_implementation_gives_it(page in any_page()) {
        let text = parsed(&page);
        prop_assert_eq!(text.page().digest().to_string(), page.digest());
        let whole_file = page.text().replace("\r\n", "\n").replace('\r', "\n");
        prop_assert_eq!(text.page().file_sha256().to_string(), sha256(whole_file));

        let shown = PageText::parse(text.page().path().clone(), text.signed_text().as_bytes());
        prop_assert_eq!(shown.unwrap().page().digest(), text.page().digest(), "a reviewer sees all of it");
    }
}
