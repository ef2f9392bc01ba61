use std::{collections::HashMap, io::Read, sync::Arc};

use camino::{Utf8Path, Utf8PathBuf};
use cap_fs_ext::{FollowSymlinks, MetadataExt, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, File, Metadata, OpenOptions};
use parking_lot::RwLock;
use ziggurat_canon::{Limit, VaultPath};

use crate::{Cause, FileError, OpenFiles, Stamp, Writers, folder, host, root};

/// Bounds the descriptors that one handle keeps open.
const MAX_OPEN_FOLDERS: usize = 32;
const COMPARED_BYTES: usize = 64 << 10;

/// The handle that reads a vault. It cannot write, and gives out nothing that can.
///
/// It keeps the folders that it has opened, so use one for one task, and [`reopen`](Self::reopen)
/// it for the next.
#[derive(Clone, Debug)]
pub struct VaultReader(Arc<Handles>);

#[derive(Debug)]
struct Handles {
    /// The path before links were resolved, since a deployment may point a link at each new checkout.
    given: Utf8PathBuf,
    path: Utf8PathBuf,
    root: Arc<Dir>,
    folders: RwLock<HashMap<Box<str>, Arc<Dir>>>,
}

/// A file as it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contents {
    /// All of its bytes.
    pub bytes: Vec<u8>,
    /// The stamp of the very file that the bytes came from.
    pub stamp: Option<Stamp>,
    /// How many names the file has.
    pub links: u64,
}

impl VaultReader {
    /// A path from the top of the vault, for one that was typed that way, from the working
    /// folder, or in full. Links are followed on the way to the vault, but never inside it.
    pub fn relative_path(&self, typed: &str) -> String {
        let joined =
            |path: &Utf8Path| path.iter().filter(|part| *part != ".").collect::<Vec<_>>().join("/");
        let from_here = camino::absolute_utf8(typed).ok().and_then(|full| {
            let is_root =
                |folder: &&Utf8Path| host::resolve(folder).is_ok_and(|it| it == self.path());
            let inside = full.strip_prefix(full.ancestors().filter(is_root).last()?).ok()?;
            (Utf8Path::new(typed).is_absolute() || full.is_symlink() || full.exists())
                .then(|| joined(inside))
        });
        from_here.unwrap_or_else(|| joined(Utf8Path::new(typed)))
    }

    pub(crate) fn new(given: Utf8PathBuf, path: Utf8PathBuf, root: Arc<Dir>) -> Self {
        Self(Arc::new(Handles { given, path, root, folders: RwLock::default() }))
    }

    /// A handle on the vault as it is now, even if its folders were replaced.
    ///
    /// # Errors
    ///
    /// Fails if no folder is at the path any more.
    pub fn reopen(&self) -> Result<Self, FileError> {
        let root = root::open_folder(&self.0.given)?;
        Ok(Self::new(self.0.given.clone(), self.0.path.clone(), Arc::new(root)))
    }

    /// The vault's absolute path, with links resolved.
    pub fn path(&self) -> &Utf8Path {
        &self.0.path
    }

    /// Reads a regular file.
    ///
    /// # Errors
    ///
    /// Refuses a link, a pipe and a file over the limit, without reading or waiting for it.
    pub fn read(&self, path: &VaultPath, limit: Limit) -> Result<Contents, FileError> {
        let (folder, name) = path.folder_and_name();
        let contents = self.folder(folder).and_then(|folder| read(&folder, name, limit));
        contents.map_err(|cause| FileError::new(path, cause))
    }

    /// Whether a regular file holds just these bytes. It is read only up to the first difference.
    pub fn has_bytes(&self, path: &VaultPath, bytes: &[u8]) -> bool {
        let (folder, name) = path.folder_and_name();
        let opened = self.folder(folder).and_then(|folder| open_regular(&folder, name));
        let Ok((mut file, metadata)) = opened else { return false };
        let mut buffer = vec![0; COMPARED_BYTES];
        let is_next = |part: &[u8]| {
            let found = &mut buffer[..part.len()];
            file.read_exact(found).is_ok() && found == part
        };
        metadata.len() == bytes.len() as u64 && bytes.chunks(COMPARED_BYTES).all(is_next)
    }

    /// The stamp of a file or folder, or nothing if it cannot be relied on.
    pub fn stamp(&self, path: &str) -> Option<Stamp> {
        match self.metadata(path) {
            Ok(metadata) => Stamp::of(&metadata),
            Err(Cause::Missing) => Some(Stamp::MISSING),
            Err(_) => None,
        }
    }

    /// Whether anything at all may stand at the path.
    pub fn is_taken(&self, path: &VaultPath) -> bool {
        !matches!(self.metadata(path.as_str()), Err(Cause::Missing))
    }

    /// The size of a file, without reading it.
    pub fn size(&self, path: &VaultPath) -> Option<u64> {
        self.metadata(path.as_str()).ok().map(|metadata| metadata.len())
    }

    /// The modification time of a file or folder. Any writer can set it, so it proves nothing.
    pub fn modified(&self, path: &str) -> Option<std::time::SystemTime> {
        Some(self.metadata(path).ok()?.modified().ok()?.into_std())
    }

    /// Whether a program is still writing a file.
    pub fn writers(&self, path: &VaultPath, open_files: &mut OpenFiles) -> Writers {
        self.metadata(path.as_str()).map_or(Writers::Unknown, |file| open_files.writers(&file))
    }

    pub(crate) fn metadata(&self, path: &str) -> Result<Metadata, Cause> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        Ok(self.folder(folder)?.symlink_metadata(name)?)
    }

    pub(crate) fn folder(&self, path: &str) -> Result<Arc<Dir>, Cause> {
        if path.is_empty() {
            return Ok(self.0.root.clone());
        }
        if let Some(known) = self.0.folders.read().get(path) {
            return Ok(known.clone());
        }
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
        let opened = Arc::new(folder::open(&*self.folder(parent)?, name)?);
        let mut folders = self.0.folders.write();
        if folders.len() < MAX_OPEN_FOLDERS {
            folders.insert(path.into(), opened.clone());
        }
        Ok(opened)
    }
}

pub(crate) fn open_regular(folder: &Dir, name: &str) -> Result<(File, Metadata), Cause> {
    let mut options = OpenOptions::new();
    options.read(true).follow(FollowSymlinks::No).nonblock(true);
    let file =
        folder.open_with(name, &options).map_err(|error| folder::explain(folder, name, error))?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(Cause::NotRegular) }
}

pub(crate) fn read(folder: &Dir, name: &str, limit: Limit) -> Result<Contents, Cause> {
    let (mut file, metadata) = open_regular(folder, name)?;
    if metadata.len() > limit.bytes() {
        return Err(Cause::TooLarge(limit));
    }
    let stamp = Stamp::of(&metadata);
    // Asking for one byte more than the file has finds its end in a single call.
    let mut bytes = vec![0; metadata.len() as usize + 1];
    let count = file.read(&mut bytes)?;
    bytes.truncate(count);
    if count as u64 != metadata.len() {
        file.take(limit.bytes() + 1 - count as u64).read_to_end(&mut bytes)?;
    }
    if !limit.allows(bytes.len()) {
        return Err(Cause::TooLarge(limit));
    }
    Ok(Contents { bytes, stamp, links: metadata.nlink() })
}
