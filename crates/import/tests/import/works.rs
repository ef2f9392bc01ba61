//! Claude's artifacts and ChatGPT's canvases.

use serde_json::{Value, json};

use crate::support::*;

fn below_the_turns(export: &Value) -> String {
    let text = import_json(export).texts().concat();
    text.split_once("Write it.\n").unwrap().1.to_owned()
}

fn claude(blocks: &Value) -> String {
    let messages = json!([{"sender": "human", "text": "Write it."}, {"sender": "assistant", "content": blocks}]);
    below_the_turns(&json!([{"uuid": "a", "name": "Rota", "chat_messages": messages}]))
}

fn tool(name: &str, input: &Value) -> Value {
    json!({"type": "tool_use", "name": name, "input": input})
}

/// Each call goes to the canvas tool, which replies with the metadata beside it.
fn chatgpt(calls: &[(Value, Value)]) -> String {
    let mut messages = vec![
        json!({"author": {"role": "user"}, "content": {"content_type": "text", "parts": ["Write it."]}}),
    ];
    for (call, canvas) in calls {
        let content = json!({"content_type": "code", "text": call.to_string()});
        messages.push(
            json!({"author": {"role": "assistant"}, "recipient": "canmore.x", "content": content}),
        );
        messages.push(json!({"author": {"role": "tool"}, "metadata": {"canvas": canvas}}));
    }
    let node = |(n, message): (i32, &Value)| {
        (n.to_string(), json!({"parent": (n - 1).to_string(), "message": message}))
    };
    let mapping: serde_json::Map<_, _> = (0..).zip(&messages).map(node).collect();
    let last = (messages.len() - 1).to_string();
    below_the_turns(
        &json!([{"id": "a", "title": "Rota", "mapping": mapping, "current_node": last}]),
    )
}

fn update(pattern: &str, replacement: &str) -> Value {
    json!({"updates": [{"pattern": pattern, "replacement": replacement, "multiple": true}]})
}

#[test]
fn an_artifact_gives_its_final_text_once() {
    let text = claude(&json!([
        tool("artifacts", &json!({"id": "r", "title": "Rota", "type": "text/markdown", "content": "Draft."})),
        tool("artifacts", &json!({"id": "r", "command": "rewrite", "content": "Mow on Monday."})),
        tool("artifacts", &json!({"id": "r", "old_str": "Monday", "new_str": "Friday"})),
        tool("artifacts", &json!({"id": "r", "old_str": "Mow", "new_str": "Refused"})),
        {"type": "tool_result", "is_error": true},
        tool("create_file", &json!({"path": "/out/tap.py", "file_text": "open(1)"})),
        tool("str_replace", &json!({"path": "/out/tap.py", "old_str": "1", "new_str": "2"})),
        tool("web_search", &json!({"content": "A query."})),
    ]));
    assert_eq!(
        text,
        "\n## Artifact: Rota\n\nMow on Friday.\n\n## Artifact: tap.py\n\n```py\nopen(2)\n```\n"
    );
}

#[test]
fn an_older_export_gives_the_last_version_of_an_inline_artifact() {
    let version = |text| {
        format!(
            "<antArtifact identifier=\"r\" type=\"text/markdown\" title=\"Rota\">\n{text}\n</antArtifact>"
        )
    };
    let answer = format!("Here.{}{}", version("Monday."), version("Friday."));
    let text = claude(&json!([{"type": "text", "text": answer}]));
    assert_eq!(text, "\n## Assistant\n\nHere.\n\n## Artifact: Rota\n\nFriday.\n");
}

#[test]
fn each_canvas_gives_its_final_text_once() {
    let canvas = |id| json!({"textdoc_id": id});
    let text = chatgpt(&[
        (json!({"name": "Rota", "type": "document", "content": "Mow 1.\nRake 2."}), canvas("a")),
        (json!({"name": "Tap", "type": "code/python", "content": "old\nlines"}), canvas("b")),
        (update(".*", "print('\\n')"), Value::Null),
        (update(r"(\d)(?=\.)", r"bed \g<1>"), canvas("a")),
        (update("Mow", "Refused"), json!({"is_failure": true})),
    ]);
    assert_eq!(
        text,
        "\n## Canvas: Rota\n\nMow bed 1.\nRake bed 2.\n\n## Canvas: Tap\n\n```python\nprint('\\n')\n```\n"
    );
}

#[test]
fn an_edit_that_cannot_be_placed_is_kept_and_marked() {
    for pattern in ["typed by hand", "(unclosed"] {
        let create = json!({"name": "Rota", "content": "Mow."});
        let text = chatgpt(&[(create, Value::Null), (update(pattern, "Rake."), Value::Null)]);
        assert!(text.contains("Mow.\n\n[A later edit") && text.ends_with("Rake.\n"), "{text}");
    }
}

#[test]
fn edits_that_multiply_a_canvas_stop_at_a_limit() {
    let mut calls = vec![(json!({"name": "Rota", "content": "Mow.\n"}), Value::Null)];
    calls.extend(vec![(update("^.+", &r"\g<0>".repeat(2000)), Value::Null); 4]);
    assert!(chatgpt(&calls).len() < 5 << 20);
}
