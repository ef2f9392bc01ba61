use ziggurat_gold::GoldText;
use ziggurat_index::{GoldReader, Hit};

use crate::{Result, Vault};

const USUAL_HITS: usize = 10;

impl Vault {
    /// Up to ten signed pages that match, best first. Each is verified for this call.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, or with `index.missing` if the vault was never built.
    pub fn search(&self, query: &str) -> Result<Vec<Hit>> {
        Ok(self.gold_reader().search(query, USUAL_HITS, self.now())?.hits)
    }

    /// The whole page behind a hit, verified again.
    ///
    /// # Errors
    ///
    /// Fails with `citation.withheld` if the page has changed or was revoked since the search.
    pub fn read(&self, hit: &Hit) -> Result<GoldText> {
        Ok(self.gold_reader().read(hit.citation_id, self.now())?)
    }

    pub(crate) fn gold_reader(&self) -> &GoldReader {
        self.reader.get_or_init(|| GoldReader::new(self.bare_site().clone()))
    }
}
