use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use ziggurat_checkout::GitUser;
use ziggurat_vault::host;

use crate::table::{FIXED_FOLDERS, MOVED_FOLDERS, SETTINGS};

/// A user's home folder, and the clients' folders that belong to it.
#[derive(Clone, Debug)]
pub struct HomeFolder {
    pub(crate) path: PathBuf,
    /// A client's usual folder, such as `.codex`, and where a variable has moved it.
    moved: Vec<(&'static str, PathBuf)>,
    /// The variables that name plugins, as Claude Code's settings would set them.
    pub(crate) plugin_variables: Value,
    pub(crate) git: GitUser,
}

impl HomeFolder {
    pub(crate) fn of_this_user() -> Result<Self, ziggurat_clients::Error> {
        Ok(Self::new(host::home().ok_or(ziggurat_clients::Error::NoHome)?.as_ref(), host::variable))
    }

    /// `variable` reads the user's environment, where a client can be told to look elsewhere.
    pub fn new(path: &Path, variable: impl Fn(&str) -> Option<String>) -> Self {
        let real = |path: &Path| host::real_path(path).unwrap_or_else(|_| path.into());
        let moved = MOVED_FOLDERS.into_iter().filter_map(|(name, usual, within)| {
            Some((usual, real(variable(name)?.as_ref()).join(within)))
        });
        let names = SETTINGS.iter().filter_map(|(_, pointer, _)| pointer.strip_prefix("/env/"));
        let set = Value::from_iter(names.filter_map(|name| Some((name, variable(name)?))));
        let (plugin_variables, git) = (json!({"env": set}), GitUser::new(Some(path), &variable));
        Self { path: real(path), moved: moved.collect(), plugin_variables, git }
    }

    /// Where the file is that usually has this path from the home folder.
    pub(crate) fn locate(&self, usual: &str) -> PathBuf {
        let moved = self.moved.iter().find_map(|(folder, place)| {
            Some(place.join(Path::new(usual).strip_prefix(folder).ok()?))
        });
        moved.unwrap_or_else(|| self.path.join(usual))
    }

    /// The usual path of a file that lies in one of the clients' folders, wherever that is.
    pub(crate) fn usual_path(&self, file: &Path) -> Option<PathBuf> {
        clients_folders().find_map(|folder| {
            Some(Path::new(folder).join(file.strip_prefix(self.locate(folder)).ok()?))
        })
    }

    /// Such a folder holds transcripts and caches, of which the table names the few that load.
    pub(crate) fn is_clients_folder(&self, folder: &Path) -> bool {
        self.usual_path(folder)
            .is_some_and(|usual| clients_folders().any(|it| usual == Path::new(it)))
    }

    /// The file that `path` means in a file of the folder `base`.
    pub(crate) fn resolve(&self, base: &Path, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| base.join(path), |rest| self.path.join(rest))
    }
}

fn clients_folders() -> impl Iterator<Item = &'static str> {
    MOVED_FOLDERS.iter().map(|(_, folder, _)| *folder).chain(FIXED_FOLDERS)
}
