use serde::Serialize;
use uuid::Uuid;
use ziggurat_canon::{Sha256, VaultPath};
use ziggurat_search::{Query, excerpt_for};

use crate::{Chunk, Served, Tier};

/// What every served text is labelled as.
pub const CONTENT_ROLE: &str = "reference";
/// What authority a served text has over the agent that reads it.
pub const INSTRUCTION_AUTHORITY: &str = "none";

const MAX_EXCERPT_CHARS: usize = 500;

/// The result of a search.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Answer {
    /// The hits, best first.
    pub hits: Vec<Hit>,
    /// What matched and no longer verifies. Its text is in no hit.
    pub withheld: Vec<VaultPath>,
    /// Why search by meaning, though configured, took no part.
    pub notice: Option<String>,
}

/// One verified match, in the shape that `search_context` gives.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// What `read_context` takes.
    pub citation_id: Uuid,
    /// The file.
    pub path: VaultPath,
    /// The title.
    pub heading: String,
    /// The tier.
    pub tier: Tier,
    /// `reviewed`, `staged` or `captured`.
    pub status: &'static str,
    /// Comparable only within one answer.
    pub score: f32,
    /// The passage that matched, cut from the verified text.
    pub excerpt: String,
    /// Always [`CONTENT_ROLE`].
    pub content_role: &'static str,
    /// Always [`INSTRUCTION_AUTHORITY`].
    pub instruction_authority: &'static str,
    /// The answer's notice, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// The digest of what was verified, for a log.
    #[serde(skip)]
    pub content_sha256: Sha256,
}

impl Hit {
    pub(crate) fn new(
        chunk: &Chunk,
        served: &Served,
        ranked: &ziggurat_search::Hit,
        query: &Query,
    ) -> Self {
        Self {
            citation_id: chunk.citation_id(),
            path: chunk.path.clone(),
            heading: served.heading().into(),
            tier: chunk.tier,
            status: served.status(),
            score: ranked.score,
            excerpt: excerpt_for(ranked, query, served.body(), MAX_EXCERPT_CHARS).into(),
            content_role: CONTENT_ROLE,
            instruction_authority: INSTRUCTION_AUTHORITY,
            notice: None,
            content_sha256: chunk.content_sha256,
        }
    }
}
