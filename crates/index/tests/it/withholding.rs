//! While a reader runs, a page that stops passing a rule is out at the very next request.

use ziggurat_index::{GoldReader, Profile};
use ziggurat_testkit::{Page, revoke, revoke_source};

use crate::support::*;

/// Checks that `change` takes out the page `beans` alone, whichever request comes first.
fn takes_out(change: impl Fn(&Garden, &Page)) {
    for age in Age::BOTH {
        let garden = Garden::new();
        let [page, _] = ["beans", "leeks"].map(|name| garden.signed(name));
        let (searching, reading) = (garden.serve(age), GoldReader::new(garden.site()));
        let citation = garden.citation(Profile::Gold, &page.path);
        assert_eq!(reading.read(citation, now()).unwrap().body(), page.body);

        change(&garden, &page);
        assert_eq!(code(reading.read(citation, now())), "citation.withheld", "{age:?}");
        for _ in 0..2 {
            let answer = searching.search("water", 20, now()).unwrap();
            assert_eq!(answer.withheld, [page.path.parse().unwrap()], "{age:?}");
            assert_eq!(titles(Ok(answer)), ["leeks"]);
            age.wait();
        }
    }
}

#[test]
fn g1_an_edit_takes_a_page_out_even_with_the_same_size_and_mtime() {
    takes_out(|garden, page| garden.tamper(&page.path, "sunrise", "sundown"));
}

#[test]
fn g1_an_edit_of_its_frontmatter_takes_a_page_out() {
    takes_out(|garden, page| garden.tamper(&page.path, "shared", "SHARED"));
}

#[test]
fn g1_an_edit_of_its_source_takes_a_page_out() {
    takes_out(|garden, page| garden.tamper(source_of(page), "Evidence", "EVIDENCE"));
}

#[test]
fn g1_a_source_replaced_together_with_its_hash_takes_a_page_out() {
    takes_out(|garden, _| drop(garden.record("beans", "Other evidence.\n")));
}

#[test]
fn g1_deleting_its_receipt_takes_a_page_out() {
    takes_out(|garden, page| garden.remove(&page.receipt_v1_path()));
}

#[test]
fn g1_a_new_contradiction_takes_a_page_out() {
    takes_out(|garden, page| {
        drop(garden.proposal("contradict", &page.path, source_of(page), "No.\n"))
    });
}

#[test]
fn g1_a_new_revocation_of_it_or_its_source_takes_a_page_out() {
    takes_out(|garden, page| drop(garden.decide(&garden.chair, &day(2), &[revoke(&page.path)])));
    let of_source = [revoke_source("Evidence for beans.\n")];
    takes_out(|garden, _| drop(garden.decide(&garden.chair, &day(2), &of_source)));
}

#[test]
fn a_version_signed_since_the_build_waits_for_the_next() {
    takes_out(|garden, page| garden.put_signed(&page.with_body("Water at dusk.\n")));
}

#[test]
fn a_lone_carriage_return_keeps_the_receipt_but_waits_for_the_next_build() {
    takes_out(|garden, page| garden.tamper(&page.path, "sunrise.\n", "sunrise.\r"));
}

#[test]
fn g1_passing_its_expiry_takes_a_page_out() {
    for age in Age::BOTH {
        let garden = Garden::new();
        garden.signed("leeks");
        garden.put_signed(&garden.draft("beans").with("review_after", day(25)));
        let reader = garden.serve(age);
        let after = |days| titles(reader.search("water", 20, now().plus_days(days)));
        assert_eq!([after(4), after(5), after(90)], [&["beans", "leeks"][..], &["leeks"], &[]]);
    }
}

#[test]
fn g1_a_receipt_rewritten_in_place_is_weighed_again_when_a_hit_rests_on_it() {
    for still_admits in [false, true] {
        let garden = Garden::new();
        let page = garden.draft("beans");
        let path = garden.decide(&garden.chair, &day(2), &[garden.admit(&page)]);
        let (searching, reading) = (garden.serve(Age::Settled), GoldReader::new(garden.site()));
        let citation = garden.citation(Profile::Gold, &page.path);
        reading.read(citation, now()).unwrap();

        let decisions = still_admits.then(|| garden.admit(&page));
        let receipt = garden.receipt(&garden.chair, &day(3), decisions.as_slice());
        garden.write(&path, &receipt);
        garden.write(&format!("{path}.sig"), garden.chair.sign(receipt.as_bytes()));
        assert_eq!(served(&searching).len(), usize::from(still_admits));
        assert_eq!(reading.read(citation, now()).is_ok(), still_admits);
    }
}

#[test]
fn a_proposal_rewritten_in_place_is_noticed_at_the_next_build() {
    let garden = Garden::new();
    let page = garden.signed("beans");
    let id = garden.proposal("contradict", "knowledge/other.md", source_of(&page), "No.\n");
    let (reader, index) = (garden.serve(Age::Settled), garden.read(GOLD_INDEX));
    garden.tamper(&format!(".ziggurat/proposals/{id}.json"), "knowledge/other", "knowledge/beans");
    garden.write(GOLD_INDEX, index);
    assert!(served(&reader).is_empty());
}

#[test]
fn g9_a_version_that_a_reader_served_cannot_be_rolled_back() {
    for by_search in [true, false] {
        let garden = Garden::new();
        let old = garden.signed("beans");
        garden.put_signed(&old.with_body("Water at dusk.\n").with("last_verified", day(5)));
        garden.build_on(&garden.site_on("elsewhere")).unwrap();
        let reader = GoldReader::new(garden.site());
        if by_search {
            assert_eq!(served(&reader), ["beans"]);
        } else {
            reader.read(garden.citation(Profile::Gold, &old.path), now()).unwrap();
        }
        garden.put_signed(&old);
        assert_eq!(garden.build_on(&garden.site_on("new")).unwrap().gold_chunks, 1);
        assert!(served(&reader).is_empty() && served(&GoldReader::new(garden.site())).is_empty());
    }
}
