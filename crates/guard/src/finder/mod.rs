//! Applies the table to a project: which folders to look in, and for what.

mod collect;
mod configured;
mod marketplaces;
mod patterns;
mod plugins;
mod skills;
mod trees;

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    ffi::OsStr,
    path::{Path, PathBuf},
};

use ziggurat_clients::Client;
use ziggurat_vault::host;

use self::{configured::Configured, marketplaces::Catalog, trees::Walked};
use crate::{
    GuardedFile, Problem, Project,
    disk::{self, Found},
    identity::Identity,
    limits,
    names::Namer,
    own_edits::OwnEdits,
    table::{Kind, OPENCODE_HOME, ORDINARY_NAMES, PACKAGE_FOLDERS, Place, Row, TABLE},
};

pub(crate) struct Finder<'a> {
    pub(crate) project: &'a Project,
    client: Option<Client>,
    /// Whether the check is for OpenCode or, if it is for any client, this person has that one.
    serves_opencode: bool,
    own_edits: &'a OwnEdits,
    namer: Namer<'a>,
    files: BTreeMap<PathBuf, GuardedFile>,
    /// The skills and plugins among the files, by their folders.
    trees: BTreeMap<PathBuf, Walked>,
    /// The plugins that become trees as soon as anything loads from them.
    plugins: HashSet<PathBuf>,
    visited: HashSet<(PathBuf, Kind)>,
    /// What is still to be read. Imports go here, so a long chain of them needs no deep stack.
    pending: Vec<Wanted>,
    configured: Configured,
    catalog: Catalog,
    reached: Option<PathBuf>,
    /// Whether all that a client loads at its start has been found.
    is_past_start: bool,
    entries_left: usize,
    bytes_left: u64,
}

struct Wanted {
    client: Client,
    path: PathBuf,
    kind: Kind,
    /// The project's or plugin's folder, from which settings name their scripts.
    base: PathBuf,
}

impl<'a> Finder<'a> {
    pub(crate) fn at_start(project: &'a Project, client: Option<Client>) -> Self {
        static NO_EDITS: OwnEdits = OwnEdits::NONE;
        Self::in_conversation(project, client, &NO_EDITS)
    }

    /// Leaves out the instruction files that hold only what the conversation's own agent wrote.
    pub(crate) fn in_conversation(
        project: &'a Project,
        client: Option<Client>,
        own_edits: &'a OwnEdits,
    ) -> Self {
        let mut finder = Self {
            project,
            client,
            serves_opencode: client.map_or_else(
                || project.home.locate(OPENCODE_HOME).is_dir(),
                |it| it == Client::OpenCode,
            ),
            own_edits,
            namer: Namer::new(project),
            trees: BTreeMap::new(),
            plugins: HashSet::new(),
            files: BTreeMap::new(),
            visited: HashSet::new(),
            pending: Vec::new(),
            configured: Configured::default(),
            catalog: Catalog::default(),
            reached: None,
            is_past_start: false,
            entries_left: limits::ENTRIES,
            bytes_left: limits::TOTAL_BYTES,
        };
        let home = &project.home;
        let waits_for_settings = |row: &Row| matches!(row.kind, Kind::Memory | Kind::Plugins);
        for (client, row) in finder.user_rows().filter(|(_, row)| !waits_for_settings(row)) {
            finder.add(client, home.locate(row.path), row.kind, &home.path);
        }
        for folder in project.start.ancestors() {
            let is_near = match &project.repository {
                Some(top) => folder.starts_with(top),
                None => folder == project.start || !home.path.starts_with(folder),
            };
            let has_settings = folder.starts_with(project.top());
            finder.apply_rows(folder, |row| {
                row.places.contains(&Place::Above)
                    || (is_near && (row.kind != Kind::Settings || has_settings))
            });
        }
        finder.add_main_checkout();
        finder.add_configured();
        finder.is_past_start = true;
        finder
    }

    fn add_main_checkout(&mut self) {
        let (project, main) = (self.project, self.project.main_checkout());
        let within =
            project.start.strip_prefix(project.top()).ok().filter(|_| main != project.top());
        for inside in within.into_iter().flat_map(Path::ancestors) {
            let has_own = |row: &Row| disk::look(&project.top().join(inside).join(row.path));
            self.apply_rows(&main.join(inside).components().collect::<PathBuf>(), |row| {
                row.places.contains(&Place::MainCheckout)
                    && (row.kind == Kind::Settings || has_own(row) != Ok(Found::Folder))
            });
        }
    }

