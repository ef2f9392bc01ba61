use std::fs;

use ziggurat_testkit::{Key, Output, Vault};

use super::{Host, Team, git};

fn newcomer() -> Team {
    let machine = Team::of(Vault::empty("project"));
    machine.vault.write("../home/.profile", "");
    machine
}

#[test]
fn the_printed_line_joins_pins_builds_and_connects_each_client_that_is_there() {
    let host = Host::new();
    let page = host.publish("Watering", "Water the beds at sunrise.");
    host.chair.revoke("chair", &host.publish("Frost", "Cover the beans in a frost."));
    let line = host.chair.ziggurat.json(&["sync", "--remote", &host.url])["join"].clone();
    let words: Vec<_> = line.as_str().unwrap().split(' ').skip(1).collect();
    assert!(words.contains(&"--history-floor"), "{line}");

    let machine = newcomer();
    machine.vault.write("../home/.codex/config.toml", "");
    let mut join = machine.ziggurat.command(&[&words[..], &["--manual"]].concat());
    let joined = Output::of(join.env("PATH", "/usr/bin:/bin")).ok();
    for said in ["can read a waiting note", "may keep it", "--no-counts", "model add"] {
        assert!(joined.stderr.contains(said), "{said}: {joined:?}");
    }
    assert!(
        machine.vault.exists("../home/remote/config/trust.yaml")
            && machine.vault.files("").is_empty()
    );
    assert_eq!(machine.ziggurat.query("sunrise frost"), [page]);
    let clients = machine.ziggurat.json(&["status"])["clients"].clone();
    assert_eq!(crate::each(&clients, "/client"), ["codex"]);
    assert!(machine.vault.read("../home/.codex/config.toml").contains("intake"));
    assert!(machine.vault.exists("../home/.codex/hooks.json"));
}

#[test]
fn with_no_pin_and_no_terminal_it_shows_the_keys_and_leaves_nothing_behind() {
    let (host, machine) = (Host::new(), newcomer());
    let output = machine.ziggurat.run(&["join", &host.url, "memory"]);
    assert!(output.code == Some(1) && output.stderr.contains("treasurer"), "{output:?}");
    let wrong = ["join", &host.url, "memory", "--trust-pin", &"0".repeat(64)];
    assert_eq!(machine.ziggurat.error_code(&wrong), "trust.pin-mismatch");
    assert!(!machine.vault.exists("memory"));
    assert!(machine.vault.files("../state").keys().all(|it| it.ends_with(".lock")));
}

#[test]
fn an_old_pin_follows_signed_changes_and_the_new_reviewers_pages_arrive() {
    let host = Host::new();
    let early = host.join("early");
    let (vault, clerk) = (&host.chair.vault, Key::of("clerk"));
    let next = host.policy.add(clerk.ssh_entry());
    let change = vault.decide_v3(&vault.chair, &[], &[host.policy.change_to(&next)]);
    vault.write("config/trust.yaml", next.text());
    let page = vault.page("rota", "The rota changes on Mondays.\n");
    vault.decide_v3(&clerk, &[&change], &[vault.admit(&page)]);
    host.chair.sync();
    early.sync();
    for machine in [early, host.join("late")] {
        assert_eq!(machine.ziggurat.query("rota"), ["knowledge/rota.md"]);
        assert_eq!(machine.vault.read("config/trust.yaml"), next.text());
    }
}

#[test]
fn an_address_is_never_an_option_or_a_command() {
    let machine = newcomer();
    let mark = machine.vault.outside("ran").display().to_string();
    for url in [
        format!("--upload-pack=touch {mark}"),
        format!("ext::sh -c touch% {mark}"),
        format!("ssh://-oProxyCommand=touch {mark}/x"),
        "fd::3".into(),
    ] {
        let output = machine.ziggurat.run(&["join", "--", &url, "memory"]);
        assert!(output.stderr.contains("[sync.bad-remote]"), "{output:?}");
    }
    let host = Host::new();
    let named = host.join("name>\"; touch ran <x");
    named.suggest("Hoses", "The hoses hang on the wall.");
    assert_eq!(named.sync()["sent"]["notes"], 1);
    assert!(!machine.vault.exists("../ran") && !named.vault.exists("ran"));
}

