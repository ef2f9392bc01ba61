//! The paths that a model uses. None of them ever names a file on the disk.

use std::fmt;

use ziggurat_canon::{PagePath, hidden};

use crate::error::Error;

const TOP: &str = "/memories";
pub(crate) const LONGEST: usize = 200;

/// What follows `/memories/`. It is empty for that folder itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Name(String);

impl Name {
    pub(crate) fn parse(path: &str) -> Result<Self, Error> {
        let rest = path.strip_prefix(TOP).filter(|it| it.is_empty() || it.starts_with('/'));
        let parts = rest.ok_or(Error::BadPath)?.split('/').filter(|it| !["", "."].contains(it));
        let parts = Vec::from_iter(parts);
        let is_plain = path.chars().nth(LONGEST).is_none()
            && !parts.contains(&"..")
            && !path.contains('\\')
            && hidden::reveal_line(path) == path;
        is_plain.then(|| Self(parts.join("/"))).ok_or(Error::BadPath)
    }

    pub(crate) fn of_page(page: &PagePath) -> Self {
        Self(page.name().into())
    }

    /// The page that would be shown under this name.
    pub(crate) fn page(&self) -> Option<PagePath> {
        format!("knowledge/{}", self.0).parse().ok()
    }

    pub(crate) fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    /// The rest of this name, if it is inside `folder`.
    pub(crate) fn below(&self, folder: &Self) -> Option<&str> {
        if folder.is_top() {
            return Some(&self.0);
        }
        self.0.strip_prefix(&folder.0)?.strip_prefix('/')
    }

    pub(crate) fn join(&self, rest: &str) -> Result<Self, Error> {
        Self::parse(&format!("{self}/{rest}"))
    }

    /// "team deploys" for `team/deploys.md`.
    pub(crate) fn as_words(&self) -> String {
        let words = self.0.rsplit_once('.').map_or(&*self.0, |(stem, _)| stem);
        let words = words.replace(['/', '_', '-'], " ");
        if words.trim().is_empty() { self.0.clone() } else { words.trim().into() }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{TOP}{}{}", if self.is_top() { "" } else { "/" }, self.0)
    }
}
