//! Opening folders one name at a time, so that no link is ever followed.

use std::io;

use cap_fs_ext::DirExt;
use cap_std::fs::Dir;

use crate::Cause;

/// Opens the folder `name` directly inside `parent`.
pub(crate) fn open(parent: &Dir, name: &str) -> Result<Dir, Cause> {
    parent.open_dir_nofollow(name).map_err(|error| explain(parent, name, error))
}

/// Opens `path` below `root`, making whichever of its folders are missing.
pub(crate) fn create(root: &Dir, path: &str) -> Result<Dir, Cause> {
    path.split('/').filter(|name| !name.is_empty()).try_fold(root.try_clone()?, |parent, name| {
        match parent.create_dir(name) {
            Ok(()) => ziggurat_atomic::sync_folder(&parent)?,
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error.into()),
        }
        open(&parent, name)
    })
}

/// Each system gives another error for a link that it did not follow, so look at the file itself.
pub(crate) fn explain(parent: &Dir, name: &str, error: io::Error) -> Cause {
    if error.kind() == io::ErrorKind::NotFound {
        return Cause::Missing;
    }
    match parent.symlink_metadata(name) {
        Ok(found) if found.is_symlink() => Cause::Link,
        Ok(found) if !found.is_file() && !found.is_dir() => Cause::NotRegular,
        _ => error.into(),
    }
}
