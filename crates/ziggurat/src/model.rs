//! The embedded model, which lets search go by meaning with no server.

use std::sync::Arc;

pub use ziggurat_cmdline::MODEL_VARIABLE;
use ziggurat_model::LazyModel;
pub use ziggurat_model::{DOWNLOADS, Download, ModelStore, NAME};

use crate::{
    Folders, Step, Vault,
    endpoint::{EndpointChoice, Purpose},
};

impl Folders {
    /// Where the model is added, and removed again.
    pub fn model_store(&self) -> ModelStore {
        ModelStore::new(self.state(), self.cache())
    }
}

impl Vault {
    pub(crate) fn embedded_model(&self) -> Option<&Arc<LazyModel>> {
        self.model.get_or_init(|| self.folders().model_store().model().map(Arc::new)).as_ref()
    }

    /// The folder of the model that search should use and cannot, with what to do about it.
    pub(crate) fn model_fault(&self) -> Option<(&str, String)> {
        let has_server = || matches!(self.endpoint(Purpose::Embedding), Ok(EndpointChoice::Use(_)));
        let model = self.embedded_model().filter(|_| !has_server())?;
        Some((model.folder().as_str(), model.fault()?))
    }

    /// [`model_fault`](Self::model_fault) as a line for a person, with the command that mends it.
    pub(crate) fn model_notice(&self) -> Option<String> {
        let line = format!("search is by words alone: {}", self.model_fault()?.1);
        Some(self.command_line().hint(&line, Some(&Step::AddModel)))
    }
}