#[test]
fn nothing_goes_to_another_vault_or_project_and_no_full_folder_is_joined() {
    let (host, other) = (Host::new(), Team::new());
    let before = host.reachable();
    assert_eq!(
        other.ziggurat.error_code(&["sync", "--remote", &host.url]),
        "sync.other-repository"
    );
    assert_eq!(host.reachable(), before);
    assert_eq!(other.ziggurat.error_code(&["sync"]), "sync.no-remote");
    let join = ["join", &host.url, ".", "--trust-pin", &host.policy.fingerprint()];
    assert_eq!(other.ziggurat.error_code(&join), "file.exists");

    host.push_by_hand("git rm -qr .; mkdir src; echo code > src/main.rs");
    assert_eq!(
        other.ziggurat.error_code(&["sync", "--remote", &host.url]),
        "sync.other-repository"
    );
    host.push_by_hand("git rm -qr .; echo Memory > README.md");
    other.ziggurat.json(&["sync", "--remote", &host.url]);
    assert!(host.main_files().contains(&"README.md".into()));
}

#[test]
fn a_vault_that_is_shared_by_hand_starts_to_sync_one_machine_after_another() {
    let host = Host::with(|vault| _ = vault.signed_page("watering", "Water at sunrise.\n"));
    host.run("git branch -m main master");
    let by_hand = Team::of(Vault::empty("vault"));
    git(&by_hand.vault.root, &format!("git clone -q {} .", host.url));
    by_hand.suggest("Hoses", "The hoses hang on the wall.");
    git(&by_hand.vault.root, "git add -A; git commit -qm note; git push -q");

    host.chair.ziggurat.json(&["sync", "--remote", &host.url]);
    host.chair.accept("chair", "Hoses");
    git(&by_hand.vault.root, "git pull -q --ff-only");
    assert!(
        by_hand.served().contains("hang on the wall") && by_hand.vault.files("inbox").is_empty()
    );

    // The vault's own `.git` is never run.
    git(
        &by_hand.vault.root,
        "git config core.fsmonitor 'touch ../ran'; git config filter.x.clean 'touch ../ran'; echo '* filter=x' > .gitattributes",
    );
    let git_folder = by_hand.vault.files(".git");
    let synced = by_hand.ziggurat.json(&["sync", "--remote", &host.url, "--manual"]);
    assert_eq!((&synced["sent"]["files"], &synced["received"]["files"]), (&0.into(), &0.into()));
    host.publish("Gate", "The gate is locked at dusk.");
    by_hand.sync();
    assert!(by_hand.served().contains("dusk") && !by_hand.vault.exists("../ran"));
    assert!(by_hand.vault.files(".git") == git_folder && !host.run("git branch").contains("main"));
}

#[test]
fn a_vault_that_is_moved_goes_on_syncing_and_one_that_left_does_not() {
    let host = Host::new();
    let mut machine = host.join("gardener");
    machine.rename("moved");
    host.publish("Gate", "The gate is locked at dusk.");
    assert_eq!(machine.sync()["received"]["pages"], 1);
    // With no client connected, a command still finds the vault from anywhere.
    fs::create_dir(machine.vault.outside("elsewhere")).unwrap();
    let mut note = machine.ziggurat.command(&["note", "The", "shed", "is", "green."]);
    Output::of(note.current_dir(machine.vault.outside("elsewhere"))).ok();
    assert_eq!(machine.sync()["sent"]["notes"], 1);

    machine.age_by(20);
    machine.ziggurat.json(&["sync", "--leave"]);
    assert_eq!(machine.ziggurat.error_code(&["sync"]), "sync.no-remote");
    assert_eq!(machine.ziggurat.query("gate").len(), 1);
}

#[test]
fn the_guard_finds_the_joined_vault_though_no_client_is_connected() {
    let host = Host::new();
    let machine = host.join("gardener");
    machine.vault.write("../beds/AGENTS.md", "Water at sunrise.\n");
    let mut guard = machine.ziggurat.command(&["guard", "--json"]);
    let report = Output::of(guard.current_dir(machine.vault.outside("beds"))).json();
    assert_eq!(report["files"][0]["status"], "new");
}
