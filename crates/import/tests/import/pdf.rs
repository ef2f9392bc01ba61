use ziggurat_import::SkipReason;

use crate::support::*;

#[test]
fn the_text_layer_is_read_page_by_page() {
    for name in ["pdf/minutes.pdf", "pdf/print-restricted.pdf"] {
        let imported = import(&fixture(name));
        assert_eq!(imported.titles(), ["Spring minutes"]);
        let text =
            "## Page 1\n\nThe chair opened the meeting.\n\n## Page 2\n\nMulch the fig tree.\n";
        assert_eq!(imported.texts(), [text]);
    }
}

#[test]
fn each_unreadable_kind_has_its_own_reason() {
    assert_eq!(import(&fixture("pdf/scanned.pdf")).failures(), [SkipReason::ScannedPdf]);
    assert_eq!(import(&fixture("pdf/encrypted.pdf")).failures(), [SkipReason::EncryptedPdf]);
    assert_eq!(import_file("a.pdf", "<p>Not found").failures(), [SkipReason::DamagedPdf]);
}

#[test]
fn a_page_that_panics_the_library_costs_only_itself() {
    let imported = import(&fixture("pdf/missing-font.pdf"));
    assert!(
        imported.texts()[0].ends_with("meeting.\n\n## Page 2\n\n[This page could not be read.]\n")
    );
    assert_eq!(imported.failures(), [SkipReason::UnreadPages { count: 1 }]);
}

/// The page has next-line shorthands, a space made of letter spacing, a kern made of a space, and
/// an image whose pixels spell a drawing command.
#[test]
fn a_typesetters_tricks_lose_no_line_and_join_no_words() {
    let text = "## Page 1\n\nFirst line\nsecond line\nthird line\ntwo forms\n";
    assert_eq!(import(&fixture("pdf/typeset.pdf")).texts(), [text]);
}
