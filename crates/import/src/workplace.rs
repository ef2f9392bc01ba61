//! Where an agent was at work when it wrote a memory, or where it reads an instruction file.

use std::path::{Path, PathBuf};

use serde_json::Value;

use ziggurat_canon::{project::dashed, text::first_chars};

use crate::agent_memory::is_dashed_path;
use crate::disk;

/// Claude Code cuts a longer folder name here, and adds a hash.
const LONGEST_NAME: usize = 200;
/// A transcript names its working folder within its first few entries.
const START_BYTES: u64 = 1 << 20;
const MAX_TRANSCRIPTS: usize = 20;
const INSTRUCTION_FILES: [&str; 4] = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md"];
const CLIENT_FOLDERS: [&str; 4] = [".claude", ".codex", ".cursor", ".gemini"];

/// What ties one of an agent's files to a project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Workplace {
    /// It is in a client's memory of one project.
    Memory {
        /// The client's name for the project.
        name: String,
        /// The project's folder, if that can be found out.
        folder: Option<PathBuf>,
    },
    /// It lies in this folder, and so belongs to any checkout around that.
    Folder(PathBuf),
}

impl Workplace {
    /// The folder or file that decides the workplace of the file at this absolute path, unless it is
    /// no agent's file. It reads nothing, so ask [`at`](Self::at) once for each.
    pub(crate) fn owner_of(file: &Path) -> Option<&Path> {
        let is_in = |path: &&Path, names: &[&str]| names.iter().any(|name| path.ends_with(name));
        let memories = file.ancestors().filter(|folder| folder.ends_with("memory"));
        let mut projects = memories.filter_map(Path::parent);
        (projects.find(|it| is_gemini_project(it) || is_claude_code_project(it)))
            .or_else(|| file.ancestors().find(|folder| Self::is_client_folder(folder)))
            .or(Some(file).filter(|file| is_in(file, &INSTRUCTION_FILES)))
            .filter(|owner| owner.is_absolute())
    }

    /// Whether this owner is a client's whole folder, such as `.claude`.
    pub(crate) fn is_client_folder(owner: &Path) -> bool {
        CLIENT_FOLDERS.iter().any(|name| owner.ends_with(name))
    }

    /// The workplace of the files that have this owner.
    pub(crate) fn at(owner: &Path) -> Self {
        let name = owner.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if is_gemini_project(owner) {
            Self::Memory { folder: gemini_folder(owner, &name), name }
        } else if is_claude_code_project(owner) {
            Self::Memory { folder: claude_code_folder(owner, &name), name }
        } else {
            Self::Folder(owner.parent().unwrap_or(owner).into())
        }
    }
}

fn is_gemini_project(folder: &Path) -> bool {
    folder.parent().is_some_and(|all| all.ends_with(".gemini/tmp"))
}

/// Claude Code's own folder may have any name. The project's name is then what gives it away.
fn is_claude_code_project(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    is_dashed_path(&name) || folder.parent().is_some_and(|all| all.ends_with(".claude/projects"))
}

fn gemini_folder(project: &Path, name: &str) -> Option<PathBuf> {
    let marked = disk::start_of(&project.join(".project_root"), START_BYTES);
    let registered = || {
        let registry =
            disk::start_of(&project.parent()?.with_file_name("projects.json"), START_BYTES)?;
        let registry: Value = serde_json::from_str(&registry).ok()?;
        let mut projects = registry["projects"].as_object()?.iter();
        projects.find(|(_, given)| *given == name).map(|(folder, _)| folder.clone())
    };
    marked.or_else(registered).map(|it| PathBuf::from(it.trim())).filter(|it| it.is_absolute())
}

/// The name is the folder's path with a dash for each sign, so `a/b` and `a-b` share one. The
/// transcripts tell which it was. They are deleted after a while, and then the disk may tell.
fn claude_code_folder(project: &Path, name: &str) -> Option<PathBuf> {
    let name = name.get(..LONGEST_NAME).unwrap_or(name);
    let mut transcripts = disk::entries(project);
    transcripts.retain(|file| file.extension().is_some_and(|it| it == "jsonl"));
    let stated = transcripts.iter().take(MAX_TRANSCRIPTS).find_map(|transcript| {
        let start = disk::start_of(transcript, START_BYTES)?;
        let mut entries = start.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let started_in = entries.find_map(|entry| entry["cwd"].as_str().map(PathBuf::from))?;
        started_in.ancestors().find(|folder| folder_name_of(folder) == name).map(PathBuf::from)
    });
    stated.or_else(|| {
        let root = name.split_once("--").filter(|(drive, _)| cfg!(windows) && drive.len() == 1);
        let root = root.map_or("/".into(), |(drive, _)| format!("{drive}:\\"));
        <[PathBuf; 1]>::try_from(folders_named(name, root.as_ref())).ok().map(|[only]| only)
    })
}

/// The folders at or below `top` that have this dashed name. Only those on the way are listed.
fn folders_named(name: &str, top: &Path) -> Vec<PathBuf> {
    let own = folder_name_of(top);
    match name.strip_prefix(&own) {
        Some("") if top.is_dir() => vec![top.into()],
        Some(rest) if rest.starts_with('-') || top.parent().is_none() => {
            disk::entries(top).iter().flat_map(|below| folders_named(name, below)).collect()
        }
        _ => Vec::new(),
    }
}

fn folder_name_of(project: &Path) -> String {
    first_chars(&dashed(&project.to_string_lossy()), LONGEST_NAME).into()
}
