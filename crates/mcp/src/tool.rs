//! The shapes that every Ziggurat tool shares.

use rmcp::{
    ErrorData, RoleServer,
    model::{
        CallToolResult, ContentBlock, Implementation, JsonObject, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
    },
    service::RequestContext,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use ziggurat_canon::{hidden, json};
use ziggurat_cmdline::{Advice, CommandLine, Diagnostic};

use crate::stdio::HasOwnRuntime;

/// Gemini CLI offers its model this argument on every tool, to order its own calls, and then
/// passes it on to the server.
const CLIENTS_OWN_ARGUMENT: &str = "wait_for_previous";

/// A call that is refused, with the code and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ToolRefusal {
    /// The stable code.
    pub code: &'static str,
    /// The cause.
    pub message: String,
    /// The remedy.
    pub hint: String,
}

impl ToolRefusal {
    /// A refusal in the caller's own words.
    pub(crate) fn new(
        code: &'static str,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self { code, message: hidden::reveal_line(&message.into()), hint: hint.into() }
    }

    /// The refusal of arguments that do not fit the tool's schema.
    pub(crate) fn arguments(rule: impl Into<String>) -> Self {
        Self::new("arguments.invalid", rule, "call the tool as its input schema says")
    }
}

impl<E: Diagnostic> From<E> for ToolRefusal {
    fn from(error: E) -> Self {
        let Advice { code, hint, step, .. } = error.advice();
        Self::new(code, error.to_string(), CommandLine::default().hint(&hint, step.as_ref()))
    }
}

/// A server that offers tools and nothing else.
pub(crate) fn server_config(name: &str, instructions: &str) -> ServerConfig {
    ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
        .with_server_info(Implementation::new(name, env!("CARGO_PKG_VERSION")))
        .with_instructions(instructions)
}

/// A tool with a flat schema, written by hand because some clients refuse `$ref` and type lists.
pub(crate) fn define(
    name: &'static str,
    description: &'static str,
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

/// Reads a call's arguments.
///
/// # Errors
///
/// Refuses arguments that do not fit `T`, without repeating any of them.
pub fn arguments<T: DeserializeOwned>(given: Option<JsonObject>) -> Result<T, ToolRefusal> {
    let mut given = given.unwrap_or_default();
    given.shift_remove(CLIENTS_OWN_ARGUMENT);
    // To JSON Schema `5.0` is an integer, and some clients hold every number as a float.
    for value in given.values_mut().filter(|value| value.is_f64()) {
        if let Some(number) = value.as_f64().filter(|number| *number == *number as u32 as f64) {
            *value = json!(number as u32);
        }
    }
    json::parse_str(&json::compact(&given)).map_err(|error| ToolRefusal::arguments(error.message()))
}

/// An optional text argument. Models often send an empty string for one that they mean to omit.
pub(crate) fn given(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// The answer to `tools/list`.
///
/// # Errors
///
/// Refuses any cursor, since the list has only one page.
pub fn list(
    request: Option<PaginatedRequestParams>,
    tools: Vec<Tool>,
) -> Result<ListToolsResult, ErrorData> {
    match request.and_then(|request| request.cursor).filter(|cursor| !cursor.is_empty()) {
        Some(_) => Err(ErrorData::invalid_params("unknown cursor", None)),
        None => Ok(ListToolsResult::with_all_items(tools)),
    }
}

/// Runs work that reads or writes files, without stalling a runtime that others share.
pub(crate) async fn run_blocking<T: Send + 'static>(
    context: &RequestContext<RoleServer>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ErrorData> {
    if context.extensions.get::<HasOwnRuntime>().is_some() {
        return Ok(work());
    }
    let finished = tokio::task::spawn_blocking(work).await;
    finished.map_err(|_| ErrorData::internal_error("the call was interrupted", None))
}

/// One text block of JSON: the answer, or the refusal marked as an error.
pub(crate) fn result(outcome: Result<String, ToolRefusal>) -> CallToolResult {
    match outcome {
        Ok(answer) => CallToolResult::success(vec![ContentBlock::text(answer)]),
        Err(refusal) => {
            CallToolResult::error(vec![ContentBlock::text(json!({"error": refusal}).to_string())])
        }
    }
}

/// The JSON-RPC error for a tool that does not exist.
pub(crate) fn unknown() -> ErrorData {
    ErrorData::invalid_params("unknown tool", None)
}
