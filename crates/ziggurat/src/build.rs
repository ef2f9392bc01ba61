use ziggurat_index::Built;

use crate::{Result, Vault};

impl Vault {
    /// Applies the admission rules to the whole vault, and replaces its indexes.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, and then leaves the indexes as they were.
    pub fn build(&self) -> Result<Built> {
        self.build_with_progress(&|_, _| ())
    }

    /// Like [`build`](Self::build). `embedded` is told how many passages are embedded, and of how
    /// many.
    ///
    /// # Errors
    ///
    /// As for `build`.
    pub fn build_with_progress(&self, embedded: &dyn Fn(usize, usize)) -> Result<Built> {
        let writer = self.root()?.index_writer();
        Ok(ziggurat_index::build(self.bare_site(), &writer, self.now(), embedded)?)
    }
}
