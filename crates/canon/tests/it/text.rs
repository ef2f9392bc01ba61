use proptest::prelude::*;
use ziggurat_canon::{ParseErrorKind, text};

use crate::support::*;

fn with_line_ends() -> impl Strategy<Value = String> {
    made_of(&["\r", "\n", "\r\n", "a", "é", " ", "\u{2028}"])
}

#[test]
fn invalid_bytes_are_refused_and_never_replaced() {
    for bytes in [&b"caf\xE9"[..], b"\xC0\xAF", b"\xED\xA0\x80", b"\xFF\xFEa", b"\xFF\xFE\x00\xD8"]
    {
        assert_eq!(text::decode(bytes).unwrap_err().kind(), ParseErrorKind::Encoding);
    }
}

#[test]
fn each_form_treats_carriage_returns_as_documented() {
    let saved = "a\r\nb\rc\r\r\nd\r";
    assert_eq!(text::markdown(saved.as_bytes()).unwrap(), "a\nb\rc\r\nd\r");
    assert_eq!(text::capture_form(saved), "a\nb\rc\nd\r");
    assert_eq!(text::with_lf_only(saved), "a\nb\nc\n\nd\n");
}

#[test]
fn a_final_line_feed_starts_no_new_line() {
    let count = |text| text::lines(text).count();
    assert_eq!(["", "a", "a\n", "a\n\n", "\n", "a\rb\u{2028}c"].map(count), [0, 1, 1, 2, 1, 1]);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_text_decodes_unchanged_from_whatever_its_one_mark_says(text in any_text()) {
        let marked = format!("\u{FEFF}{text}");
        let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [marked.as_bytes(), &little, &big] {
            prop_assert_eq!(&*text::decode(bytes).unwrap(), &text);
        }
    }

    #[test]
    fn a_captured_text_reads_back_unchanged_even_after_git_converts_it(text in with_line_ends()) {
        let captured = text::capture_form(&text);
        for stored in [captured.to_string(), captured.replace('\n', "\r\n")] {
            prop_assert_eq!(&text::markdown(stored.as_bytes()).unwrap(), &captured);
        }
        prop_assert_eq!(captured.replace('\r', ""), text.replace('\r', ""));
    }

    #[test]
    fn a_range_is_exactly_its_lines_or_nothing(
        lines in prop::collection::vec(made_of(&["a", "\r", " "]), 0..5),
        first in 0..7_usize,
        last in prop_oneof![0..7_usize, Just(usize::MAX)],
    ) {
        let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
        let within = 1 <= first && first <= last && last <= lines.len();
        let expected = within.then(|| lines[first - 1..last].join("\n"));
        prop_assert_eq!(text::line_range(&text, first, last), expected);
    }

    #[test]
    fn a_text_is_cut_between_characters(text in any_text(), count in 0..30_usize) {
        prop_assert_eq!(text::first_chars(&text, count), text.chars().take(count).collect::<String>());
    }
}
