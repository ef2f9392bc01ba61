//! One bad item in an export costs only itself.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use ziggurat_import::SkipReason::*;
use ziggurat_import::limits::ITEM_LIMIT;

use crate::support::*;

fn between_two_rows(item: &[u8]) -> Imported {
    let (first, last) = (br#"[{"id": 1, "memory": "first"},"#, br#"{"id": 3, "memory": "last"}]"#);
    import_file("memories.json", [first, item, b",", last].join(&b'\n'))
}

#[test]
fn a_bad_item_is_reported_with_its_line() {
    let deep = format!(r#"{{"id": {}{}, "memory": ""}}"#, "[".repeat(9999), "]".repeat(9999));
    for (item, reason) in [
        (&b"null"[..], UnexpectedItem { line: 2 }),
        (br#"{"id": 2, "memory": ["list"]}"#, UnexpectedItem { line: 2 }),
        (b"{\"id\": 2,\n\"memory\": NaN}", InvalidJson { line: 3 }),
        (br#"{"id": 2, "memory": "\ud800"}"#, InvalidJson { line: 2 }),
        (b"{\"id\": 2, \"memory\": \"caf\xe9\"}", NotText { line: 2 }),
        (deep.as_bytes(), InvalidJson { line: 2 }),
    ] {
        let imported = between_two_rows(item);
        assert_eq!((imported.titles(), imported.failures()), (vec!["first", "last"], vec![reason]));
    }
}

#[test]
fn an_oversized_item_is_stepped_over() {
    let imported = between_two_rows(format!("\"{}\"", "x".repeat(ITEM_LIMIT as usize)).as_bytes());
    assert_eq!(imported.titles(), ["first", "last"]);
    assert_eq!(imported.skips, [ItemTooLarge { line: 2 }]);
}

#[test]
fn a_broken_line_does_not_swallow_the_next() {
    let graph = fixture_text("mcp-memory/memory.jsonl");
    for broken in [r#"{"type":"entity","name":"Ta"#, r#"{"observations":["a","#, "# a comment"] {
        let imported = import_file("memory.jsonl", format!("{broken}\n{graph}"));
        assert_eq!(imported.titles(), ["chair", "Shed 2/East"]);
        assert_eq!(imported.skips, [InvalidJson { line: 1 }]);
    }
}

#[test]
fn an_export_cut_anywhere_keeps_what_came_before_and_says_so() {
    let rows = ["a \"]}", "b \\", "c"].map(|text| json!({"id": text, "memory": text}));
    let export = json!({"results": rows, "next": null}).to_string();
    for cut in 0..export.len() {
        let kept = &export[..cut];
        let imported = import_file("memories.json", kept);
        assert_eq!(
            imported.documents.len(),
            rows.iter().filter(|row| kept.contains(&row.to_string())).count()
        );
        let reason = if kept.is_empty() { EmptyFile } else { Truncated { line: 1 } };
        assert_eq!(imported.failures(), [reason], "{kept}");
    }
}

#[test]
fn an_empty_export_is_called_empty() {
    assert_eq!(import_file("conversations.json", "[]\n").skips, [EmptyExport]);
    assert_eq!(import_file("conversations.json", "").failures(), [EmptyFile]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_always_accounted_for(
        name in prop::sample::select(&TEXT_FIXTURES[..]),
        edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut bytes = fixture_text(name).into_bytes();
        edits.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
        let imported = import_file(name, bytes);
        prop_assert_ne!(&imported, &Imported::default());
        prop_assert!(!imported.skips.contains(&ConverterCrashed));
    }
}
