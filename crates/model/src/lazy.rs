//! Loads the model from its prepared copy, and makes that copy when it is missing or damaged.

use std::{error::Error as StdError, sync::Arc};

use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::Mutex;
use ziggurat_cmdline::{Diagnostic, MODEL_VARIABLE};
use ziggurat_search::{
    Embedder,
    cache::{Format, Shelf},
};
use ziggurat_vault::host;

use crate::{Error, MiniLm, NAME, prepared::Prepared, store};

const EXTENSION: &str = "model";
const FORMAT: &Format = b"ziggurat-model-1";

type Loaded = Result<Arc<MiniLm>, Error>;

/// Loads the model when it is first needed, which reading and listing never do.
#[derive(Debug)]
pub struct LazyModel {
    folder: Utf8PathBuf,
    copies: Utf8PathBuf,
    copy: &'static str,
    loaded: Mutex<Option<Loaded>>,
}

impl LazyModel {
    /// The model in `folder`, whose prepared copy has the name `copy` in the folder `copies`.
    pub(crate) fn new(folder: Utf8PathBuf, copies: Utf8PathBuf, copy: &'static str) -> Self {
        Self { folder, copies, copy, loaded: Mutex::default() }
    }

    /// Where its files are.
    pub fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// Whether a search has tried to load it, and failed. This reads nothing.
    pub fn has_failed(&self) -> bool {
        self.loaded.lock().as_ref().is_some_and(Result::is_err)
    }

    /// Why it cannot be used, and what to do. This loads it.
    pub fn fault(&self) -> Option<String> {
        let cause = self.get().err()?;
        let remedy = match host::variable(MODEL_VARIABLE) {
            Some(_) => {
                &format!("mend {}, or unset {MODEL_VARIABLE} and add the model", self.folder)
            }
            None => "add the model again",
        };
        Some(format!("{cause} [{}]; {remedy}", cause.code()))
    }

    fn get(&self) -> Loaded {
        let load = || self.load_copy().map_or_else(|| self.prepare(), Ok);
        self.loaded.lock().get_or_insert_with(load).clone()
    }

    fn load_copy(&self) -> Option<Arc<MiniLm>> {
        let copies = host::private_folder(&self.copies).ok()?;
        let copy = Prepared::new(Shelf::new(&copies, EXTENSION, FORMAT).open(self.copy)?);
        copy.has_label(store::label_of(&self.folder))
            .then(|| MiniLm::load(copy))?
            .ok()
            .map(Arc::new)
    }

    fn prepare(&self) -> Loaded {
        // Taken first, so that a file that changes while it is read is checked again next time.
        let label = store::label_of(&self.folder);
        let bytes = Prepared::make(&store::read(&self.folder)?, label)?;
        // A full or read-only disk only makes each start slower.
        if let Ok(copies) = host::private_folder(&self.copies) {
            ziggurat_atomic::sweep(&copies);
            let _ = Shelf::new(&copies, EXTENSION, FORMAT).write(self.copy, &bytes);
        }
        MiniLm::load(Prepared::new(bytes)).map(Arc::new)
    }
}

impl Embedder for LazyModel {
    fn model(&self) -> &str {
        NAME
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Box<dyn StdError + Send + Sync>> {
        // An agent may see these errors, so they do not name the folder.
        match self.get()?.embed(texts) {
            // Damage is found only when a text needs that part of the copy.
            Err(Error::DamagedCopy) => {
                let prepared = self.prepare();
                *self.loaded.lock() = Some(prepared.clone());
                Ok(prepared?.embed(texts)?)
            }
            vectors => Ok(vectors?),
        }
    }

    fn fitting_bytes(&self, title: &str, text: &str) -> usize {
        // Without a model, `embed` is about to fail.
        self.get().map_or(text.len(), |model| model.fitting_bytes(title, text))
    }
}
