//! A parse error names the line and the way on, and never repeats the file.
#![expect(dead_code, reason = "the fields are only parsed")]

use proptest::prelude::*;
use serde::{Deserialize, de::IgnoredAny};
use ziggurat_canon::{
    Limit, PagePath, ParseError, ParseErrorKind::*, Pii, Sha256, Timestamp, Version, frontmatter,
    json, yaml,
};

use crate::support::*;

/// Letters that no message of ours has.
const PLANTED: &str = "ЖЖ";
const KEYS: &[&str] = &[
    "title",
    "schema_version",
    "pii",
    "path",
    "sha256",
    "at",
    "id",
    "flag",
    "tags",
    "inner",
    "list",
    "ЖЖ",
    "ЖЖ`, expected ЖЖ",
    "ЖЖ at line 1 ЖЖ",
    "ЖЖ: ЖЖ",
];
const VALUES: &[&str] = &[
    PLANTED,
    "\"ЖЖ\"",
    "\"ЖЖ, expected `ЖЖ`\"",
    "\"invalid type: ЖЖ\"",
    "\"\\Ж\"",
    "[\"ЖЖ\"]",
    "{\"ЖЖ\": \"ЖЖ\"}",
    "[{\"ЖЖ\": 1}]",
    "{\"ЖЖ at line 1\": *a}",
    "!ЖЖ a",
    "!!int ЖЖ",
    "*ЖЖ",
    "ЖЖ: ЖЖ",
    "@ЖЖ",
    "\"ЖЖ",
    "7",
    "null",
];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    title: Option<String>,
    schema_version: Option<Version<1>>,
    pii: Option<Pii>,
    path: Option<PagePath>,
    sha256: Option<Sha256>,
    at: Option<Timestamp>,
    id: Option<uuid::Uuid>,
    flag: Option<bool>,
    tags: Option<IgnoredAny>,
    inner: Option<Box<Fields>>,
    #[serde(default, deserialize_with = "json::objects")]
    list: Vec<Fields>,
}

fn in_frontmatter(yaml: &str) -> ParseError {
    frontmatter::split(&format!("---\n{yaml}\n---\n")).unwrap().fields::<Fields>().unwrap_err()
}

#[test]
fn a_mistyped_key_gets_its_line_and_the_nearest_right_key() {
    let expected = "line 3: unknown key; did you mean `schema_version`?";
    assert_eq!(in_frontmatter("pii: false\nSchema-Version: 1").to_string(), expected);
    let in_json = json::parse_str::<Fields>("{\n\"pii\": \"false\",\n\"schema_verison\": 1}");
    assert_eq!(in_json.unwrap_err().to_string(), expected);
    assert!(in_frontmatter("colour: red").message().contains("expected one of `title`"));
}

#[test]
fn each_common_slip_gets_its_kind_and_its_fix() {
    for (yaml, kind, line, fix) in [
        (
            "pii: false\ntitle: Beds: raised",
            Syntax,
            3,
            "put quotes around a value that holds a colon",
        ),
        ("inner:\n\tpii: false", Syntax, 3, "indent with spaces"),
        ("title: A\npii: no", Schema, 3, "expected `true` or `false` or `unknown`"),
        ("schema_version: 2", Schema, 2, "reads `schema_version` 1 only"),
        ("title: A\ntitle: B", Schema, 3, "duplicate key `title`"),
    ] {
        let error = in_frontmatter(yaml);
        assert_eq!((error.kind(), error.line()), (kind, Some(line)), "{error}");
        assert!(error.message().contains(fix), "{error}");
    }
}

#[test]
fn a_list_of_values_never_passes_for_an_object() {
    #[derive(Debug, Deserialize)]
    struct Outer(#[serde(deserialize_with = "json::object")] Inner);
    #[derive(Debug, Deserialize)]
    struct Inner {
        title: String,
    }
    assert!(json::parse_str::<Outer>(r#"{"title": "A"}"#).is_ok());
    assert_eq!(json::parse_str::<Inner>(r#"["A"]"#).unwrap_err().kind(), Schema);
    let nested = r#"{"list": [[null, null, null, null, null, null, null, null, null, null, []]]}"#;
    assert_eq!(json::parse_str::<Fields>(nested).unwrap_err().kind(), Schema);
}

proptest! {
    #![proptest_config(seeded(2048))]

    #[test]
    fn no_parse_error_repeats_the_text_that_caused_it(
        pairs in prop::collection::vec((prop::sample::select(KEYS), prop::sample::select(VALUES)), 1..3),
    ) {
        let lines: Vec<String> = pairs.iter().map(|(key, value)| format!("\"{key}\": {value}")).collect();
        let as_yaml = yaml::parse::<Fields>(&lines.join("\n"), Limit::CONFIG);
        let as_json = json::parse_str::<Fields>(&format!("{{{}}}", lines.join(",\n")));
        for error in [as_yaml.err(), as_json.err()].into_iter().flatten() {
            prop_assert!(error.message().is_ascii(), "{error}");
            prop_assert!(error.line().is_some(), "{error}");
        }
    }
}

#[test]
fn a_message_that_is_not_known_to_be_harmless_is_not_repeated() {
    #[derive(Debug, Deserialize)]
    #[serde(try_from = "String")]
    struct Chatty;
    impl TryFrom<String> for Chatty {
        type Error = String;
        fn try_from(text: String) -> Result<Self, String> {
            Err(format!("cannot make sense of {text}"))
        }
    }
    #[derive(Debug, Deserialize)]
    struct Outer {
        value: Chatty,
    }
    for value in [PLANTED, "not valid: ЖЖ", "missing field `ЖЖ`", "invalid type: x, expected ЖЖ"]
    {
        let text = format!("{{\"value\": \"{value}\"}}");
        let as_yaml = yaml::parse::<Outer>(&text, Limit::CONFIG).unwrap_err();
        for error in [as_yaml, json::parse_str::<Outer>(&text).unwrap_err()] {
            assert!(error.message().is_ascii() && error.line() == Some(1), "{error}");
        }
    }
}
