//! What a reader holds between requests, and how each request brings it up to date.

use std::sync::Arc;

use uuid::Uuid;
use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_gold::{Evidence, Monitor};
use ziggurat_search::DocId;
use ziggurat_state::Site;
use ziggurat_vault::{Depth, IndexWriter, Stamp};

use crate::{Chunk, Error, IndexFile, Profile, Ranking, Served, file};

#[derive(Debug)]
pub(crate) struct Live {
    site: Site,
    profile: Profile,
    pub(crate) monitor: Monitor,
    index_stamp: Option<Stamp>,
    index: Option<Arc<Listed>>,
    ranking: Option<Arc<Ranking>>,
}

/// An index, with its chunks sorted by ID.
#[derive(Debug)]
struct Listed {
    file_sha256: Sha256,
    policy: Sha256,
    chunks: Vec<Chunk>,
}

/// The vault as one request sees it.
pub(crate) struct View {
    pub(crate) evidence: Evidence,
    profile: Profile,
    index: Arc<Listed>,
    now: Timestamp,
}

impl Live {
    pub(crate) fn new(site: Site, profile: Profile) -> Self {
        Self {
            site,
            profile,
            monitor: Monitor::default(),
            index_stamp: None,
            index: None,
            ranking: None,
        }
    }

    /// Fails on any fault of the whole, and recovers as soon as the fault is gone.
    pub(crate) fn view(&mut self, depth: Depth, now: Timestamp) -> Result<View, Error> {
        let profile = self.profile;
        self.site = self.site.reopen()?;
        let stamp = IndexWriter::path(profile.as_str())
            .and_then(|path| self.site.vault().stamp(path.as_str()));
        let (index, depth) = match &self.index {
            Some(index) if Stamp::holds(self.index_stamp, stamp) => (Ok(index.clone()), depth),
            // A build is when files that were rewritten in place must be noticed.
            _ => (self.load_index(), Depth::Files),
        };
        // The vault's faults come first, as no build would get past them.
        let evidence = self.monitor.refresh(&self.site, depth)?;
        let index = evidence.require_valid_proposals().map_err(Error::from).and(index)?;
        self.index_stamp = stamp;
        if index.policy != evidence.policy_fingerprint() {
            return Err(Error::PolicyChanged(profile));
        }
        Ok(View { evidence, profile, index, now })
    }

    /// The ranking of the view's chunks, with any page that has come to verify since it was made.
    pub(crate) fn ranking(&mut self, view: &View) -> Result<Arc<Ranking>, Error> {
        let verify = |id: &DocId| view.verify(view.chunk(id)?);
        if let Some(ranking) = &self.ranking
            && !ranking.missing().iter().any(|id| verify(id).is_some())
        {
            return Ok(ranking.clone());
        }
        let wanted: Vec<DocId> =
            view.index.chunks.iter().map(|chunk| *chunk.id.as_bytes()).collect();
        let fetch = |id: &DocId| verify(id).as_ref().map(Served::document);
        let name = self.profile.as_str();
        if self.profile != Profile::Gold {
            // `build` embeds Gold alone; the operator's profiles are embedded when first searched.
            Ranking::embed(&self.site, name, &wanted, &fetch, &|_, _| ());
        }
        Ok(self.ranking.insert(Arc::new(Ranking::open(&self.site, name, &wanted, &fetch)?)).clone())
    }

    /// Makes the next request build the search cache anew.
    pub(crate) fn drop_ranking(&mut self) {
        Ranking::discard(&self.site, self.profile.as_str());
        self.ranking = None;
    }

    fn load_index(&mut self) -> Result<Arc<Listed>, Error> {
        (self.index_stamp, self.ranking) = (None, None);
        let bytes = file::read_bytes(self.site.vault(), self.profile)?;
        let file_sha256 = Sha256::of(&bytes);
        if let Some(same) = self.index.take().filter(|index| index.file_sha256 == file_sha256) {
            return Ok(self.index.insert(same).clone());
        }
        let IndexFile { trust_policy_fingerprint: policy, mut chunks, .. } =
            IndexFile::parse(&bytes, self.profile)?;
        chunks.sort_unstable_by_key(|chunk| chunk.id);
        chunks.shrink_to_fit();
        self.site = self.site.clone().with_saved_memo();
        Ok(self.index.insert(Arc::new(Listed { file_sha256, policy, chunks })).clone())
    }
}

impl View {
    pub(crate) fn chunk(&self, id: &DocId) -> Option<&Chunk> {
        let chunks = &self.index.chunks;
        chunks.binary_search_by(|chunk| chunk.id.as_bytes().cmp(id)).ok().map(|at| &chunks[at])
    }

    pub(crate) fn cited(&self, citation_id: Uuid) -> Option<&Chunk> {
        // A UUID keeps the first six bytes of the ID as they are.
        let (chunks, prefix) = (&self.index.chunks, &citation_id.as_bytes()[..6]);
        let first = chunks.partition_point(|chunk| chunk.id.as_ref() < prefix);
        let mut alike =
            chunks[first..].iter().take_while(|chunk| chunk.id.as_ref().starts_with(prefix));
        alike.find(|chunk| chunk.citation_id() == citation_id)
    }

    pub(crate) fn len(&self) -> usize {
        self.index.chunks.len()
    }

    pub(crate) fn verify(&self, chunk: &Chunk) -> Option<Served> {
        Served::verify(chunk, self.profile, &self.evidence, self.now)
    }
}
