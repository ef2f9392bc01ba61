//! The shapes that every Ziggurat tool shares.

use rmcp::{
    ErrorData,
    model::{
        CallToolResult, ContentBlock, Implementation, JsonObject, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
    },
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use ziggurat_canon::{Diagnostic, hidden, json};

/// A call that is refused, with the code and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Refusal {
    /// The steady code.
    pub code: &'static str,
    /// The cause.
    pub message: String,
    /// The remedy.
    pub hint: String,
}

impl Refusal {
    /// A refusal in the caller's own words.
    pub fn new(code: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: hidden::reveal_line(&message.into()), hint: hint.into() }
    }

    /// The refusal of arguments that do not fit the tool's schema.
    pub fn arguments(rule: impl Into<String>) -> Self {
        Self::new("arguments.invalid", rule, "call the tool as its input schema says")
    }
}

impl<E: Diagnostic> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::new(error.code(), error.to_string(), error.hint())
    }
}

/// A server that offers tools and nothing else.
pub fn server_config(name: &str, instructions: &str) -> ServerConfig {
    ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
        .with_server_info(Implementation::new(name, env!("CARGO_PKG_VERSION")))
        .with_instructions(instructions)
}

/// A tool with a flat schema, written by hand because some clients refuse `$ref` and type lists.
pub fn describe(
    (name, description): (&'static str, &'static str),
    properties: Value,
    required: &[&str],
    annotations: ToolAnnotations,
) -> Tool {
    let schema: JsonObject = [
        ("type", json!("object")),
        ("properties", properties),
        ("required", json!(required)),
        ("additionalProperties", json!(false)),
    ]
    .into_iter()
    .map(|(key, value)| (key.to_owned(), value))
    .collect();
    Tool::new(name, description, schema)
        .with_annotations(annotations.destructive(false).open_world(false))
}

/// Reads a call's arguments. An error repeats none of them.
pub fn arguments<T: DeserializeOwned>(given: Option<JsonObject>) -> Result<T, Refusal> {
    let mut given = given.unwrap_or_default();
    // To JSON Schema `5.0` is an integer, and some clients hold every number as a float.
    for value in given.values_mut().filter(|value| value.is_f64()) {
        if let Some(number) = value.as_f64().filter(|number| *number == *number as u32 as f64) {
            *value = json!(number as u32);
        }
    }
    json::parse_str(&json::compact(&given)).map_err(|error| Refusal::arguments(error.message()))
}

/// The answer to `tools/list`. It has one page, so no cursor is one of ours.
pub fn list(
    request: Option<PaginatedRequestParams>,
    tools: Vec<Tool>,
) -> Result<ListToolsResult, ErrorData> {
    match request.and_then(|request| request.cursor).filter(|cursor| !cursor.is_empty()) {
        Some(_) => Err(ErrorData::invalid_params("unknown cursor", None)),
        None => Ok(ListToolsResult::with_all_items(tools)),
    }
}

/// One text block of JSON: the answer, or the refusal marked as an error.
pub fn result(outcome: Result<String, Refusal>) -> CallToolResult {
    match outcome {
        Ok(answer) => CallToolResult::success(vec![ContentBlock::text(answer)]),
        Err(refusal) => {
            CallToolResult::error(vec![ContentBlock::text(json!({"error": refusal}).to_string())])
        }
    }
}

/// The JSON-RPC error for a tool that does not exist.
pub fn unknown() -> ErrorData {
    ErrorData::invalid_params("unknown tool", None)
}
