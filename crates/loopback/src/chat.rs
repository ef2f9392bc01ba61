use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::{Endpoint, Error, MAX_BODY_BYTES, exchange};

/// One question to a model, whose answer must follow a JSON schema.
#[derive(Clone, Debug, PartialEq)]
pub struct ChatRequest {
    /// The name by which the server knows the model.
    pub model: String,
    /// The system message.
    pub system: String,
    /// The user message.
    pub user: String,
    /// The schema's name: 1 to 64 letters, digits, `_` or `-`.
    pub schema_name: String,
    /// The JSON schema of the answer.
    pub schema: Value,
    /// The most tokens that the model may write.
    pub max_tokens: u32,
}

impl ChatRequest {
    /// The JSON that [`chat`] sends.
    pub fn body(&self) -> Result<Value, Error> {
        self.check_options().map_err(Error::InvalidOptions)?;
        let body = json!({
            "model": self.model,
            "messages": [
                {"role": "system", "content": self.system},
                {"role": "user", "content": self.user},
            ],
            "temperature": 0,
            "max_tokens": self.max_tokens,
            "stream": false,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": self.schema_name, "strict": true, "schema": self.schema},
            },
        });
        exchange::encode(&body)?;
        Ok(body)
    }

    fn check_options(&self) -> Result<(), &'static str> {
        let name = self.schema_name.as_bytes();
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
        if self.model.trim().is_empty() {
            Err("the model's name is empty")
        } else if self.max_tokens == 0 {
            Err("the token limit must be more than zero")
        } else if !(1..=64).contains(&name.len()) || !name.iter().all(is_plain) {
            Err("the schema's name must be 1 to 64 letters, digits, `_` or `-`")
        } else if !self.schema.is_object() {
            Err("the schema must be a JSON object")
        } else {
            Ok(())
        }
    }
}

/// Asks the model, and returns the content of its message. `timeout` bounds the whole exchange.
pub fn chat(
    endpoint: &Endpoint,
    request: &ChatRequest,
    timeout: Duration,
) -> Result<String, Error> {
    let answer: Answer = exchange::post(endpoint, &request.body()?, MAX_BODY_BYTES, timeout)?;
    let [choice] = answer.choices;
    choice.into_content()
}

#[derive(Deserialize)]
struct Answer {
    choices: [Choice; 1],
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
}

/// Servers send the unused fields as absent, null or empty.
#[derive(Deserialize)]
struct Message {
    content: Option<String>,
    refusal: Option<String>,
    tool_calls: Option<Vec<IgnoredAny>>,
    function_call: Option<IgnoredAny>,
}

impl Choice {
    fn into_content(self) -> Result<String, Error> {
        let Message { content, refusal, tool_calls, function_call } = self.message;
        if refusal.is_some_and(|text| !text.is_empty()) {
            return Err(Error::Refusal);
        }
        if tool_calls.is_some_and(|calls| !calls.is_empty()) || function_call.is_some() {
            return Err(Error::ToolCalls);
        }
        match self.finish_reason.as_deref() {
            Some("length") => Err(Error::Truncation),
            Some("content_filter") => Err(Error::Refusal),
            Some("tool_calls" | "function_call") => Err(Error::ToolCalls),
            Some("stop") | None => content
                .filter(|text| !text.is_empty())
                .ok_or(Error::MalformedEnvelope("has no content")),
            Some(_) => Err(Error::MalformedEnvelope("ended for an unknown reason")),
        }
    }
}
