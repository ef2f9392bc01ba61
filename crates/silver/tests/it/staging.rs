use serde_json::json;
use ziggurat_cmdline::Diagnostic;
use ziggurat_silver::Target;
use ziggurat_testkit::Vault;

use crate::support::*;

#[test]
fn g4_staging_adds_one_whole_file_and_touches_no_other() {
    for operation in ["create", "amend", "contradict"] {
        let vault = Vault::new();
        vault.write(if operation == "create" { "knowledge/other.md" } else { PAGE }, "A page.\n");
        let (reference, before) = (shown(&vault, &[ROTA]), vault.files(""));
        let twice = [(); 2].map(|()| staged(&vault, &draft(operation), &reference).unwrap());

        let mut after = vault.files("");
        for proposal in twice {
            let read =
                ziggurat_silver::read(site(&vault).vault(), &path_of(&proposal).parse().unwrap());
            assert_eq!(read.unwrap().1, proposal);
            assert!(after.remove(&path_of(&proposal)).is_some());
        }
        assert_eq!(after, before);
    }
}

#[test]
fn nothing_is_stored_if_what_the_model_was_shown_has_changed() {
    const UNCITED: &str = "bronze/article/2026-01-02-y.md";
    type Change = fn(&Vault);
    let changes: [(Change, &str); 6] = [
        (|vault| vault.tamper(PAGE, "page", "PAGE"), "target-changed"),
        (|vault| vault.remove(PAGE), "target-changed"),
        (|vault| vault.tamper(UNCITED, "Uncited", "UNCITED"), "evidence-changed"),
        (|vault| vault.remove(UNCITED), "evidence-changed"),
        (|vault| drop(vault.record("z", "Replaced with its hash.\n")), "evidence-changed"),
        (|vault| drop(vault.record_with("z", ROTA, json!({"pii": "true"}))), "evidence-changed"),
    ];
    for (change, code) in changes {
        let vault = Vault::new();
        vault.write(PAGE, "A page.\n");
        let reference = shown(&vault, &[ROTA, "Uncited.\n"]);
        change(&vault);
        assert_eq!(staged(&vault, &draft("amend"), &reference).unwrap_err().code(), code);
        assert!(vault.files(".ziggurat").is_empty());
    }
}

#[test]
fn create_needs_a_path_that_is_free() {
    let vault = Vault::new();
    vault.write("knowledge/taken.md", "");
    let draft = set(&draft("create"), "/target_path", "knowledge/taken.md");
    assert_eq!(staged(&vault, &draft, &shown(&vault, &[ROTA])).unwrap_err().code(), "target-path");
}

#[test]
fn a_target_that_cannot_be_read_is_not_taken_for_a_free_path() {
    let vault = Vault::new();
    vault.write("knowledge/binary.md", b"\xFF");
    vault.write("knowledge/folder.md/inside", "");
    for path in ["knowledge/binary.md", "knowledge/folder.md"] {
        let target = Target::read(site(&vault).vault(), &path.parse().unwrap());
        assert_eq!(target.unwrap_err().code(), "target-path");
    }
}

#[test]
fn a_proposal_that_only_escaping_takes_past_the_limit_is_not_stored() {
    let vault = Vault::new();
    let reference = shown(&vault, &[&("\u{1}".repeat(256 * 1024) + "\n\n\n")]);
    let greedy = set(&draft("create"), "/evidence", vec![lines(1, 1, 1); 11]);
    assert_eq!(staged(&vault, &greedy, &reference).err().unwrap().code(), "canonical-schema");
    assert!(vault.files(".ziggurat").is_empty());
}

#[test]
fn a_folder_that_cannot_be_written_is_reported() {
    let vault = Vault::new();
    vault.write(".ziggurat/proposals", "not a folder");
    let error = staged(&vault, &draft("create"), &shown(&vault, &[ROTA])).unwrap_err();
    assert_eq!(error.code(), "file.not-regular");
}
