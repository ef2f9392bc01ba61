use super::Scene;

#[test]
fn connecting_turns_a_clients_memory_off_until_it_is_uninstalled() {
    for (client, file, before, off) in [
        (
            "claude-code",
            ".claude/settings.json",
            Some("{\"autoMemoryEnabled\": true}\n"),
            "\"autoMemoryEnabled\": false",
        ),
        ("claude-code", ".claude/settings.json", None, "\"autoMemoryEnabled\": false"),
        ("codex", ".codex/config.toml", Some("# Mine.\nmodel = \"a\"\n"), "use_memories = false"),
    ] {
        let Scene { vault, ziggurat, .. } = Scene::new();
        let file = format!("../home/{file}");
        before.iter().for_each(|text| vault.write(&file, text));
        let advice = ziggurat.run(&["connect", client, "--install", "--guard"]).ok().stderr;
        assert!(advice.contains("ziggurat guard --root") && advice.contains("--trust-pin"));

        // Connecting again keeps the guard.
        ziggurat.run(&["connect", client, "--install", "--intake"]).ok();
        assert!(vault.read(&file).contains(off), "{}", vault.read(&file));
        assert_eq!(ziggurat.json(&["status"])["clients"][0]["guard"], "stop");

        ziggurat.run(&["connect", client, "--uninstall"]).ok();
        assert_eq!(vault.exists(&file).then(|| vault.read(&file)).as_deref(), before);
    }
}
