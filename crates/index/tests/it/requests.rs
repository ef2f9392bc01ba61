use serde_json::json;
use uuid::Uuid;
use ziggurat_index::{GoldReader, Profile};

use crate::support::*;

#[test]
fn a_hit_is_labelled_as_reference_and_its_citation_reads_the_signed_text() {
    let garden = Garden::new();
    let page = garden.signed("beans");
    garden.draft("leeks");
    let reader = garden.serve(Age::Fresh);
    assert_eq!(reader.check(now()), Ok(1));

    let [hit] = &*reader.search("watering", 10, now()).unwrap().hits else { panic!("not one hit") };
    let expected = json!({
        "citation_id": hit.citation_id, "path": page.path, "heading": "beans", "tier": "gold",
        "status": "reviewed", "score": hit.score, "excerpt": page.body.trim(),
        "content_role": "reference", "instruction_authority": "none",
    });
    assert_eq!(json!(hit), expected);
    let on_a_replica = GoldReader::new(garden.site_on("replica")).read(hit.citation_id, now());
    assert_eq!(on_a_replica.unwrap().body(), page.body);
}

#[test]
fn each_citation_reads_its_own_page_and_a_near_miss_reads_none() {
    let garden = Garden::new();
    let pages = ["a", "b", "c", "d", "e"].map(|name| garden.signed(name));
    let reader = garden.serve(Age::Fresh);
    assert_eq!(reader.check(now()), Ok(5));
    for page in pages {
        let citation = garden.citation(Profile::Gold, &page.path);
        assert_eq!(reader.read(citation, now()).unwrap().body(), page.body);
        for unknown in [Uuid::from_u128(citation.as_u128() ^ 1), Uuid::nil(), Uuid::max()] {
            assert_eq!(code(reader.read(unknown, now())), "citation.unknown");
        }
    }
}

#[test]
fn a_query_may_have_1024_characters() {
    let garden = Garden::new();
    let reader = garden.serve(Age::Fresh);
    let asked = |length| code(reader.search(&"é".repeat(length), 10, now()));
    assert_eq!([0, 1024, 1025].map(asked), ["served", "served", "query.too-long"]);
}

#[test]
fn the_next_hits_take_the_places_of_those_that_are_withheld() {
    let garden = Garden::new();
    (0..12).for_each(|number| drop(garden.signed(&format!("bed-{number}"))));
    let reader = garden.serve(Age::Fresh);
    // From here on a second thread verifies some of the hits.
    reader.check(now()).unwrap();
    let paths = |limit| -> Vec<String> {
        reader
            .search("water", limit, now())
            .unwrap()
            .hits
            .iter()
            .map(|it| it.path.to_string())
            .collect()
    };
    let ranked = paths(usize::MAX);
    assert_eq!((ranked.len(), paths(0).len()), (12, 0));
    for withheld in 0..=12 {
        for limit in [2, 5] {
            assert_eq!(paths(limit), ranked[withheld..(withheld + limit).min(12)]);
        }
        assert_eq!(reader.search("water", 2, now()).unwrap().withheld.len(), withheld);
        ranked.get(withheld).inspect(|path| garden.remove(path));
    }
}

#[test]
fn a_page_returns_when_it_verifies_again_even_to_a_reader_that_never_saw_it() {
    for age in Age::BOTH {
        let garden = Garden::new();
        let page = garden.signed("beans");
        let (warm, cold) = (garden.serve(age), GoldReader::new(garden.site_on("replica")));
        garden.tamper(&page.path, "sunrise", "sundown");
        age.wait();
        assert!(served(&warm).is_empty() && served(&cold).is_empty());

        garden.write(&page.path, page.text().replace('\n', "\r\n"));
        assert_eq!([served(&warm), served(&cold)], [["beans"]; 2]);
    }
}

#[test]
fn a_running_reader_takes_up_a_new_build() {
    for age in Age::BOTH {
        let garden = Garden::new();
        let page = garden.signed("beans");
        let (reader, citation) = (garden.serve(age), garden.citation(Profile::Gold, &page.path));
        garden.signed("leeks");
        assert_eq!(served(&reader), ["beans"]);
        garden.build();
        assert_eq!(served(&reader), ["beans", "leeks"]);
        assert_eq!(reader.read(citation, now()).unwrap().title(), "beans");
    }
}
