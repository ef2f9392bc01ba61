//! What waits travels on each machine's own ref.

use serde_json::json;
use ziggurat::triage::TriageError;

use super::{Host, sync_each};
use crate::triaging::team::{open, type_in};

const TOKEN: &str = "amqp://guest:Zx81kQpv7Lw@broker.internal/";

#[test]
fn a_note_waits_on_one_commit_that_only_reviewers_fetch_until_it_is_decided() {
    let host = Host::new();
    let (author, other, deputy) = (host.join("author"), host.join("other"), host.join("deputy"));
    author.suggest("Cellar", "The cellar's code is QUINCE.");
    author.sync();
    assert_eq!(host.run("git rev-list --count --glob=refs/ziggurat"), "4\n");
    assert_eq!(host.run("git branch"), "* main\n");
    sync_each([&other, &deputy, &host.chair]);
    assert!(other.vault.files("inbox").is_empty() && deputy.vault.files("inbox").len() == 1);

    // Neither a deleted ref nor a reviewer's deleted copy loses it.
    host.run(
        "git for-each-ref --format='delete %(refname)' refs/ziggurat | git update-ref --stdin",
    );
    author.sync();
    host.chair.vault.files("inbox").keys().for_each(|note| host.chair.vault.remove(note));
    assert_eq!(host.chair.sync()["received"]["notes"], 1);
    host.chair.sign("chair", |triage| {
        _ = open(triage, "Cellar").reject_because("No codes here.").unwrap()
    });
    assert!(host.reachable().contains("QUINCE"));
    sync_each([&author, &deputy]);
    let remote = host.reachable();
    assert!(!remote.contains("QUINCE") && !remote.to_lowercase().contains("cellar"), "{remote}");
    for team in [&author, &deputy] {
        assert!(team.vault.files("inbox").is_empty() && team.topics().is_empty());
    }
    let note = &author.ziggurat.json(&["notes"])["notes"][0];
    assert_eq!(
        [&note["title"], &note["status"], &note["reason"]],
        ["Cellar", "rejected", "No codes here."]
    );
    assert_eq!(deputy.ziggurat.json(&["notes"]), json!({"notes": []}));
}

#[test]
fn a_host_that_refuses_such_refs_gets_a_branch() {
    let host = Host::new();
    host.refuse("refs/ziggurat/*");
    let author = host.join("author");
    author.suggest("Hoses", "The hoses hang on the wall.");
    author.sync();
    assert!(host.run("git branch").contains("ziggurat/"));
    assert_eq!(
        host.chair.ziggurat.run(&["sync"]).stdout,
        "Received 1 note; 1 note waits for review.\n"
    );
}

#[test]
fn a_capture_or_a_secret_goes_only_when_a_person_asks() {
    let host = Host::new();
    let author = host.join("author");
    author.vault.write("inbox/minutes.md", "The MINUTES of the meeting.\n");
    author.vault.write("inbox/agent/queue.md", format!("Jobs go to {TOKEN}\n"));
    assert_eq!(author.ziggurat.error_code(&["note", TOKEN]), "intake.secret");
    author.sync();
    assert!(!host.reachable().contains("MINUTES") && !host.reachable().contains("Zx81"));
    assert_eq!(author.listed("unsent"), ["inbox/agent/queue.md", "inbox/minutes.md"]);
    author.ziggurat.json(&["sync", "--send", "inbox/minutes.md"]);
    host.chair.sync();
    assert_eq!(host.chair.waiting(), ["minutes"]);
}

#[test]
fn a_submitted_file_reaches_triage_and_leaves_the_ref_once_it_is_signed() {
    let host = Host::new();
    let author = host.join("author");
    author.vault.write("../project/AGENTS.md", "Run the QUINCE tests.\n");
    author.ziggurat.json(&["guard", "--submit", "../project", "--root", "."]);
    author.sync();
    host.chair.sync();
    host.chair.accept("chair", "AGENTS.md");
    author.sync();
    assert_eq!(author.ziggurat.json(&["guard", "../project", "--root", "."])["pass"], true);
    assert!(!host.reachable().contains("QUINCE") && author.vault.files("inbox").is_empty());
}

#[test]
fn a_contradiction_takes_a_page_from_everyone_only_once_a_reviewer_confirms_it() {
    let host = Host::new();
    let page = host.publish("Watering", "Water the beds at sunrise.");
    let (author, other) = (host.join("author"), host.join("other"));
    let source = author.vault.record("rota", "The rota says dusk.\n");
    author.vault.proposal("contradict", &page, &source, "Water at dusk.\n");
    sync_each([&author, &host.chair, &host.chair, &other]);
    assert!(other.served().contains("sunrise") && !host.main_files().contains(&source));

    host.chair.visit(|triage| open(triage, "A draft").confirm_contradiction().unwrap());
    sync_each([&host.chair, &other]);
    assert!(other.served().is_empty() && other.topics() == ["contradictions", "blocked"]);
    host.chair.accept("chair", "A draft");
    for team in [&other, &author] {
        assert!(team.sync().is_object() && team.served() == "Water at dusk.\n");
    }
}

