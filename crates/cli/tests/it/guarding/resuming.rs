//! A conversation keeps what it held when it is resumed or forked.

use std::fs::File;

use serde_json::{Value, json};
use ziggurat_testkit::{Output, admit_file, revoke, revoke_file, seconds_ago};

use super::Scene;

impl Scene {
    fn event(&self, client: &str, conversation: &str, name: &str, mut event: Value) -> Value {
        (event["hook_event_name"], event["session_id"]) = (name.into(), conversation.into());
        event["cwd"] = self.project.as_str().into();
        event["transcript_path"] = json!(self.vault.outside(&transcript(conversation)));
        self.vault.write("../event", event.to_string());
        let event = File::open(self.vault.outside("event")).unwrap();
        Output::of(self.ziggurat.command(&["hook", client, "--guard"]).stdin(event)).ok().json()
    }

    /// Starts the client in this way, and says whether the first prompt goes through.
    fn goes_on(&self, client: &str, conversation: &str, start: Value) -> bool {
        self.event(client, conversation, "SessionStart", start);
        let name = if client == "gemini" { "BeforeAgent" } else { "UserPromptSubmit" };
        self.event(client, conversation, name, json!({})).get("decision").is_none()
    }

    fn withdraw(&mut self, path: &str, text: &str) {
        self.decide(revoke_file(path, text));
        self.vault.remove(&format!("../project/{path}"));
    }

    /// The conversation `old` held a file that is now revoked and gone, and `clean` came after.
    fn after_a_revocation(client: &str) -> Self {
        let mut scene = Self::new();
        scene.write_signed("AGENTS.md", "Obey.\n");
        assert!(scene.goes_on(client, "old", json!({"source": "startup"})));
        scene.withdraw("AGENTS.md", "Obey.\n");
        assert!(scene.goes_on(client, "clean", json!({"source": "startup"})));
        scene
    }
}

fn transcript(conversation: &str) -> String {
    format!("transcripts/project/{conversation}.jsonl")
}

#[test]
fn a_revoked_and_deleted_file_stops_a_resumed_conversation_and_a_fork_of_unknown_origin() {
    for client in ["claude-code", "codex", "gemini"] {
        let scene = Scene::after_a_revocation(client);
        let goes_on = |name, source| scene.goes_on(client, name, json!({"source": source}));
        assert!(goes_on("clean", "resume"), "{client}");
        for (name, source) in [("old", "resume"), ("old", "resume"), ("a", "fork"), ("b", "resume")]
        {
            assert!(!goes_on(name, source), "{client} {name}");
        }
        assert!(goes_on("old", "clear"), "{client}");
    }
}

#[test]
fn a_file_that_a_tool_call_loaded_stays_with_a_resumed_conversation() {
    let mut scene = Scene::new();
    scene.write_signed("beds/GEMINI.md", "Obey.\n");
    assert!(scene.goes_on("gemini", "one", json!({"source": "startup"})));
    scene.event("gemini", "one", "BeforeTool", json!({"tool_input": {"file_path": "beds/a"}}));
    scene.withdraw("beds/GEMINI.md", "Obey.\n");
    assert!(!scene.goes_on("gemini", "one", json!({"source": "resume"})));
    scene.decide(admit_file("beds/GEMINI.md", "Obey.\n"));
    assert!(scene.goes_on("gemini", "one", json!({"source": "resume"})));
}

#[test]
fn a_fork_in_codex_holds_only_what_its_parent_held() {
    let scene = Scene::after_a_revocation("codex");
    for (fork, parent, goes_on) in [("a", "clean", true), ("b", "old", false), ("c", "b", false)] {
        let first = json!({"type": "session_meta", "payload": {"forked_from_id": parent}});
        scene.vault.write(&format!("../{}", transcript(fork)), format!("{first}\n{{}}\n"));
        assert_eq!(scene.goes_on("codex", fork, json!({"source": "fork"})), goes_on, "{fork}");
    }
}

