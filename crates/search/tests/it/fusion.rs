use ziggurat_search::{Error, Excerpter, Query, ScoredDocument, Vectors};

use crate::model::{Model, vector};
use crate::support::{Cache, Pages, ids, padding, places};

fn search_with(
    index: &ziggurat_search::Index,
    query: &Query,
    vectors: &Vectors,
    vector: &[f32],
    limit: usize,
) -> Result<Vec<ScoredDocument>, Error> {
    index.search_compared(query, &vectors.compare(&[vector])?, limit)
}

fn vectors(pages: &Pages) -> Vectors {
    Model::new().sync(&Cache::new(), pages, &pages.ids()).unwrap()
}

fn fused(pages: &Pages, query: &str) -> Vec<ScoredDocument> {
    search_with(&pages.index(), &Query::new(query), &vectors(pages), &vector(query), 10).unwrap()
}

#[test]
fn a_page_in_other_words_is_found_with_its_passage() {
    let body = format!("{}\n# Garage\nThe car needs oil.\n{}", padding(5_000), padding(600));
    let pages = Pages::new(&["The dog barks.", "More rain.", &body]);
    assert!(pages.found("vehicle").is_empty());
    let hits = fused(&pages, "vehicle");
    assert_eq!(places(&hits), [2]);
    assert!(
        Excerpter::new(&body)
            .best(&Query::new("vehicle"), hits[0].passage, 700)
            .text
            .contains("The car needs oil.")
    );
}

#[test]
fn meaning_decides_between_equal_words_and_words_beat_meaning_alone() {
    let pages = Pages::new(&["The car.", "Wash the dog.", "Wash the car."]);
    assert_eq!(places(&fused(&pages, "wash vehicle")), [2, 1, 0]);
}

#[test]
fn meaning_does_not_overrule_an_identifier_or_a_phrase() {
    let pages = Pages::new(&["OPS-43 vehicle, 42 wine red", "OPS-42 puppy, red wine"]);
    assert_eq!(places(&fused(&pages, "OPS-42 vehicle")), [1, 0]);
    assert_eq!(places(&fused(&pages, "\"red wine\" vehicle")), [1, 0]);
}

#[test]
fn filler_and_far_subjects_find_nothing() {
    let pages = Pages::new(&["It is the car.", "What a day."]);
    assert!(fused(&pages, "what is it").is_empty());
    assert!(fused(&pages, "what is the weather").is_empty());
}

#[test]
fn only_documents_of_the_index_are_returned_with_or_without_vectors() {
    let pages = Pages::new(&["The car.", "A car.", "One vehicle."]);
    let cache = Cache::new();
    let vectors = Model::new().sync(&cache, &pages, &ids([0, 1])).unwrap();
    let index = pages.sync(&cache, &ids([1, 2]));
    let hits = search_with(&index, &Query::new("vehicle"), &vectors, &vector("vehicle"), 10);
    assert_eq!(places(&hits.unwrap()), [2, 1]);
}

#[test]
fn a_nonsense_query_vector_is_an_error() {
    let pages = Pages::new(&["The car."]);
    let (index, vectors) = (pages.index(), vectors(&pages));
    for nonsense in [&[][..], &[1.0; 3], &[0.0; 4], &[f32::NAN; 4], &[f32::INFINITY; 4]] {
        let outcome = search_with(&index, &Query::new("car"), &vectors, nonsense, 10);
        assert!(matches!(outcome, Err(Error::BadVector(_))), "{nonsense:?}");
    }
}

#[test]
fn the_few_pages_that_are_embedded_do_not_pass_better_matches_that_are_not() {
    let faint = format!("A car. {} Wash.", padding(400));
    let pages =
        Pages::new(&[&faint, "Wash the vehicle.", "Wash it.", "Other.", "Other.", "Other."]);
    let vectors = Model::new().sync(&Cache::new(), &pages, &ids([0])).unwrap();
    let query = "wash vehicle";
    let hits = search_with(&pages.index(), &Query::new(query), &vectors, &vector(query), 10);
    assert_eq!(places(&hits.unwrap()), [1, 2, 0]);
}

#[test]
fn an_english_model_is_not_asked_about_other_languages() {
    assert!(Vectors::can_rank("all-minilm", &Query::new("where is the café")));
    for query in ["東京の天気", "где машина", "wo ist das Auto und wer hat es"].map(Query::new)
    {
        assert!(!Vectors::can_rank("all-minilm", &query) && Vectors::can_rank("other", &query));
    }
}