    /// Adds what a client loads when a tool first reaches into `folder`.
    fn enter(&mut self, folder: &Path) {
        self.apply_rows(folder, |row| {
            !matches!(row.kind, Kind::Settings | Kind::Hooks | Kind::Environment | Kind::Schedule)
        });
        self.add_other_instructions(folder);
    }

    /// The same, for a folder that the project's own listing may not reach.
    pub(crate) fn reach(&mut self, folder: &Path) {
        let is_listed =
            folder.starts_with(&self.project.start) && !self.project.is_in_package(folder);
        self.reached = (!is_listed).then(|| folder.to_owned());
        self.enter(folder);
        self.reached = None;
    }

    /// Looks in every folder below `top`, except among installed packages.
    pub(crate) fn search_below(&mut self, top: &Path) {
        let mut folders = vec![top.to_owned()];
        for _ in 0..limits::PROJECT_FOLDERS {
            let Some(folder) = folders.pop() else { return };
            let entries = disk::entries(&folder);
            let is_here = |row: &Row| {
                let first = row.path.split('/').next().unwrap_or_default();
                entries.iter().any(|(name, _)| name.eq_ignore_ascii_case(first))
            };
            self.apply_rows(&folder, is_here);
            self.add_other_instructions(&folder);
            for (name, kind) in entries.iter().filter(|(name, _)| !is_package_folder(name)) {
                let path = folder.join(name);
                if kind.is_dir() && !self.project.home.is_clients_folder(&path) {
                    folders.push(path);
                } else if kind.is_symlink() && leads_out_of(top, &path) {
                    self.enter(&path);
                }
            }
        }
        self.refuse(top, Problem::TooManyFolders);
    }

    /// The texts that the client keeps once it has loaded them.
    pub(crate) fn kept_identities(&self) -> BTreeSet<Identity> {
        let mut reread = HashSet::new();
        if self.client.is_some_and(Client::rereads_instructions) {
            let is_prose =
                |kind: &Kind| matches!(kind, Kind::Instructions | Kind::Prose | Kind::Fallback);
            reread.extend(self.visited.iter().filter(|it| is_prose(&it.1)).map(|it| &it.0));
            self.visited
                .iter()
                .filter(|it| !is_prose(&it.1))
                .for_each(|it| _ = reread.remove(&it.0));
        }
        let kept = self.files.iter().filter(|(path, _)| !reread.contains(path));
        kept.map(|(_, file)| file.identity.clone()).collect()
    }

    pub(crate) fn finish(self) -> Vec<GuardedFile> {
        let mut files: Vec<_> = self.files.into_values().collect();
        files.sort_by(|a, b| a.identity.cmp(&b.identity));
        files
    }

    fn apply_rows(&mut self, folder: &Path, applies: impl Fn(&Row) -> bool) {
        for (client, rows) in TABLE {
            for row in rows.iter().filter(|row| row.places != [Place::User] && applies(row)) {
                // To the users of other clients, these are ordinary files.
                let counts = match row.kind {
                    Kind::Environment => self.serves(client),
                    _ => !ORDINARY_NAMES.contains(&row.path) || self.serves_opencode,
                };
                if counts {
                    self.add(client, folder.join(row.path), row.kind, folder);
                }
            }
        }
    }

    fn serves(&self, client: Client) -> bool {
        self.client.is_none_or(|own| own == client)
    }

    fn user_rows(&self) -> impl Iterator<Item = (Client, &'static Row)> + use<> {
        let tables: Vec<_> = TABLE.into_iter().filter(|(client, _)| self.serves(*client)).collect();
        let rows =
            tables.into_iter().flat_map(|(client, rows)| rows.iter().map(move |it| (client, it)));
        rows.filter(|(_, row)| row.places.contains(&Place::User))
    }
}

pub(crate) fn is_package_folder(name: &OsStr) -> bool {
    PACKAGE_FOLDERS.iter().any(|folder| name == *folder)
}

fn leads_out_of(top: &Path, link: &Path) -> bool {
    host::real_path(link).is_ok_and(|real| !real.starts_with(top))
}
