//! What a model asks of its memory.

use serde::Deserialize;
use ziggurat_canon::{Limit, json};
use ziggurat_mcp::tool::ToolRefusal;

use crate::{edit::Edit, error::Error, name::Name};

/// It leaves room for the longest note, with every character escaped.
pub(crate) const LIMIT: Limit = Limit::new(1 << 20, "a command");

/// One call of the tool, whose paths have been checked.
#[derive(Debug)]
pub struct Command {
    pub(crate) name: Name,
    pub(crate) action: Action,
}

#[derive(Debug)]
pub(crate) enum Action {
    /// The first and last line, if not all. -1 stands for the end.
    View(Option<[i64; 2]>),
    Create(String),
    Edit(Edit),
    Delete,
    Rename(Name),
}

#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
enum Written {
    View { path: String, view_range: Option<[i64; 2]> },
    Create { path: String, file_text: String },
    StrReplace { path: String, old_str: String, new_str: Option<String> },
    Insert { path: String, insert_line: usize, insert_text: String },
    Delete { path: String },
    Rename { old_path: String, new_path: String },
}

impl Command {
    /// Reads the tool's input, a JSON object.
    ///
    /// # Errors
    ///
    /// Refuses one that is malformed or too large, or has a path outside `/memories`.
    pub fn parse(input: &str) -> Result<Self, ToolRefusal> {
        if !LIMIT.allows(input.len()) {
            return Err(Error::TooLarge.into());
        }
        let written = json::parse_str(input).map_err(|it| Error::Malformed(it.message().into()))?;
        let (path, action) = match written {
            Written::View { path, view_range } => (path, Action::View(view_range)),
            Written::Create { path, file_text } => (path, Action::Create(file_text)),
            Written::StrReplace { path, old_str: old, new_str } => {
                (path, Action::Edit(Edit::Replace { old, new: new_str.unwrap_or_default() }))
            }
            Written::Insert { path, insert_line: after, insert_text: text } => {
                (path, Action::Edit(Edit::Insert { after, text }))
            }
            Written::Delete { path } => (path, Action::Delete),
            Written::Rename { old_path, new_path } => {
                (old_path, Action::Rename(Name::parse(&new_path)?))
            }
        };
        Ok(Self { name: Name::parse(&path)?, action })
    }
}
