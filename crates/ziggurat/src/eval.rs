//! Checking the indexes, and measuring how well search ranks.

use camino::Utf8Path;
use ziggurat_audit::Judgements;
pub use ziggurat_audit::{Case, Scores};
use ziggurat_canon::Limit;

use crate::{Result, Vault, files};

const FILE_LIMIT: Limit = Limit::new(256 << 20, "a file of queries or judgements");

impl Vault {
    /// Checks that each index lists only what its profile allows.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error.
    pub fn check_tier_rules(&self) -> Result<Vec<Case>> {
        Ok(ziggurat_audit::tier_rules(&self.survey()?))
    }

    /// Scores search on the queries and judgements in two files of the BEIR layout.
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be read or parsed, or if a search fails.
    pub fn score_search(&self, queries: &Utf8Path, qrels: &Utf8Path) -> Result<Scores> {
        let read = |path| files::read_text(path, FILE_LIMIT);
        let judgements = Judgements::parse(&read(queries)?, &read(qrels)?)?;
        Ok(ziggurat_audit::score(self.gold_reader(), &judgements, self.now())?)
    }
}
