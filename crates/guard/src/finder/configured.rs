//! The files that a client loads, or does not, because of its settings.

use std::{
    env,
    path::{Path, PathBuf},
};

use serde_json::Value;
use ziggurat_clients::Client;

use super::{Finder, patterns::without_braces};
use crate::{
    Problem, memory,
    project::without_dots,
    settings::strings,
    table::{CLAUDE_PLUGINS, Kind, Meaning, SETTINGS},
};

/// A real project has a handful. Each costs a look in every folder.
const MOST_NAMES: usize = 64;

#[derive(Default)]
pub(super) struct Configured {
    instruction_names: Vec<(Client, String)>,
    work_folders: Vec<PathBuf>,
    memory_switches: Vec<(Client, bool)>,
}

impl Finder<'_> {
    /// Takes note of what the settings in `file` say about other files.
    pub(super) fn obey(&mut self, client: Client, settings: &Value, file: &Path) {
        let (project, folder) = (self.project, file.parent().unwrap_or(file));
        for (_, pointer, meaning) in SETTINGS.into_iter().filter(|(owner, ..)| *owner == client) {
            let Some(value) = settings.pointer(pointer) else { continue };
            let from_start = |path| project.home.resolve(&project.start, path);
            if let (Meaning::MemorySwitch, Some(is_on)) = (meaning, value.as_bool()) {
                self.configured.memory_switches.push((client, is_on));
            }
            match meaning {
                Meaning::EnabledPlugins => self.note_plugin_switches(client, value),
                Meaning::Marketplaces => self.note_marketplaces(value),
                _ => {}
            }
            let listed = |text| {
                let paths = env::split_paths(text).filter(|path| !path.as_os_str().is_empty());
                paths.map(|path| {
                    without_dots(&project.home.resolve(&project.start, &path.to_string_lossy()))
                })
            };
            for text in strings(value) {
                match meaning {
                    Meaning::InstructionNames(user_folder) => {
                        self.configured.instruction_names.push((client, text.into()));
                        if let Some(folder) = user_folder.filter(|_| self.serves(client)) {
                            let path = project.home.locate(folder).join(text);
                            self.want(client, path, Kind::Instructions, &project.start);
                        }
                    }
                    Meaning::WorkFolders => self.configured.work_folders.push(from_start(text)),
                    Meaning::File => {
                        self.want(client, project.home.resolve(folder, text), Kind::Text, folder);
                    }
                    Meaning::Patterns => match without_braces(text) {
                        Some(patterns) => self.want_matching(client, &patterns),
                        None => self.refuse(&file.join(&pointer[1..]), Problem::UnclearPattern),
                    },
                    Meaning::SkillFolders if text.contains('{') => {
                        self.refuse(&file.join(&pointer[1..]), Problem::UnclearPattern);
                    }
                    Meaning::Includes => {
                        for (path, _) in
                            text.split("{file:").skip(1).flat_map(|it| it.split_once('}'))
                        {
                            self.want(
                                client,
                                without_dots(&project.home.resolve(folder, path)),
                                Kind::Text,
                                folder,
                            );
                        }
                    }
                    Meaning::SkillFolders => {
                        self.want(client, without_dots(&from_start(text)), Kind::Skills, folder)
                    }
                    Meaning::MemoryFolder => {
                        self.want(client, from_start(text), Kind::Rules, folder)
                    }
                    Meaning::PluginFolders if self.serves(client) => {
                        // Each is a plugin, or a folder of them.
                        for path in listed(text) {
                            self.want(client, path.clone(), Kind::Plugin, folder);
                            self.want(client, path.join("*"), Kind::Plugins, folder);
                        }
                    }
                    Meaning::PluginStores => self.catalog.stores.extend(listed(text)),
                    _ => {}
                }
            }
        }
        if self.configured.instruction_names.len() + self.configured.work_folders.len() > MOST_NAMES
        {
            self.configured = Configured::default();
            self.refuse(file, Problem::TooMany);
        }
    }

    /// Adds what depends on settings, once all of those are read.
    pub(super) fn add_configured(&mut self) {
        let project = self.project;
        if self.serves(Client::ClaudeCode) {
            self.obey(Client::ClaudeCode, &project.home.plugin_variables, &project.start);
            self.catalog.stores.insert(project.home.locate(CLAUDE_PLUGINS));
        }
        if self.serves(Client::ClaudeCode) || self.serves(Client::Copilot) {
            self.add_marketplace_plugins();
        }
        for (client, row) in self.user_rows().filter(|(_, row)| row.kind == Kind::Plugins) {
            self.add(client, project.home.locate(row.path), row.kind, &project.home.path);
        }
        project.start.ancestors().for_each(|folder| self.add_other_instructions(folder));
        for work_folder in std::mem::take(&mut self.configured.work_folders) {
            work_folder
                .ancestors()
                .take_while(|it| !project.home.path.starts_with(it))
                .for_each(|it| self.enter(it));
        }
        for (client, row) in self.user_rows().filter(|(_, row)| row.kind == Kind::Memory) {
            // Whichever setting wins, memory is off only if none turns it on.
            let says = |is_on| self.configured.memory_switches.contains(&(client, is_on));
            if says(true) || !says(false) {
                for (path, kind) in memory::locate(client, &project.home.locate(row.path), project)
                {
                    self.add(client, path, kind, &project.home.path);
                }
            }
        }
    }

    pub(super) fn add_other_instructions(&mut self, folder: &Path) {
        for (client, name) in self.configured.instruction_names.clone() {
            self.add(client, folder.join(name), Kind::Instructions, folder);
        }
    }
}
