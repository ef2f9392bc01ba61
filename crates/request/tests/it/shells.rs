//! The other signing tools, and the other shell.

use serde_json::json;
use ziggurat_cmdline::Shell;

use crate::desk::*;

#[test]
fn a_key_file_never_asks_the_agent_and_a_public_key_always_does() {
    let desk = Desk::new();
    desk.vault.page("a", "New.\n");
    assert!(desk.admit(&["a"]).command.contains(" && env SSH_AUTH_SOCK= ssh-keygen "));
    let mut signing = desk.signing("editor");
    signing.key_file = Some(desk.at("editor.pub"));
    let line = desk.admission(&signing, &["a"]).unwrap().save().unwrap().command;
    desk.vault.write("../line.sh", format!("ssh-add editor && rm editor editor.pub && {line}"));
    desk.shell("ssh-agent sh line.sh").ok();
    assert_eq!(desk.served().len(), 1);
}

#[test]
fn openssl_signs_with_a_named_file_or_the_one_in_a_variable() {
    let mut desk = Desk::new();
    let public = desk
        .shell("openssl genpkey -algorithm ed25519 -out clerk && openssl pkey -in clerk -pubout")
        .ok()
        .stdout;
    desk.keys.push(json!({"reviewer_id": "clerk", "key_id": "clerk", "algorithm": "ed25519", "public_key_pem": public}));
    desk.trust(&desk.policy());
    let mut signing = desk.signing("clerk");
    for (name, variable) in [("a", ""), ("b", "ZIGGURAT_KEY_FILE=clerk;")] {
        desk.vault.page(name, "New.\n");
        let line = desk.admission(&signing, &[name]).unwrap().save().unwrap().command;
        assert!(line.starts_with("openssl "));
        desk.shell(&format!("{variable} {line}")).ok();
        signing.key_file = None;
    }
    assert_eq!(desk.served().len(), 2);
}

/// No test runs PowerShell, so this only holds the text still.
#[test]
fn the_line_for_powershell_has_the_same_steps_in_its_own_words() {
    let line = |pages: usize| {
        let desk = Desk::new();
        (0..pages).for_each(|it| _ = desk.draft(&format!("p{it}"), "New.\n"));
        let mut signing = desk.signing("editor");
        signing.shell = Shell::PowerShell;
        let request = desk.admission(&signing, &[]).unwrap().save().unwrap();
        let (name, id) =
            (request.file.file_name().unwrap(), request.file.iter().rev().nth(2).unwrap());
        let line = request.command.replace(name, "receipt.json").replace(id, "ID");
        line.replace(desk.at("").as_str(), "/").replace(" && ", "\n") + "\n"
    };
    let (lines, file) = (
        [1, 3].map(line).join("\n"),
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/powershell.txt"),
    );
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(file, &lines).unwrap();
    }
    assert_eq!(lines, std::fs::read_to_string(file).unwrap());
}
