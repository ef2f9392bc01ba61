use crate::support::{Pages, assert_first, padding};

#[test]
fn a_title_outranks_a_heading_and_a_heading_the_text() {
    let pages = Pages::titled(&[
        ("Shed notes", "## Tools list\n\nTurn compost weekly."),
        ("Yard notes", "## Compost heap\n\nTurn soil weekly."),
        ("Compost notes", "## Tools list\n\nTurn soil weekly."),
        ("Pond notes", "## Tools list\n\nTurn soil weekly."),
    ]);
    assert_eq!(pages.found("compost"), [2, 1, 0]);
}

#[test]
fn a_comment_in_a_code_block_is_no_heading() {
    assert_first("backup", "# backup\n\n```\nrun\n```", &["run\n\n```\n# backup\n```"]);
}

#[test]
fn words_in_one_passage_outrank_the_same_words_far_apart() {
    let gap = padding(9_000);
    assert_first(
        "boiler pressure",
        &format!("Boiler pressure. {gap}"),
        &[&format!("Boiler. {gap} pressure.")],
    );
}

#[test]
fn the_end_of_the_longest_page_is_found_and_the_page_comes_once() {
    let long = format!("The key. {}The spare key is under the geranium.", padding(4 << 20));
    let pages = Pages::new(&["A key, a lock.", "Spare parts.", "Repot the geranium.", &long]);
    let found = pages.found("spare key geranium");
    assert_eq!((found[0], found.len()), (3, 4));
}

#[test]
fn other_forms_of_a_word_match() {
    let pages = Pages::new(&["A waterfall.", "She watered the tomato.", "Ada's studies."]);
    assert_eq!(pages.found("watering tomatoes"), [1]);
    assert_eq!(pages.found("ada"), [2]);
    assert_eq!(pages.found("studying"), [2]);
}

#[test]
fn an_exact_identifier_ranks_first() {
    let cases: [(&str, &[&str]); 10] = [
        ("3.14.2", &["3.14.1 3.14.3 2.14.2", "2.14.3", "3.14.2.1", "3 14 2 3 14 2"]),
        ("OPS-42", &["OPS-421 OPS-4 42", "# OPS 42\n\nops 42 ops 42", "DEVOPS-42"]),
        ("@acme/ui", &["Acme UI, acme ui", "@acme/ui-kit", "@acme/api @other/ui"]),
        ("C#", &["C C C", "C++ and F#"]),
        ("C++", &["C C C", "C#"]),
        (".NET", &["net net net"]),
        ("--force", &["force force"]),
        ("snake_case", &["snake case snake case", "snake-case", "snakeCase"]),
        ("camelCase", &["camel case camel case", "camel_case", "camelCases"]),
        ("std::fs::File", &["std::fs::read File", "std fs file"]),
    ];
    for (identifier, near_misses) in cases {
        let wanted = format!("{} See (`{identifier}`), once.", padding(6_000));
        assert_first(identifier, &wanted, near_misses);
        assert_first(&format!("what about {identifier}?"), &wanted, near_misses);
    }
}

#[test]
fn an_identifier_outweighs_the_other_words_of_a_question() {
    let near_misses = ["Status of OPS-43: 42 hosts done.", "OPS-41 closed."];
    assert_first("what is the status of OPS-42", "We closed OPS-42 on Monday.", &near_misses);
}

#[test]
fn an_identifier_is_found_inside_a_longer_one() {
    assert_first("OPS-42", "https://tracker.example/browse/OPS-42", &["OPS-43 has 42 notes"]);
    assert_first("3.14.2", "python-3.14.2.tar.gz", &["2.14.3", "3.14.1"]);
    assert_first("3.14.2", "Upgrade to v3.14.2 soon.", &["3.14.2.1"]);
}

#[test]
fn the_parts_of_an_identifier_match_both_ways() {
    let pages = Pages::new(&["parseHTTPHeader", "max_retry_count", "@acme/ui", "e-mail", "GitHub"]);
    for (query, page) in
        [("http header", 0), ("retries", 1), ("acme", 2), ("email", 3), ("github", 4)]
    {
        assert_eq!(pages.found(query), [page], "{query}");
    }
    let prose = Pages::new(&["The user name.", "A retry count."]);
    assert_eq!(prose.found("getUserName"), [0]);
    assert_eq!(prose.found("max_retry_count"), [1]);
}

#[test]
fn quotes_favour_the_phrase_and_keep_the_rest() {
    let phrase = format!("{} The state of\nthe art.", padding(2_000));
    let pages = Pages::new(&["Art of the state. State art, state art.", &phrase]);
    assert_eq!(pages.found("state of the art"), [0, 1]);
    assert_eq!(pages.found("\"state of the art\""), [1, 0]);
    assert_eq!(pages.found("“state of the art”"), [1, 0]);
}

#[test]
fn filler_alone_finds_nothing() {
    let pages = Pages::new(&["What is it that we will do about the roses? It isn't Ada's turn."]);
    for query in
        ["what is the capital of Peru?", "WHAT IS IT", "who's willing?", "isn't it", "the", ""]
    {
        assert!(pages.found(query).is_empty(), "{query}");
    }
}

#[test]
fn filler_that_is_meant_is_found() {
    let pages =
        Pages::new(&["Not to be, or be it so.", "To be or not to be.", "Ask IT.", "Sow in May."]);
    assert_eq!(pages.found("\"to be or not to be\""), [1]);
    assert_eq!(pages.found("who is in IT"), [2]);
    assert_eq!(pages.found("what about May"), [3]);
    assert!(pages.found("May I?").is_empty());
}

#[test]
fn operators_are_plain_text() {
    let pages = Pages::new(&["Roses.", "Tulips."]);
    for query in
        ["\"roses", "roses AND (", "title:roses", "-roses", "roses*", "roses^2 [", "\"\" roses"]
    {
        assert_eq!(pages.found(query), [0], "{query}");
    }
}

#[test]
fn ties_go_by_id() {
    assert_eq!(Pages::new(&["same"; 300]).found("same"), Vec::from_iter(0..300));
}