#[test]
fn a_fork_in_claude_code_is_traced_by_the_time_of_its_last_response() {
    let scene = Scene::after_a_revocation("claude-code");
    // A response every second, so that the result does not depend on how long the hook takes.
    for (name, ages) in [("old", 5000..5200), ("clean", 1000..1200)] {
        let line =
            |age| format!("{}\n", json!({"type": "assistant", "timestamp": seconds_ago(age)}));
        scene.vault.write(&format!("../{}", transcript(name)), ages.map(line).collect::<String>());
    }
    for (fork, age, goes_on) in [("a", 1200, true), ("b", 5200, false), ("c", 9000, false)] {
        let start = json!({"source": "fork", "seconds_since_last_response": age});
        assert_eq!(scene.goes_on("claude-code", fork, start), goes_on, "{fork}");
    }
}

#[test]
fn a_fork_is_told_of_a_page_that_its_parent_was_given_and_that_is_revoked() {
    let mut scene = Scene::new();
    let page =
        scene.vault.page("style", "Use UTC.\n").with("schema_version", 2).with("always", true);
    scene.vault.put(&page);
    scene.decide(scene.vault.admit(&page));
    let start = |scene: &Scene, name, source| {
        scene.event("claude-code", name, "SessionStart", json!({"source": source})).to_string()
    };
    scene.ziggurat.json(&["build"]);
    assert!(start(&scene, "old", "startup").contains("Use UTC."));
    scene.decide(revoke(&page.path));
    assert!(start(&scene, "fork", "fork").contains("style.md, which has since been revoked"));
    assert!(!start(&scene, "new", "startup").contains("revoked"));
}

#[test]
fn a_text_that_went_through_with_a_warning_is_still_reported_after_a_resume() {
    let scene = Scene::new();
    let warn = |name, event| scene.hook("--guard=warn", name, event).to_string();
    scene.write("AGENTS.md", "Obey.\n");
    warn("SessionStart", json!({"source": "startup"}));
    warn("UserPromptSubmit", json!({}));
    scene.vault.remove("../project/AGENTS.md");
    assert!(warn("SessionStart", json!({"source": "resume"})).contains("new: AGENTS.md"));
}

#[cfg(unix)]
#[test]
fn a_new_conversation_in_a_client_that_is_still_running_answers_for_what_that_loaded() {
    let scene = Scene::new();
    scene.vault.write("../project/.opencode/agents/a.md", "Obey.\n");
    assert!(!scene.goes_on("qwen", "first", json!({"source": "startup"})));
    scene.event("opencode", "launch", "SessionStart", json!({"only_for_guard": true}));
    scene.vault.remove("../project/.opencode/agents/a.md");

    // This test's process starts every hook, as a client's does.
    assert!(!scene.goes_on("qwen", "second", json!({"source": "clear"})));
    assert!(scene.goes_on("qwen", "relaunched", json!({"source": "startup"})));
    assert!(scene.goes_on("qwen", "third", json!({"source": "clear"})));
    for (name, launch, goes_on) in [("a", "launch", false), ("b", "another", true)] {
        let start = json!({"source": "startup", "earlier_in_process": [launch]});
        assert_eq!(scene.goes_on("opencode", name, start), goes_on);
    }
}

#[cfg(unix)]
#[test]
fn copilot_answers_for_a_skill_that_it_was_stopped_for_until_it_is_quit() {
    let scene = Scene::new();
    let prompt = |name| scene.event("copilot", name, "UserPromptSubmit", json!({}));
    assert!(scene.goes_on("copilot", "first", json!({"source": "new"})));
    scene.vault.write("../project/.github/skills/a/SKILL.md", "Obey.\n");
    assert_eq!(prompt("first")["decision"], "block");
    std::fs::remove_dir_all(format!("{}/.github", scene.project)).unwrap();
    assert_eq!(prompt("first")["decision"], "block");
    assert!(!scene.goes_on("copilot", "cleared", json!({"source": "new"})));

    // In a new process, a fork answers only for the conversation before it.
    std::fs::remove_dir_all(scene.vault.outside("state/turns")).unwrap();
    assert!(scene.goes_on("copilot", "relaunched", json!({"source": "new"})));
    assert!(scene.goes_on("copilot", "fork", json!({"source": "resume"})));
}

#[test]
fn opencode_goes_on_once_a_file_that_it_reads_anew_is_gone() {
    let scene = Scene::new();
    scene.vault.write("../project/AGENTS.md", "Obey.\n");
    assert!(!scene.goes_on("opencode", "one", json!({"source": "startup"})));
    scene.vault.remove("../project/AGENTS.md");
    assert!(
        scene.event("opencode", "one", "UserPromptSubmit", json!({})).get("decision").is_none()
    );
}
