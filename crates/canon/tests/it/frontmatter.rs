use std::collections::BTreeMap;

use proptest::prelude::*;
use serde::de::IgnoredAny;
use ziggurat_canon::{Limit, ParseErrorKind, frontmatter, yaml};

use crate::support::*;

fn refusal(yaml: &str) -> Option<ParseErrorKind> {
    yaml::parse::<IgnoredAny>(yaml, Limit::FRONTMATTER).err().map(|error| error.kind())
}

#[test]
fn frontmatter_opens_on_the_very_first_line_and_must_close() {
    for text in [
        "",
        "a: 1\n",
        "\n---\na: 1\n---\n",
        " ---\n---\n",
        "----\n---\n",
        "---\na: 1\n",
        "---\n--- a\n",
    ] {
        let error = frontmatter::split(text).unwrap_err();
        assert_eq!((error.kind(), error.line()), (ParseErrorKind::MissingFrontmatter, Some(1)));
    }
    assert_eq!(frontmatter::split("---\n---").unwrap().body, "");
}

#[test]
fn a_final_block_scalar_keeps_its_newline() {
    let split = frontmatter::split("---\ntitle: |\n  Watering\n---\n").unwrap();
    assert_eq!(split.fields::<BTreeMap<String, String>>().unwrap()["title"], "Watering\n");
}

#[test]
fn yaml_may_reach_each_limit_and_not_pass_it() {
    let sized = |bytes: usize| format!("a: {}", "b".repeat(bytes - 3));
    let brackets = |count: usize| format!("a: '{{{}'", "[".repeat(count - 1));
    let aliases = |count: usize| format!("a: &b c\nd: [{}]", "*b,".repeat(count));
    for (yaml, limit) in
        [(&sized as &dyn Fn(usize) -> String, 64 * 1024), (&brackets, 2_000), (&aliases, 100)]
    {
        assert_eq!(refusal(&yaml(limit)), None);
        assert_eq!(refusal(&yaml(limit + 1)), Some(ParseErrorKind::Limit));
    }
}

#[test]
fn stars_are_no_aliases_where_nothing_is_anchored() {
    assert_eq!(refusal(&format!("a: Fruit & veg {}", "*new* ".repeat(200))), None);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn the_body_is_everything_after_the_first_closing_line(
        yaml in made_of(&["a: 1\n", "\n", " ---\n", "----\n", "--- a\n", "...\n"]),
        blanks in made_of(&[" ", "\t"]),
        body in made_of(&["---\n", "\n", "a: 1", "é", "\u{FEFF}", "\r"]),
    ) {
        let file = format!("---{blanks}\n{yaml}---{blanks}\n{body}");
        let split = frontmatter::split(&file).unwrap();
        prop_assert_eq!((split.yaml, split.body), (&*yaml, &*body));
    }
}
