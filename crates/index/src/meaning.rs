//! The model and the vectors that search by meaning uses. An error here is a cause in plain
//! words, for a notice: it never stops a search.

use std::{ops::ControlFlow, sync::Arc};

use cap_std::fs::Dir;
use parking_lot::Mutex;
use ziggurat_canon::Timestamp;
use ziggurat_loader::Fault;
use ziggurat_search::{DocId, Embedder, Query, Vectors};
use ziggurat_state::{Endpoint, EndpointChoice, Endpoints, Purpose, Site};

use crate::{
    endpoint::{Queries, Server},
    ranking::Fetch,
};

const DEFAULT_MODEL: &str = "ziggurat-embed";
const NONE_EMBEDDED: &str = "nothing is embedded yet; the next build will do that";
/// An agent may see this, so it does not repeat the URL, which nobody signed.
const UNACCEPTED: &str = "config/adapters.yaml names a server that this machine has not accepted";

pub(crate) enum Model {
    Served(Server, Queries),
    Embedded(Arc<dyn Embedder + Send>),
}

pub(crate) struct Meaning {
    model: Model,
    folder: Dir,
    wanted: Vec<DocId>,
    /// Read by the first query that needs them.
    vectors: Mutex<Option<Arc<Vectors>>>,
}

/// The vectors of a query, with those of the documents as they were at that moment.
#[derive(Debug)]
pub(crate) struct Embedded {
    pub(crate) query: Vec<Vec<f32>>,
    pub(crate) documents: Arc<Vectors>,
    /// Says so if only some documents have vectors.
    pub(crate) notice: Option<String>,
}

impl Model {
    /// The server that this machine has accepted, or else the `embedded` model, if there is one.
    pub(crate) fn choose(
        site: &Site,
        embedded: Option<Arc<dyn Embedder + Send>>,
    ) -> Option<Result<Self, String>> {
        let choice = || -> Result<_, Fault> {
            Ok(Endpoints::load(site)?.choose(&site.vault().config()?.adapters, Purpose::Embedding))
        };
        match (choice(), embedded) {
            (Err(error), _) => Some(Err(error.to_string())),
            (Ok(EndpointChoice::Use(Endpoint { url, model })), _) => {
                let model = model.unwrap_or(DEFAULT_MODEL.into());
                let served =
                    |endpoint| Self::Served(Server { endpoint, model }, Queries::default());
                Some(url.parse().map(served).map_err(|error| error.to_string()))
            }
            (Ok(_), Some(model)) => Some(Ok(Self::Embedded(model))),
            (Ok(EndpointChoice::Unaccepted(_)), None) => Some(Err(UNACCEPTED.into())),
            (Ok(EndpointChoice::None), None) => None,
        }
    }

    /// Embeds what the cache called `name` lacks.
    pub(crate) fn embed(
        &self,
        site: &Site,
        name: &str,
        wanted: &[DocId],
        fetch: Fetch<'_>,
        progress: &dyn Fn(usize, usize) -> ControlFlow<()>,
    ) -> Result<(), String> {
        let folder = cache_folder(site, name)?;
        let synced = Vectors::sync(&folder, wanted, fetch, self.embedder(), progress);
        synced.map(drop).map_err(|error| error.to_string())
    }

    fn embedder(&self) -> &dyn Embedder {
        match self {
            Self::Served(server, _) => server,
            Self::Embedded(model) => &**model,
        }
    }
}

impl Meaning {
    pub(crate) fn open(
        site: &Site,
        name: &str,
        model: Model,
        wanted: Vec<DocId>,
    ) -> Result<Self, String> {
        Ok(Self { model, folder: cache_folder(site, name)?, wanted, vectors: Mutex::default() })
    }

    /// Embeds a query, unless the model cannot help with it.
    pub(crate) fn embed(&self, query: &Query, now: Timestamp) -> Result<Option<Embedded>, String> {
        let (texts, total) = (query.texts_to_embed(), self.wanted.len());
        if total == 0 || !Vectors::can_rank(self.model.embedder().model(), query) {
            return Ok(None);
        }
        let (documents, query) = match &self.model {
            Model::Served(server, queries) => {
                let documents = self.vectors()?;
                (documents, queries.embed(server, &texts, now).map_err(|it| it.to_string())?)
            }
            Model::Embedded(model) => {
                let (query, documents) = rayon::join(|| model.embed(&texts), || self.vectors());
                // A damaged model file is the better explanation for having no vectors.
                let query = query.map_err(|error| error.to_string())?;
                (documents?, query)
            }
        };
        let done = documents.len();
        let notice = (done < total).then(|| {
            format!(
                "search by meaning covers only {done} of {total} pages; the others are found by \
                 their words until a build has embedded them"
            )
        });
        Ok(Some(Embedded { query, documents, notice }))
    }

    pub(crate) fn finish_requests(&self, waiting: &dyn Fn()) {
        if let Model::Served(server, queries) = &self.model {
            queries.finish(server, waiting);
        }
    }

    /// A build writes the index first and embeds afterwards, so more vectors may have arrived.
    fn vectors(&self) -> Result<Arc<Vectors>, String> {
        let mut held = self.vectors.lock();
        if held.as_ref().is_none_or(|vectors| vectors.is_behind(&self.folder)) {
            let opened = Vectors::open(&self.folder, self.model.embedder().model(), &self.wanted);
            *held = Some(Arc::new(opened.map_err(|error| error.to_string())?));
        }
        held.clone().filter(|vectors| !vectors.is_empty()).ok_or_else(|| NONE_EMBEDDED.into())
    }
}

fn cache_folder(site: &Site, name: &str) -> Result<Dir, String> {
    site.cache(&format!("vectors-{name}")).ok_or("there is no cache folder for vectors".into())
}