#[test]
fn a_proposals_private_evidence_stays_until_its_author_sends_it() {
    let host = Host::new();
    let author = host.join("author");
    let source = author.vault.record_with(
        "diary",
        "Sow in May.\nPRIVATE\n",
        json!({"sensitivity": "restricted"}),
    );
    author.vault.proposal("create", "knowledge/sowing.md", &source, "Sow in May.\n");
    author.sync();
    assert!(!host.reachable().contains("PRIVATE") && author.listed("unsent") == [source.clone()]);
    author.ziggurat.json(&["sync", "--send", &source]);
    host.chair.sync();
    host.chair.sign("chair", |triage| _ = open(triage, "A draft").reject().unwrap());
    author.sync();
    assert!(!host.reachable().contains("Sow in May"));
}

#[test]
fn triage_says_that_the_source_is_published_and_a_redacted_copy_keeps_its_secret_back() {
    let host = Host::new();
    let (author, chair) = (host.join("author"), &host.chair);
    author.vault.write(
        "inbox/agent/queue.md",
        format!("---\ntitle: Queue\n---\nJobs go to {TOKEN} at night.\n"),
    );
    author.ziggurat.json(&["sync", "--send", "inbox/agent/queue.md"]);
    chair.vault.record_with(
        "rota",
        "# Rota\n\nWater on Mondays.\nAsk NEIGHBOUR.\n",
        json!({"pii": "true"}),
    );
    chair.suggest("Hoses", "The hoses hang on the wall.");
    chair.sync();
    {
        let sitting = chair.sit("chair");
        let survey = sitting.survey().unwrap();
        let mut triage = sitting.open(&survey).unwrap();
        assert!(open(&mut triage, "Hoses").card().unwrap().remarks[0].contains("whole source"));
        assert!(
            open(&mut triage, "Queue").card().unwrap().warnings[0]
                .message
                .contains("redacted copy")
        );
        sitting.redact(&mut triage).unwrap();
        assert_eq!(sitting.redact(open(&mut triage, "Rota")), Err(TriageError::EditFirst));
        let edit = triage.start_edit().unwrap();
        let text = std::fs::read_to_string(edit.file()).unwrap();
        std::fs::write(edit.file(), text.replace("Ask NEIGHBOUR.\n", "")).unwrap();
        type_in(&mut triage, edit, "");
        triage.card();
        sitting.redact(&mut triage).unwrap();
    }
    chair.sign("chair", |triage| {
        for entry in 0..triage.entries().len() {
            triage.go_to(entry);
            if triage.card().unwrap().claims.redacted_from.is_some() {
                triage.accept(false).unwrap();
            }
        }
    });
    author.sync();
    assert!(
        author.served().contains("[removed]") && author.served().contains("Mondays"),
        "{}",
        author.served()
    );
    assert!(!host.reachable().contains("Zx81") && !host.reachable().contains("NEIGHBOUR"));
    let note = &author.ziggurat.json(&["notes"])["notes"][0];
    assert_eq!([&note["status"], &note["page"]], ["accepted", &author.page("Queue")]);
}

#[test]
fn a_script_can_reject_a_note_and_its_author_hears_why() {
    let host = Host::new();
    let (author, chair) = (host.join("author"), &host.chair);
    author.suggest("Slugs", "Use SALT on slugs.");
    sync_each([&author, chair]);
    let id = chair.ziggurat.json(&["ingest", "--all"])[0]["sha256"].as_str().unwrap().to_owned();
    let reject = [
        "request",
        "--reviewer",
        "chair",
        "--key-file",
        "../key.pem",
        "--reject",
        &id[..6],
        "--reason",
        "It ruins the soil.",
    ];
    chair.run_printed("chair", &chair.ziggurat.json(&reject));
    author.sync();
    let note = &author.ziggurat.json(&["notes"])["notes"][0];
    assert_eq!([&note["id"], &note["reason"]], [&id, "It ruins the soil."]);
    assert!(!host.reachable().contains("SALT"));
}

#[test]
fn the_frozen_ref_still_names_its_machine_and_brings_its_notes() {
    let host = Host::new();
    let frozen = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/frozen/team/ref");
    host.forge_ref("refs/ziggurat/661b360adbc7075e", &format!("cp -R '{frozen}/.' ."));
    host.chair.sync();
    assert_eq!(host.chair.vault.files("inbox").len(), 4);
    assert!(host.chair.ziggurat.run(&["status"]).stdout.contains("gardener  0.1.0"));
}

#[test]
fn what_a_reviewer_cuts_from_any_note_is_published_only_after_a_warning() {
    let host = Host::new();
    let chair = &host.chair;
    chair.vault.record("rota", "# Rota\n\nWater on Mondays.\nAsk NEIGHBOUR.\n");
    {
        let sitting = chair.sit("chair");
        let survey = sitting.survey().unwrap();
        let mut triage = sitting.open(&survey).unwrap();
        assert_eq!(sitting.redact(open(&mut triage, "Rota")), Err(TriageError::NothingToRedact));
        let edit = triage.start_edit().unwrap();
        let text = std::fs::read_to_string(edit.file()).unwrap();
        std::fs::write(edit.file(), text.replace("Ask NEIGHBOUR.\n", "")).unwrap();
        type_in(&mut triage, edit, "");
        assert!(triage.card().unwrap().warnings[0].message.contains("what you have cut"));
        assert!(triage.accept(false).is_err());
        sitting.redact(&mut triage).unwrap();
    }
    chair.sign("chair", |triage| {
        for entry in 0..triage.entries().len() {
            triage.go_to(entry);
            if triage.card().unwrap().claims.redacted_from.is_some() {
                triage.accept(true).unwrap();
            }
        }
    });
    let published = host.reachable();
    assert!(published.contains("Mondays") && !published.contains("NEIGHBOUR"));
}
