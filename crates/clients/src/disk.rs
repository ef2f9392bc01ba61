//! Reads and replaces a client's settings files.
#![expect(clippy::disallowed_methods, reason = "these files are the user's, outside any vault")]

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use cap_std::fs::Dir;
use ziggurat_atomic::Staged;
use ziggurat_canon::Limit;
use ziggurat_vault::{Cause, FileError};

/// Claude Code keeps much besides settings in its file, which can grow to many megabytes.
const LIMIT: Limit = Limit::new(64 << 20, "a client's settings");

/// The bytes of a file, or `None` if there is no such file.
pub(crate) fn read(file: &Utf8Path) -> Result<Option<Vec<u8>>, FileError> {
    match ziggurat_vault::host::read_regular(file.as_ref(), LIMIT.bytes()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
            Err(FileError::new(file, Cause::TooLarge(LIMIT)))
        }
        read => read.map(Some).map_err(|error| FileError::new(file, error)),
    }
}

/// Opens a plain file. Opening a pipe would wait for a writer.
pub(crate) fn open(file: &Utf8Path) -> Option<fs::File> {
    file.is_file().then(|| fs::File::open(file).ok())?
}

/// What is in a folder. One that cannot be listed seems empty.
pub(crate) fn entries(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    folder.read_dir_utf8().into_iter().flatten().flatten().map(|it| it.into_path()).collect()
}

/// Where a file is to be written. A link is followed, since people keep such files in a repository
/// of dotfiles.
pub(crate) struct Target {
    folder: Dir,
    name: String,
    /// The file that is there now.
    old: Option<fs::Metadata>,
    /// What has the owner that a new file gets, which matters under `sudo`.
    owned_alike: Option<fs::Metadata>,
}

impl Target {
    /// Makes the file's folder. A new file will belong to the owner of `sibling` or, if that is
    /// missing too, to the owner of the nearest folder.
    pub(crate) fn open(file: &Utf8Path, sibling: &Utf8Path) -> io::Result<Self> {
        let real = ziggurat_vault::resolve(file)?;
        let (folder, name) =
            real.parent().zip(real.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        let old = fs::metadata(&real).ok();
        if old.as_ref().is_some_and(|it| it.permissions().readonly()) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        if real.is_symlink() {
            return Err(io::Error::other("it is a link that leads nowhere"));
        }
        let owned_alike = sibling.ancestors().find_map(|path| fs::metadata(path).ok());
        let new_folders = Vec::from_iter(folder.ancestors().take_while(|it| !it.exists()));
        fs::create_dir_all(folder)?;
        for (path, model) in new_folders.into_iter().zip(owned_alike.iter().cycle()) {
            let _ = fs::File::open(path).and_then(|folder| copy_owner(model, &folder));
        }
        let folder = Dir::open_ambient_dir(folder, cap_std::ambient_authority())?;
        Ok(Self { folder, name: name.into(), old, owned_alike })
    }

    /// Writes the new bytes to disk, with the old file's owner and mode. A new file is private, as
    /// clients put keys in these files.
    pub(crate) fn stage(&self, bytes: &[u8]) -> io::Result<Staged<'_>> {
        let staged = Staged::write_private(&self.folder, bytes)?;
        if let Some(old) = &self.old {
            let lost = |_| io::Error::other("its owner and group cannot be kept");
            copy_owner(old, staged.file()).map_err(lost)?;
            staged.file().set_permissions(old.permissions())?;
        } else if let Some(model) = &self.owned_alike {
            // Only root can give a file away. For anyone else, their own is right.
            let _ = copy_owner(model, staged.file());
        }
        staged.file().sync_all()?;
        Ok(staged)
    }

    pub(crate) fn replace(&self, staged: Staged<'_>) -> io::Result<()> {
        staged.replace_durably(&self.name)
    }
}

#[cfg(unix)]
fn copy_owner(model: &fs::Metadata, file: &fs::File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let now = file.metadata()?;
    let is_same = (now.uid(), now.gid()) == (model.uid(), model.gid());
    if is_same { Ok(()) } else { fchown(file, Some(model.uid()), Some(model.gid())) }
}

#[cfg(not(unix))]
fn copy_owner(_: &fs::Metadata, _: &fs::File) -> io::Result<()> {
    Ok(())
}

/// Removes the temporary files that a killed run left beside a file, and beside what it links to.
pub(crate) fn sweep_beside(file: &Utf8Path) {
    let real = ziggurat_vault::resolve(file).ok();
    for folder in real.as_deref().into_iter().chain([file]).filter_map(Utf8Path::parent) {
        if let Ok(folder) = Dir::open_ambient_dir(folder, cap_std::ambient_authority()) {
            ziggurat_atomic::sweep(&folder);
        }
    }
}

/// Removes a file, if there is one.
pub(crate) fn remove(file: &Utf8Path) -> Result<(), FileError> {
    match fs::remove_file(file) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(FileError::new(file, error)),
        _ => Ok(()),
    }
}
