use ziggurat_search::{Query, excerpt};

use crate::support::padding;

/// The decoys come first, so that they win any tie.
#[track_caller]
fn assert_shows(query: &str, wanted: &str, decoys: &[&str]) {
    let gap = format!("\n\n{}", padding(600));
    let body = format!("{gap}{}{gap}{wanted}{gap}", decoys.join(&gap));
    let shown = excerpt(&Query::new(query), &body, 120);
    assert!(shown.starts_with(wanted), "{query} showed {shown}");
}

#[test]
fn the_excerpt_begins_at_the_sentence_with_the_most_of_the_query() {
    assert_shows(
        "boiler pressure",
        "Keep the boiler at low pressure.",
        &["Boiler, boiler, boiler.", "Pressure."],
    );
}

#[test]
fn other_forms_of_a_word_are_shown() {
    assert_shows("studies", "We study it.", &["A studio.", "A student."]);
    assert_shows("make", "On making jam.", &["Mako sharks."]);
    assert_shows("cat", "Two cats.", &["A category.", "Concatenate."]);
    assert_shows("header", "Call parseHeader now.", &["Head on."]);
    assert_shows("книга", "Нет книги.", &["Книжный шкаф."]);
}

#[test]
fn a_literal_is_preferred_to_its_parts() {
    assert_shows("OPS-42", "Fixed in ops-42.", &["OPS has 42.", "OPS-421 42."]);
    assert_shows("\"red wine\"", "Some red\nwine.", &["Wine is red."]);
    assert_shows("C#", "Written in C#.", &["Written in C."]);
}

#[test]
fn folded_text_is_shown_as_it_was_written() {
    let shrinks = "ＷＩＤＥ é ".repeat(200);
    assert_shows("cafe strasse", "Das CAFÉ an der Straße.", &[&shrinks]);
    assert_shows("東京都", "来週は東京都に行きます。", &[&"京都の話。".repeat(200)]);
    assert_shows("한글", "한글을 배웁니다.", &[&"하늘이 맑다. ".repeat(200)]);
}

#[test]
fn the_end_of_the_longest_page_is_shown() {
    let body = format!("A key. {}The spare key is under the geranium.", padding(4 << 20));
    assert_eq!(
        excerpt(&Query::new("spare keys"), &body, 200),
        "The spare key is under the geranium."
    );
}

#[test]
fn with_no_match_the_beginning_is_shown_in_whole_words() {
    assert_eq!(excerpt(&Query::new("absent"), &padding(600), 15), "Lorem ipsum");
}
