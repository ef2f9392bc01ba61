//! The folders that a prompt or a tool call reaches into, whose instructions a client then loads.

use std::{
    collections::{BTreeSet, HashSet},
    ffi::OsString,
    path::{Path, PathBuf},
};

use serde_json::Value;
use ziggurat_clients::{
    Client,
    hook::{Event, FOLDER_ARGUMENTS, PATH_ARGUMENTS},
};
use ziggurat_vault::host;

use crate::{
    Problem, Project,
    disk::{self, Found},
    finder::Finder,
    imports::mentions,
    limits,
    project::without_dots,
    settings::{paths_in_command, strings},
};

pub(crate) const COMMAND_ARGUMENTS: [&str; 3] = ["command", "cmd", "patchText"];
/// Programs whose arguments are run, and not shown to the model.
const RUNNERS: [&str; 10] =
    ["node", "npx", "bun", "deno", "python", "python3", "ruby", "php", "source", "."];
/// Gemini CLI's tool for reading many files takes patterns.
const PATTERN_ARGUMENT: &str = "include";

/// No system opens a longer path.
const LONGEST_FOLDER: usize = 4096;

/// `here` is the folder in which the agent now works.
pub(crate) fn add_touched(finder: &mut Finder, event: &Event, here: &Path) {
    let (project, input) = (finder.project, &event.fields()["tool_input"]);
    let arguments = |names: &[&str]| -> Vec<&str> {
        names.iter().flat_map(|name| input.get(name)).flat_map(strings).collect()
    };
    let resolve = |path: &str| without_dots(&project.home.resolve(here, path));
    let mut paths: HashSet<_> = arguments(&[&PATH_ARGUMENTS[..], &FOLDER_ARGUMENTS].concat())
        .into_iter()
        .map(resolve)
        .collect();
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

    let mut known = KnownFolders::default();
    let mut paths: HashSet<_> = paths.iter().map(|path| known.existing_part(path)).collect();
    let folder = arguments(&FOLDER_ARGUMENTS).first().map(|it| resolve(it));
    let folder = folder.filter(|it| is_within_reach(it, here)).unwrap_or(here.into());
    for command in arguments(&COMMAND_ARGUMENTS) {
        let read = read_by_shell(project, event.client(), command, folder.clone());
        paths.extend(read.iter().map(|path| known.existing_part(path)));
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
) -> HashSet<PathBuf> {
    let resolve = |folder: &Path, word: &str| without_dots(&project.home.resolve(folder, word));
    let (start, mut paths) = (folder.clone(), HashSet::new());
    for command in line.split([';', '&', '|', '(', '\n']) {
        let words = shlex::split(command).unwrap_or_default();
        let program = words.first().map_or("", String::as_str);
        let is_run = RUNNERS.contains(&program)
            || (program.contains('/') && project.is_in_package(&resolve(&folder, program)));
        let counts = |path: &PathBuf| {
            !project.is_in_package(path)
                || path.extension().is_some_and(|extension| extension == "md")
                || (client == Client::ClaudeCode && !is_run && disk::look(path) == Ok(Found::File))
        };
        // A `cd` in a subshell does not last, so both folders are tried.
        let folders = [Some(&start), (folder != start).then_some(&folder)];
        for word in paths_in_command(command) {
            paths.extend(folders.iter().flatten().map(|it| resolve(it, &word)).filter(counts));
        }
        if let ("cd" | "pushd", Some(target)) = (program, words.get(1)) {
            let next = resolve(&folder, target);
            folder = if is_within_reach(&next, &start) { next } else { folder };
        }
    }
    paths
}

/// Every word of a command is looked for in its folder, so a folder that grew with each `cd` would
/// make the time quadratic.
fn is_within_reach(folder: &Path, start: &Path) -> bool {
    folder.as_os_str().len() <= LONGEST_FOLDER
        && folder.iter().count() <= start.iter().count() + limits::DEPTH
}

/// The folders that were found to exist. Most words of a long command name nothing, and with these
/// each takes one look at the disk, however many slashes it has.
#[derive(Default)]
struct KnownFolders(HashSet<OsString>);

impl KnownFolders {
    /// The longest start of a path at which there is something.
    fn existing_part(&mut self, path: &Path) -> PathBuf {
        let parent = path.parent().filter(|parent| self.0.contains(parent.as_os_str()));
        let mut part = PathBuf::from(parent.unwrap_or(Path::new("")));
        let rest = parent.and(path.file_name()).map_or(path, Path::new);
        for name in rest {
            part.push(name);
            if self.0.contains(part.as_os_str()) {
                continue;
            }
            match disk::look(&part) {
                Ok(Found::Folder) => drop(self.0.insert(part.clone().into())),
                Ok(Found::Nothing) => {
                    part.pop();
                    break;
                }
                _ => break,
            }
        }
        part
    }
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
    path.ancestors().find_map(|path| host::real_path(path).ok())
}
