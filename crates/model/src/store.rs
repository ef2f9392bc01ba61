//! Which model this machine uses. It is never a setting of a vault, so a vault's writer cannot
//! choose the file.
#![expect(clippy::disallowed_methods, reason = "the model's folders lie outside any vault")]

use std::{
    fs::{self, File},
    io,
    time::SystemTime,
};

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::Sha256;
use ziggurat_cmdline::MODEL_VARIABLE;
use ziggurat_vault::{FileError, host};

use crate::{Error, LazyModel, ModelFiles, NAME, files::PATHS};

/// The model in the folder that `ZIGGURAT_MODEL_DIR` names, or else the one that was added to the
/// state folder.
#[derive(Clone, Debug)]
pub struct ModelStore {
    added: Utf8PathBuf,
    prepared: Utf8PathBuf,
    download: Utf8PathBuf,
}

impl ModelStore {
    /// The store of the user with these state and cache folders.
    pub fn new(state: &Utf8Path, cache: &Utf8Path) -> Self {
        let [added, prepared] = [NAME, "prepared"].map(|name| state.join("models").join(name));
        Self { added, prepared, download: cache.join("model-download") }
    }

    /// Checks the model's files in `source`, which is laid out as on the model hub, and copies them
    /// into the state folder. Returns the folder of the copy. The [`download_folder`](Self::download_folder) is then removed,
    /// and any other source is left as it is.
    ///
    /// # Errors
    ///
    /// Fails with `model.missing`, `model.unreadable` or `model.wrong-file`, and then changes nothing.
    /// Also fails if the state folder cannot be written.
    pub fn add(&self, source: &Utf8Path) -> Result<Utf8PathBuf, Error> {
        let (source, target) = (host::resolve(source)?, self.added.clone());
        let files = read_checked(&source)?;
        for (path, bytes) in files.contents() {
            let path = target.join(path);
            host::write_private(&path, bytes).map_err(|error| FileError::new(&path, error))?;
        }
        // Other weights would be read in place of the new ones, and may be what is damaged.
        for path in files.other_weights() {
            let _ = fs::remove_file(target.join(path));
        }
        if host::resolve(&self.download).is_ok_and(|download| download == source) {
            let _ = fs::remove_dir_all(&source);
        }
        Ok(target)
    }

    /// Removes the model that was added, and says whether there was one.
    ///
    /// # Errors
    ///
    /// Fails if its folder cannot be removed.
    pub fn remove(&self) -> Result<bool, Error> {
        let _ = fs::remove_dir_all(&self.prepared);
        let folder = self.added.clone();
        match fs::remove_dir_all(&folder) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(error) => Err(FileError::new(&folder, error).into()),
        }
    }

    /// The folder of the model that search uses, if there is one, after checking its files.
    ///
    /// # Errors
    ///
    /// Fails with `model.missing`, `model.unreadable` or `model.wrong-file`.
    pub fn in_use(&self) -> Result<Option<Utf8PathBuf>, Error> {
        self.chosen_folder().map(|folder| read_checked(&folder).map(|_| folder)).transpose()
    }

    /// A scratch folder to download the model's files into, before they are [added](Self::add).
    pub fn download_folder(&self) -> Utf8PathBuf {
        self.download.clone()
    }

    /// The model that search uses, if there is one. Nothing is read yet.
    pub fn model(&self) -> Option<LazyModel> {
        let folder = self.chosen_folder()?;
        // A person may set the variable in a shell and not in a client, so each has its own copy.
        let copy = if folder == self.added { "added" } else { "named" };
        Some(LazyModel::new(folder, self.prepared.clone(), copy))
    }

    fn chosen_folder(&self) -> Option<Utf8PathBuf> {
        let named =
            host::variable(MODEL_VARIABLE).map(|it| host::resolve(&it).unwrap_or(it.into()));
        named.or_else(|| Some(self.added.clone()).filter(|folder| folder.exists()))
    }
}

fn read_checked(folder: &Utf8Path) -> Result<ModelFiles, Error> {
    read(folder).map_err(|cause| Error::InFolder { folder: folder.into(), cause: cause.into() })
}

/// Links are followed, since Hugging Face's client stores a model's files as links.
pub(crate) fn read(folder: &Utf8Path) -> Result<ModelFiles, Error> {
    ModelFiles::read(|name| match fs::metadata(folder.join(name))?.is_file() {
        true => File::open(folder.join(name)),
        // Opening a named pipe would wait for its writer.
        false => Err(io::ErrorKind::InvalidInput.into()),
    })
}

/// Changes when a file of the model is replaced, cut or removed, so that it is then checked again.
/// A change that this misses does no harm, as the prepared copy was made from the right files.
pub(crate) fn label_of(folder: &Utf8Path) -> Sha256 {
    let describe = |path| -> io::Result<(u64, SystemTime)> {
        let metadata = fs::metadata(folder.join(path))?;
        Ok((metadata.len(), metadata.modified()?))
    };
    Sha256::of(format!("{folder} {:?}", PATHS.map(|path| describe(path).ok())).as_bytes())
}
