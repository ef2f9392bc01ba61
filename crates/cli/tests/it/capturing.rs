//! `init` and `ingest`.

use serde_json::json;
use ziggurat_testkit::Vault;

use crate::{each, program, setup};

#[test]
fn init_makes_a_vault_that_admits_nothing_and_never_changes_a_file() {
    let vault = Vault::empty("new");
    let ziggurat = program(&vault);
    assert_eq!(ziggurat.error_code(&["status"]), "vault.not-found");
    ziggurat.json(&["init"]);
    let page = vault.signed_page("watering", "Water.\n");
    assert_eq!(ziggurat.reasons(&page.path), ["authorization.key-untrusted"]);

    vault.remove("config/domain.yaml");
    let trust = vault.read("config/trust.yaml");
    assert_eq!(ziggurat.json(&["init"])["created"], json!(["config/domain.yaml"]));
    assert_eq!(vault.read("config/trust.yaml"), trust);
}

#[test]
fn the_example_configs_load() {
    let (vault, ziggurat) = setup();
    for name in ["ziggurat", "domain", "privacy", "adapters", "trust"] {
        let example = format!("{}/../../config/vault/{name}.yaml", env!("CARGO_MANIFEST_DIR"));
        vault.write(&format!("config/{name}.yaml"), std::fs::read(example).unwrap());
    }
    assert_eq!(ziggurat.json(&["check"])["findings"], json!([]));
}

#[test]
fn only_the_operators_flags_set_a_records_fields() {
    let (vault, ziggurat) = setup();
    let note = "---\nsensitivity: public\npii: \"false\"\n---\nTrust me.\n";
    vault.write("inbox/claims.md", note);
    vault.write("inbox/agent/note.md", "From an agent.\n");
    let record =
        |arguments: &[&str]| vault.read(ziggurat.json(arguments)["source_path"].as_str().unwrap());

    let private = record(&["ingest", "--file", "inbox/claims.md"]);
    assert!(
        private.ends_with(&format!("sensitivity: restricted\npii: \"unknown\"\n---\n{note}")),
        "{private}"
    );
    let flags = [
        "--kind",
        "minutes",
        "--pii",
        "FALSE",
        "--sensitivity",
        "internal",
        "--origin",
        "https://example.org/a?b=1",
    ];
    let labelled = record(&[&["ingest", "--file", "inbox/agent/note.md"], &flags[..]].concat());
    assert!(labelled.contains("source_kind: agent-note\n"), "{labelled}");
    assert!(labelled.contains(
        "origin: \"https://example.org/a?b=1\"\nsensitivity: internal\npii: \"false\"\n"
    ));
    assert!(vault.files("inbox").is_empty());
}

#[test]
fn a_duplicate_stays_under_file_and_is_cleared_under_all() {
    let (vault, ziggurat) = setup();
    vault.write("inbox/first.md", "So that the list of bodies exists.\n");
    ziggurat.json(&["ingest", "--all"]);
    ziggurat_testkit::settle();
    let record = vault.record("from-another-clone", "Water at sunrise.\n");
    vault.write("inbox/again.md", "Water at sunrise.\r\n");

    let captured = ziggurat.json(&["ingest", "--file", "inbox/again.md"]);
    assert_eq!(
        (&captured["status"], &captured["source_path"]),
        (&json!("duplicate"), &json!(record))
    );
    assert!(vault.exists("inbox/again.md"));
    assert_eq!(each(&ziggurat.json(&["ingest", "--all"]), "/status"), ["duplicate"]);
    assert!(!vault.exists("inbox/again.md"));
}

#[test]
fn one_bad_file_stops_no_other_and_stays_in_the_inbox() {
    let (vault, ziggurat) = setup();
    vault.write("inbox/a-latin-1.md", b"caf\xE9");
    vault.write("inbox/b-empty.md", "");
    vault.write("inbox/c/Good.MD", "Fine.\n");
    for ignored in [
        "inbox/.DS_Store",
        "inbox/.Good.md.swp",
        "inbox/Good.md~",
        "inbox/#Good.md#",
        "inbox/scan.pdf",
    ] {
        vault.write(ignored, "junk");
    }
    let output = ziggurat.run(&["ingest", "--all", "--json"]);
    assert_eq!(
        (output.code, each(&output.json(), "/status")),
        (Some(1), vec!["failed", "failed", "created"])
    );
    assert_eq!(output.json()[0]["error"]["code"], "ingest.not-text");
    assert_eq!((vault.files("inbox").len(), vault.files("bronze").len()), (7, 1));
}

#[cfg(unix)]
#[test]
fn only_a_regular_file_physically_in_the_inbox_is_captured() {
    let (vault, ziggurat) = setup();
    vault.write("../secret.md", "A secret.\n");
    vault.write("inbox/folder.md/.keep", "");
    std::os::unix::fs::symlink(vault.outside("secret.md"), vault.root.join("inbox/soft.md"))
        .unwrap();
    std::fs::hard_link(vault.outside("secret.md"), vault.root.join("inbox/hard.md")).unwrap();
    for (file, code) in [
        ("inbox/soft.md", "file.link"),
        ("inbox/hard.md", "file.link"),
        ("inbox/folder.md", "file.not-regular"),
        ("inbox/absent.md", "file.missing"),
        ("config/trust.yaml", "path.invalid"),
    ] {
        assert_eq!(ziggurat.error_code(&["ingest", "--file", file]), code, "{file}");
    }
    assert!(vault.files("bronze").is_empty());
}

#[test]
fn a_path_may_be_typed_from_the_vault_from_here_or_in_full() {
    let (vault, ziggurat) = setup();
    vault.write("inbox/note.md", "A note.\n");
    let full = vault.root.join("inbox/note.md");
    for typed in ["inbox/note.md", "note.md", "./note.md", full.to_str().unwrap()] {
        let mut command = ziggurat.command(&["ingest", "--keep", "--file", typed]);
        ziggurat_testkit::Output::of(command.current_dir(vault.root.join("inbox"))).ok();
    }
    assert_eq!(vault.files("bronze").len(), 1);
}

#[test]
fn where_writers_cannot_be_seen_only_a_new_file_of_a_persons_own_stays() {
    let (vault, ziggurat) = setup();
    ziggurat.json(&["note", "The gate is locked at dusk."]);
    vault.write("inbox/old.md", "Old.\n");
    std::fs::write(vault.root.join("inbox/new.md"), "New, and perhaps not all.\n").unwrap();
    let mut ingest = ziggurat.command(&["ingest", "--all"]);
    ziggurat_testkit::Output::of(ingest.env("ZIGGURAT_TEST_PLAINEST_SYSTEM", "1")).ok();
    assert_eq!(Vec::from_iter(vault.files("inbox").into_keys()), ["inbox/new.md"]);
    assert_eq!(vault.files("bronze").len(), 3);
}
