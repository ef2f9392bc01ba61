use std::{collections::BTreeMap, fs};

use camino::{Utf8Path, Utf8PathBuf};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};
use ziggurat_canon::Sha256;
use ziggurat_clients::{Client, HooksOff, Parts, Setup, User};
use ziggurat_cmdline::{Diagnostic, launch::Launch};

const JSON_FILES: [&str; 9] = [
    "",
    "{}",
    "{\"KEPT\":1.50}",
    "// KEPT\n",
    "\u{FEFF}{\r\n\t\"a\": \"KEPT \\u00e9\"\r\n}\r\n",
    "{\n    // KEPT\n    \"a\": [1, 2,], /* and this */\n}\n",
    "{\n  \"mcpServers\": {},\n  \"servers\": {},\n  \"hooks\": {\"SessionStart\": []}\n}",
    r#"{"mcpServers": {"other": {"command": "KEPT"}}, "servers": {"other": {"url": "KEPT"}}}"#,
    r#"{"version": 1, "hooks": {"enabled": true, "sessionStart": [{"command": "KEPT hook"}],
        "SessionStart": [{"matcher": "*", "hooks": [{"type": "command", "command": "KEPT"}]}]}}"#,
];
const TOML_FILES: [&str; 8] = [
    "",
    "# KEPT",
    "model = 'KEPT'",
    "\u{FEFF}a = 1 # KEPT\r\n\r\n[b]\r\nc = 1979-05-27\r\n",
    "[mcp_servers]\n",
    "[mcp_servers.other] # KEPT\ncommand = \"x\"\n\n[z]\na = 0x10\n# The end.\n",
    "mcp_servers = { other = { command = \"KEPT\" } }\n",
    "mcp_servers.other.command = \"KEPT\"\n",
];

pub(crate) struct Home {
    folder: tempfile::TempDir,
    pub(crate) user: User,
}

impl Home {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path: &Utf8Path = folder.path().try_into().unwrap();
        Self { user: User::new(path, &path.join(".config"), |_| None), folder }
    }

    pub(crate) fn files(&self) -> BTreeMap<Utf8PathBuf, String> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.folder.path().to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                match fs::read_to_string(&path) {
                    Ok(text) => drop(files.insert(path.try_into().unwrap(), text)),
                    Err(_) => folders.push(path),
                }
            }
        }
        files
    }
}

pub(crate) fn write(file: &Utf8Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}

