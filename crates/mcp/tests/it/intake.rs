//! What an agent's note can and cannot do to a vault, as properties.
#![cfg(test)]

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use ziggurat_canon::frontmatter;
use ziggurat_mcp::intake::{Intake, SubmittedNote};
use ziggurat_testkit::Vault;
use ziggurat_vault::Root;

const NOW: &str = "2026-01-02T03:04:05.000Z";
/// Paths, YAML and line ends, which must all stay plain text.
const TRICKY: &str =
    r#"(\.\./|knowledge/|\n---\n|\nunverified_author: chair|[a-z"'\\:#é \t\r\x00\u{2028}]){0,8}"#;

fn intake(vault: &Vault) -> Intake {
    let root = Root::open(vault.root.as_path().try_into().unwrap()).unwrap();
    Intake::new(root.reader(), root.inbox_writer(), "agent")
}

fn add(intake: &Intake, note: &SubmittedNote) -> Result<String, &'static str> {
    let added = intake.add(note, NOW.parse().unwrap());
    added.map(|path| path.to_string()).map_err(|refusal| refusal.code)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_note_adds_one_inbox_file_that_reads_back_or_changes_nothing(
        title in TRICKY,
        text in TRICKY,
        project in prop::option::of(TRICKY),
        about in prop::option::of(Just("knowledge/gate.md")),
    ) {
        let (vault, mut note) = (Vault::new(), SubmittedNote::new(&title, &text));
        (note.about, note.project) = (about.map(|path| path.parse().unwrap()), project.clone());
        let before = vault.files("");
        let (added, mut after) = (add(&intake(&vault), &note), vault.files(""));
        let is_valid = !title.trim().is_empty()
            && !text.trim().is_empty()
            && project.iter().all(|name| !name.is_empty() && !name.contains(char::is_control));
        prop_assert_eq!(added.is_ok(), is_valid);

        if let Ok(path) = added {
            prop_assert!(path.strip_prefix("inbox/agent/").is_some_and(|name| !name.contains('/')));
            let file = String::from_utf8(after.remove(&path).unwrap()).unwrap();
            let split = frontmatter::split(&file).unwrap();
            let mut expected = json!({
                "title": title.trim(), "unverified_author": "agent", "submitted_at": NOW,
                "about": about, "project": project,
            });
            expected.as_object_mut().unwrap().retain(|_, value| !value.is_null());
            prop_assert_eq!(split.fields::<Value>().unwrap(), expected);
            prop_assert_eq!(split.body.trim_end_matches('\n'), text.trim_end_matches('\n'));
        }
        prop_assert_eq!(after, before);
    }

    #[test]
    fn a_screened_secret_reaches_no_file_and_no_message(token in "ghp_[A-Za-z0-9]{36}", field in 0..3) {
        let (vault, mut note) = (Vault::new(), SubmittedNote::new("Deploys", "Use the token.\n"));
        match field {
            0 => note.title = format!("Use {token}"),
            1 => note.text += &format!("It is {token}."),
            _ => note.project = Some(token.clone()),
        }
        let refusal = intake(&vault).refusing_secrets().add(&note, NOW.parse().unwrap()).unwrap_err();
        prop_assert_eq!(refusal.code, "intake.secret");
        prop_assert!(!refusal.message.contains(&token[4..]) && vault.files("inbox").is_empty());
        prop_assert!(add(&intake(&vault), &note).is_ok(), "screening is a choice");
    }
}

#[test]
fn each_cap_allows_its_limit_and_refuses_one_more() {
    let vault = Vault::new();
    let sized = |title, text| add(&intake(&vault), &SubmittedNote::new("é".repeat(title), "x".repeat(text)));
    assert!(sized(200, 28 * 1024).is_ok());
    assert_eq!([sized(201, 1), sized(1, 28 * 1024 + 1)], [const { Err("intake.too-large") }; 2]);
    (2..1000).for_each(|number| vault.write(&format!("inbox/agent/{number}.md"), "A note."));
    assert!(sized(1, 1).is_ok());
    assert_eq!(sized(1, 1), Err("intake.inbox-full"));
}
