//! Which model this machine uses. It is never a setting of a vault, so a vault's writer cannot
//! choose the file.
#![expect(clippy::disallowed_methods, reason = "the model's folders lie outside any vault")]

use std::{
    error::Error as StdError,
    fs::{self, File},
    io,
    sync::OnceLock,
};

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_cmdline::{Diagnostic, MODEL_VARIABLE};
use ziggurat_search::Embedder;
use ziggurat_vault::{FileError, host};

use crate::{Error, MiniLm, ModelFiles, NAME};

/// The model in the folder that `ZIGGURAT_MODEL_DIR` names, or else the one that was added to the
/// state folder.
#[derive(Clone, Debug)]
pub struct ModelStore {
    added: Utf8PathBuf,
    download: Utf8PathBuf,
}

impl ModelStore {
    /// The store of the user with these state and cache folders.
    pub fn new(state: &Utf8Path, cache: &Utf8Path) -> Self {
        Self { added: state.join("models").join(NAME), download: cache.join("model-download") }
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
        Some(LazyModel { folder: self.chosen_folder()?, loaded: OnceLock::new() })
    }

    fn chosen_folder(&self) -> Option<Utf8PathBuf> {
        let named =
            host::variable(MODEL_VARIABLE).map(|it| host::resolve(&it).unwrap_or(it.into()));
        named.or_else(|| Some(self.added.clone()).filter(|folder| folder.exists()))
    }
}

/// Loads the model when it is first needed, which reading and listing never do.
#[derive(Debug)]
pub struct LazyModel {
    folder: Utf8PathBuf,
    loaded: OnceLock<Result<MiniLm, Error>>,
}

impl LazyModel {
    /// Where its files are.
    pub fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// Whether a search has tried to load it, and failed. This reads nothing.
    pub fn has_failed(&self) -> bool {
        self.loaded.get().is_some_and(Result::is_err)
    }

    /// Why it cannot be used, and what to do. Unless it is loaded, this reads and hashes its files.
    pub fn fault(&self) -> Option<String> {
        let cause = match self.loaded.get() {
            Some(loaded) => loaded.as_ref().err().cloned(),
            None => read(&self.folder).err(),
        }?;
        let remedy = match host::variable(MODEL_VARIABLE) {
            Some(_) => {
                &format!("mend {}, or unset {MODEL_VARIABLE} and add the model", self.folder)
            }
            None => "add the model again",
        };
        Some(format!("{cause} [{}]; {remedy}", cause.code()))
    }

    fn get(&self) -> Result<&MiniLm, &Error> {
        self.loaded.get_or_init(|| MiniLm::new(read(&self.folder)?)).as_ref()
    }
}

impl Embedder for LazyModel {
    fn model(&self) -> &str {
        NAME
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Box<dyn StdError + Send + Sync>> {
        // An agent may see this notice, so it does not name the folder.
        Ok(self.get().map_err(Clone::clone)?.embed(texts)?)
    }

    fn fitting_bytes(&self, title: &str, text: &str) -> usize {
        // Without a model, `embed` is about to fail.
        self.get().map_or(text.len(), |model| model.fitting_bytes(title, text))
    }
}

fn read_checked(folder: &Utf8Path) -> Result<ModelFiles, Error> {
    read(folder).map_err(|cause| Error::InFolder { folder: folder.into(), cause: cause.into() })
}

/// Links are followed, since Hugging Face's client stores a model's files as links.
fn read(folder: &Utf8Path) -> Result<ModelFiles, Error> {
    ModelFiles::read(|name| match fs::metadata(folder.join(name))?.is_file() {
        true => File::open(folder.join(name)),
        // Opening a named pipe would wait for its writer.
        false => Err(io::ErrorKind::InvalidInput.into()),
    })
}
