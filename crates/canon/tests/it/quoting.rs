use std::collections::BTreeMap;

use proptest::prelude::*;
use ziggurat_canon::{Limit, hidden, json, yaml};

use crate::support::*;

#[test]
fn json_is_escaped_as_json_stringify_escapes_it() {
    let text = "\"\\/\u{8}\u{C}\n\r\t\u{1F}\u{7F}é\u{2028}😀";
    assert_eq!(json::compact(&text), "\"\\\"\\\\/\\b\\f\\n\\r\\t\\u001f\u{7F}é\u{2028}😀\"");
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_quoted_yaml_string_is_one_visible_line_that_reads_back_unchanged(text in any_text()) {
        let line = format!("title: {}", yaml::quote(&text));
        prop_assert!(!line.contains('\n') && hidden::find(&line).next().is_none());
        let read: BTreeMap<String, String> = yaml::parse(&line, Limit::FRONTMATTER).unwrap();
        prop_assert_eq!(&read["title"], &text);
    }
}
