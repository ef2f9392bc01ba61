//! G4: Bronze records and proposals are created whole or not at all, and never overwritten.

use std::collections::BTreeSet;

use proptest::prelude::*;
use ziggurat_testkit::{draft, sha256};

use crate::{cases, setup};

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn g4_each_body_gets_one_whole_record_and_nothing_stored_ever_changes(
        notes in prop::collection::vec(("a b|a-b|A B|メモ|🌿", "[xy]{1,2}(\r*\n|\r)?"), 1..8),
    ) {
        let (vault, ziggurat) = setup();
        vault.write("../draft.json", draft("create", "knowledge/new.md", "A draft.").to_string());
        let stored = || vault.files("bronze").into_iter().chain(vault.files(".ziggurat")).collect::<BTreeSet<_>>();
        let mut bodies = BTreeSet::new();

        for (name, text) in notes {
            let (before, file) = (stored(), format!("inbox/{name}.md"));
            vault.write(&file, &text);
            let captured = ziggurat.json(&["ingest", "--file", &file]);
            let record = captured["source_path"].as_str().unwrap();
            ziggurat.json(&["refine", "-q", "any", "--source", record, "--draft", "../draft.json"]);

            let body = text.strip_suffix('\n').map_or(text.clone(), |line| format!("{}\n", line.trim_end_matches('\r')));
            prop_assert_eq!(&vault.body_of(record), &body);
            prop_assert_eq!(&captured["sha256"], &sha256(&body));
            prop_assert_eq!(captured["status"] == "created", bodies.insert(body));
            prop_assert!(stored().is_superset(&before));
        }
        prop_assert_eq!(vault.files("bronze").len(), bodies.len());
        prop_assert_eq!(&ziggurat.json(&["check"])["pass"], true);
    }
}

#[test]
fn g4_a_damaged_record_keeps_its_name_and_the_text_gets_another() {
    let (vault, ziggurat) = setup();
    vault.write("inbox/note.md", "Water at sunrise.\n");
    let capture = || {
        ziggurat.json(&["ingest", "--keep", "--file", "inbox/note.md"])["source_path"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let first = capture();
    vault.tamper(&first, "sunrise", "midday.");

    let second = capture();
    assert_eq!(
        [vault.body_of(&first), vault.body_of(&second)],
        ["Water at midday..\n", "Water at sunrise.\n"]
    );
}
