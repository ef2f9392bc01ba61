//! G8: No vault path leads outside the vault, by `..`, link or race. The races are in `boundary`.

use proptest::prelude::*;
use serde_json::json;

use crate::{cases, setup};

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn g8_no_spelling_of_a_path_reaches_a_file_outside(way in r"(inbox|bronze|bronze/article|\.)(/\.|/)?(/\.\.|\\\.\.){1,3}/") {
        let (vault, ziggurat) = setup();
        let record = vault.read(&vault.record("inside", "OUTSIDE\n"));
        vault.remove("bronze/article/2026-01-02-inside.md");
        vault.write("inbox/.keep", "");
        vault.write("../outside.md", &record);
        let path = format!("{way}outside.md");
        let page = vault.page("citing", "Water.\n").with("sources", json!([path]));
        vault.put_signed(&page);

        prop_assert_eq!(ziggurat.reasons(&page.path), ["lineage.path-invalid"]);
        prop_assert_eq!(ziggurat.error_code(&["ingest", "--file", &path]), "path.invalid");
        prop_assert_eq!(ziggurat.error_code(&["refine", "-q", "any", "--print-request", "--source", &path]), "no-evidence");
        prop_assert_eq!(vault.read("../outside.md"), record);
    }
}

#[cfg(unix)]
proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn g8_a_link_is_never_followed_even_to_the_very_same_files(
        linked in prop::sample::select(&[
            "knowledge", "knowledge/watering.md", "bronze", "bronze/article", "bronze/article/2026-01-02-watering.md",
            "authorizations", "authorizations/watering.md.authorization.json", ".ziggurat", ".ziggurat/gold-index.json",
            "config/trust.yaml",
        ][..]),
        stays_inside: bool,
    ) {
        let (vault, ziggurat) = setup();
        vault.signed_page("watering", "Water at sunrise.\n");
        ziggurat.json(&["build"]);
        let mut client = ziggurat.serve(&["mcp"]);
        prop_assert_eq!(client.found("water").len(), 1);

        let moved = if stays_inside { vault.root.join("moved") } else { vault.outside("moved") };
        std::fs::rename(vault.root.join(linked), &moved).unwrap();
        std::os::unix::fs::symlink(&moved, vault.root.join(linked)).unwrap();
        prop_assert_eq!(client.search("water").unwrap_or(json!([])), json!([]));
    }

    #[test]
    fn g8_nothing_is_read_or_written_through_a_linked_folder(
        (linked, command) in prop::sample::select(&[
            ("inbox", "ingest --file inbox/note.md"), ("inbox", "ingest --all"), ("inbox", "import ../note.md"),
            ("bronze", "ingest --all"), ("bronze/article", "ingest --all"), (".ziggurat", "build"), ("knowledge", "init"),
        ][..]),
    ) {
        let (vault, ziggurat) = setup();
        vault.write("../outside/note.md", "Outside.\n");
        vault.write("../note.md", "To import.\n");
        if linked != "inbox" {
            vault.write("inbox/note.md", "Inside.\n");
        }
        std::fs::create_dir_all(vault.root.join(linked).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(vault.outside("outside"), vault.root.join(linked)).unwrap();
        let before = vault.files("../outside");

        prop_assert_eq!(ziggurat.run(&command.split(' ').collect::<Vec<_>>()).code, Some(1));
        prop_assert_eq!(vault.files("../outside"), before);
        prop_assert!(vault.files("bronze").values().all(|bytes| !bytes.starts_with(b"---")));
    }
}
