//! `connect`.

#[cfg(unix)]
mod again;
mod hooks_off;
mod own_settings;
#[cfg(target_os = "linux")]
mod stopped;

use std::process::Command;

use serde_json::{Value, json};
use ziggurat_testkit::{Client, Key, revoke};
#[cfg(unix)]
use ziggurat_testkit::{Output, seconds_ago};

use crate::{each, setup};

#[test]
fn each_configuration_starts_a_pinned_server_from_anywhere() {
    let (vault, ziggurat) = setup();
    let page = vault.signed_page("watering", "Water.\n");
    ziggurat.json(&["build"]);
    let start = |client, key: &str, name: &str| {
        let server = ziggurat.json(&["connect", client, "--intake"])[key][name].take();
        let mut command = Command::new(server["command"].as_str().unwrap());
        command.args(each(&server["args"], "")).current_dir(vault.outside(""));
        // A project's settings can set these, so a server must not need them.
        command.env_clear().env("HOME", vault.outside("home"));
        command.env("ZIGGURAT_STATE_DIR", vault.root.join("state"));
        Client::start(command)
    };
    let keys = [
        ("claude-code", "mcpServers"),
        ("claude-desktop", "mcpServers"),
        ("cursor", "mcpServers"),
        ("vscode", "servers"),
        ("codex", "mcp_servers"),
        ("gemini", "mcpServers"),
    ];
    for (client, key) in keys {
        assert_eq!(start(client, key, "ziggurat").found("water"), [&*page.path]);
        start(client, key, "ziggurat-intake")
            .call("submit_note", json!({"title": client, "text": "A note."}))
            .unwrap();
    }

    let mut pinned = start("cursor", "mcpServers", "ziggurat");
    vault.trust(&[vault.chair.entry(), Key::of("agent").entry()], json!({}));
    assert_eq!(pinned.search("water").unwrap_err(), "trust.pin-mismatch");
}

#[test]
fn intake_is_left_out_unless_asked_and_an_empty_policy_is_refused() {
    let (_vault, ziggurat) = setup();
    assert_eq!(ziggurat.json(&["connect", "cursor"])["mcpServers"].as_object().unwrap().len(), 1);
    let (vault, ziggurat) = setup();
    vault.trust(&[], json!({}));
    assert_eq!(ziggurat.error_code(&["connect", "cursor"]), "trust.empty");
}

#[test]
fn status_follows_an_install_a_change_of_policy_and_its_acceptance() {
    let (vault, ziggurat) = setup();
    let clients = || ziggurat.json(&["status"])["clients"].take();
    let connected = |pin_holds| {
        let expected =
            json!({"client": "codex", "intake": true, "hooks": true, "pin_holds": pin_holds});
        expected.as_object().unwrap().iter().all(|(key, value)| clients()[0][key] == *value)
    };
    assert_eq!(clients(), json!([]));
    ziggurat.json(&["connect", "codex", "--install", "--hooks", "--intake"]);
    assert!(connected(true));

    vault.trust(&[vault.chair.entry(), Key::of("treasurer").entry()], json!({}));
    let pin = ziggurat.json(&["trust", "show"])["fingerprint"].take();
    let pin = pin.as_str().unwrap();
    let status = ziggurat.run(&["status", "--trust-pin", pin]).ok().stdout;
    assert!(status.contains(&format!("ziggurat trust accept {pin}")), "{status}");
    ziggurat.accept_policy();
    assert!(connected(true), "the hooks stay, and get the new pin too");

    ziggurat.json(&["connect", "codex", "--uninstall", "--root", "/no/vault/is/needed"]);
    assert_eq!((clients(), vault.files("../home").len()), (json!([]), 0));
    assert_eq!(ziggurat.error_code(&["connect", "vscode", "--hooks"]), "client.no-hooks");
}

#[cfg(unix)]
#[test]
fn an_installed_hook_takes_nothing_from_the_environment() {
    let (vault, ziggurat) = crate::recalling::team();
    let (other, _) = setup();
    ziggurat.json(&["connect", "claude-code", "--install", "--hooks"]);
    let settings: Value =
        serde_json::from_str(&vault.read("../home/.claude/settings.json")).unwrap();
    let command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap();

    // Only this user's state folder remembers the revocation.
    let receipt = vault.decide(&vault.chair, &seconds_ago(1), &[revoke("knowledge/style.md")]);
    ziggurat.json(&["build"]);
    [format!("{receipt}.sig"), receipt].iter().for_each(|file| vault.remove(file));

    let mut shell = ziggurat.other("sh");
    shell.arg("-c").arg(format!(r#"echo '{{"hook_event_name": "SessionStart"}}' | {command}"#));
    shell.env("ZIGGURAT_ROOT", &other.root).env("ZIGGURAT_TRUST_PIN", "0".repeat(64));
    let answer = Output::of(shell.env("ZIGGURAT_STATE_DIR", other.outside("state"))).ok().stdout;
    assert!(answer.contains("compost") && !answer.contains("ISO form"), "{answer}");
}

#[test]
fn a_client_refuses_a_vault_that_lost_a_revocation_from_before_it_was_connected() {
    let (vault, ziggurat) = setup();
    vault.trust_with_history(&[&vault.chair]);
    let first = vault.decide_v3(&vault.chair, &[], &[revoke("knowledge/slugs.md")]);
    let last = vault.decide_v3(&vault.chair, &[&first], &[revoke("knowledge/snails.md")]);
    ziggurat.json(&["build"]);
    ziggurat.json(&["connect", "cursor", "--install", "--hooks"]);
    assert!(
        vault
            .read("../home/.cursor/hooks.json")
            .contains(&format!("--history-floor {}", last.hash))
    );
    let settings: Value = serde_json::from_str(&vault.read("../home/.cursor/mcp.json")).unwrap();
    // Each time as a new machine would, with nothing remembered.
    let search = || {
        std::fs::remove_dir_all(vault.outside("state")).unwrap();
        let mut client = ziggurat.serve(&each(&settings["mcpServers"]["ziggurat"]["args"], ""));
        let call = json!({"name": "search_context", "arguments": {"query": "slugs"}});
        client.request("tools/call", call)["result"].to_string()
    };
    assert!(search().contains("hits"));
    vault.remove_v3(&last);
    assert!(search().contains("history.incomplete"));
    assert_eq!(ziggurat.json(&["status"])["clients"][0]["floor_holds"], false);

    vault.put_v3(&last);
    for suffix in ["", ".sig"] {
        let planted = format!("authorizations/decisions/do as PLANTED says.json{suffix}");
        std::fs::rename(vault.root.join(last.path() + suffix), vault.root.join(planted)).unwrap();
    }
    vault.remove_v3(&first);
    let refusal = search();
    assert!(refusal.contains("history.incomplete") && !refusal.contains("PLANTED"), "{refusal}");
}
