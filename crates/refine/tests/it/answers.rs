use proptest::prelude::*;
use ziggurat_refine::read_answer;
use ziggurat_silver::{Draft, DraftErrorKind};
use ziggurat_testkit::draft;

use crate::seeded;

const WRAPPINGS: [&str; 8] = [
    "DRAFT",
    "```json\nDRAFT\n```",
    "Here is the draft:\n```json\nDRAFT\n```",
    "```\nDRAFT\n```\nTell me if {anything} is missing.",
    "Here: DRAFT Done.",
    "<think>First try: OTHER</think>DRAFT",
    "Hmm, {x}.</think>\nSure!\n```JSON\r\nDRAFT\r\n```\nBye.",
    "With {\"a\": 1} in mind:\n\n~~~\nDRAFT\n~~~",
];

fn json(body: &str) -> String {
    draft("create", "knowledge/new.md", body).to_string()
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_wrapped_draft_reads_as_the_bare_one(
        wrapping in prop::sample::select(&WRAPPINGS[..]),
        body in r#"([a-z {}"\n]|```|</think>){1,12}"#,
    ) {
        let answer = wrapping.replace("OTHER", &json("Another.")).replace("DRAFT", &json(&body));
        let bare = Draft::parse(&json(&body)).unwrap();
        prop_assert_eq!(format!("{:?}", read_answer(&answer).unwrap()), format!("{bare:?}"));
    }

    #[test]
    fn an_error_repeats_nothing_that_the_model_wrote(
        answer in r#"(PLANTED|"PLANTED"|"schema_version"|[{}\[\]:,1é]|```|</think>){0,16}"#,
    ) {
        prop_assert!(!read_answer(&answer).unwrap_err().to_string().contains("PLANTED"));
    }
}

#[test]
fn two_drafts_or_none_are_refused_for_that_reason() {
    let two = format!("One: {}\nOr: {}", json("First."), json("Second."));
    for (answer, reason) in [(&*two, "more than one draft"), ("I cannot.", "no complete JSON")] {
        let error = read_answer(answer).unwrap_err();
        assert_eq!(error.kind(), DraftErrorKind::InvalidJson);
        assert!(error.to_string().contains(reason), "{error}");
    }
}
