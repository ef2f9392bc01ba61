//! Where Claude Code's plugins are, and those of Copilot CLI's local marketplaces.
//!
//! It copies each plugin into a cache, but loads that of a local marketplace from its source. A
//! marketplace's entry can also declare parts of a plugin, so the entries in use need a signature,
//! and so do the copies of them in its record of installed plugins.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use serde_json::Value;
use ziggurat_clients::Client;

use super::{Finder, Wanted, plugins::cached_id};
use crate::{
    Problem,
    disk::{self, Found},
    file::Role,
    project::without_dots,
    settings,
    table::{Kind, LISTINGS, PLUGIN_DETAILS, PLUGIN_PARTS, SKILL_FILE},
};

const CLIENT: Client = Client::ClaudeCode;
const LISTING: &str = LISTINGS[0];

/// What settings and Claude Code's own records say about plugins.
#[derive(Default)]
pub(super) struct Catalog {
    /// More folders that are laid out like `~/.claude/plugins`.
    pub(super) stores: BTreeSet<PathBuf>,
    marketplaces: BTreeSet<Marketplace>,
    /// Each plugin that is enabled, or installed and not switched off, as `name@marketplace`, with
    /// its installed copies.
    in_use: BTreeMap<String, BTreeSet<PathBuf>>,
    /// For each plugin that a client's settings name, whether any of them turns it on.
    switches: HashMap<(Client, String), bool>,
}

