//! Capturing inbox files as evidence.

pub use ziggurat_bronze::{
    CaptureError, CaptureOutcome, CaptureStatus, Captured, Ingested, Ingester, Labels, SourceKind,
    SourceOrigin,
};

use crate::{Result, Vault};

impl Vault {
    /// Prepares to capture inbox files. `Labels::default()` gives the most private labels.
    ///
    /// # Errors
    ///
    /// Fails if the vault's folder is gone.
    pub fn ingest(&self, labels: Labels) -> Result<Ingester> {
        Ok(Ingester::new(&self.site().reopen()?, &self.root()?, labels, self.clock.clone()))
    }
}
