//! The vaults of `fixtures/frozen`, which every version must open. They are never regenerated.

use std::{fs, path::Path};

use ziggurat_canon::Timestamp;
use ziggurat_index::{IndexFile, Profile};
use ziggurat_state::VerifiedTexts;
use ziggurat_testkit::{Vault, sha256};

use super::support::{build, now, open, served};

const GOLD: [&str; 3] =
    ["knowledge/first-format.md", "knowledge/raw-signed.md", "knowledge/ssh-signed.md"];

fn copy(fixture: &str, to: &Path) {
    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/frozen");
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(frozen.join(fixture)).unwrap().map(Result::unwrap) {
        let (name, to) = (entry.file_name(), to.join(entry.file_name()));
        if entry.file_type().unwrap().is_dir() {
            copy(&format!("{fixture}/{}", name.display()), &to);
        } else {
            fs::write(to, fs::read(entry.path()).unwrap()).unwrap();
        }
    }
}

/// The current vault, on the machine that has seen its history.
fn current() -> Vault {
    let vault = Vault::empty("vault");
    copy("current", &vault.root);
    copy("state/memory", &vault.outside("state/memory"));
    let key = sha256(open(&vault).0.path().as_str());
    copy("state/folder", &vault.outside("state/folders").join(&key[..32]));
    vault
}

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

#[test]
fn the_frozen_indexes_serve_as_they_are_and_a_build_gives_the_same() {
    let vault = current();
    let profiles = [Profile::Gold, Profile::Review, Profile::Evidence];
    let indexes = || profiles.map(|it| IndexFile::read(open(&vault).1.vault(), it).unwrap());
    let (mut files, frozen) = (vault.files(""), indexes());
    assert_eq!(frozen.map(|index| index.chunks.len()), [3, 6, 8]);
    assert_eq!(served(&vault, now()), GOLD);
    build(&vault, now());
    // The frozen evidence index lists a revoked record, which a build now leaves out.
    assert_eq!(indexes().map(|index| index.chunks.len()), [3, 6, 7]);
    // A build also lists the pages that it left out.
    for index in [".ziggurat/evidence-index.json", ".ziggurat/left-out-index.json"] {
        files.insert(index.into(), vault.read(index).into());
    }
    assert_eq!(vault.files(""), files);
}

#[test]
fn every_frozen_file_verifies_and_every_verdict_stands_for_a_thousand_years() {
    for now in [now(), time("3025-01-01T00:00:00Z")] {
        let vault = current();
        let survey = build(&vault, now).survey;
        assert_eq!(survey.findings, []);
        assert_eq!(served(&vault, now), GOLD);
        let out = survey.rejected.iter().map(|it| (it.page.path().stem(), it.reasons.codes()));
        assert_eq!(
            out.collect::<Vec<_>>(),
            [
                ("contradicted", vec!["gold.contradictions-unresolved"]),
                ("replaced", vec!["authorization.superseded"]),
                ("revoked", vec!["authorization.revoked"]),
                ("source-revoked", vec!["lineage.revoked"]),
            ]
        );
        let records = survey.catalog.records();
        let agent_notes = records.iter().filter(|record| record.is_agent_note()).count();
        let imports = records.iter().filter(|record| record.import().is_some()).count();
        assert_eq!((records.len(), agent_notes, imports, survey.proposals.len()), (6, 1, 1, 3));
    }
}

#[test]
fn the_frozen_state_keeps_its_dismissal_its_texts_and_its_vault_id() {
    let vault = current();
    let ziggurat = crate::program(&vault);
    let queue = ziggurat.json(&["review"]);
    let waiting = queue["entries"].as_array().unwrap().iter().map(|entry| &entry["operation"]);
    assert_eq!(waiting.collect::<Vec<_>>(), ["contradict", "amend"]);

    let mut texts = VerifiedTexts::open(&open(&vault).1);
    let last_verified = texts.get(&"knowledge/replaced.md".parse().unwrap()).unwrap();
    assert!(last_verified.ends_with("The newer version.\n"));

    let fresh = current();
    fresh.tamper("config/trust.yaml", "vault_id:", "# vault_id:");
    assert_eq!(crate::program(&fresh).error_code(&["build"]), "state.vault-id-changed");
}

#[test]
fn a_vault_in_the_typescript_style_needs_only_a_build() {
    let vault = Vault::empty("vault");
    copy("typescript", &vault.root);
    // Its policy has none of the newer settings, so the clock is set within its 90 days.
    let then = time("2025-05-01T00:00:00Z");
    assert_eq!(build(&vault, then).survey.findings, []);
    assert_eq!(served(&vault, then), ["knowledge/water-rates.md"]);
}

#[test]
fn the_frozen_history_gives_the_same_verdicts_with_its_memory_and_without() {
    const LATER: &str = "2027-06-01T00:00:00Z";
    for (has_memory, out) in [(true, &["remembered", "revoked"][..]), (false, &["revoked"])] {
        let vault = Vault::empty("vault");
        copy("history/vault", &vault.root);
        if has_memory {
            copy("history/memory", &vault.outside("state/memory"));
        }
        let survey = build(&vault, time(LATER)).survey;
        assert_eq!((survey.findings.len(), survey.pages().count()), (0, 6));
        let names =
            survey.rejected.iter().map(|it| it.page.path().stem().split('-').next().unwrap());
        assert_eq!(names.collect::<Vec<_>>(), out);

        let (snapshot, ledger) = (&survey.snapshot, survey.snapshot.ledger());
        let fingerprint = "5316db4e2506fb441fadb37fbba4f885b8f581fb21346e496e344809ac4bb423";
        assert_eq!(snapshot.ledger().policy().fingerprint().to_string(), fingerprint);
        assert_eq!(snapshot.history().missing_from_vault().count(), usize::from(has_memory));
        let waiting = survey
            .gold
            .iter()
            .filter(|it| ledger.versions(it.page().path(), time(LATER)).len() > 1);
        assert_eq!(
            waiting.map(|it| it.page().path().stem()).collect::<Vec<_>>(),
            ["waiting-bae3f655"]
        );
        let hash = |text| sha256(text).parse().unwrap();
        assert!(ledger.rejection(&hash("# rejected\n\nThe garden has an old text.\n")).is_some());
        let file = "AGENTS.md".parse().unwrap();
        assert_eq!(ledger.file(&file).signers(hash("Be kind.\n"), time(LATER)).len(), 1);
        assert_eq!(ledger.file(&file).status(hash("Be rude.\n"), time(LATER)).as_str(), "revoked");
    }
}
