//! The clients whose events differ from Claude Code's in their order, or in what lasts of an answer.

use std::{io::Write, process::Stdio};

use serde_json::{Value, json};
use ziggurat_testkit::{revoke, seconds_ago};

use super::{Session, added};
use crate::recalling::{DEPLOY_PROMPT, team};

#[test]
fn a_resume_that_loses_only_the_opening_gets_only_that_again() {
    for client in ["copilot", "qwen"] {
        let (vault, ziggurat) = team();
        let session = Session::new(&vault, &ziggurat, client);
        assert!((session.start("startup") + &session.prompt(DEPLOY_PROMPT)).contains("Tuesday"));
        // More than one conversation's budget would allow, if each counted.
        for _ in 0..120 {
            assert!(session.start("resume").contains("ISO form"));
        }
        assert_eq!(session.prompt(DEPLOY_PROMPT), "");

        vault.decide(&vault.chair, &seconds_ago(1), &[revoke("knowledge/payments-deploys.md")]);
        assert!(!session.start("resume").contains("revoked"), "the next start would replace it");
        assert!(session.prompt("go on").contains("has since been revoked"));
    }
}

#[test]
fn a_first_prompt_in_copilot_waits_for_its_start() {
    let (vault, ziggurat) = team();
    let session = Session::new(&vault, &ziggurat, "copilot");
    let mut hook = ziggurat.command(&session.arguments);
    let mut early = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": "../one",
        "cwd": vault.outside("payments"), "prompt": DEPLOY_PROMPT});
    early.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
    session.start("new");
    let answer: Value = serde_json::from_slice(&early.wait_with_output().unwrap().stdout).unwrap();
    assert!(added(&answer).contains("Tuesday") && answer["additionalContext"] == added(&answer));
    assert_eq!(session.prompt(DEPLOY_PROMPT), "", "the start forgot what the prompt was given");
}

#[test]
fn qwen_is_given_a_persons_lines_once_at_the_end_of_the_turn() {
    let (vault, ziggurat) = team();
    let session = Session::new(&vault, &ziggurat, "qwen");
    vault.write("config/trust.yaml", "broken: [");
    assert!(session.send("SessionStart", json!({})).get("systemMessage").is_none());
    assert!(session.prompt("hello").contains("unavailable"));
    assert_eq!(session.prompt(""), "", "that is only the end of a round of tool calls");
    let shown = session.send("Stop", json!({}))["systemMessage"].to_string();
    assert_eq!(shown.matches("cannot be served").count(), 1, "{shown}");
    assert_eq!(session.send("Stop", json!({})), json!({}));
}
