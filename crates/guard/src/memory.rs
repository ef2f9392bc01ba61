//! Where each client keeps its own memory of one project.

use std::path::{Path, PathBuf};

use serde_json::Value;
use ziggurat_canon::Sha256;
use ziggurat_canon::project::dashed;
use ziggurat_clients::Client;

use crate::{Project, disk, table::Kind};

/// Claude Code cuts a longer folder name here, and adds a hash.
const LONGEST_NAME: usize = 200;

/// `base` is the folder that the table gives for the client's memory.
pub(crate) fn locate(client: Client, base: &Path, project: &Project) -> Vec<(PathBuf, Kind)> {
    match client {
        Client::ClaudeCode => {
            let names = claude_code_names(base, &project.main_checkout()).into_iter();
            names.map(|name| (base.join(name).join("memory"), Kind::Rules)).collect()
        }
        Client::Gemini => {
            let folders = gemini_names(base, &project.start).map(|it| base.join(it).join("memory"));
            folders.into_iter().map(|folder| (folder, Kind::Rules)).collect()
        }
        Client::Qwen => {
            let folders = [project.top().to_owned(), project.main_checkout()];
            let own = folders.map(|it| base.join(dashed(&it.to_string_lossy())).join("memory"));
            own.into_iter()
                .chain([base.with_file_name("memories")])
                .map(|it| (it, Kind::Folder))
                .collect()
        }
        _ => {
            let texts = ["memory_summary.md", "MEMORY.md"].map(|it| (base.join(it), Kind::Text));
            texts.into_iter().chain([(base.join("skills"), Kind::Folder)]).collect()
        }
    }
}

fn claude_code_names(base: &Path, checkout: &Path) -> Vec<String> {
    let name = dashed(&checkout.to_string_lossy());
    if name.len() <= LONGEST_NAME {
        return vec![name];
    }
    let names = disk::entries(base).into_iter().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|found| found.starts_with(&name[..LONGEST_NAME])).collect()
}

/// The name that Gemini CLI gave the project or is about to give it, and the one that older
/// versions gave it, whose files it takes over.
fn gemini_names(base: &Path, start: &Path) -> [String; 2] {
    let registry = disk::read_text(&base.with_file_name("projects.json")).unwrap_or_default();
    let registry: Value = serde_json::from_str(&registry).unwrap_or_default();
    let path = start.to_string_lossy();
    let key = if cfg!(windows) { path.to_lowercase() } else { path.to_string() };
    let registered = registry["projects"][&key].as_str().map(String::from);

    let plain = dashed(&start.file_name().unwrap_or_default().to_string_lossy()).to_lowercase();
    let plain = plain.split('-').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let plain = if plain.is_empty() { "project".into() } else { plain };
    let is_ours = |name: &String| {
        disk::read_text(&base.join(name).join(".project_root")).is_none_or(|it| it.trim() == key)
    };
    let numbered = (1..100).map(|number| format!("{plain}-{number}"));
    let unregistered = || [plain.clone()].into_iter().chain(numbered).find(is_ours);
    [registered.or_else(unregistered).unwrap_or_default(), Sha256::of(&*path).to_string()]
}
