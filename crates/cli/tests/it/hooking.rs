//! `hook`, fed the events that each client documents.

mod moments;
mod outages;
mod quirks;

use std::fs::File;

use serde_json::{Value, json};
use ziggurat_testkit::{Key, Output, Program, Vault, revoke, seconds_ago};

use crate::recalling::{DEPLOY_PROMPT, signed, team};

struct Session<'a> {
    vault: &'a Vault,
    ziggurat: &'a Program,
    arguments: Vec<&'a str>,
}

impl<'a> Session<'a> {
    fn new(vault: &'a Vault, ziggurat: &'a Program, client: &'a str) -> Self {
        vault.write("../payments/README.md", "");
        Self { vault, ziggurat, arguments: vec!["hook", client] }
    }

    fn raw(&self, input: impl AsRef<[u8]>) -> Value {
        self.vault.write("../event", input);
        let event = File::open(self.vault.outside("event")).unwrap();
        Output::of(self.ziggurat.command(&self.arguments).stdin(event)).ok().json()
    }

    fn send(&self, name: &str, mut event: Value) -> Value {
        event["hook_event_name"] = name.into();
        event["session_id"] = "../one".into();
        event["cwd"] = json!(self.vault.outside("payments"));
        self.raw(event.to_string())
    }

    fn start(&self, source: &str) -> String {
        added(&self.send("SessionStart", json!({"source": source})))
    }

    fn prompt(&self, prompt: &str) -> String {
        let name = if self.arguments[1] == "gemini" { "BeforeAgent" } else { "UserPromptSubmit" };
        added(&self.send(name, json!({"prompt": prompt})))
    }
}

fn added(answer: &Value) -> String {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
}

#[test]
fn nothing_is_given_twice_until_the_conversation_is_compacted() {
    let (vault, ziggurat) = team();
    for client in ["claude-code", "codex", "gemini"] {
        let session = Session::new(&vault, &ziggurat, client);
        let opening = session.start("startup");
        assert!(opening.contains("ISO form") && opening.contains("payments-deploys"), "{opening}");
        assert!(!opening.contains("Friday"), "another project's page");
        assert!(session.prompt(DEPLOY_PROMPT).contains("Tuesday"));
        for repeated in [DEPLOY_PROMPT, "Do we write dates in ISO form, in UTC?", "run the tests"] {
            assert_eq!(session.prompt(repeated), "");
        }

        let after = if client == "gemini" {
            assert_eq!(session.send("PreCompress", json!({"trigger": "manual"})), json!({}));
            session.prompt(DEPLOY_PROMPT)
        } else {
            assert_eq!(session.start("resume") + &session.prompt(DEPLOY_PROMPT), "");
            session.start("compact") + &session.prompt(DEPLOY_PROMPT)
        };
        assert!(after.contains("ISO form") && after.contains("Tuesday"), "{after}");
    }
    for (path, bytes) in vault.files("../state").into_iter().chain(vault.files("../cache")) {
        assert!(!String::from_utf8_lossy(&bytes).contains("run the tests"), "{path}");
    }
}

#[test]
fn another_part_of_a_long_page_is_still_given() {
    let (vault, ziggurat) = team();
    let filler = "Nothing of note happened on this day.\n".repeat(200);
    let body = format!(
        "Rotate the kafka broker certificates in March.\n{filler}Vacuum the postgres replica on Sundays.\n"
    );
    signed(&vault, "runbook", &body, json!({}));
    let session = Session::new(&vault, &ziggurat, "codex");
    session.start("startup");
    let first = session.prompt("When do we rotate the kafka broker certificates?");
    assert!(
        first.contains("March") && first.contains("(part)") && first.chars().count() <= 1800,
        "{first}"
    );
    let second = session.prompt("When do we vacuum the postgres replica?");
    assert!(second.contains("Sundays") && !second.contains("March"), "{second}");
}

