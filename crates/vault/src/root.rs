#![expect(clippy::disallowed_methods, reason = "the one place where a path becomes a handle")]

use std::{io, sync::Arc};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use cap_fs_ext::MetadataExt;
use cap_std::fs::Dir;

use crate::{FileError, OpenError, VaultReader, layout};

/// Full authority over a vault, from which the narrower handles are taken.
#[derive(Clone, Debug)]
pub struct Root {
    given: Utf8PathBuf,
    pub(crate) path: Utf8PathBuf,
    pub(crate) dir: Arc<Dir>,
}

impl Root {
    /// Opens the vault at `path`, which may itself be reached through a link.
    ///
    /// # Errors
    ///
    /// Fails if there is no such folder, or it has no `config/ziggurat.yaml`.
    pub fn open(path: &Utf8Path) -> Result<Self, OpenError> {
        let root = Self::open_any(path)?;
        let is_vault = root.dir.symlink_metadata(layout::MARKER).is_ok();
        if is_vault { Ok(root) } else { Err(OpenError::NotAVault(root.path)) }
    }

    /// Opens the nearest vault at or above `start`.
    ///
    /// # Errors
    ///
    /// Fails if there is none.
    pub fn discover(start: &Utf8Path) -> Result<Self, OpenError> {
        let found = start.ancestors().find_map(|folder| Self::open(folder).ok());
        found.ok_or_else(|| OpenError::NoneAbove(start.into()))
    }

    /// Opens a folder that need not exist or be a vault yet, for [`init`](Self::init).
    ///
    /// # Errors
    ///
    /// Fails if the folder cannot be made.
    pub fn create(path: &Utf8Path) -> Result<Self, FileError> {
        create_folder(path)?;
        Self::open_any(path)
    }

    fn open_any(path: &Utf8Path) -> Result<Self, FileError> {
        let failed = |error| FileError::new(path, error);
        let given = camino::absolute_utf8(path).map_err(failed)?;
        let path = resolve(&given).map_err(failed)?;
        Ok(Self { dir: Arc::new(open_folder(&path)?), given, path })
    }

    /// The same vault as it is now, even if its folder was replaced by a fresh clone.
    ///
    /// # Errors
    ///
    /// Fails if no folder is at the path any more.
    pub fn reopen(&self) -> Result<Self, FileError> {
        Ok(Self { dir: Arc::new(open_folder(&self.given)?), ..self.clone() })
    }

    /// Whether both handles are on one folder, and not on two that had the same path.
    pub fn is_same_folder(&self, other: &Self) -> bool {
        let identity = |root: &Self| root.dir.dir_metadata().ok().map(|it| (it.dev(), it.ino()));
        identity(self) == identity(other)
    }

    /// Where the path that was given leads now, if a link on it was pointed elsewhere.
    ///
    /// # Errors
    ///
    /// As for [`resolve`].
    pub fn current_path(&self) -> Result<Utf8PathBuf, FileError> {
        resolve(&self.given).map_err(|error| FileError::new(&self.given, error))
    }

    /// The vault's absolute path, with links resolved.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// A handle that only reads.
    pub fn reader(&self) -> VaultReader {
        VaultReader::new(self.given.clone(), self.path.clone(), self.dir.clone())
    }
}

/// Where a path really leads, even if its last parts do not exist yet.
///
/// # Errors
///
/// Fails if a folder on the way cannot be entered, or has a name that is not UTF-8.
pub fn resolve(path: &Utf8Path) -> io::Result<Utf8PathBuf> {
    let mut resolved = Utf8PathBuf::new();
    for part in camino::absolute_utf8(path)?.components() {
        if part == Utf8Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(part);
        // On Windows `X:` alone means that drive's working folder. Resolving it would lose the
        // folder that a `subst` drive stands for, so wait for the `\` that follows.
        if matches!(part, Utf8Component::Prefix(_)) {
            continue;
        }
        match dunce::canonicalize(&resolved) {
            Ok(real) => resolved = real.try_into().map_err(io::Error::other)?,
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(resolved)
}

pub(crate) fn open_folder(path: &Utf8Path) -> Result<Dir, FileError> {
    Dir::open_ambient_dir(path, cap_std::ambient_authority())
        .map_err(|error| FileError::new(path, error))
}

pub(crate) fn create_folder(path: &Utf8Path) -> Result<Dir, FileError> {
    std::fs::create_dir_all(path).map_err(|error| FileError::new(path, error))?;
    open_folder(path)
}

/// Like [`create_folder`], but only their owner may list the folders that it makes.
#[expect(clippy::disallowed_types, reason = "only a builder can set the mode")]
pub(crate) fn create_private_folder(path: &Utf8Path) -> Result<Dir, FileError> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|error| FileError::new(path, error))?;
    open_folder(path)
}