impl Catalog {
    /// Whichever setting wins, a plugin is off only if none turns it on.
    pub(super) fn is_off(&self, client: Client, id: &str) -> bool {
        self.switches.get(&(client, id.to_lowercase())) == Some(&false)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Marketplace {
    name: String,
    /// Its `marketplace.json`.
    listing: PathBuf,
    is_local: bool,
}

impl Finder<'_> {
    pub(super) fn note_plugin_switches(&mut self, client: Client, plugins: &Value) {
        for (id, switch) in fields(plugins) {
            let is_on = *switch != false && switch["enabled"] != false;
            *self.catalog.switches.entry((client, id.to_lowercase())).or_default() |= is_on;
            if is_on && [CLIENT, Client::Copilot].contains(&client) {
                self.catalog.in_use.entry(id.to_lowercase()).or_default();
            }
        }
    }

    pub(super) fn note_marketplaces(&mut self, marketplaces: &Value) {
        let project = self.project;
        for (name, known) in fields(marketplaces) {
            let (source, installed) = (&known["source"], known["installLocation"].as_str());
            let is_local = source["source"] == "directory" || source["source"] == "file";
            let (path, inner) = match is_local {
                true => (source["path"].as_str(), None),
                false => (None, source["path"].as_str()),
            };
            for base in [&project.start, project.top(), &project.main_checkout()] {
                for place in installed.into_iter().chain(path) {
                    let place = without_dots(&project.home.resolve(base, place));
                    let is_folder = disk::look(&place) == Ok(Found::Folder);
                    let known =
                        if self.serves(Client::Copilot) { &LISTINGS[..] } else { &[LISTING] };
                    for within in inner.map_or(known.to_vec(), |it| vec![it]) {
                        let listing = if is_folder { place.join(within) } else { place.clone() };
                        let name = name.to_lowercase();
                        self.catalog.marketplaces.insert(Marketplace { name, listing, is_local });
                    }
                }
            }
        }
    }

    /// Returns the part of the record that needs a signature: its copies of marketplaces' entries.
    pub(super) fn collect_installed(
        &mut self,
        record: &Value,
        file: &Path,
    ) -> Result<String, Problem> {
        let mut counted = Vec::new();
        for (id, installed) in fields(&record["plugins"]) {
            let copies =
                installed.as_array().map_or(std::slice::from_ref(installed), Vec::as_slice);
            let (start, main) = (&self.project.start, self.project.main_checkout());
            let is_for_here = |copy: &Value| {
                copy["projectPath"]
                    .as_str()
                    .is_none_or(|it| start.starts_with(it) || main.starts_with(it))
            };
            let is_enabled = self.catalog.in_use.contains_key(&id.to_lowercase());
            let mut here = Vec::from_iter(copies.iter().filter(|copy| is_for_here(copy)));
            if here.is_empty() && is_enabled {
                here.extend(copies);
            }
            if here.is_empty() || self.catalog.is_off(CLIENT, id) {
                continue;
            }
            let mut folders = BTreeSet::new();
            for copy in here {
                let folder = copy["installPath"]
                    .as_str()
                    .map(|it| without_dots(&self.project.start.join(it)));
                let entry =
                    self.collect_entry(id, &copy["entryDeclarations"], folder.clone(), file)?;
                counted.extend(entry.filter(|entry| !counted.contains(entry)));
                folders.extend(folder);
            }
            self.catalog.in_use.entry(id.to_lowercase()).or_default().extend(folders);
        }
        counted.sort_by_key(|entry| entry["name"].to_string());
        Ok(settings::in_fixed_layout(counted.into()))
    }

    /// Adds the plugins, once all settings are read.
    pub(super) fn add_marketplace_plugins(&mut self) {
        let stores = std::mem::take(&mut self.catalog.stores);
        for store in &stores {
            self.add(CLIENT, store.join("known_marketplaces.json"), Kind::Marketplaces, store);
            self.add(CLIENT, store.join("installed_plugins.json"), Kind::InstalledPlugins, store);
        }
        for cache in stores.iter().map(|store| store.join("cache")) {
            if let Err(problem) = self.note_unrecorded_copies(&cache) {
                self.refuse(&cache, problem);
            }
        }
        for marketplace in std::mem::take(&mut self.catalog.marketplaces) {
            if let Err(problem) = self.collect_marketplace(&marketplace) {
                self.refuse(&marketplace.listing, problem);
            }
        }
        self.collect_pending();
    }

    /// The record names the version that loads. Without that, any version in the cache may.
    fn note_unrecorded_copies(&mut self, cache: &Path) -> Result<(), Problem> {
        let exists = |copy: &PathBuf| disk::look(copy) == Ok(Found::Folder);
        let mut unrecorded = self.catalog.in_use.clone();
        unrecorded.retain(|_, copies| copies.is_empty() || !copies.iter().all(exists));
        if unrecorded.is_empty() {
            return Ok(());
        }
        for copy in self.folders_matching(&cache.join("*/*/*"))? {
            if let Some(id) = cached_id(&copy).filter(|id| unrecorded.contains_key(id)) {
                self.add(CLIENT, copy.clone(), Kind::Plugin, &copy);
                self.catalog.in_use.entry(id).or_default().insert(copy);
            }
        }
        Ok(())
    }

    fn collect_marketplace(
        &mut self,
        Marketplace { name, listing, is_local }: &Marketplace,
    ) -> Result<(), Problem> {
        // Settings may declare a local one under another name than its own.
        let is_in_use = |id: &String| *is_local || id.ends_with(&format!("@{name}"));
        if !self.catalog.in_use.keys().any(is_in_use) || disk::look(listing)? != Found::File {
            return Ok(());
        }
        let bytes = self.read(listing)?;
        let values = settings::parse(listing, &String::from_utf8_lossy(&bytes))?;
        let names = [name, values["name"].as_str().unwrap_or(name)];
        let mut counted = Vec::new();
        for entry in values["plugins"].as_array().into_iter().flatten() {
            let plugin = entry["name"].as_str().unwrap_or_default();
            let ids = names.map(|name| format!("{plugin}@{name}").to_lowercase());
            let Some(copies) = ids.iter().find_map(|id| self.catalog.in_use.get(id)) else {
                continue;
            };
            let mut folders = copies.clone();
            folders.retain(|folder| disk::look(folder) == Ok(Found::Folder));
            if *is_local || folders.is_empty() {
                folders.extend(source_folders(listing, &values, entry));
            }

            counted.extend(self.collect_entry(plugin, entry, folders, listing)?);
        }
        self.keep(listing, bytes, vec![settings::in_fixed_layout(counted.into())]);
        self.set_role(listing, Role::PluginRecord);
        Ok(())
    }

    /// Adds each copy of a plugin, with the parts that its entry in `file` declares. Returns what
    /// the entry declares, if anything.
    fn collect_entry(
        &mut self,
        name: &str,
        entry: &Value,
        folders: impl IntoIterator<Item = PathBuf>,
        file: &Path,
    ) -> Result<Option<Value>, Problem> {
        let declared = fields(entry).filter(|(key, _)| !PLUGIN_DETAILS.contains(&key.as_str()));
        let mut declared = Value::from_iter(declared.map(|(key, it)| (key, it.clone())));
        for base in folders {
            // At once, so that the declared parts are found in its tree.
            self.add(CLIENT, base.clone(), Kind::Plugin, &base);
            self.want_declared_parts(CLIENT, &declared, &base)?;
            let wanted = Wanted { client: CLIENT, path: file.into(), kind: Kind::Manifest, base };
            self.want_scripts(&wanted, settings::named_paths(&declared), &wanted.base)?;
        }
        let declares_parts = fields(&declared).next().is_some();
        declared["name"] = name.into();
        Ok(declares_parts.then_some(declared))
    }
}

/// A plugin may be the top folder of its marketplace, whose other plugins are no part of it. The
/// listing that names them is, so its hash changes with what is left out.
pub(super) fn rest_of_marketplace(plugin: &Path) -> Vec<PathBuf> {
    let listing = plugin.join(LISTING);
    let values = disk::read_text(&listing).and_then(|text| settings::parse(&listing, &text).ok());
    let Some(values) = values else { return Vec::new() };
    let entries = values["plugins"].as_array().into_iter().flatten();
    let others = entries.flat_map(|entry| source_folders(&listing, &values, entry));
    let parts = || PLUGIN_PARTS.iter().map(|(part, _)| *part).chain([SKILL_FILE]);
    let is_plugin = |folder: &PathBuf| parts().any(|part| folder.join(part).exists());
    others.filter(|folder| !listing.starts_with(folder) && is_plugin(folder)).collect()
}

/// Where an entry's plugin lies within its marketplace, unless it comes from somewhere else.
fn source_folders(listing: &Path, marketplace: &Value, entry: &Value) -> Vec<PathBuf> {
    let within = LISTINGS
        .iter()
        .map(Path::new)
        .find_map(|it| listing.parent()?.ends_with(it.parent()?).then_some(it));
    let top = listing.ancestors().nth(within.map_or(1, |it| it.iter().count()));
    let Some((top, source)) = top.zip(entry["source"].as_str()) else { return Vec::new() };
    // A bare name counts from `pluginRoot`.
    let root = marketplace["metadata"]["pluginRoot"].as_str().filter(|_| !source.starts_with('.'));
    let bases = [Some(top.to_owned()), root.map(|root| top.join(root))];
    bases.into_iter().flatten().map(|base| without_dots(&base.join(source))).collect()
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}
