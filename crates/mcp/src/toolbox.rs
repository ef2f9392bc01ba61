//! The servers' tools for an agent in the same process, with no protocol in between.

use rmcp::model::{CallToolResult, JsonObject};
use ziggurat_canon::json;

use crate::{
    McpServer,
    intake::{IntakeServer, server as intake},
    tool::{self, ToolRefusal},
    tools::recall,
};

/// The tools that search, read and list signed pages, and the one that suggests a note.
#[derive(Debug)]
pub struct Toolbox {
    /// Answers the tools that read.
    pub memory: McpServer,
    /// Takes the notes.
    pub intake: IntakeServer,
}

/// A tool, as a model is told of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolDefinition {
    /// What the model calls it.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub schema: String,
}

impl Toolbox {
    /// Every tool but the one for recall, which the caller does for its agent.
    pub fn definitions(&self) -> Vec<ToolDefinition> {
        let tools = self.memory.own_tools().into_iter().chain([intake::describe()]);
        let definitions = tools.filter(|it| it.name != recall::NAME).map(|it| ToolDefinition {
            name: it.name.into(),
            description: it.description.unwrap_or_default().into(),
            schema: json::compact(&it.input_schema),
        });
        definitions.collect()
    }

    /// Runs a tool on the model's arguments, a JSON object. The model should be given the result
    /// either way.
    ///
    /// # Errors
    ///
    /// Gives the refusal as JSON, with its code and its remedy.
    pub fn call(&self, name: &str, arguments: &str) -> Result<String, String> {
        let result = self.run(name, arguments).unwrap_or_else(|it| tool::result(Err(it)));
        let texts = result.content.iter().filter_map(|block| Some(&*block.as_text()?.text));
        let text = Vec::from_iter(texts).join("\n");
        if result.is_error == Some(true) { Err(text) } else { Ok(text) }
    }

    fn run(&self, name: &str, arguments: &str) -> Result<CallToolResult, ToolRefusal> {
        // Some models send nothing at all for a call with no arguments.
        let parsed = (!arguments.trim().is_empty()).then(|| json::parse_str(arguments));
        let arguments: Option<JsonObject> =
            parsed.transpose().map_err(|error| ToolRefusal::arguments(error.message()))?;
        if name == intake::SUBMIT {
            return Ok(tool::result(self.intake.submit(arguments)));
        }
        self.memory.call(name, arguments).map_err(|_| ToolRefusal::arguments("unknown tool"))
    }
}