#[test]
fn a_page_that_was_given_and_then_revoked_is_reported_once() {
    let (vault, ziggurat) = team();
    let session = Session::new(&vault, &ziggurat, "claude-code");
    session.start("startup");
    session.prompt(DEPLOY_PROMPT);
    vault.decide(&vault.chair, &seconds_ago(1), &[revoke("knowledge/payments-deploys.md")]);

    let answer = session.send("UserPromptSubmit", json!({"prompt": DEPLOY_PROMPT}));
    for told in [&added(&answer), answer["systemMessage"].as_str().unwrap()] {
        assert!(told.contains("payments-deploys.md, which has since been revoked"), "{answer}");
    }
    assert!(!answer.to_string().contains("Tuesday"));
    assert_eq!(session.send("UserPromptSubmit", json!({"prompt": DEPLOY_PROMPT})), json!({}));
    assert!(!session.start("startup").contains("payments-deploys"));
}

#[test]
fn a_start_builds_but_accepts_a_changed_policy_only_under_a_pin() {
    let (vault, ziggurat) = team();
    let mut session = Session::new(&vault, &ziggurat, "claude-code");
    signed(&vault, "pulled", "Newly pulled.\n", json!({"always": true}));
    assert!(session.start("startup").contains("Newly pulled."));
    vault.remove(".ziggurat/gold-index.json");
    assert!(session.start("startup").contains("Newly pulled."));

    vault.trust(&[vault.chair.entry(), Key::of("agent").entry()], json!({}));
    assert!(session.start("startup").contains("unavailable"));
    let policy = ziggurat.json(&["trust", "show"]);
    session.arguments.extend(["--trust-pin", policy["fingerprint"].as_str().unwrap()]);
    assert!(session.start("startup").contains("Newly pulled."));
}

#[test]
fn every_failure_tells_the_person_and_lets_the_prompt_through() {
    let (vault, ziggurat) = team();
    let event = json!({"hook_event_name": "UserPromptSubmit", "prompt": DEPLOY_PROMPT}).to_string();
    let wrong_pin = "0".repeat(64);
    for (code, input, flags) in [
        ("hook.malformed-event", "", &[][..]),
        ("hook.malformed-event", "{\"PLANTED", &[]),
        ("hook.too-large", &" ".repeat(17 << 20), &[]),
        ("hook.unknown-event", r#"{"hook_event_name": "PLANTED"}"#, &[]),
        ("vault.not-found", &event, &["--root", "../PLANTED"]),
        ("trust.pin-mismatch", &event, &["--trust-pin", &wrong_pin]),
        ("usage", &event, &["--trust-pin", "short"]),
    ] {
        let mut session = Session::new(&vault, &ziggurat, "claude-code");
        session.arguments.extend(flags);
        let answer = session.raw(input);
        assert!(
            answer["systemMessage"].as_str().unwrap().contains(&format!("[{code}]")),
            "{answer}"
        );
        assert!(answer.get("decision").is_none() && !answer.to_string().contains("PLANTED"));
        assert!(!added(&answer).contains("deploy"), "{answer}");
    }
}

#[test]
fn a_clients_own_limit_on_bytes_is_kept() {
    let (vault, ziggurat) = team();
    signed(&vault, "vents", &"温室の窓。".repeat(800), json!({"always": true}));
    assert!(Session::new(&vault, &ziggurat, "claude-code").start("startup").contains("温室"));
    let answer = Session::new(&vault, &ziggurat, "codex").send("SessionStart", json!({}));
    assert!(added(&answer).contains("vents.md") && !added(&answer).contains("温室"));
    assert!(answer["systemMessage"].as_str().unwrap().contains("did not fit"));
}

#[test]
fn cursor_gets_the_opening_and_its_prompts_go_on() {
    let (vault, ziggurat) = team();
    let session = Session::new(&vault, &ziggurat, "cursor");
    let send = |mut event: Value| {
        event["conversation_id"] = "one".into();
        event["workspace_roots"] = json!([vault.outside("payments")]);
        session.raw(event.to_string())
    };
    let start = send(json!({"hook_event_name": "sessionStart", "is_background_agent": false}));
    let opening = start["additional_context"].as_str().unwrap();
    assert!(opening.contains("ISO form") && opening.contains("payments-deploys"), "{start}");
    assert_eq!(start.as_object().unwrap().len(), 1);
    let prompt = json!({"hook_event_name": "beforeSubmitPrompt", "prompt": DEPLOY_PROMPT, "attachments": []});
    assert_eq!(send(prompt), json!({"continue": true}));
}
