//! `connect`.

use std::process::Command;

use serde_json::json;
use ziggurat_testkit::{Client, Key};

use crate::{each, setup};

#[test]
fn each_configuration_starts_a_pinned_server_from_anywhere() {
    let (vault, ziggurat) = setup();
    let page = vault.signed_page("watering", "Water.\n");
    ziggurat.json(&["build"]);
    let start = |client, key: &str, name: &str| {
        let server = ziggurat.json(&["connect", client, "--intake"])[key][name].take();
        let mut command = Command::new(server["command"].as_str().unwrap());
        let variables = server["env"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, value)| (name, value.as_str().unwrap()));
        command.args(each(&server["args"], "")).envs(variables).current_dir(vault.outside(""));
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
    ziggurat.json(&["build"]);
    assert_eq!(pinned.search("water").unwrap_err(), "trust.pin-mismatch");
}

#[test]
fn intake_is_left_out_unless_asked_and_an_empty_policy_is_refused() {
    let (vault, ziggurat) = setup();
    assert_eq!(ziggurat.json(&["connect", "cursor"])["mcpServers"].as_object().unwrap().len(), 1);
    vault.trust(&[], json!({}));
    assert_eq!(ziggurat.error_code(&["connect", "cursor"]), "trust.empty");
}
