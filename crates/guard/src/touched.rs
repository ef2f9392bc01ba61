//! The folders that a prompt or a tool call reaches into, whose instructions a client then loads.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde_json::Value;
use ziggurat_clients::hook::Event;

use crate::{
    Problem,
    disk::{self, Found},
    finder::Finder,
    imports::mentions,
    limits,
    project::without_dots,
    settings::{paths_in_command, strings},
};

/// The arguments in which the clients' tools take a file or folder.
#[rustfmt::skip]
const PATH_ARGUMENTS: [&str; 8] = [
    "file_path", "path", "paths", "notebook_path", "absolute_path", "dir_path", "workdir", "cwd",
];
const COMMAND_ARGUMENTS: [&str; 2] = ["command", "cmd"];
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

    // A client attaches whatever a prompt mentions with `@`, and all that is in such a folder.
    let mut whole = mentions(event.prompt(), limits::ENTRIES, |_| true);
    if whole.len() > limits::ENTRIES {
        return finder.refuse(here, Problem::TooMany);
    }
    whole.extend(patterns(input).map(String::from));
    for path in whole.iter().map(|pattern| resolve(before_wildcard(pattern))) {
        if path.starts_with(project.top()) && disk::look(&path) == Ok(Found::Folder) {
            finder.search_below(&path);
        }
        paths.insert(path);
    }

    // Running a package's program loads nothing of that package, but reading its Markdown may.
    let is_markdown = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "md");
    let words = arguments(&COMMAND_ARGUMENTS).into_iter().flat_map(paths_in_command);
    paths.extend(
        words.map(|word| resolve(&word)).filter(|it| !project.is_in_package(it) || is_markdown(it)),
    );

    let real: Vec<_> = paths.iter().filter_map(|path| real_folder(path)).collect();
    let folders = paths.iter().chain(&real).flat_map(|path| path.ancestors());
    let folders: BTreeSet<_> = folders.filter(|it| it.starts_with(project.top())).collect();
    for folder in folders.into_iter().filter(|it| disk::look(it) == Ok(Found::Folder)) {
        finder.reach(folder);
    }
}

fn patterns(input: &Value) -> impl Iterator<Item = &str> {
    input[PATTERN_ARGUMENT].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The folder that holds every match of a pattern, or the whole of a plain path.
fn before_wildcard(pattern: &str) -> &str {
    match pattern.split_once(['*', '?', '{']) {
        Some((fixed, _)) => fixed.rsplit_once('/').map_or(".", |(folder, _)| folder),
        None => pattern,
    }
}

/// The real path of a file or, if it is yet to be written, of the nearest folder around it.
fn real_folder(path: &Path) -> Option<PathBuf> {
    path.ancestors().find_map(|path| disk::real_path(path).ok())
}
