use std::fs::File;

use ziggurat_import::limits::TEXT_LIMIT;
use ziggurat_import::{PART_LIMIT, SkipReason};

use crate::support::*;

#[test]
fn a_note_is_verbatim_even_with_invalid_frontmatter() {
    let imported = import(&fixture("notes/watering.md"));
    assert_eq!(imported.texts(), [fixture_text("notes/watering.md")]);
    let note = &imported.documents[0];
    assert_eq!((note.name.as_str(), note.title.as_str()), ("watering", "Watering: the rota"));
    assert_eq!((note.part, note.parts), (1, 1));
    assert!(std::path::Path::new(&note.origin).is_absolute() && !note.origin.contains(".."));
}

#[test]
fn the_title_is_a_property_an_opening_heading_or_the_name() {
    let long = format!("# {}", "é".repeat(300));
    for (text, title) in [
        ("---\nTitle: \"Rota\"\n---\n# Other\n", "Rota"),
        ("title:: Rota\n- Monday\n", "Rota"),
        ("---\ntitle: >\n  folded\n---\n\n# Rota\n", "Rota"),
        ("Rota\n====\n", "Rota"),
        ("# Ro\u{1b}\u{202e}ta\n", "Ro ta"),
        ("Text.\n\n# A later heading\n", "note"),
        (&long, &"é".repeat(200)),
    ] {
        assert_eq!(import_file("note.md", text).titles(), [title]);
    }
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    for name in TEXT_FIXTURES {
        let text = fixture_text(name);
        let crlf = text.replace('\n', "\r\n");
        let big_endian = utf16(&text).chunks(2).flat_map(|pair| [pair[1], pair[0]]).collect();
        let clean = import(&fixture(name));
        let (marked, doubled) = (format!("\u{feff}{text}"), text.replace('\n', "\r\r\n"));
        for saved in [utf16(&crlf), big_endian, crlf.into(), marked.into(), doubled.into()] {
            let imported = import_file(name, saved);
            assert_eq!(imported.texts(), clean.texts(), "{name}");
            assert_eq!(
                (imported.titles(), &imported.skips),
                (clean.titles(), &clean.skips),
                "{name}"
            );
        }
    }
}

#[test]
fn bytes_that_are_not_text_are_refused_with_their_line() {
    let lone_surrogate = [utf16("one\ntwo"), vec![0x00, 0xd8, b'.', 0x00]].concat();
    for bytes in [&b"one\ncaf\xe9\n"[..], b"one\ncaf\xc3", &lone_surrogate] {
        let imported = import_file("note.txt", bytes);
        assert_eq!(
            (imported.documents, imported.skips),
            (vec![], vec![SkipReason::NotText { line: 2 }])
        );
    }
}

#[test]
fn a_nul_is_named_as_the_cause() {
    assert_eq!(import_file("note.txt", "one\nt\0wo").failures(), [SkipReason::Nul { line: 2 }]);
}

#[test]
fn a_long_note_splits_at_headings_and_loses_nothing() {
    let text: String =
        (0..40).map(|bed| format!("## Bed {bed}\n\n{}\n", "窯の灰。\n\n".repeat(150))).collect();
    let imported = import_file("beds.md", &text);
    assert_eq!(imported.texts().concat(), text);
    for (document, part) in imported.documents.iter().zip(1..) {
        assert!(document.text.len() <= PART_LIMIT && document.text.starts_with("## Bed"));
        assert_eq!((document.part, document.parts), (part, 3));
    }
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    File::create(folder.path().join("log.txt")).unwrap().set_len(TEXT_LIMIT + 1).unwrap();
    assert_eq!(import(folder.path()).failures(), [SkipReason::TooLarge { limit: TEXT_LIMIT }]);
}
