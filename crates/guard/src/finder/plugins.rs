//! The parts of one plugin or extension, wherever it lies.

use std::path::{Path, PathBuf};

use serde_json::Value;
use ziggurat_clients::Client;

use super::{Finder, Wanted, marketplaces::rest_of_marketplace};
use crate::{
    Problem,
    disk::{self, Found},
    file::Role,
    project::without_dots,
    table::{
        EXTENSION_MANIFESTS, EXTENSION_SWITCHES, Kind, MANIFEST_KEYS, PLUGIN_PARTS, SKILL_FILE,
    },
};

impl Finder<'_> {
    pub(super) fn collect_plugin(&mut self, Wanted { client, path: plugin, .. }: &Wanted) {
        if self.is_switched_off(*client, plugin) {
            return;
        }
        // In a plugin that is the project itself, each edit of any file would stop a prompt.
        let holds = |folder: &Path| folder.starts_with(plugin);
        let is_workplace = holds(&self.project.start) || holds(&self.project.home.path);
        if !is_workplace {
            self.plugins.insert(plugin.clone());
        }
        for (part, kind) in PLUGIN_PARTS {
            self.want(*client, plugin.join(part), kind, plugin);
        }
        let has = |part| disk::look(&plugin.join(part)) != Ok(Found::Nothing);
        match (*client != Client::Gemini && has(SKILL_FILE), has("skills")) {
            (true, true) => self.want(*client, plugin.join(SKILL_FILE), Kind::Text, plugin),
            // With no folder of skills, the plugin is itself a skill.
            (true, false) if is_workplace => {
                self.want(*client, plugin.clone(), Kind::Folder, plugin)
            }
            (true, false) => self.want(*client, plugin.clone(), Kind::Skill, plugin),
            (false, _) => {}
        }
    }

    pub(super) fn add_plugin_tree(&mut self, plugin: &Path) {
        if self.trees.contains_key(plugin) || !self.add_tree(plugin, &rest_of_marketplace(plugin)) {
            return;
        }
        let (Some(file), Some(tree)) = (self.files.get_mut(plugin), self.trees.get(plugin)) else {
            return;
        };
        (file.role, file.identity.unloaded_parts) = (Role::Plugin, (0..tree.files()).collect());
        // An update has a folder of its own, and is compared with the version before it.
        if let Some(versions) = plugin.parent().filter(|_| cached_id(plugin).is_some()) {
            file.identity.place = versions.to_string_lossy().into();
        }
    }

    /// Claude Code's plugins are sorted out before they are wanted.
    fn is_switched_off(&self, client: Client, plugin: &Path) -> bool {
        match client {
            Client::Codex => cached_id(plugin).is_some_and(|id| self.catalog.is_off(client, &id)),
            Client::Copilot => id_at(plugin).is_some_and(|id| self.catalog.is_off(client, &id)),
            Client::Gemini | Client::Qwen => self.is_extension_off(plugin).unwrap_or(false),
            _ => false,
        }
    }

    /// The last rule that matches the start folder decides. `!` switches off, and a `*` at the end
    /// takes in the folders below.
    fn is_extension_off(&self, extension: &Path) -> Option<bool> {
        let json = |file: &Path| serde_json::from_str::<Value>(&disk::read_text(file)?).ok();
        let switches = json(&extension.with_file_name(EXTENSION_SWITCHES))?;
        let manifest = EXTENSION_MANIFESTS.iter().find_map(|it| json(&extension.join(it)))?;
        let mut is_off = false;
        for rule in switches[manifest["name"].as_str()?]["overrides"].as_array()? {
            let rule = rule.as_str()?;
            let (pattern, start) = (rule.trim_start_matches('!'), &self.project.start);
            let folder = Some(pattern.trim_end_matches('*')).filter(|it| !it.contains('*'))?;
            if start == Path::new(folder) || pattern.ends_with('*') && start.starts_with(folder) {
                is_off = rule.starts_with('!');
            }
        }
        Some(is_off)
    }

    /// The folders at a path whose last parts may be `*`.
    pub(super) fn folders_matching(&mut self, pattern: &Path) -> Result<Vec<PathBuf>, Problem> {
        let (mut top, mut levels) = (pattern, 0);
        while let Some(parent) = top.parent().filter(|_| top.ends_with("*")) {
            (top, levels) = (parent, levels + 1);
        }
        let is_folder = |path: &PathBuf| disk::look(path) == Ok(Found::Folder);
        let mut folders = Vec::from_iter(Some(top.to_owned()).filter(is_folder));
        for _ in 0..levels {
            for folder in std::mem::take(&mut folders) {
                let names = disk::names(&folder, self.entries_left)?;
                self.spend(names.len())?;
                folders.extend(names.into_iter().map(|name| folder.join(name)).filter(is_folder));
            }
        }
        Ok(folders)
    }

    /// Adds the parts that a manifest or a marketplace's entry puts outside the usual places.
    pub(super) fn want_declared_parts(
        &mut self,
        client: Client,
        manifest: &Value,
        plugin: &Path,
    ) -> Result<(), Problem> {
        for (pointer, kind) in MANIFEST_KEYS {
            let named = manifest.pointer(pointer).map(paths_in).unwrap_or_default();
            self.spend(named.len())?;
            for path in named.into_iter().map(|path| without_dots(&plugin.join(path))) {
                // Clients refuse a folder outside the plugin, and it could be the whole disk.
                if path.starts_with(plugin) || disk::look(&path) != Ok(Found::Folder) {
                    self.want(client, path, kind, plugin);
                }
            }
        }
        Ok(())
    }

    /// `gemini extensions link` installs only a file that says where the extension is.
    pub(super) fn want_linked_plugin(&mut self, client: Client, pointer: &Value) {
        if let (Some("link"), Some(source)) = (pointer["type"].as_str(), pointer["source"].as_str())
        {
            let plugin = without_dots(&self.project.start.join(source));
            self.want(client, plugin.clone(), Kind::Plugin, &plugin);
        }
    }
}

/// A path, a list of paths, or commands by name that each have a path as their `source`.
fn paths_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(path) if !path.is_empty() => vec![path],
        Value::Array(items) => items.iter().flat_map(paths_in).collect(),
        Value::Object(named) => named.values().flat_map(|it| paths_in(&it["source"])).collect(),
        _ => Vec::new(),
    }
}

/// `name@marketplace`, for a plugin that lies at `cache/marketplace/name/version`.
pub(super) fn cached_id(plugin: &Path) -> Option<String> {
    id_at(plugin.parent()?).filter(|_| plugin.iter().nth_back(3).is_some_and(|it| it == "cache"))
}

/// The same for a folder at `marketplace/name`.
fn id_at(folder: &Path) -> Option<String> {
    let (name, marketplace) = (folder.file_name()?, folder.parent()?.file_name()?);
    Some(format!("{}@{}", name.display(), marketplace.display()).to_lowercase())
}
