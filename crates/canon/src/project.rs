//! Which pages belong to which project.
//!
//! A project's name is the host and full path of a Git remote, such as `github.com/acme/api`. A
//! page may store just the end of that.

/// Whether the name that a page stores stands for a project: it is the project's name, or its end
/// from a `/` on. Letter case does not count.
///
/// ```
/// use ziggurat_canon::project::stands_for;
///
/// assert!(stands_for("Acme/API", "github.com/acme/api") && stands_for("api", "github.com/acme/api"));
/// assert!(!stands_for("acme/api", "github.com/stranger/api"));
/// assert!(!stands_for("api", "github.com/acme/old-api") && !stands_for("acme/api", "api"));
/// ```
pub fn stands_for(stored: &str, project: &str) -> bool {
    let plain = |name: &str| format!("/{}", name.trim().trim_matches('/').to_lowercase());
    plain(project).ends_with(&plain(stored))
}

/// Whose pages a request gets. A page that names no project is shared, and is in every scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope<'a> {
    /// Every project's, as for a person who searches the vault.
    All,
    /// Those of the projects that a folder belongs to. With no project, only the shared pages.
    Folder(&'a [String]),
    /// Those of the project that someone asked for. They too may give just the end of its name.
    Named(&'a str),
}

impl<'a> Scope<'a> {
    /// What an agent is given: the project that was `named`, or else those of its folder.
    pub fn for_agent(named: Option<&'a str>, folder_projects: &'a [String]) -> Self {
        let Some(name) = named else { return Self::Folder(folder_projects) };
        // In `stranger/api`, the name `api` means that project and not `acme/api`.
        let is_meant = |own: &&String| own.contains('/') && stands_for(name, own);
        let own = folder_projects.iter().find(is_meant);
        own.map_or(Self::Named(name), |own| Self::Folder(std::slice::from_ref(own)))
    }

    /// Whether a page that stores these names is in this scope.
    pub fn includes(self, page_projects: &[String]) -> bool {
        let is_included = |stored: &String| match self {
            Self::All => true,
            Self::Folder(projects) => projects.iter().any(|project| stands_for(stored, project)),
            Self::Named(name) => stands_for(stored, name) || stands_for(name, stored),
        };
        page_projects.is_empty() || page_projects.iter().any(is_included)
    }
}

/// A project by name, or else all of them.
impl<'a> From<Option<&'a str>> for Scope<'a> {
    fn from(name: Option<&'a str>) -> Self {
        name.map_or(Self::All, Self::Named)
    }
}

/// A path as Claude Code names its folder for a project: one dash for each UTF-16 unit that is not
/// a letter or a digit.
pub fn dashed(text: &str) -> String {
    let kept = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    text.encode_utf16().map(|unit| kept(unit).map_or('-', char::from)).collect()
}
