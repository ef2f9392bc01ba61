//! Projects, listings, names and the counts behind notices.

use serde_json::json;
use ziggurat_index::{Freshness, GoldReader, Listing, Search};
use ziggurat_testkit::{Page, revoke, settle};

use crate::support::*;

fn sign(garden: &Garden, name: &str, field: &str, value: serde_json::Value) -> Page {
    let page = garden.draft(name).with("schema_version", 2).with(field, value);
    garden.put_signed(&page);
    page
}

/// A page for all, one to give always, and one for each of two projects.
fn projects() -> Garden {
    let garden = Garden::new();
    garden.signed("all");
    sign(&garden, "always", "always", json!(true));
    sign(&garden, "pay", "projects", json!(["Payments"]));
    sign(&garden, "web", "projects", json!(["web"]));
    garden.build();
    garden
}

/// One reader with the caches of the build, and one that has to do without.
fn readers(garden: &Garden) -> [GoldReader; 2] {
    [garden.site(), garden.site_on("uncached")].map(GoldReader::new)
}

fn listed(reader: &GoldReader, listing: Listing) -> (Vec<String>, usize) {
    let list = reader.list(&listing, now()).unwrap();
    (list.pages.iter().map(|page| page.title().into()).collect(), list.remaining)
}

#[test]
fn a_project_leaves_out_the_pages_of_others_and_the_next_take_their_place() {
    let garden = projects();
    let reader = GoldReader::new(garden.site());
    let found = |search: Search| titles(reader.find(&search, now()));
    assert_eq!(found(Search::new("water")).len(), 4);
    assert_eq!(
        found(Search::new("water web").project(Some("payments")).limit(3)),
        ["all", "always", "pay"]
    );

    garden.tamper("knowledge/web.md", "\"web\"]", "\"payments\"]");
    assert_eq!(found(Search::new("water web").project(Some("payments"))), ["all", "always", "pay"]);
}

#[test]
fn a_listing_goes_by_path_counts_the_rest_and_has_only_what_verifies_now() {
    let garden = projects();
    let (readers, payments) = (readers(&garden), Listing::new(9).project(Some("payments")));
    for reader in &readers {
        assert_eq!(listed(reader, Listing::new(1)), (vec!["all".into()], 3));
        assert_eq!(
            listed(reader, Listing::new(1).after("knowledge/always.md")),
            (vec!["pay".into()], 1)
        );
        assert_eq!(listed(reader, payments.always(true)).0, ["always"]);
        assert_eq!(listed(reader, payments.always(false)).0, ["all", "pay"]);
        assert_eq!(listed(reader, payments.shared(false)).0, ["pay"]);
    }
    garden.decide(&garden.chair, &day(2), &[revoke("knowledge/always.md")]);
    garden.tamper("knowledge/pay.md", "sunrise", "sundown");
    for reader in &readers {
        assert_eq!(listed(reader, payments).0, ["all"]);
        assert_eq!(reader.list(&payments, now()).unwrap().withheld, 2);
    }
}

#[test]
fn a_page_is_read_by_its_path_or_by_a_name_that_no_other_served_page_has() {
    let garden = Garden::new();
    let titled = |name, title| {
        let page = garden.draft(name).with("title", title);
        garden.put_signed(&page);
        page
    };
    titled("sowing-dates-0123456789ab", "When to sow");
    titled("shed-0123456789ab", "Shed");
    let twin = titled("shed-ba9876543210", "Shed");
    garden.draft("unsigned");
    let reader = garden.serve(Age::Fresh);
    let read = |name| reader.read_named(name, None, now());

    for name in [
        "knowledge/sowing-dates-0123456789ab.md",
        "when TO sow",
        "Sowing dates.md",
        "[[Sowing dates|here]]",
    ] {
        assert_eq!(read(name).unwrap().title(), "When to sow", "{name}");
    }
    for name in
        ["shed", "sowing", "unsigned", "knowledge/unsigned.md", source_of(&twin), "../x", ""]
    {
        assert_eq!(code(read(name)), "citation.unknown", "{name}");
    }
    garden.tamper(&twin.path, "\"Shed\"", "\"When to sow\"");
    assert_eq!(code(read(&twin.path)), "citation.withheld");
    assert_eq!([code(read("shed")), code(read("When to sow"))], ["served"; 2]);
}

#[test]
fn pages_that_expire_are_counted_before_and_after_a_build_drops_them() {
    let garden = Garden::new();
    garden.signed("beans");
    garden.draft("unsigned");
    for (name, due) in [("past", 10), ("soon", 25)] {
        garden.put_signed(&garden.draft(name).with("review_after", day(due)));
    }
    garden.build();
    for reader in readers(&garden) {
        let counts = |day_number| {
            let Freshness { expired, expiring_soon, behind_receipts, .. } =
                reader.freshness(None, day(day_number).parse().unwrap()).unwrap();
            (expired, expiring_soon, behind_receipts)
        };
        assert_eq!([counts(20), counts(26)], [(1, 1, false), (2, 0, false)]);
    }
}

#[test]
fn the_index_is_behind_from_a_new_receipt_until_the_next_build() {
    let garden = projects();
    let is_behind = |reader: &GoldReader| {
        let answer = reader.find(&Search::new("water").with_freshness(), now()).unwrap();
        assert_eq!(answer.freshness, reader.freshness(None, now()).ok());
        answer.freshness.unwrap().behind_receipts
    };
    let running = GoldReader::new(garden.site());
    assert!(!is_behind(&running));
    settle();
    garden.signed("beans");
    assert!(is_behind(&running) && readers(&garden).iter().all(is_behind));
    garden.build();
    assert!(!is_behind(&running) && !readers(&garden).iter().any(is_behind));
}
