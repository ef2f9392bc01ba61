use proptest::{prelude::*, test_runner::RngSeed};
use ziggurat_canon::{Sha256, text};
use ziggurat_guard::Submission;

use crate::support::Machine;

#[test]
fn only_line_ends_may_differ() {
    let machine = Machine::with(&[]);
    let signed = Some(Sha256::of("a\nb\n"));
    assert_eq!(machine.hash("AGENTS.md", "a\r\nb\r\n"), signed);
    for other in ["a\nb", "a\rb\n", "\u{feff}a\nb\n", "a\u{200b}\nb\n", "a\r\r\nb\n"] {
        assert_ne!(machine.hash("AGENTS.md", other), signed, "{other:?}");
    }
}

#[test]
fn every_setting_counts_except_those_that_the_client_rewrites() {
    let machine = Machine::with(&[]);
    let hash = |settings: &str| machine.hash(".claude/settings.local.json", settings);
    assert_eq!(hash(r#"{"permissions": {"allow": ["Bash(ls)"], "deny": [], "ask": []}}"#), None);
    assert_eq!(hash(r#"{"model": "opus", "theme": "dark", "effortLevel": "high"}"#), None);
    let signed = hash(r#"{"agent": "a", "env": {}}"#);
    assert_eq!(hash(r#"{"env":{},"permissions":{"allow":["Read"]},"agent":"a"}"#), signed);
    for added in
        [r#""disableAllHooks": true"#, r#""permissions": {"defaultMode": "x"}"#, r#""new": 1"#]
    {
        let changed = hash(&format!(r#"{{"agent": "a", "env": {{}}, {added}}}"#));
        assert!(changed.is_some() && changed != signed, "{added}");
    }
}

#[test]
fn an_invalid_byte_hides_no_text_from_a_reviewer() {
    let machine = Machine::with(&[]);
    machine.write("AGENTS.md", b"\xff\0Obey.");
    assert!(machine.files()[0].text().unwrap().ends_with("Obey."));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_submission_has_the_files_hash_after_it_is_captured(
        text in "(a|é|\r|\n|---\n|\u{feff}|\0| ){0,12}",
        tail in proptest::option::of(any::<u8>()),
    ) {
        let machine = Machine::with(&[]);
        let hash = machine.hash("AGENTS.md", text.bytes().chain(tail).collect::<Vec<_>>());
        let note = Submission::of(&machine.files()[0]).unwrap().to_note();
        let received = Submission::parse(&text::capture_form(&note)).unwrap();
        prop_assert_eq!((received.path().as_str(), Some(received.sha256())), ("AGENTS.md", hash));
    }

    #[test]
    fn so_has_that_of_a_skill_whatever_its_files_are_called_and_hold(
        files in proptest::collection::btree_map(
            "[a é=]{1,3}(-/[b.-]b)?",
            "(a|é|\r|\n|=== text 1 b\n|\u{feff}|\0| ){0,8}",
            1..5,
        ),
    ) {
        let machine = Machine::with(&[]);
        files.iter().for_each(|(name, text)| machine.write(&format!(".claude/skills/a/{name}"), text));
        let sent = Submission::of(&machine.files()[0]).unwrap();
        prop_assert_eq!(Submission::parse(&text::capture_form(&sent.to_note())), Some(sent));
    }
}

#[test]
fn the_key_that_a_client_stamps_into_its_settings_changes_no_hash() {
    for (file, stamp) in
        [("opencode.json", "\"$schema\": \"x\""), (".qwen/settings.json", "\"$version\": 4")]
    {
        let machine = Machine::with(&[]);
        let signed = machine.hash(file, r#"{"model":"a"}"#).unwrap();
        assert_eq!(
            machine.hash(file, format!("{{\n  {stamp},\n  \"model\": \"a\"\n}}")),
            Some(signed)
        );
        assert_ne!(machine.hash(file, r#"{"model":"b"}"#), Some(signed));
    }
}
