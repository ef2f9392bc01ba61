//! Searching and reading. Every text that leaves here was verified for that very call.

use ziggurat_gold::GoldText;
pub use ziggurat_index::{Freshness, Hit, Listing, PageList, Profile, Search, SearchResults, Tier};
use ziggurat_index::{GoldReader, Reader};

use crate::{Result, Vault};

impl Vault {
    /// Up to ten signed pages that match, best first. Each is verified for this call.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, with `index.missing` if the vault was never built, or with
    /// `query.too-long` past 64 KiB.
    pub fn search(&self, query: &str) -> Result<Vec<Hit>> {
        Ok(self.find(&Search::new(query))?.hits)
    }

    /// Like [`search`](Self::search), with the choices of a [`Search`]. The answer also names the
    /// pages that matched but were withheld.
    ///
    /// # Errors
    ///
    /// As for `search`.
    pub fn find(&self, search: &Search) -> Result<SearchResults> {
        Ok(self.gold_reader().find(search, self.now())?)
    }

    /// Like [`find`](Self::find), in any of the three indexes. Those for review and evidence also
    /// give text that nobody signed, so never pass their hits to an agent.
    ///
    /// # Errors
    ///
    /// As for `search`.
    pub fn find_including_unsigned(
        &self,
        profile: Profile,
        search: &Search,
    ) -> Result<SearchResults> {
        match profile {
            Profile::Gold => self.find(search),
            _ => Ok(Reader::new(self.site().clone(), profile).find(search, self.now())?),
        }
    }

    /// The whole page behind a hit, verified again.
    ///
    /// # Errors
    ///
    /// Fails with `citation.withheld` if the page has changed or was revoked since the search.
    pub fn read(&self, hit: &Hit) -> Result<GoldText> {
        Ok(self.gold_reader().read(hit.citation_id, self.now())?)
    }

    /// The signed page with this path. A title, or a file name without its hash, will do if only
    /// one page has it.
    ///
    /// # Errors
    ///
    /// Fails with `citation.unknown`, or with `citation.withheld` if the page at that path has
    /// changed or was revoked since the last build.
    pub fn read_named(&self, name: &str) -> Result<GoldText> {
        Ok(self.gold_reader().read_named(name, None, self.now())?)
    }

    /// Signed pages, by path.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, or with `index.missing`.
    pub fn list(&self, listing: &Listing) -> Result<PageList> {
        Ok(self.gold_reader().list(listing, self.now())?)
    }

    /// How many of a project's pages have expired or soon will, and whether a build is due.
    ///
    /// # Errors
    ///
    /// As for [`list`](Self::list).
    pub fn freshness(&self, project: Option<&str>) -> Result<Freshness> {
        Ok(self.gold_reader().freshness(project, self.now())?)
    }

    /// For a program that exits right after a search. If the vault's model server was too slow
    /// because it is still loading its model, this calls `waiting` and waits up to a minute, since
    /// Ollama gives up loading when its client goes away.
    pub fn let_model_load(&self, waiting: &dyn Fn()) {
        self.gold_reader().let_model_load(waiting);
    }

    pub(crate) fn gold_reader(&self) -> &GoldReader {
        self.reader.get_or_init(|| {
            let reader = GoldReader::new(self.site().clone());
            #[cfg(feature = "model")]
            if let Some(model) = self.embedded_model() {
                return reader.with_model(model.clone());
            }
            reader
        })
    }
}
