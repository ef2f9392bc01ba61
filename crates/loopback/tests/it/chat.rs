use std::time::Duration;

use serde_json::{Value, json};
use ziggurat_loopback::{ChatRequest, Error, MAX_BODY_BYTES, chat};

use crate::mock::{Mock, PATIENCE, request};

fn outcome(status: u16, body: impl ToString) -> Result<String, Error> {
    chat(&Mock::answering(status, body).endpoint, &request(), PATIENCE)
}

fn choice(message: Value, finish_reason: &str) -> Value {
    json!({"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})
}

#[test]
fn the_request_is_a_chat_completion_under_a_strict_schema() {
    let mock = Mock::answering(200, choice(json!({"content": "{}"}), "stop"));
    let by_name = mock.endpoint.to_string().replace("127.0.0.1", "localhost").parse().unwrap();
    assert_eq!(chat(&by_name, &request(), Duration::MAX).unwrap(), "{}");
    let expected = json!({
        "model": "local",
        "messages": [{"role": "system", "content": "rules"}, {"role": "user", "content": "question"}],
        "temperature": 0,
        "max_tokens": 2048,
        "stream": false,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "draft", "strict": true, "schema": {"type": "object"}},
        },
    });
    assert_eq!(mock.requests.recv().unwrap(), expected);
}

#[test]
fn unused_fields_may_be_null_or_empty() {
    for message in [
        json!({"content": "{}", "tool_calls": [], "reasoning_content": "hm"}),
        json!({"content": "{}", "tool_calls": null, "refusal": null, "function_call": null}),
        json!({"content": "{}", "refusal": ""}),
    ] {
        assert_eq!(outcome(200, choice(message, "stop")).unwrap(), "{}");
    }
}

#[test]
fn a_bad_request_is_refused_before_it_is_sent() {
    let mock = Mock::answering(200, "");
    let code = |request, timeout| chat(&mock.endpoint, &request, timeout).unwrap_err().code();
    for bad in [
        ChatRequest { model: " ".into(), ..request() },
        ChatRequest { max_tokens: 0, ..request() },
        ChatRequest { schema_name: "two words".into(), ..request() },
        ChatRequest { schema: json!([]), ..request() },
    ] {
        assert_eq!(code(bad, PATIENCE), "invalid_options");
    }
    assert_eq!(code(request(), Duration::ZERO), "invalid_options");
    let grows_when_escaped = "\n".repeat(MAX_BODY_BYTES / 2);
    let large = ChatRequest { user: grows_when_escaped, ..request() };
    assert_eq!(code(large, PATIENCE), "request_limit");
    assert!(mock.requests.try_recv().is_err());
}

#[test]
fn each_failure_has_its_code_and_never_the_servers_words() {
    let said = json!({"content": "PLANTED"});
    let cases = [
        (500, json!({"error": "PLANTED"}), "http_error"),
        (200, json!({"error": "PLANTED"}), "http_error"),
        (400, json!({"error": {"type": "exceed_context_size_error"}}), "context_overflow"),
        (500, json!({"error": "PLANTED exceeds the context length"}), "context_overflow"),
        (200, json!({"error": "Context size has been exceeded"}), "context_overflow"),
        (413, json!({"error": "PLANTED"}), "context_overflow"),
        (400, json!({"error": "PLANTED is over the context window"}), "context_overflow"),
        (200, json!("PLANTED"), "malformed_envelope"),
        (200, json!({"choices": []}), "malformed_envelope"),
        (200, choice(json!({"content": null}), "stop"), "malformed_envelope"),
        (200, choice(said.clone(), "PLANTED"), "malformed_envelope"),
        (200, choice(json!({"refusal": "PLANTED"}), "stop"), "refusal"),
        (200, choice(said.clone(), "content_filter"), "refusal"),
        (200, choice(said.clone(), "length"), "truncation"),
        (200, choice(said, "tool_calls"), "tool_calls"),
        (200, choice(json!({"content": "{}", "tool_calls": ["PLANTED"]}), "stop"), "tool_calls"),
    ];
    for (status, body, code) in cases {
        let error = outcome(status, &body).unwrap_err();
        assert_eq!(error.code(), code, "{body}");
        assert!(!format!("{error} {error:?}").contains("PLANTED"));
    }
    assert_eq!(outcome(200, "<html>").unwrap_err().code(), "malformed_envelope");
}

#[test]
fn an_answer_filed_as_reasoning_counts_but_thinking_does_not() {
    for field in ["reasoning_content", "reasoning"] {
        let only = |text| outcome(200, choice(json!({"content": "\n", field: text}), "stop"));
        assert_eq!(only(r#"{"a": 1}"#).unwrap(), r#"{"a": 1}"#);
        assert_eq!(only(r#"Perhaps {"a": 1}, or not."#), Err(Error::ReasoningOnly));
    }
}

#[test]
fn a_prompt_that_was_mostly_cut_is_an_error_and_a_compact_one_is_not() {
    let ask = |user: String, prompt_tokens: usize| {
        let mut answer = choice(json!({"content": "{}"}), "stop");
        answer["usage"] = json!({"prompt_tokens": prompt_tokens});
        chat(&Mock::answering(200, answer).endpoint, &ChatRequest { user, ..request() }, PATIENCE)
    };
    // Each line is about nine tokens.
    for line in ["Water the north beds at six each morning. ", "温室の窓は朝に開けること。"]
    {
        assert_eq!(ask(line.repeat(1000), 4096), Err(Error::PromptCut(4096)), "{line}");
        assert!(ask(line.repeat(1000), 8000).is_ok(), "{line}");
        assert!(ask(line.repeat(1000), 0).is_ok(), "a server that does not count");
    }
    assert!(ask(format!("a{}|{}\n", " ".repeat(60), "-".repeat(60)).repeat(500), 2000).is_ok());
}
