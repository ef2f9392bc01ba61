//! Whose a file is: the project's, which commits bring and teammates see, or one person's.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use ziggurat_checkout::{Checkout, IgnoreRules};
use ziggurat_vault::host;

use crate::{GuardedFile, Project, Store};

/// Why a file must not be copied to where the team can read it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Private {
    #[error("it lies outside the project, so it may be private")]
    Outside,
    #[error("Git ignores it, so it may be private")]
    Ignored,
    #[error("it may be one that Git ignores, and {0}")]
    Unknown(#[from] ziggurat_checkout::Error),
}

/// Tells the project's own files from private ones. An unsigned file can import or link to any file
/// on this machine, and must not be able to publish it that way.
#[derive(Debug)]
pub(crate) struct Ownership<'a> {
    project: &'a Project,
    /// Those of each checkout that was needed so far, by its top.
    rules: Vec<(PathBuf, IgnoreRules)>,
}

impl<'a> Ownership<'a> {
    /// Reads nothing yet.
    pub(crate) fn new(project: &'a Project) -> Self {
        Self { project, rules: Vec::new() }
    }

    /// Checks that a file, and what it links to, lies in the project and is not ignored by Git.
    pub(crate) fn require_projects_own(&mut self, file: &GuardedFile) -> Result<(), Private> {
        let (top, home) = (self.project.top(), &self.project.home);
        let real = host::real_path(file.location()).map_err(|_| Private::Outside)?;
        let paths = [file.location(), &real];
        let is_outside = |path: &&Path| !path.starts_with(top) || home.usual_path(path).is_some();
        if home.path.starts_with(top) || paths.iter().any(is_outside) {
            return Err(Private::Outside);
        }
        for path in paths {
            for checkout in Checkout::all_around(path).take_while(|it| it.top().starts_with(top)) {
                if self.rules.iter().all(|(top, _)| top != checkout.top()) {
                    self.rules.push((checkout.top().into(), checkout.ignore_rules(&home.git)?));
                }
            }
            for (_, rules) in &self.rules {
                if rules.ignores(path)? {
                    return Err(Private::Ignored);
                }
            }
        }
        Ok(())
    }
}

/// Whether no commit can have put this file here, in any checkout around it or its link's target.
///
/// A large index takes longer to read than all the rest of a hook, so a `store` keeps the answer
/// until an index changes.
pub(crate) fn is_untracked(file: &Path, store: Option<&Store>) -> bool {
    let Ok(real) = host::real_path(file) else { return false };
    let paths = BTreeSet::from([file, &real]).into_iter();
    let places: Vec<_> =
        paths.flat_map(|path| Checkout::all_around(path).map(move |it| (path, it))).collect();
    let stamps =
        places.iter().map(|(path, checkout)| format!("{path:?} {}\n", checkout.index_stamp()));
    let stamps: String = stamps.collect();
    if store.is_some_and(|store| store.was_untracked(file, &stamps)) {
        return true;
    }
    let is_untracked =
        places.iter().all(|(path, it)| it.index().is_ok_and(|index| !index.may_supply(path)));
    if let Some(store) = store.filter(|_| is_untracked) {
        store.note_untracked(file, &stamps);
    }
    is_untracked
}
