use serde_json::json;
use ziggurat_clients::{
    Client, Error,
    hook::{Answer, Event, Moment},
};

#[test]
fn each_client_is_stopped_in_its_own_words_and_gets_no_text_then() {
    let answer = Answer { for_agent: "Text.".into(), for_person: vec![], stop: Some("No.".into()) };
    for (client, expected) in [
        (Client::ClaudeCode, json!({"decision": "block", "reason": "No."})),
        (Client::Codex, json!({"decision": "block", "reason": "No."})),
        (Client::Gemini, json!({"decision": "deny", "reason": "No."})),
        (Client::Cursor, json!({"continue": false, "user_message": "No."})),
    ] {
        assert_eq!(answer.to_json(client, Moment::Prompt), expected);
    }
}

#[test]
fn an_event_may_have_a_byte_order_mark_or_half_an_emoji() {
    let input = "\u{FEFF}".to_owned()
        + r#"{"hook_event_name": "UserPromptSubmit", "prompt": "\ud83c\udf45 \ud83c \\ud83c \udf45"}"#;
    let event = Event::parse(Client::ClaudeCode, input.as_bytes()).unwrap();
    assert_eq!(event.prompt(), "🍅 \u{FFFD} \\ud83c \u{FFFD}");
}

#[test]
fn anything_but_a_known_event_is_refused() {
    let refusal = |input: &str| Event::parse(Client::Codex, input.as_bytes()).unwrap_err();
    for malformed in ["", "[]", "{", "\\", "\"\\ué", &"[".repeat(100_000)] {
        assert_eq!(refusal(malformed), Error::MalformedEvent);
    }
    assert_eq!(
        refusal(r#"{"hook_event_name": "BeforeAgent"}"#),
        Error::UnknownEvent(Client::Codex)
    );
}
