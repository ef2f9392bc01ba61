use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::{Error, LoopbackUrl, MAX_BODY_BYTES, exchange, tokens};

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
    ///
    /// # Errors
    ///
    /// Fails if an option is invalid, or the request is over [`MAX_BODY_BYTES`].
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
///
/// # Errors
///
/// Fails if the exchange does, if the server cut the prompt or the answer, or if the model gave
/// no answer.
pub fn chat(
    endpoint: &LoopbackUrl,
    request: &ChatRequest,
    timeout: Duration,
) -> Result<String, Error> {
    let answer: Answer = exchange::post(endpoint, &request.body()?, MAX_BODY_BYTES, timeout)?;
    let tokens_read = answer.usage["prompt_tokens"].as_u64().unwrap_or(0) as usize;
    if tokens::was_cut(&[&request.system, &request.user], tokens_read) {
        return Err(Error::PromptCut(tokens_read));
    }
    let [choice] = answer.choices;
    choice.into_content()
}

#[derive(Deserialize)]
struct Answer {
    choices: [Choice; 1],
    #[serde(default)]
    usage: Value,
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
    /// Where llama-server and LM Studio put a model's thinking.
    #[serde(default)]
    reasoning_content: Value,
    /// Where Ollama puts it.
    #[serde(default)]
    reasoning: Value,
}

impl Choice {
    fn into_content(self) -> Result<String, Error> {
        let Message { refusal, tool_calls, function_call, .. } = &self.message;
        if refusal.as_ref().is_some_and(|text| !text.is_empty()) {
            return Err(Error::Refusal);
        }
        if tool_calls.as_ref().is_some_and(|calls| !calls.is_empty()) || function_call.is_some() {
            return Err(Error::ToolCalls);
        }
        match self.finish_reason.as_deref() {
            Some("length") => Err(Error::Truncation),
            Some("content_filter") => Err(Error::Refusal),
            Some("tool_calls" | "function_call") => Err(Error::ToolCalls),
            Some("stop") | None => self.message.into_answer(),
            Some(_) => Err(Error::MalformedEnvelope("ended for an unknown reason")),
        }
    }
}

impl Message {
    fn into_answer(self) -> Result<String, Error> {
        if let Some(content) = self.content.filter(|text| !text.trim().is_empty()) {
            return Ok(content);
        }
        let reasoning = [&self.reasoning_content, &self.reasoning].into_iter();
        match reasoning.filter_map(Value::as_str).find(|text| !text.trim().is_empty()) {
            // A schema can keep a model from ever closing its thinking, so the server files the
            // whole answer there. Thinking in prose is no answer, whatever drafts it tries out.
            Some(text) if serde_json::from_str::<Value>(text).is_ok_and(|it| it.is_object()) => {
                Ok(text.into())
            }
            Some(_) => Err(Error::ReasoningOnly),
            None => Err(Error::MalformedEnvelope("has no content")),
        }
    }
}
