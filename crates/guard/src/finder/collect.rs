//! Reads one file or folder of the table, and all that it leads to.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde_json::Value;
use ziggurat_canon::Sha256;
use ziggurat_clients::{Client, without_lone_surrogates};
use ziggurat_vault::host;

use super::{Finder, Wanted, is_package_folder};
use crate::{
    GuardedFile, Problem,
    disk::{self, Found},
    file::Role,
    imports::imports,
    limits,
    names::Names,
    project::without_dots,
    settings,
    table::{BUILT_IN_TEXTS, Kind, OPENCODE_CODE, OPENCODE_PARTS, USUAL_INSTRUCTIONS},
};

impl Finder<'_> {
    pub(super) fn add(&mut self, client: Client, path: PathBuf, kind: Kind, base: &Path) {
        self.want(client, path, kind, base);
        self.collect_pending();
    }

    pub(super) fn collect_pending(&mut self) {
        while let Some(wanted) = self.pending.pop() {
            if let Err(problem) = self.collect(&wanted) {
                self.refuse(&wanted.path, problem);
            }
        }
    }

    pub(super) fn want(&mut self, client: Client, path: PathBuf, kind: Kind, base: &Path) {
        self.pending.push(Wanted { client, path, kind, base: base.into() });
    }

    pub(crate) fn refuse(&mut self, path: &Path, problem: Problem) {
        let names = self.namer.names(path, false);
        self.put(path, names, Err(problem), Vec::new());
    }

    pub(super) fn put(
        &mut self,
        path: &Path,
        names: Names,
        bytes: Result<Vec<u8>, Problem>,
        counted: Vec<String>,
    ) {
        let listed_from = self.reached.as_ref().unwrap_or(&self.project.start).clone();
        self.files.insert(path.into(), GuardedFile::new(names, path, listed_from, bytes, counted));
    }

    pub(super) fn set_role(&mut self, path: &Path, role: Role) {
        self.files.get_mut(path).into_iter().for_each(|file| file.role = role);
    }

    fn collect(&mut self, wanted: &Wanted) -> Result<(), Problem> {
        let Wanted { path, kind, .. } = wanted;
        if *kind == Kind::Plugins {
            let plugins = self.folders_matching(path)?;
            plugins.into_iter().for_each(|it| self.want(wanted.client, it, Kind::Plugin, path));
            return Ok(());
        }
        if *kind == Kind::Pattern {
            return self.collect_pattern(wanted);
        }
        let found = disk::look(path)?;
        if found == Found::Nothing || !self.visited.insert((path.clone(), *kind)) {
            return Ok(());
        }
        let holds_files = matches!(kind, Kind::Folder | Kind::Skills | Kind::Skill);
        let is_in_tree = (found == Found::File || holds_files) && self.load_from_tree(wanted)?;
        match (found, kind) {
            (_, Kind::Folder | Kind::Skills | Kind::Skill | Kind::Text) if is_in_tree => Ok(()),
            (Found::Folder, Kind::Folder | Kind::Rules | Kind::Hooks) => {
                self.collect_folder(wanted)
            }
            (_, Kind::OpenCodeFolder) => {
                let is_own = self.project.home.is_clients_folder(path);
                for (part, kind) in
                    OPENCODE_PARTS.iter().chain(OPENCODE_CODE.iter().filter(|_| !is_own))
                {
                    for name in [part.to_string(), format!("{part}s")] {
                        self.want(wanted.client, path.join(name), *kind, &wanted.base);
                    }
                }
                Ok(())
            }
            (_, Kind::Fallback)
                if USUAL_INSTRUCTIONS.iter().any(|it| path.with_file_name(it).is_file()) =>
            {
                Ok(())
            }
            (Found::Folder, Kind::Skills) => self.collect_skills(wanted),
            (Found::Folder, Kind::Skill) => self.collect_skill(wanted),
            (Found::Folder, Kind::Plugin) => {
                self.collect_plugin(wanted);
                Ok(())
            }
            (Found::Folder, _) => Ok(()),
            _ => self.collect_file(wanted, is_in_tree),
        }
    }

    /// A file that `is_in_tree` is signed with that, and is read only for the files that it names.
    fn collect_file(&mut self, wanted: &Wanted, is_in_tree: bool) -> Result<(), Problem> {
        let Wanted { client, path, kind, base } = wanted;
        let bytes = self.read(path)?;
        let is_built_in = |(usual, hash): &(&str, &str)| {
            path.file_name() == Path::new(usual).file_name()
                && Sha256::of(&bytes).to_string() == *hash
        };
        if BUILT_IN_TEXTS.iter().any(is_built_in) {
            return Ok(());
        }
        let text = || String::from_utf8_lossy(&bytes);
        let values = || match kind {
            // The client writes these itself, and nobody has to read and sign them.
            Kind::UserSettings => settings::parse(path, &without_lone_surrogates(&text())),
            _ => settings::parse(path, &text()),
        };
        let is_prose = matches!(kind, Kind::Instructions | Kind::Prose);
        if let Some(edit) = is_prose.then(|| self.own_edits.covering(path, &bytes)).flatten() {
            // A file that is new, or lies below, may be loaded at any tool call, with what it imports now.
            return match edit.imports.as_ref().filter(|_| !self.is_past_start) {
                _ if *kind == Kind::Prose => Ok(()),
                Some(loaded) => self.want_imports(wanted, loaded),
                None => self.want_imports(wanted, &imports(&text()).ok_or(Problem::TooMany)?),
            };
        }
        let mut counted = Vec::new();
        match kind {
            Kind::Instructions => {
                self.want_imports(wanted, &imports(&text()).ok_or(Problem::TooMany)?)?;
            }
            Kind::Environment => {
                let lines = settings::steering_lines(&text());
                self.want_scripts(wanted, settings::paths_in_command(&lines), &self.project.start)?;
                counted = vec![lines];
            }
            Kind::Settings | Kind::UserSettings => {
                let values = values()?;
                self.obey(*client, &values, path);
                if *kind == Kind::UserSettings || self.is_users_own(path, &values) {
                    return Ok(());
                }
                self.want_scripts(wanted, settings::named_paths(&values), base)?;
                let text = str::from_utf8(&bytes).unwrap_or_default();
                counted = settings::counted_parts(path, text, self.project.store.as_ref());
            }
            Kind::Schedule => counted = vec![settings::scheduled_prompts(&values()?)],
            Kind::Manifest => {
                let values = values()?;
                self.want_declared_parts(*client, &values, base)?;
                self.want_scripts(wanted, settings::named_paths(&values), base)?;
            }
            Kind::PluginLink => return values().map(|it| self.want_linked_plugin(*client, &it)),
            Kind::Marketplaces => return values().map(|it| self.note_marketplaces(&it)),
            Kind::InstalledPlugins => counted = vec![self.collect_installed(&values()?, path)?],
            _ => {}
        }
        if !is_in_tree {
            self.keep(path, bytes, counted);
        }
        if *kind == Kind::InstalledPlugins {
            self.set_role(path, Role::PluginRecord);
        }
        Ok(())
    }

    pub(super) fn read(&mut self, path: &Path) -> Result<Vec<u8>, Problem> {
        if self.bytes_left == 0 {
            return Err(Problem::TooMany);
        }
        let bytes = disk::read(path)?;
        self.bytes_left = self.bytes_left.saturating_sub(bytes.len() as u64);
        Ok(bytes)
    }

    /// Lists a file, unless only a part of it counts and that part is empty.
    pub(super) fn keep(&mut self, path: &Path, bytes: Vec<u8>, counted: Vec<String>) {
        // If a file is loaded in two ways, the way that counts all of it wins.
        let is_listed =
            self.files.get(path).is_some_and(|it| !counted.is_empty() || it.content.is_err());
        if counted.first().is_none_or(|it| !it.is_empty()) && !is_listed {
            let names = self.namer.names(path, false);
            self.put(path, names, Ok(bytes), counted);
        }
    }

    /// A client that starts in the home folder finds the user's settings as the project's. But a
    /// project's settings could also set the variable that says where the home folder is.
    fn is_users_own(&self, path: &Path, settings: &Value) -> bool {
        let variables = settings["env"].as_object().into_iter().flat_map(|it| it.keys());
        let is_home = |name: &String| matches!(&*name.to_uppercase(), "HOME" | "USERPROFILE");
        let home = &self.project.home;
        path.parent()
            .is_some_and(|it| home.is_clients_folder(it) && it.parent() == Some(&home.path))
            && !variables.into_iter().any(is_home)
    }

    fn want_imports(&mut self, wanted: &Wanted, named: &BTreeSet<String>) -> Result<(), Problem> {
        self.spend(named.len())?;
        // One client counts from the link's folder, and another from its target's.
        let real = host::real_path(&wanted.path).unwrap_or_else(|_| wanted.path.clone());
        let folders = BTreeSet::from([wanted.path.parent(), real.parent()]);
        for folder in folders.into_iter().flatten() {
            for path in named {
                let path = without_dots(&self.project.home.resolve(folder, path));
                self.want(wanted.client, path, Kind::Instructions, folder);
            }
        }
        Ok(())
    }

    pub(super) fn want_scripts(
        &mut self,
        wanted: &Wanted,
        named: BTreeSet<String>,
        base: &Path,
    ) -> Result<(), Problem> {
        self.spend(named.len())?;
        let (project, own_folder) = (self.project, wanted.path.parent().unwrap_or(base));
        for folder in BTreeSet::from([base, own_folder, &project.start, project.top()]) {
            for path in named.iter().map(|it| without_dots(&project.home.resolve(folder, it))) {
                let inside = path.strip_prefix(project.top()).or_else(|_| path.strip_prefix(base));
                let is_own = inside.is_ok_and(|inside| !inside.iter().any(is_package_folder));
                let is_prompt = wanted.kind == Kind::Environment;
                if (is_own || is_prompt) && path != wanted.path {
                    self.want(wanted.client, path, Kind::Text, base);
                }
            }
        }
        Ok(())
    }

    /// Nothing in the folder is read unless all of it is within the limits.
    pub(super) fn collect_folder(&mut self, wanted: &Wanted) -> Result<(), Problem> {
        let mut files = Vec::new();
        self.list(&wanted.path, &mut Vec::new(), &mut files)?;
        for path in files {
            let inside = path.strip_prefix(&wanted.path).unwrap_or(&path);
            if !is_leftover(inside) {
                let kind = match wanted.kind {
                    Kind::Rules if is_markdown(&path) => Kind::Instructions,
                    Kind::Hooks if path.extension().is_some_and(|it| it == "json") => {
                        Kind::Settings
                    }
                    _ => Kind::Text,
                };
                self.want(wanted.client, path, kind, &wanted.base);
            }
        }
        Ok(())
    }

    /// `around` holds the real paths of the folders around this one.
    fn list(
        &mut self,
        folder: &Path,
        around: &mut Vec<PathBuf>,
        files: &mut Vec<PathBuf>,
    ) -> Result<(), Problem> {
        let real = host::real_path(folder).map_err(|error| Problem::Unreadable(error.kind()))?;
        if around.contains(&real) {
            self.refuse(folder, Problem::LinkLoop);
            return Ok(());
        }
        if around.len() > limits::DEPTH {
            return Err(Problem::TooManyFolders);
        }
        let names = disk::names(folder, self.entries_left)?;
        self.spend(names.len())?;
        around.push(real);
        for path in names.into_iter().map(|name| folder.join(name)) {
            match disk::look(&path) {
                Ok(Found::Folder) => self.list(&path, around, files)?,
                _ => files.push(path),
            }
        }
        around.pop();
        Ok(())
    }

    pub(super) fn spend(&mut self, entries: usize) -> Result<(), Problem> {
        self.entries_left = self.entries_left.checked_sub(entries).ok_or(Problem::TooMany)?;
        Ok(())
    }
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}

/// A backup or a swap file of Vim, Emacs, Kate or a JetBrains editor.
fn is_editors(name: &str) -> bool {
    let is_swap = |ending: &str| matches!(ending.as_bytes(), [b's', b'w', b'a'..=b'p']);
    ["~", ".kate-swp", "___jb_tmp___", "___jb_old___"].iter().any(|end| name.ends_with(end))
        || (name.starts_with('.') && name.rsplit('.').next().is_some_and(is_swap))
        || (name.starts_with('#') && name.ends_with('#'))
}

/// What editors, Python, Finder, Git and Claude Code leave in a folder. No client loads these.
pub(super) fn is_leftover(path: &Path) -> bool {
    let is_in = |folder| path.parent().is_some_and(|it| it.iter().any(|name| name == folder));
    let has_extension = |wanted| path.extension().is_some_and(|extension| extension == wanted);
    path.ends_with(".DS_Store")
        || path.file_name().is_some_and(|name| is_editors(&name.to_string_lossy()))
        || (is_in("__pycache__") && has_extension("pyc"))
        || path.ends_with(".orphaned_at")
        || ((is_in(".git") || is_in(".in_use")) && !is_markdown(path) && !has_extension("toml"))
}
