//! Long queries, and the judgement of whether a hit is relevant.

use ziggurat_search::{Query, Relevance};

use crate::support::{Pages, assert_first};

const NOTES: [(&str, &str); 3] = [
    ("Deploying the shop", "Merging to main deploys to staging. Run the tests first."),
    ("Boiler pressure", "Below one bar the boiler locks out. Open both filling taps."),
    ("Connection pool", "Through the pooler you get: prepared statement already exists."),
];

/// Lines that differ in more than their numbers, so that none can be dropped as a repeat.
fn logs(bytes: usize) -> String {
    let name = |n: usize| n.to_string().bytes().map(|b| char::from(b + 49)).collect::<String>();
    let line = |n| format!("[12:00:{n}] INFO staging worker=zz{} step.ok=true\n", name(n));
    (0..bytes / 50).map(line).collect()
}

/// The notes that are relevant, among these many others.
fn relevant_among(others: usize, query: &str) -> Vec<usize> {
    let fillers: Vec<String> = (0..others).map(|n| format!("Lorem ipsum {n}.")).collect();
    let all: Vec<_> = NOTES.into_iter().chain(fillers.iter().map(|it| ("", &**it))).collect();
    let query = Pages::titled(&all).index().prepare(Query::new(query)).unwrap();
    let is_relevant =
        |&at: &usize| Relevance::of(&query, NOTES[at].0, NOTES[at].1, None).is_enough();
    (0..NOTES.len()).filter(is_relevant).collect()
}

#[test]
fn a_word_that_the_query_repeats_counts_for_more() {
    assert_first(
        "Roses need sun. Prune roses, and feed roses like tulips.",
        "Roses.",
        &["Tulips."],
    );
}

#[test]
fn quotes_in_a_long_query_do_not_decide_the_order() {
    let query = "Our boiler loses pressure overnight, the gauge falls, the radiators stay cold, \
        the valve drips, the pump rattles, the flue whistles and the plumber said \"good luck\" \
        before leaving, so which taps refill the expansion vessel safely during winter?";
    assert_first(
        query,
        "Boiler pressure: the gauge, the valve.",
        &["Good luck to the whole team."],
    );
}

#[test]
fn a_question_is_found_before_after_or_on_one_line_with_64_kib_of_logs() {
    let (pages, question, logs) =
        (Pages::titled(&NOTES), "why is the boiler pressure low?", logs(64_000));
    let one_line = format!("{question} {}", logs.replace('\n', " "));
    for prompt in [format!("{question}\n{logs}"), format!("```\n{logs}```\n{question}"), one_line] {
        assert_eq!(pages.found(&prompt)[0], 1);
        assert_eq!(relevant_among(0, &prompt), [1]);
    }
}

#[test]
fn an_error_in_the_middle_of_pasted_logs_is_searched_for() {
    let error = "[12:00:01] ERROR: prepared statement \"s_41\" already exists\n";
    let prompt = format!(
        "why does this fail?\n{0}{error}{1}",
        logs(30_000),
        logs(30_000).replace("zz", "yy")
    );
    assert_eq!(Pages::titled(&NOTES).found(&prompt)[0], 2);
    assert_eq!(relevant_among(0, &prompt), [2]);
}

#[test]
fn only_a_bounded_part_of_any_text_is_embedded() {
    for text in ["word ".repeat(20_000), "猫".repeat(20_000), format!("why?\n{}", logs(64_000))] {
        let query = Query::new(&text);
        assert!(matches!(query.texts_to_embed()[..], [_] | [_, _]));
        assert!(query.texts_to_embed().iter().all(|it| (1..=2_000).contains(&it.len())));
    }
}

#[test]
fn relevance_is_the_same_in_a_small_collection_and_a_large_one() {
    let cases: [(&str, &[usize]); 7] = [
        ("boiler", &[1]),
        ("the boilr presure is too low again", &[1]),
        ("what happens when we deploy to staging", &[0]),
        ("How do we deploy to Kubernetes?", &[]),
        ("how do we deploy to kubernetes", &[]),
        ("run the tests", &[]),
        ("open the garden gate and fill the pond at the bar", &[]),
    ];
    for others in [0, 2_000] {
        for (query, expected) in cases {
            assert_eq!(relevant_among(others, query), expected, "{query}, among {others}");
        }
    }
}

#[test]
fn closeness_in_meaning_makes_other_words_relevant_but_not_a_prompt_with_no_subject() {
    let judge = |query, closeness| {
        let query = Pages::titled(&NOTES).index().prepare(Query::new(query)).unwrap();
        Relevance::of(&query, NOTES[1].0, NOTES[1].1, Some(closeness)).is_enough()
    };
    assert!(judge("the heating died", 0.45));
    assert!(!judge("the heating died", 0.2));
    assert!(judge("taps", 0.1), "a full match by words needs no closeness");
    assert!(!judge("ok try it again", 0.45));
}

#[test]
fn an_exact_title_or_a_lone_number_is_relevant_though_it_has_no_telling_word() {
    let (title, body) = ("Running tests", "Use port 5433, in 2 steps.");
    let index = Pages::titled(&[(title, body)]).index();
    let judge = |query| {
        Relevance::of(&index.prepare(Query::new(query)).unwrap(), title, body, None).is_enough()
    };
    assert_eq!(["running tests", "5433", "run it", "2"].map(judge), [true, true, false, false]);
}