pub(crate) fn setup(client: Client, policy: &str) -> Setup {
    let mut parts = Parts::default();
    (parts.intake, parts.hooks) = (true, client.has_hooks());
    let (program, root) = ("/my tools/zig".into(), r#"/the "team's" $notes\é"#.into());
    let launch = Launch {
        program,
        root,
        state_folder: "/state".into(),
        cache_folder: "/cache".into(),
        pins: vec![Sha256::of(policy)],
        floors: vec![Sha256::of("")],
    };
    Setup { client, parts, hook_launch: launch.clone(), launch }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn installing_keeps_all_else_and_uninstalling_restores_every_byte(
        client in select(Client::ALL),
        json in prop::option::of(select(&JSON_FILES[..])),
        toml in prop::option::of(select(&TOML_FILES[..])),
    ) {
        let home = Home::new();
        for file in [home.user.servers_file(client)].into_iter().chain(home.user.hooks_file(client)) {
            let text = if file.extension() == Some("toml") { toml } else { json };
            text.inspect(|text| write(&file, text));
        }
        let before = home.files();
        for policy in ["old", "new"] {
            let setup = setup(client, policy);
            prop_assert!(!home.user.install(&setup).unwrap().is_empty());
            let (after, installed) = (home.files(), home.user.installed(client));
            prop_assert_eq!(installed.parts, setup.parts);
            prop_assert!(installed.launches().all(|launch| *launch == setup.launch));
            for (file, text) in &before {
                prop_assert_eq!(after[file].matches("KEPT").count(), text.matches("KEPT").count());
                prop_assert_eq!(&after[Utf8Path::new(&format!("{file}.ziggurat-backup"))], text);
            }
            prop_assert_eq!(home.user.install(&setup).unwrap(), []);
            prop_assert_eq!(home.files(), after);
        }
        home.user.uninstall(client).unwrap();
        prop_assert_eq!(home.files(), before);
    }
}

#[test]
fn uninstalling_keeps_what_the_person_changed_meanwhile() {
    for (from, to) in [("\"light\"", "\"dark\""), ("// Mine.", "// Mine, edited.")] {
        let (home, original) = (Home::new(), "{\n  // Mine.\n  \"theme\": \"light\"\n}\n");
        let file = home.user.servers_file(Client::Gemini);
        write(&file, original);
        home.user.install(&setup(Client::Gemini, "old")).unwrap();
        write(&file, &home.files()[&file].replace(from, to));
        home.user.uninstall(Client::Gemini).unwrap();
        assert_eq!(home.files(), [(file, original.replace(from, to))].into());
    }
}

#[test]
fn a_file_that_cannot_be_edited_safely_stops_the_whole_install() {
    for broken in [
        "{\"key\": \"SECRET\" \"a\": 1}",
        "[\"SECRET\"]",
        "{\"hooks\": []}",
        "{\"hooks\": {\"SessionStart\": {}}}",
        "{\"hooks\": {}, \"hooks\": {}}",
        &"{\"a\":".repeat(100_000),
    ] {
        let home = Home::new();
        write(&home.user.hooks_file(Client::Codex).unwrap(), broken);
        let (before, error) = (home.files(), home.user.install(&setup(Client::Codex, "old")));
        let error = error.unwrap_err();
        assert_eq!((error.code(), home.files()), ("client.config-invalid", before));
        assert!(!error.to_string().contains("SECRET"), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_a_link_with_its_mode_and_the_backup_is_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (home, mode) =
        (Home::new(), |file: &Utf8Path| file.metadata().unwrap().permissions().mode());
    let link = home.user.servers_file(Client::ClaudeCode);
    let real = link.with_file_name("dotfiles/claude.json");
    write(&real, "{}");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();

    let changes = home.user.install(&setup(Client::ClaudeCode, "old")).unwrap();
    assert!(link.is_symlink() && home.files()[&real].contains("ziggurat"));
    assert_eq!([mode(&real), mode(changes[0].backup.as_ref().unwrap())], [0o100640, 0o100600]);
}

#[test]
fn a_new_pin_leaves_every_hook_in_its_place_and_with_the_keys_that_the_person_gave_it() {
    let home = Home::new();
    let file = home.user.hooks_file(Client::Codex).unwrap();
    home.user.install(&setup(Client::Codex, "old")).unwrap();
    let mut settings: Value = serde_json::from_str(&home.files()[&file]).unwrap();
    settings["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] = 5.into();
    let theirs = json!({"hooks": [{"type": "command", "command": "make notes"}]});
    settings["hooks"]["SessionStart"].as_array_mut().unwrap().push(theirs);
    write(&file, &settings.to_string());

    home.user.install(&setup(Client::Codex, "new")).unwrap();
    let [old, new] = ["old", "new"].map(|policy| Sha256::of(policy).to_string());
    let after: Value = serde_json::from_str(&home.files()[&file]).unwrap();
    assert_eq!(after.to_string(), settings.to_string().replace(&old, &new));
}

/// The end-to-end checks compare this with what Codex itself records.
#[test]
fn codex_runs_a_hook_only_while_it_trusts_that_text_in_that_place() {
    let home = Home::new();
    let (file, config) =
        (home.user.hooks_file(Client::Codex).unwrap(), home.user.servers_file(Client::Codex));
    let hook = json!([{"hooks": [{"type": "command", "command": "ziggurat hook codex"}]}]);
    let hooks = json!({"hooks": {"SessionStart": hook, "UserPromptSubmit": hook, "PostToolUse": hook, "SubagentStart": hook}});
    write(&file, &hooks.to_string());
    let state = |event: &str| {
        let hashed = format!(
            r#"{{"event_name":"{event}","hooks":[{{"async":false,"command":"ziggurat hook codex","timeout":600,"type":"command"}}]}}"#
        );
        let hash = Sha256::of(hashed);
        format!("[hooks.state.'{file}:{event}:0:0']\ntrusted_hash = 'sha256:{hash}'\n")
    };
    let trusted = ["session_start", "user_prompt_submit", "post_tool_use", "subagent_start"]
        .map(state)
        .concat();
    let reason_under = |settings: &str| {
        write(&config, settings);
        home.user.installed(Client::Codex).hooks_off
    };
    assert_eq!(reason_under(&trusted), None);
    assert_eq!(reason_under(&format!("{trusted}[features]\nhooks=true\ncodex_hooks=false")), None);
    for untrusted in
        [state("session_start"), trusted.replace(":0:0", ":1:0"), trusted.clone() + "enabled=false"]
    {
        assert_eq!(reason_under(&untrusted), Some(HooksOff::Untrusted), "{untrusted}");
    }
    write(&file, &hooks.to_string().replace("hook codex", "hook codex --root /elsewhere"));
    assert_eq!(reason_under(&trusted), Some(HooksOff::Untrusted));
}

#[test]
fn claude_desktop_from_a_windows_package_has_its_settings_in_that() {
    let home = tempfile::tempdir().unwrap();
    let home = camino::Utf8Path::from_path(home.path()).unwrap();
    let local = |name: &str| (name == "LOCALAPPDATA").then(|| home.join("Local").into_string());
    let user = User::new(home, &home.join("Roaming"), local);
    let [usual, packaged] = ["Roaming", "Local/Packages/Claude_a1b2/LocalCache/Roaming"]
        .map(|folder| home.join(folder).join("Claude/claude_desktop_config.json"));
    let file = || user.servers_file(Client::ClaudeDesktop);

    fs::create_dir_all(usual.parent().unwrap()).unwrap();
    assert_eq!(file(), usual);
    fs::create_dir_all(packaged.parent().unwrap()).unwrap();
    assert_eq!(file(), packaged);
    for newest in [usual, packaged] {
        fs::write(&newest, "{}").unwrap();
        assert_eq!(file(), newest);
    }
}
