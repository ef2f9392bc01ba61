//! The vaults of `fixtures/frozen`, which every version must open. They are never regenerated.

use std::{fs, path::Path};

use ziggurat_canon::{Amendment, Sha256, Timestamp};
use ziggurat_index::{IndexFile, Profile};
use ziggurat_state::{
    Counts, EndpointChoice, Endpoints, Imports, Link, Purpose, RevokedRecords, VerifiedTexts,
};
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
    let vault = with_folder_state("current", "state/folder");
    copy("state/memory", &vault.outside("state/memory"));
    vault
}

/// A teammate's vault, on their machine.
fn team() -> Vault {
    let vault = with_folder_state("team/vault", "team/folder");
    copy("team/state", &vault.outside("state"));
    vault
}

fn with_folder_state(fixture: &str, state: &str) -> Vault {
    let vault = Vault::empty("vault");
    copy(fixture, &vault.root);
    let key = sha256(open(&vault).0.path().as_str());
    copy(state, &vault.outside("state/folders").join(&key[..32]));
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

const TEAM_PAGE: &str = "knowledge/drip-line-29b26a8f-381f134f.md";
const TEAM_DAY: &str = "2027-01-02T00:00:00Z";

#[test]
fn the_frozen_team_vault_keeps_its_cues_its_projects_files_and_its_notes() {
    let (vault, now) = (team(), time(TEAM_DAY));
    let survey = build(&vault, now).survey;
    assert_eq!((survey.findings.len(), survey.gold.len()), (0, 1));
    let cues = &survey.gold[0].page().fields().cues;
    assert_eq!(cues.when, ["change the watering time"]);
    assert_eq!(cues.all_files().collect::<Vec<_>>(), ["src/*.rs", "src/drip.rs"]);
    assert_eq!(cues.code[0].quote, "const MINUTES: u32 = 12;");

    let file = "example.com/garden/beds//CLAUDE.md".parse().unwrap();
    let signers =
        survey.snapshot.ledger().file(&file).signers(Sha256::of("Water at sunrise.\n"), now);
    assert_eq!(signers.len(), 1);

    let notes = vault.files("inbox").into_values().map(|it| String::from_utf8(it).unwrap());
    let notes = Vec::from_iter(notes);
    let kind = |note: &String| match Amendment::parse(note)? {
        (page, _) if page.as_str() != TEAM_PAGE => None,
        (_, Amendment::Wrong(reason)) => Some(reason),
        (_, Amendment::Cues(when)) => Some(when.concat()),
        (_, Amendment::CodeChanged { new, .. }) => Some(new?.quote),
    };
    assert_eq!(
        Vec::from_iter(notes.iter().filter_map(kind)),
        ["It is fifteen minutes now.", "the beds are dry", "const MINUTES: u32 = 15;"]
    );
    let edit = ziggurat_review::Claims::of(&vault.read("inbox/agent/edited.md"));
    assert_eq!(edit.based_on, Some(Sha256::of(vault.body_of(TEAM_PAGE))));
    let skill = notes.iter().find_map(|note| ziggurat_guard::Submission::parse(note)).unwrap();
    assert_eq!(skill.projects().collect::<Vec<_>>(), ["example.com/garden/beds"]);
}

#[test]
fn the_frozen_teammate_keeps_their_pin_remote_notes_counts_and_server() {
    let (vault, now) = (team(), time(TEAM_DAY));
    let (site, ziggurat) = (open(&vault).1, crate::program(&vault));
    assert_eq!(Link::load(&site).unwrap().unwrap().age(now).0 / 3_600, 13);
    assert_eq!(Counts::load(&site, now).0["2027-01-01"].values().sum::<u32>(), 1);
    assert_eq!(Imports::aliases(&site).unwrap()["/home/gardener/notes"], "/home/chair/notes");
    assert_eq!(RevokedRecords::load(&site).unwrap().by_path().len(), 1);
    let server = Endpoints::load(&site).unwrap().choose(&<_>::default(), Purpose::Drafting);
    assert!(matches!(server, EndpointChoice::Use(it) if it.model.as_deref() == Some("small")));

    let notes = ziggurat.json(&["notes"]);
    let midnight = notes["notes"].as_array().unwrap().iter().find(|it| it["title"] == "Midnight");
    assert_eq!(midnight.unwrap()["reason"], "Not true.");
    vault.tamper("config/trust.yaml", "400000", "400001");
    assert_eq!(ziggurat.error_code(&["build"]), "trust.pin-mismatch");
}

#[cfg(unix)]
#[test]
fn the_frozen_approval_and_the_teams_checkout_still_count() {
    let vault = team();
    copy("team/guard", &vault.outside("frozen"));
    vault.write("../home/.claude/CLAUDE.md", "Answer briefly.\n");
    vault.write("../beds/CLAUDE.md", "Another text.\n");
    for (frozen, folder, path) in
        [("approvals", "approvals", "home/.claude/CLAUDE.md"), ("checkout", "checkouts", "beds")]
    {
        let path = vault.outside(path).canonicalize().unwrap();
        let name = Sha256::of_parts([path.to_str().unwrap()]);
        let text = vault.read(&format!("../frozen/{frozen}.json"));
        vault.write(&format!("../state/guard/{folder}/{name}"), text);
    }
    let report = crate::program(&vault).run(&["guard", "../beds", "--json"]).json();
    let file = |path| report["files"].as_array().unwrap().iter().find(|it| it["path"] == path);
    assert_eq!(file("~/.claude/CLAUDE.md").unwrap()["status"], "approved");
    assert_eq!(file("CLAUDE.md").unwrap()["owner"], "team");
}
