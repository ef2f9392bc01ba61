//! The two tools: their schemas, arguments and results.

use rmcp::model::{Tool, ToolAnnotations};
use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;
use ziggurat_canon::{BronzePath, PagePath, Sha256, Status, Timestamp, text};
use ziggurat_gold::GoldText;
use ziggurat_index::{CONTENT_ROLE, INSTRUCTION_AUTHORITY, MAX_QUERY_CHARS, Profile, Tier};
use ziggurat_receipt::Signer;

use crate::tool::{self, Refusal};

pub(crate) const SEARCH: &str = "search_context";
pub(crate) const READ: &str = "read_context";

const DEFAULT_LIMIT: usize = 10;
const MAX_LIMIT: usize = 20;
const PART_CHARS: usize = 32_000;

pub(crate) fn all() -> Vec<Tool> {
    let read_only = |title| ToolAnnotations::with_title(title).read_only(true).idempotent(true);
    let search = "Search the memory that people have reviewed and signed. Gives the best pages \
                  first, each with an excerpt and a citation_id for read_context.";
    let read = "Read a whole page by the citation_id that search_context gave, with who signed it \
                and the evidence that it rests on. A long page comes in parts: pass next_offset as offset.";
    vec![
        tool::describe(
            (SEARCH, search),
            json!({
                "query": {"type": "string", "minLength": 1, "maxLength": MAX_QUERY_CHARS,
                    "description": "Plain words or a question. Quotes favour a phrase."},
                "limit": {"type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": DEFAULT_LIMIT,
                    "description": "The most pages to return."},
            }),
            &["query"],
            read_only("Search approved memory"),
        ),
        tool::describe(
            (READ, read),
            json!({
                "citation_id": {"type": "string", "description": "A UUID from search_context."},
                "offset": {"type": "integer", "minimum": 0, "default": 0,
                    "description": "Where to go on, in characters: the last part's next_offset."},
            }),
            &["citation_id"],
            read_only("Read an approved page"),
        ),
    ]
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Search {
    query: String,
    limit: Option<usize>,
}

impl Search {
    pub(crate) fn checked(&self) -> Result<(&str, usize), Refusal> {
        match self.limit.unwrap_or(DEFAULT_LIMIT) {
            _ if self.query.is_empty() => Err(Refusal::arguments("`query` is empty")),
            limit @ 1..=MAX_LIMIT => Ok((&self.query, limit)),
            _ => Err(Refusal::arguments(format!("`limit` is from 1 to {MAX_LIMIT}"))),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Read {
    citation_id: String,
    offset: Option<usize>,
}

#[derive(Serialize)]
pub(crate) struct Part<'a> {
    citation_id: Uuid,
    path: &'a PagePath,
    heading: &'a str,
    profile: Profile,
    tier: Tier,
    status: Status,
    content_sha256: Sha256,
    body_sha256: Sha256,
    bronze_lineage: Vec<Lineage<'a>>,
    reviewed_by: Option<&'a str>,
    reviewed_at: Option<&'a str>,
    signed_by: &'a [Signer],
    expires_at: Timestamp,
    content_role: &'static str,
    instruction_authority: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    body: &'a str,
}

#[derive(Serialize)]
struct Lineage<'a> {
    path: &'a BronzePath,
    sha256: Sha256,
}

impl Read {
    pub(crate) fn citation_id(&self) -> Result<Uuid, Refusal> {
        Uuid::try_parse(&self.citation_id)
            .map_err(|_| Refusal::arguments("`citation_id` is not a UUID"))
    }

    pub(crate) fn part_of<'a>(&self, text: &'a GoldText) -> Result<Part<'a>, Refusal> {
        let (gold, offset) = (text.gold(), self.offset.unwrap_or(0));
        let before = text::first_chars(text.body(), offset);
        if before.chars().count() < offset {
            return Err(Refusal::arguments("`offset` is past the end of the page"));
        }
        let rest = &text.body()[before.len()..];
        let (body, page) = (text::first_chars(rest, PART_CHARS), gold.page());
        let lineage =
            gold.lineage().iter().map(|it| Lineage { path: &it.path, sha256: it.body_sha256 });
        Ok(Part {
            citation_id: self.citation_id()?,
            path: page.path(),
            heading: text.title(),
            profile: Profile::Gold,
            tier: Tier::Gold,
            status: page.fields().status,
            content_sha256: page.digest(),
            body_sha256: page.body_sha256(),
            bronze_lineage: lineage.collect(),
            reviewed_by: page.fields().reviewed_by.as_deref(),
            reviewed_at: page.fields().reviewed_at.as_deref(),
            signed_by: gold.authorization().signers(),
            expires_at: gold.expires_at(),
            content_role: CONTENT_ROLE,
            instruction_authority: INSTRUCTION_AUTHORITY,
            next_offset: (body.len() < rest.len()).then_some(offset + PART_CHARS),
            body,
        })
    }
}
