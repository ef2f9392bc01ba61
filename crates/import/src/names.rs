//! What a name says about a file: how to read it, or that it is no part of the notes.

use std::path::Path;

use crate::convert::Format;
use crate::skip::SkipReason;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Note,
    Converted(Format),
    Export,
    Archive,
}

impl Kind {
    /// A file with no extension is text when it is asked for by name.
    pub(crate) fn of(path: &Path, named: bool) -> Option<Self> {
        let Some(extension) = path.extension() else { return named.then_some(Self::Note) };
        match extension.to_str()?.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdown" | "mkd" | "mdx" | "txt" | "text" | "org" | "rst" => {
                Some(Self::Note)
            }
            "html" | "htm" | "xhtml" => Some(Self::Converted(Format::Html)),
            "pdf" => Some(Self::Converted(Format::Pdf)),
            "json" | "jsonl" | "ndjson" => Some(Self::Export),
            "zip" => Some(Self::Archive),
            _ => None,
        }
    }
}

const TOOL_NAMES: [&str; 5] =
    ["node_modules", "__macosx", "$recycle.bin", "thumbs.db", "desktop.ini"];
const LEFTOVER_ENDINGS: [&str; 7] = ["~", "#", ".swp", ".swo", ".bak", ".orig", ".tmp"];

/// Why a file or folder met on a walk is passed over. `exists` looks for its neighbours.
pub(crate) fn passed_over(path: &Path, exists: &dyn Fn(&Path) -> bool) -> Option<SkipReason> {
    let name = path.file_name()?.to_string_lossy();
    let lower = name.to_lowercase();
    let beside = |neighbour: &str| exists(&path.with_file_name(neighbour));

    if lower == "chat.html" && (beside("conversations.json") || beside("conversations-000.json")) {
        return Some(SkipReason::ExportCopy);
    }
    let hidden = name.starts_with('.') || name.starts_with("~$");
    // Emacs saves `#note.md#`, but `C#` is an ordinary name.
    let leftover = LEFTOVER_ENDINGS.iter().any(|ending| lower.ends_with(ending))
        && (!name.ends_with('#') || name.starts_with('#'));
    // A graph is often itself called `logseq`, so only the folders of old versions are left out.
    let logseq_history = path.ends_with("logseq/bak") || path.ends_with("logseq/version-files");
    let saved_page_assets = name
        .strip_suffix("_files")
        .is_some_and(|page| beside(&format!("{page}.html")) || beside(&format!("{page}.htm")));
    (hidden
        || leftover
        || logseq_history
        || saved_page_assets
        || TOOL_NAMES.contains(&lower.as_str()))
    .then_some(SkipReason::ToolFile)
}
