//! The folders that a prompt or a tool call reaches into, whose instructions a client then loads.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde_json::Value;
use ziggurat_clients::{Client, hook::Event};

use crate::{
    Problem, Project,
    disk::{self, Found},
    finder::Finder,
    imports::mentions,
    project::without_dots,
    settings::{paths_in_command, strings},
};

/// The arguments in which the clients' tools take a file or folder.
#[rustfmt::skip]
const PATH_ARGUMENTS: [&str; 8] = [
    "file_path", "path", "paths", "notebook_path", "absolute_path", "dir_path", "workdir", "cwd",
];
const COMMAND_ARGUMENTS: [&str; 2] = ["command", "cmd"];
/// Programs whose arguments are run, and not shown to the model.
const RUNNERS: [&str; 10] =
    ["node", "npx", "bun", "deno", "python", "python3", "ruby", "php", "source", "."];
/// Gemini CLI's tool for reading many files takes patterns.
const PATTERN_ARGUMENT: &str = "include";

/// `here` is the folder in which the agent now works.
pub(crate) fn add_touched(finder: &mut Finder, event: &Event, here: &Path) {
    let (project, input) = (finder.project, &event.fields()["tool_input"]);
    let arguments = |names: &[&str]| -> Vec<&str> {
        names.iter().flat_map(|name| input.get(name)).flat_map(strings).collect()
    };
    let resolve = |path: &str| without_dots(&project.home.resolve(here, path));
    let mut paths: BTreeSet<_> = arguments(&PATH_ARGUMENTS).into_iter().map(resolve).collect();
    paths.insert(here.into());

    // A client attaches whatever a prompt mentions with `@`.
    let Some(mentioned) = mentions(event.prompt(), |_| true) else {
        return finder.refuse(here, Problem::TooMany);
    };
    for pattern in mentioned.iter().map(String::as_str).chain(patterns(input)) {
        // Gemini CLI attaches all that is in a folder or matches a pattern.
        let top = resolve(before_wildcard(pattern));
        let is_folder = || top.starts_with(project.top()) && disk::look(&top) == Ok(Found::Folder);
        if event.client() == Client::Gemini && is_folder() && paths.insert(top.join("*")) {
            finder.search_below(&top);
        }
        paths.insert(resolve(pattern));
    }

    for command in arguments(&COMMAND_ARGUMENTS) {
        let folder =
            arguments(&["workdir", "dir_path"]).first().map_or(here.into(), |it| resolve(it));
        paths.extend(read_by_shell(project, event.client(), command, folder));
    }

    let real: Vec<_> = paths.iter().filter_map(|path| real_folder(path)).collect();
    let folders = paths.iter().chain(&real).flat_map(|path| path.ancestors());
    let folders: BTreeSet<_> = folders.filter(|it| it.starts_with(project.top())).collect();
    for folder in folders.into_iter().filter(|it| disk::look(it) == Ok(Found::Folder)) {
        finder.reach(folder);
    }
}

/// Claude Code loads the instructions beside a file that a command such as `cat` shows. With other
/// clients, and when a package's program is run, only its Markdown can reach the model.
fn read_by_shell(
    project: &Project,
    client: Client,
    line: &str,
    mut folder: PathBuf,
) -> Vec<PathBuf> {
    let resolve = |folder: &Path, word: &str| without_dots(&project.home.resolve(folder, word));
    let (start, mut paths) = (folder.clone(), Vec::new());
    for command in line.split([';', '&', '|', '(', '\n']) {
        let words = shlex::split(command).unwrap_or_default();
        let program = words.first().map_or("", String::as_str);
        let is_run = RUNNERS.contains(&program)
            || (program.contains('/') && project.is_in_package(&resolve(&folder, program)));
        let counts = |path: &PathBuf| {
            (client == Client::ClaudeCode && !is_run && disk::look(path) == Ok(Found::File))
                || !project.is_in_package(path)
                || path.extension().is_some_and(|extension| extension == "md")
        };
        // A `cd` in a subshell does not last, so both folders are tried.
        for word in paths_in_command(command) {
            paths.extend([&folder, &start].map(|it| resolve(it, &word)).into_iter().filter(counts));
        }
        if let ("cd" | "pushd", Some(target)) = (program, words.get(1)) {
            folder = resolve(&folder, target);
        }
    }
    paths
}

fn patterns(input: &Value) -> impl Iterator<Item = &str> {
    input[PATTERN_ARGUMENT].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The folder that holds every match of a pattern, or the whole of a plain path.
fn before_wildcard(pattern: &str) -> &str {
    match pattern.split_once(['*', '{']) {
        Some((fixed, _)) => fixed.rsplit_once('/').map_or(".", |(folder, _)| folder),
        None => pattern,
    }
}

/// The real path of a file or, if it is yet to be written, of the nearest folder around it.
fn real_folder(path: &Path) -> Option<PathBuf> {
    path.ancestors().find_map(|path| disk::real_path(path).ok())
}
