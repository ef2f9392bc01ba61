//! The address of a repository.

use std::fmt;

use camino::Utf8Path;
use ziggurat_vault::host;

use crate::Error;

/// The transports that Git may use. Others, such as `ext`, run a command that the address names.
pub(crate) const PROTOCOLS: [&str; 5] = ["ssh", "https", "http", "git", "file"];

/// An address that cannot be taken for an option or a command. It displays without its password.
#[derive(Clone, PartialEq, Eq)]
pub struct Remote(String);

impl Remote {
    /// Reads a URL, `host:path` or a folder. A folder is made absolute.
    ///
    /// # Errors
    ///
    /// Fails for an unknown transport, or if the address or its host starts with a dash.
    pub fn parse(typed: &str) -> Result<Self, Error> {
        let typed = typed.trim();
        let (scheme, rest) = typed.split_once("://").map_or((None, typed), |(a, b)| (Some(a), b));
        let authority = rest.split('/').next().unwrap_or_default();
        if typed.is_empty() || typed.contains(char::is_control) {
            return Err(Error::BadRemote("it is empty, or has a control character"));
        }
        if authority.split(['@', '[']).any(|part| part.starts_with('-')) {
            return Err(Error::BadRemote("it, or its host, starts with a dash"));
        }
        let names_helper = scheme.is_none() && authority.contains("::") && !authority.contains('[');
        if names_helper || scheme.is_some_and(|it| !PROTOCOLS.contains(&it)) {
            return Err(Error::BadRemote("only ssh, https, http, git and folders are used"));
        }
        if scheme.is_some() || authority.contains(':') && !Utf8Path::new(typed).is_absolute() {
            return Ok(Self(typed.into()));
        }
        let folder = host::resolve(typed).map_err(|_| Error::BadRemote("it cannot be entered"))?;
        Ok(Self(folder.into()))
    }

    /// The address as Git is given it, with any password.
    pub fn with_password(&self) -> &str {
        &self.0
    }

    /// The folder, if the repository is on this machine.
    pub fn folder(&self) -> Option<&Utf8Path> {
        Some(Utf8Path::new(self.0.trim_start_matches("file://"))).filter(|it| it.is_absolute())
    }

    /// The last part of the address, as `git clone` would name the folder.
    pub fn name(&self) -> &str {
        let path = self.0.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
        path.rsplit(['/', ':', '\\', '@']).next().unwrap_or_default()
    }

    /// What stands between `://` and the host of an HTTP address. A token may be given as the user.
    pub(crate) fn credentials(&self) -> Option<&str> {
        let (_, rest) =
            self.0.split_once("://").filter(|(scheme, _)| scheme.starts_with("http"))?;
        let authority = rest.split('/').next()?;
        authority.get(..=authority.rfind('@')?)
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.replacen(self.credentials().unwrap_or_default(), "", 1))
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
