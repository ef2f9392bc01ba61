use std::ops::ControlFlow;

use ziggurat_index::Built;

use crate::{Result, Vault};

impl Vault {
    /// Applies the admission rules to the whole vault, and replaces its indexes. Then it embeds
    /// the new passages, if there is a model. Search by words does not wait for that.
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
        let mut built = self.build_indexes()?;
        built.notice = self.embed(&|done, total| {
            embedded(done, total);
            ControlFlow::Continue(())
        });
        Ok(built)
    }

    /// The first half of [`build`](Self::build), which embeds nothing.
    ///
    /// # Errors
    ///
    /// As for `build`.
    pub fn build_indexes(&self) -> Result<Built> {
        let writer = self.root()?.index_writer();
        let build = || ziggurat_index::build_indexes(self.site(), &writer, self.now());
        let built = build()?;
        self.site().remove_old_requests(self.now());
        let erased = ziggurat_index::erased_in(&built.survey);
        #[cfg(feature = "guard")]
        self.guard_store().remove_texts(&erased.sources);
        Ok(if ziggurat_index::purge(&built.survey, &erased)? { build()? } else { built })
    }

    /// The second half of [`build`](Self::build): embeds the passages that have no vector yet.
    ///
    /// `progress` is told how many are done and of how many, and may stop the work, which the next
    /// call resumes. Returns a notice if some are left, or if the model is damaged.
    pub fn embed(&self, progress: &dyn Fn(usize, usize) -> ControlFlow<()>) -> Option<String> {
        let notice = self.gold_reader().embed(self.now(), progress);
        #[cfg(feature = "model")]
        if let fault @ Some(_) = self.model_notice() {
            return fault;
        }
        notice
    }
}
