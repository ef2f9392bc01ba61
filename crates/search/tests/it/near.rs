//! A word that matches nothing gets a second chance.

use ziggurat_search::{Query, excerpt};

use crate::support::{Cache, Pages, hits, ids, padding, places};

#[test]
fn a_typo_a_prefix_a_part_and_an_attached_word_find_their_page() {
    let cases: [(&str, &[&str]); 9] = [
        ("Kubernetes", &["kuberentes", "kubernets", "jubernetes", "kube", "kube*", "ku*"]),
        ("Irrigation", &["irigation", "irrigaton", "irriga*"]),
        ("Die Heizkostenabrechnung", &["heizkosten", "abrechnung", "kosten"]),
        ("Das Gartenhaus", &["haus", "gartenhäuser", "gartenhausdach"]),
        ("השולחן בגינה", &["שולחן", "שולחנות", "גינה", "הגינה"]),
        ("מפתח", &["המפתח", "והמפתח"]),
        ("L'arrosage", &["arrosage", "arroser", "d'arroser"]),
        ("Instalarlo", &["instalar", "instalado"]),
        ("Reuniones", &["reunión"]),
    ];
    let pages = Pages::new(&cases.map(|(page, _)| page));
    for (place, (_, queries)) in cases.iter().enumerate() {
        queries.iter().for_each(|query| assert_eq!(pages.found(query), [place], "{query}"));
    }
}

#[test]
fn identifiers_numbers_and_short_words_are_never_corrected() {
    let pages = Pages::new(&["12345678 deadbeef01 parseheaders HTTPX sha256 train cart"]);
    for query in
        ["12345679", "1234567", "deadbeef02", "parseHeadres", "HTTPZ", "sha257", "rain", "cars"]
    {
        assert_eq!(pages.found(query), [0; 0], "{query}");
    }
}

#[test]
fn a_word_that_matches_is_not_widened_unless_it_ends_in_a_star() {
    let pages =
        Pages::new(&["Kubernetes, Kubernetes, kubelet.", &format!("{} kube", padding(3_000))]);
    assert_eq!(pages.found("kube"), [1]);
    assert_eq!(pages.found("**kube**"), [1]);
    assert_eq!(pages.found("kube*"), [1, 0]);
}

#[test]
fn a_near_match_helps_a_page_and_ranks_below_every_exact_match() {
    let faint = format!("{} cluster", padding(3_000));
    let pages =
        Pages::new(&["Kubernetes, Kubernetes.", &faint, "Cluster plan.", "Cluster Kubernetes."]);
    assert_eq!(pages.found("kuberentes cluster"), [3, 2, 1, 0]);
}

#[test]
fn the_words_of_a_dropped_document_stand_in_for_nothing() {
    let mut bodies = vec!["Kubernetis.", "Kuberentes."];
    bodies.extend(["Other."; 8]);
    let (pages, cache) = (Pages::new(&bodies), Cache::new());
    pages.sync(&cache, &pages.ids());
    let index = pages.sync(&cache, &ids((0..10).filter(|&place| place != 1)));
    assert_eq!(places(&hits(&index, "kuberentes")), [0]);
}

#[test]
fn the_excerpt_shows_the_word_that_was_nearly_typed() {
    let body = format!("{} We run Kubernetes here. {}", padding(2_000), padding(2_000));
    let query = Pages::new(&[&body]).index().prepare(Query::new("kuberentes")).unwrap();
    assert!(excerpt(&query, &body, 80).contains("Kubernetes"));
}
