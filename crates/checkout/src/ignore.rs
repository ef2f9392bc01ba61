use std::path::{Path, PathBuf};

use gix_ignore::{Search, glob::pattern::Case};

use crate::{Checkout, Error, GitIndex, GitUser, checkout::git_path, config, disk};

/// What Git ignores in one checkout.
#[derive(Debug)]
pub struct IgnoreRules {
    top: PathBuf,
    index: GitIndex,
    /// The user's rules and those of `info/exclude`. Each `.gitignore` is read when it is needed.
    everywhere: Search,
    case: Case,
}

impl IgnoreRules {
    pub(crate) fn read(checkout: &Checkout, user: &GitUser) -> Result<Self, Error> {
        let settings = config::read(checkout, user)?;
        let users_file = match settings.path("core.excludesFile") {
            Some(named) => user.locate(named).map(|path| checkout.top().join(path)),
            None => user.usual_ignore_file.clone(),
        };
        let mut everywhere = Search::default();
        if let Some(file) = users_file.filter(|file| file.is_file()) {
            add_rules(&mut everywhere, &file, None)?;
        }
        add_rules(&mut everywhere, &checkout.shared_folder.join("info/exclude"), None)?;
        let ignores_case = config::is_on(&settings, "core.ignoreCase");
        let case = if ignores_case { Case::Fold } else { Case::Sensitive };
        Ok(Self { top: checkout.top().into(), index: checkout.index()?, everywhere, case })
    }

    /// Whether `git add` would leave this file out. A file that Git tracks is never ignored.
    ///
    /// # Errors
    ///
    /// Fails if a `.gitignore` on the way cannot be read.
    pub fn ignores(&self, file: &Path) -> Result<bool, Error> {
        let Ok(inside) = file.strip_prefix(&self.top) else { return Ok(false) };
        let (mut rules, mut path) = (self.everywhere.clone(), self.top.clone());
        // No rule brings a file back once a folder around it is ignored.
        for part in inside {
            add_rules(&mut rules, &path.join(".gitignore"), Some(&self.top))?;
            path.push(part);
            let (name, is_folder) = (git_path(&self.top, &path).unwrap_or_default(), path != file);
            let rule =
                rules.pattern_matching_relative_path(name[..].into(), Some(is_folder), self.case);
            if part == ".git" || rule.is_some_and(|rule| !rule.pattern.is_negative()) {
                return Ok(!self.index.tracks(file));
            }
        }
        Ok(false)
    }
}

/// With a `top`, the rules hold only below the file's own folder.
fn add_rules(rules: &mut Search, file: &Path, top: Option<&Path>) -> Result<(), Error> {
    let Some(bytes) = disk::read(file, disk::TEXT_BYTES)? else { return Ok(()) };
    rules.add_patterns_buffer(&bytes, file, top, Default::default()).map_err(|_| Error::at(file))
}
