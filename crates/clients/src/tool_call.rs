//! What a finished tool call touched, and how it ended. All of it is untrusted.

use camino::Utf8PathBuf;
use serde_json::{Value, json};

use crate::{
    hook::{Event, Moment},
    table::CommandResult,
};

/// The arguments in which the clients' tools take files or folders.
pub const PATH_ARGUMENTS: [&str; 6] =
    ["file_path", "filePath", "path", "paths", "notebook_path", "absolute_path"];
/// The arguments that name the folder in which a tool works.
pub const FOLDER_ARGUMENTS: [&str; 4] = ["workdir", "dir_path", "directory", "cwd"];
/// Some clients' names for an argument, each with the name that the others use.
const OTHER_NAMES: [(&str, &str); 6] = [
    ("file_text", "content"),
    ("old_str", "old_string"),
    ("oldString", "old_string"),
    ("new_str", "new_string"),
    ("newString", "new_string"),
    ("patchText", "command"),
];
/// How Codex's patches name their files.
const PATCH_HEADINGS: [&str; 3] = ["*** Update File: ", "*** Add File: ", "*** Move to: "];
const MOST_FILES: usize = 64;
/// A longer command is mostly a script or a text, whose words name no files.
const COMMAND_CHARS: usize = 4_000;

/// Adds the common name for each of a call's arguments, so that other code need know only that.
pub(crate) fn use_common_names(event: &mut Value) {
    // In Copilot CLI, a patch is the whole input.
    if let Some(patch) = event.get("tool_input").filter(|it| it.is_string()).cloned() {
        (event["tool_name"], event["tool_input"]) =
            ("apply_patch".into(), json!({"command": patch}));
    }
    let Some(input) = event.get_mut("tool_input").and_then(Value::as_object_mut) else { return };
    for (other, common) in OTHER_NAMES {
        if let Some(value) = input.get(other).cloned() {
            input.entry(common).or_insert(value);
        }
    }
}

impl Event {
    /// The paths that a tool call names. Many of a command's words are no files.
    pub fn named_files(&self) -> Vec<Utf8PathBuf> {
        let argument = |name: &str| self.fields()["tool_input"][name].as_str();
        let mut folder = self.folder().unwrap_or(".".into());
        folder.extend(FOLDER_ARGUMENTS.into_iter().find_map(argument));
        let mut files = Vec::from_iter(
            PATH_ARGUMENTS.into_iter().filter_map(argument).map(|it| folder.join(it)),
        );

        let command = argument("command").unwrap_or_default();
        if self.fields()["tool_name"] == "apply_patch" {
            let named = command
                .lines()
                .filter_map(|line| PATCH_HEADINGS.iter().find_map(|it| line.strip_prefix(it)));
            files.extend(named.take(MOST_FILES).map(|path| folder.join(path.trim())));
            return files;
        }
        for part in ziggurat_canon::text::first_chars(command, COMMAND_CHARS)
            .split([';', '&', '|', '(', ')', '\n'])
        {
            match &shlex::split(part).unwrap_or_default()[..] {
                [program, to] if program == "cd" => folder.push(to),
                words => files.extend(
                    words.iter().map(|word| folder.join(word.trim_start_matches(['<', '>']))),
                ),
            }
        }
        files.truncate(MOST_FILES);
        files
    }

    /// What a shell command wrote, without the client's own lines, and whether it failed, if the
    /// client tells. Nothing for any other tool.
    pub fn command_output(&self) -> Option<(&str, Option<bool>)> {
        let fields = self.fields();
        let is_command =
            fields["tool_input"]["command"].is_string() && fields["tool_name"] != "apply_patch";
        let (output, has_failed) = match self.client().facts().hooks.as_ref()?.command_result {
            _ if !is_command || fields["is_interrupt"] == true => return None,
            CommandResult::FailureEvent => {
                let error = self.text("/error").filter(|_| self.moment() == Moment::ToolFailure)?;
                let after_code = error.strip_prefix("Exit code ");
                (after_code.map_or(error, |it| it.trim_start_matches(char::is_numeric)), Some(true))
            }
            CommandResult::CodeInTranscript => {
                (self.text("/tool_response")?, self.exit_code_in_transcript().map(|it| it != 0))
            }
            CommandResult::Labelled => {
                let result = self.text("/error").or(self.text("/tool_response/llmContent"))?;
                let (output, code) = result.rsplit_once("\nExit Code: ")?;
                let output = output.split_once("Output: ").map_or(output, |(_, rest)| rest);
                (output.trim_end_matches("\nError: (none)"), Some(!code.starts_with('0')))
            }
            CommandResult::ClosingTag => {
                let result = self.text("/tool_result/text_result_for_llm")?;
                let (output, tag) = result.rsplit_once("<shellId: ")?;
                (output, Some(!tag.split_once("exit code ")?.1.starts_with('0')))
            }
        };
        Some((output.trim(), has_failed)).filter(|(output, _)| !output.is_empty())
    }

    fn exit_code_in_transcript(&self) -> Option<i64> {
        let (id, (tail, _)) =
            (self.fields()["tool_use_id"].as_str()?, self.transcript_tail(256 << 10)?);
        let rows =
            tail.lines().rev().filter(|line| line.contains(id) && line.contains("exit_code"));
        let mut rows = rows.flat_map(serde_json::from_str::<Value>);
        rows.find(|row| row["payload"]["item"]["id"] == id)?["payload"]["item"]["exit_code"]
            .as_i64()
    }
}
