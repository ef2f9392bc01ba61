//! The answers that a client accepts from a hook.

use serde_json::{Value, json};

use crate::{Client, hook::Moment, table::Dialect};

/// What a hook tells a client. The default says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    /// Text to add to the model's context.
    pub for_agent: String,
    /// Lines to show to the person.
    pub for_person: Vec<String>,
    /// Stops the prompt or the tool call, for this reason. Other moments cannot be stopped.
    pub stop: Option<String>,
}

impl Answer {
    /// The JSON for the hook's standard output.
    pub fn to_json(&self, client: Client, moment: Moment) -> Value {
        let (mut json, Some(hooks)) = (json!({}), &client.facts().hooks) else { return json!({}) };
        let event = hooks.events.iter().find(|event| event.moment == moment).map(|it| it.name);
        let has_text = !self.for_agent.is_empty() && client.room_for_text(moment) > 0;
        let stop =
            self.stop.as_ref().filter(|_| matches!(moment, Moment::Prompt | Moment::ToolCall));
        let message = Some(self.for_person.join("\n")).filter(|lines| !lines.is_empty());

        if hooks.dialect == Dialect::Cursor {
            match (moment, stop) {
                (Moment::Prompt, _) => json["continue"] = stop.is_none().into(),
                (_, Some(reason)) => {
                    json = json!({"permission": hooks.stop_word, "agent_message": reason});
                }
                // It blocks the call on a reply that has no permission.
                (Moment::ToolCall | Moment::Subagent, None) => json["permission"] = "allow".into(),
                _ if has_text => json["additional_context"] = self.for_agent.as_str().into(),
                _ => {}
            }
            if let Some(message) = message.as_ref().or(stop) {
                json["user_message"] = message.as_str().into();
            }
            return json;
        }
        if let Some(reason) = stop {
            json = match (hooks.dialect, moment) {
                (Dialect::Copilot, Moment::ToolCall) => json!({"hookSpecificOutput": {
                    "hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason,
                }}),
                _ => json!({"decision": hooks.stop_word, "reason": reason}),
            };
        } else if has_text {
            json["hookSpecificOutput"] =
                json!({"hookEventName": event, "additionalContext": self.for_agent});
            if hooks.dialect == Dialect::Copilot {
                json["additionalContext"] = self.for_agent.as_str().into();
            }
        }
        if let Some(message) = message {
            json["systemMessage"] = message.into();
        }
        json
    }

    /// The lines to print before that JSON. Copilot CLI shows the person only these, but VS Code,
    /// which runs the same hook, would lose the whole answer to one. `variable` tells them apart.
    pub fn lines_before(&self, client: Client, variable: impl Fn(&str) -> bool) -> Vec<String> {
        let is_copilot = client == Client::Copilot && variable("COPILOT_HOOK_DIR");
        let lines = self.for_person.iter().filter(|_| is_copilot);
        lines.map(|line| json!({"type": "progress", "message": line}).to_string()).collect()
    }
}
