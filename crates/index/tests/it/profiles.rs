use serde_json::json;
use ziggurat_index::{GoldReader, Profile, Reader, record_document};
use ziggurat_testkit::revoke_source;

use crate::support::*;

/// One safe and one private text of each unsigned tier, beside a page. Gives the safe ones' paths.
fn every_tier(garden: &Garden) -> [String; 2] {
    garden.signed("beans");
    let safe = garden.record("letter", "Water the letter.\n");
    let private = garden.record_with("diary", "Water the diary.\n", json!({"pii": "unknown"}));
    garden.proposal("create", "knowledge/diary.md", &private, "Water the diary.\n");
    let id = garden.proposal("create", "knowledge/letter.md", &safe, "Water the draft.\n");
    garden.build();
    [format!(".ziggurat/proposals/{id}.json"), safe]
}

#[test]
fn each_profile_serves_gold_and_the_policy_safe_texts_of_its_own_tier() {
    let garden = Garden::new();
    every_tier(&garden);
    let page = ["gold", "reviewed", "beans", "Water the beans at sunrise.\n"];
    for (profile, expected) in [
        (Profile::Gold, vec![page]),
        (Profile::Review, vec![page, ["silver", "staged", "A draft", "Water the draft.\n"]]),
        (Profile::Evidence, vec![["bronze", "captured", "letter", "Water the letter.\n"], page]),
    ] {
        let reader = Reader::new(garden.site(), profile);
        let hits = reader.find(&ziggurat_index::Search::new("water"), now()).unwrap().hits;
        let mut found: Vec<_> = hits
            .into_iter()
            .map(|it| {
                [
                    it.tier.to_string(),
                    it.status.into(),
                    it.heading,
                    format!("{}\n", it.excerpt.trim_end()),
                ]
            })
            .collect();
        found.sort();
        assert_eq!(found, expected);
    }
}

#[test]
fn g6_the_gold_reader_knows_no_citation_of_another_profile() {
    let garden = Garden::new();
    let [proposal, record] = every_tier(&garden);
    let reader = GoldReader::new(garden.site());
    for (profile, path) in [(Profile::Review, proposal), (Profile::Evidence, record)] {
        assert_eq!(code(reader.read(garden.citation(profile, &path), now())), "citation.unknown");
    }
}

#[test]
fn an_index_holds_no_text() {
    let garden = Garden::new();
    every_tier(&garden);
    for profile in Profile::ALL {
        assert!(!garden.read(&format!(".ziggurat/{profile}-index.json")).contains("Water"));
    }
}

#[test]
fn an_unsigned_text_that_changed_or_became_private_is_withheld() {
    let changes: [fn(&Garden, &str); 2] = [
        |garden, _| {
            drop(garden.record_with("letter", "Water the letter.\n", json!({"pii": "true"})))
        },
        |garden, proposal| garden.tamper(proposal, "the draft", "the weeds"),
    ];
    for (change, keeps_record) in changes.into_iter().zip([false, true]) {
        let garden = Garden::new();
        let [proposal, _] = every_tier(&garden);
        let [review, evidence] =
            [Profile::Review, Profile::Evidence].map(|it| Reader::new(garden.site(), it));
        let found =
            |reader: &Reader| titles(reader.find(&ziggurat_index::Search::new("water"), now()));
        assert_eq!((found(&review).len(), found(&evidence).len()), (2, 2));

        change(&garden, &proposal);
        assert_eq!(found(&review), ["beans"]);
        assert_eq!(found(&evidence).contains(&"letter".into()), keeps_record);
        garden.record("letter", "Water the weeds.\n");
        assert_eq!(found(&evidence), ["beans"]);
    }
}

#[test]
fn a_record_is_searched_by_its_name_and_its_body() {
    let garden = Garden::new();
    let path = garden.record("letter", "Water.\n").parse().unwrap();
    let (record, body) = ziggurat_bronze::read(garden.site().vault(), &path).unwrap();
    let document = record_document(record, body);
    assert_eq!((&*document.title, &*document.body), ("letter", "Water.\n"));
}

#[test]
fn a_revoked_record_and_a_proposal_that_quotes_it_are_in_no_profile() {
    let garden = Garden::new();
    every_tier(&garden);
    let readers = [Profile::Review, Profile::Evidence].map(|it| Reader::new(garden.site(), it));
    let found = || {
        readers
            .each_ref()
            .map(|reader| titles(reader.find(&ziggurat_index::Search::new("water"), now())))
    };
    assert_eq!(found(), [["A draft", "beans"], ["beans", "letter"]]);

    garden.decide(&garden.chair, &day(2), &[revoke_source("Water the letter.\n")]);
    assert_eq!(found(), [["beans"], ["beans"]]);
    garden.build();
    assert_eq!(found(), [["beans"], ["beans"]]);
    assert!(!garden.read(".ziggurat/evidence-index.json").contains("letter"));
}
