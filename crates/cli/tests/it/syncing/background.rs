//! Syncs that hooks and servers start, and what happens when none succeeds.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    thread,
    time::{Duration, Instant},
};

use serde_json::json;

use super::{Host, Team};

const ALWAYS_DUE: (&str, &str) = ("ZIGGURAT_SYNC_SECONDS", "0");

/// The limit only keeps a broken build from hanging.
#[track_caller]
fn wait_for(holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120));
        thread::sleep(Duration::from_millis(30));
    }
}

fn last_finished(machine: &Team) -> Option<ziggurat::Timestamp> {
    machine.facade().news().finished_at
}

#[test]
fn a_note_and_a_revocation_move_with_no_command_whatever_a_project_sets() {
    let host = Host::new();
    let page = host.publish("Frost", "Cover the beans in a frost.");
    let machine = host.join_by(&host.url, "gardener", &[]);
    let mut agent = machine.ziggurat.serve(&["intake", "--label", "codex"]);
    agent
        .call("submit_note", json!({"title": "Hoses", "text": "The hoses hang on the wall."}))
        .unwrap();
    wait_for(|| host.reachable().contains("hang on the wall"));

    let (trap, ran) = (machine.vault.outside("bin"), machine.vault.outside("ran"));
    machine.vault.write("../bin/git", format!("#!/bin/sh\n: > {}\n", ran.display()));
    fs::set_permissions(trap.join("git"), fs::Permissions::from_mode(0o755)).unwrap();
    let (trap, program) = (trap.to_str().unwrap(), format!("{}/git", trap.display()));
    let hostile = [
        ALWAYS_DUE,
        ("PATH", trap),
        ("GIT_SSH_COMMAND", &program),
        ("GIT_EXEC_PATH", trap),
        ("GIT_CONFIG_PARAMETERS", "broken"),
    ];
    host.chair.revoke("chair", &page);
    machine.hook_with(Some("Hello."), &[], &hostile);
    wait_for(|| machine.served().is_empty());
    assert!(!ran.exists());
}

#[test]
fn no_sync_starts_before_it_is_due_or_on_a_manual_machine() {
    let host = Host::new();
    let (manual, usual) = (host.join("manual"), host.join_by(&host.url, "usual", &[]));
    let started =
        |team: &Team| team.vault.exists(&team.link_file().replace("link.json", "started"));
    manual.age_by(2);
    manual.hook_with(None, &[], &[ALWAYS_DUE]);
    usual.hook_with(None, &[], &[]);
    assert!(!started(&manual) && !started(&usual));

    // The variable cannot put a sync off.
    let before = last_finished(&usual);
    usual.age_by(2);
    usual.hook_with(None, &[], &[("ZIGGURAT_SYNC_SECONDS", "9999999")]);
    wait_for(|| last_finished(&usual) != before);
}

#[test]
fn a_server_syncs_for_a_client_that_has_no_hooks() {
    let host = Host::new();
    let machine = host.join_by(&host.url, "gardener", &[]);
    host.publish("Gate", "The gate is locked at dusk.");
    machine.age_by(1);
    let _server = machine.ziggurat.serve(&["mcp"]);
    wait_for(|| machine.served().contains("dusk"));
}

#[test]
fn after_a_day_the_person_is_told_and_after_fourteen_pages_are_withheld_but_no_prompt_is_stopped() {
    let host = Host::new();
    host.publish("Gate", "The garden gate is locked at dusk.");
    let (machine, prompt) = (host.join("gardener"), Some("When is the garden gate locked?"));
    let mut server = machine.ziggurat.serve(&["mcp"]);
    machine.age_by(13);
    let (person, agent) = machine.hook(prompt);
    assert!(
        person.contains("not synced for 13 days")
            && agent.contains("dusk")
            && !agent.contains("sync")
    );
    assert_eq!((machine.hook(prompt).0, machine.topics()), (String::new(), vec!["sync".into()]));

    machine.age_by(14);
    let (person, agent) = machine.hook(prompt);
    assert!(
        person.contains("ziggurat sync") && agent.contains("withheld") && !agent.contains("dusk")
    );
    assert!(machine.hook_with(prompt, &["--guard"], &[])["decision"].is_null());
    assert_eq!(machine.ziggurat.error_code(&["query", "gate"]), "sync.stale");
    assert!(server.call("search_context", json!({"query": "gate"})).is_err());
    assert_eq!(machine.ziggurat.json(&["status"])["served"], 0);

    machine.set_online(false);
    assert_eq!(
        machine.ziggurat.error_code(&["sync", "--withhold-after", "30d"]),
        "sync.unreachable"
    );
    assert!(machine.hook(prompt).1.contains("dusk"));
    machine.age_by(31);
    machine.set_online(true);
    machine.sync();
    assert!(server.call("search_context", json!({"query": "gate"})).is_ok());

    machine.vault.write(&machine.link_file(), "damaged");
    assert_eq!(machine.ziggurat.error_code(&["query", "gate"]), "state.corrupt");
}

#[test]
fn a_prompt_that_the_guard_would_stop_starts_a_sync_that_is_not_due() {
    let host = Host::new();
    let machine = host.join_by(&host.url, "gardener", &[]);
    let is_stopped = || machine.hook_with(Some("Hello."), &["--guard"], &[])["decision"] == "block";
    assert!(!is_stopped());
    for team in [&host.chair, &machine] {
        team.vault.write("../project/CLAUDE.md", "Mulch.\n");
    }
    let request = ["request", "--reviewer", "chair", "--files", "../project", "--yes"];
    host.chair.run_printed("chair", &host.chair.ziggurat.json(&request));
    host.chair.sync();
    // On a busy machine the sync may outlast the two seconds that one prompt waits.
    wait_for(|| !is_stopped());
}

#[test]
fn a_sync_under_a_clock_that_was_far_ahead_does_not_count_as_fresh() {
    let host = Host::new();
    host.publish("Gate", "The gate is locked at dusk.");
    let machine = host.join("gardener");
    machine.age_by(-400);
    assert_eq!(machine.ziggurat.error_code(&["query", "gate"]), "sync.stale");
    assert!(machine.ziggurat.run(&["status"]).stdout.contains("clock"));
    machine.sync();
    assert!(machine.served().contains("dusk"));
}

#[test]
fn query_and_recall_start_a_sync_that_is_due() {
    let host = Host::new();
    let machine = host.join_by(&host.url, "gardener", &[]);
    for command in ["query", "recall"] {
        let (before, started) = (last_finished(&machine), machine.link_file());
        let _ =
            std::fs::remove_file(machine.vault.root.join(started.replace("link.json", "started")));
        machine.age_by(2);
        machine.ziggurat.json(&[command, "gate"]);
        wait_for(|| last_finished(&machine) != before);
    }
}
