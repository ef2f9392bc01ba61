use std::collections::BTreeMap;

use proptest::prelude::*;
use ziggurat_canon::{Limit, Shell, hidden, json, yaml};

use crate::support::*;

#[test]
fn json_is_escaped_as_json_stringify_escapes_it() {
    let text = "\"\\/\u{8}\u{C}\n\r\t\u{1F}\u{7F}é\u{2028}😀";
    assert_eq!(json::compact(&text), "\"\\\"\\\\/\\b\\f\\n\\r\\t\\u001f\u{7F}é\u{2028}😀\"");
}

#[test]
fn powershell_gets_every_kind_of_single_quote_doubled() {
    assert_eq!(Shell::PowerShell.quote("it's $HOME’s"), "'it''s $HOME’’s'");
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

#[cfg(unix)]
proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn the_real_shell_reads_each_quoted_word_back_unchanged(
        drawn in prop::collection::vec(any_text(), 64),
    ) {
        let known = ["", "~", "*", "$HOME", "$(echo a)", "`echo a`", "a b", "it's", "#a", "{a,b}", "-n"];
        let words: Vec<String> =
            drawn.iter().map(|word| word.replace('\0', "")).chain(known.map(String::from)).collect();
        let quoted: Vec<String> = words.iter().map(|word| Shell::Posix.quote(word)).collect();
        let line = format!("printf '%s\\0' {}", quoted.join(" "));
        let printed = std::process::Command::new("sh").args(["-c", &line]).output().unwrap().stdout;
        prop_assert_eq!(String::from_utf8(printed).unwrap(), words.join("\0") + "\0");
    }
}
