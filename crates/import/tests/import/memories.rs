use serde_json::json;
use ziggurat_import::SkipReason::{self, DeletedMemory, EmptyMemory};

use crate::support::*;

const GRAPH: &str = "mcp-memory/memory.jsonl";
const MEM0: &str = "mem0/memories.json";

#[test]
fn each_entity_has_its_observations_and_relations() {
    let imported = import(&fixture(GRAPH));
    let chair = "# chair\n\nType: role\n\n\
        ## Observations\n\n- Opens the café at nine\n- Writes }{ in the minutes\n\n\
        ## Relations\n\n- chair holds the key to Shed 2/East\n";
    let shed = "# Shed 2/East\n\nType: place\n\n\
        ## Relations\n\n- chair holds the key to Shed 2/East\n- Old pump stood in Shed 2/East\n";
    assert_eq!(imported.texts(), [chair, shed]);
    assert_eq!(imported.skips, []);
}

#[test]
fn joined_memory_files_repeat_nothing() {
    let twice = format!("\u{feff}{}", fixture_text(GRAPH)).repeat(2);
    assert_eq!(import_file("memory.json", twice), import(&fixture(GRAPH)));
}

#[test]
fn names_that_read_alike_have_short_and_distinct_origins() {
    let long = "n".repeat(5000);
    let names = ["a b".to_owned(), "a\nb".to_owned(), format!("{long}1"), format!("{long}2")];
    let entities = names.map(|name| json!({"type": "entity", "name": name, "entityType": "plot"}));
    let mut origins: Vec<_> =
        import_json(&json!(entities)).documents.into_iter().map(|entity| entity.origin).collect();
    origins.dedup();
    assert_eq!(origins.len(), 4);
    assert!(origins.iter().all(|origin| origin.len() < 300 && !origin.contains('\n')));
}

#[test]
fn only_live_memories_are_kept() {
    let imported = import(&fixture(MEM0));
    let meetings = "Prefers meetings in the café\n\n- User: chair\n- Categories: meetings\n- Created: 2026-03-04\n";
    assert_eq!(imported.texts(), [meetings, "Orders seed in January\n"]);
    assert_eq!(imported.skips, [DeletedMemory, DeletedMemory, DeletedMemory, EmptyMemory]);
    assert_eq!(imported.failures(), []);
}

#[test]
fn every_wrapping_of_the_rows_gives_the_same() {
    let rows = &fixture_json(MEM0)["results"];
    let expected = import(&fixture(MEM0));
    assert_eq!(import_json(rows), expected);
    for key in ["data", "records", "memories"] {
        assert_eq!(
            import_json(&json!({"apps": [{"id": 1}], key: rows, "count": 6})),
            expected,
            "{key}"
        );
    }
}

#[test]
fn one_instant_gives_one_date_whatever_its_offset() {
    let in_utc = fixture_text(MEM0).replace("03T23:15:00.123456-07:00", "04T06:15:00Z");
    assert_eq!(import_file("memories.json", in_utc), import(&fixture(MEM0)));
}

#[test]
fn a_further_page_is_reported() {
    let mut page = fixture_json(MEM0);
    page["next"] = json!("https://example.org/memories?page=2");
    let imported = import_json(&page);
    assert_eq!((imported.documents.len(), imported.failures()), (2, vec![SkipReason::MorePages]));
}

#[test]
fn an_export_with_a_schema_of_its_own_is_refused() {
    for export in
        [json!({"role": "chair", "likes": ["tea"]}), json!({"data": [{"a": 1}, {"b": 2}]})]
    {
        assert_eq!(import_json(&export).failures(), [SkipReason::NotAnExport { named: true }]);
    }
}
