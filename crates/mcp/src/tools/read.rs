//! `read_context`.
//!
//! A reviewer is shown a page's path, title and body. No other words of the page are given here.

use rmcp::model::{JsonObject, Tool};
use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;
use ziggurat_canon::{BronzePath, PagePath, PageStatus, Sha256, Timestamp, json, text};
use ziggurat_gold::GoldText;
use ziggurat_index::{CONTENT_ROLE, Chunk, INSTRUCTION_AUTHORITY, Profile, Tier};
use ziggurat_receipt::{Signer, Source};

use super::{Call, Reply, count_fitting, project_property, read_only};
use crate::{
    Options,
    tool::{self, ToolRefusal},
};

pub(crate) const NAME: &str = "read_context";

const MAX_PART_CHARS: usize = 32_000;
/// A part has this much room for text even if the page's details alone fill the result.
const MIN_PART_BYTES: usize = 1024;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    path: Option<String>,
    citation_id: Option<String>,
    offset: Option<usize>,
    project: Option<String>,
}

#[derive(Serialize)]
struct Part<'a> {
    citation_id: Uuid,
    path: &'a PagePath,
    heading: &'a str,
    profile: Profile,
    tier: Tier,
    status: PageStatus,
    content_sha256: Sha256,
    body_sha256: Sha256,
    bronze_lineage: Vec<Lineage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bronze_lineage_omitted: Option<usize>,
    reviewed_by: Option<&'a str>,
    reviewed_at: Option<&'a str>,
    signed_by: &'a [Signer],
    expires_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    stale: Option<String>,
    /// The phrases are not served, as a reviewer may take them in a batch.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_cues: bool,
    content_role: &'static str,
    instruction_authority: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    body: &'a str,
}

#[derive(Serialize)]
struct Lineage {
    /// The record's path, or its hash. Commands take either.
    path: String,
    sha256: Sha256,
}

pub(super) fn describe(options: &Options) -> Tool {
    let description = "Read a whole signed page by its path, with who signed it and the evidence \
                       that it rests on. A long page comes in parts: pass next_offset as offset.";
    let properties = json!({
        "path": {"type": "string",
            "description": "The page's path. To follow a link, give the linked title or file name."},
        "citation_id": {"type": "string", "description": "Instead of a path: a hit's UUID."},
        "offset": {"type": "integer", "minimum": 0, "default": 0,
            "description": "Where to continue, in characters: the last part's next_offset."},
        "project": project_property(options),
    });
    tool::define(NAME, description, properties, &[], read_only("Read an approved page"))
}

pub(crate) fn run(call: &Call<'_>, arguments: Option<JsonObject>) -> Result<Reply, ToolRefusal> {
    let Arguments { path, citation_id, offset, project } = tool::arguments(arguments)?;
    let found = match (tool::given(&path), tool::given(&citation_id).map(Uuid::try_parse)) {
        (Some(path), None) => call.reader.read_named(path, call.scope(&project), call.now),
        (None, Some(Ok(citation_id))) => call.reader.read(citation_id, call.now),
        (None, Some(Err(_))) => return Err(ToolRefusal::arguments("`citation_id` is not a UUID")),
        _ => return Err(ToolRefusal::arguments("give either `path` or `citation_id`")),
    };
    let text = found.map_err(|error| call.refuse(error))?;
    let part =
        Part::of(&text, call.stale(text.gold()), offset.unwrap_or(0), call.options.result_bytes())?;
    call.report_served([(&**part.path, part.content_sha256)]);
    Ok(Reply::of(&part))
}

impl<'a> Part<'a> {
    /// The part of the page that starts `offset` characters in, and fits in `bytes` as JSON.
    fn of(
        text: &'a GoldText,
        stale: Option<String>,
        offset: usize,
        bytes: Option<usize>,
    ) -> Result<Self, ToolRefusal> {
        let before = text::first_chars(text.body(), offset);
        if before.chars().count() < offset {
            return Err(ToolRefusal::arguments("`offset` is past the end of the page"));
        }
        let rest = &text.body()[before.len()..];
        let mut part = Self { stale, ..Self::without_body(text) };

        // A page may cite hundreds of records, which must not crowd out its text.
        let lineage = &mut part.bronze_lineage;
        let omitted = lineage.split_off(count_fitting(lineage, bytes.map(|bytes| bytes / 4))).len();
        part.bronze_lineage_omitted = (omitted > 0).then_some(omitted);

        // Measured with the longest offset that it could have.
        part.next_offset = Some(text.body().len());
        let room = bytes.map_or(usize::MAX, |it| it.saturating_sub(json::compact(&part).len()));
        part.body =
            start_that_fits(text::first_chars(rest, MAX_PART_CHARS), room.max(MIN_PART_BYTES));
        part.next_offset =
            (part.body.len() < rest.len()).then(|| offset + part.body.chars().count());
        Ok(part)
    }

    fn without_body(text: &'a GoldText) -> Self {
        let (gold, page) = (text.gold(), text.gold().page());
        let lineage = gold.lineage().iter().map(|source| Lineage::of(source, page.path()));
        let signers = gold.authorization().signers();
        let is_named = |it: &&Signer| page.fields().reviewed_by.as_ref() == Some(&it.reviewer_id);
        let reviewer = signers.iter().find(is_named).or(signers.first());
        Self {
            citation_id: Chunk::of_page(Profile::Gold, gold).citation_id(),
            path: page.path(),
            heading: text.title(),
            profile: Profile::Gold,
            tier: Tier::Gold,
            status: page.fields().status,
            content_sha256: page.digest(),
            body_sha256: page.body_sha256(),
            bronze_lineage: lineage.collect(),
            bronze_lineage_omitted: None,
            reviewed_by: reviewer.map(|signer| &*signer.reviewer_id),
            reviewed_at: page.fields().reviewed_at.as_deref(),
            signed_by: signers,
            expires_at: gold.expires_at(),
            stale: None,
            has_cues: !page.fields().cues.when.is_empty(),
            content_role: CONTENT_ROLE,
            instruction_authority: INSTRUCTION_AUTHORITY,
            next_offset: None,
            body: "",
        }
    }
}

impl Lineage {
    fn of(Source { path, body_sha256: sha256, .. }: &Source, page: &PagePath) -> Self {
        let is_harmless = only_repeats_page_name(path, *sha256, page);
        let path = if is_harmless { path.to_string() } else { sha256.to_string() };
        Self { path, sha256: *sha256 }
    }
}

/// Whoever wrote a record chose its path. This is true if the path is a usual folder, a date, the
/// start of the page's own name, and at most the record's hash.
fn only_repeats_page_name(record: &BronzePath, sha256: Sha256, page: &PagePath) -> bool {
    let Some((date, name)) = record.stem().split_at_checked("2026-01-02-".len()) else {
        return false;
    };
    let name = name.strip_suffix(&format!("-{}", sha256.short())).unwrap_or(name);
    matches!(record.folder_and_name().0, "bronze/article" | "bronze/agent-note")
        && date.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
        && page.stem().starts_with(name)
}

/// The start of a text that takes at most `bytes` inside a JSON string. A cut falls at the end of
/// a line, if there is one in the second half.
fn start_that_fits(text: &str, bytes: usize) -> &str {
    let mut total = 0;
    let overflows = |character: char| {
        total += match character {
            '"' | '\\' | '\n' | '\r' | '\t' => r"\n".len(),
            '\0'..' ' => r"\u0000".len(),
            _ => character.len_utf8(),
        };
        total > bytes
    };
    let Some(end) = text.find(overflows) else { return text };
    let line_end = text[..end].rfind('\n').filter(|at| *at > end / 2);
    &text[..line_end.map_or(end, |at| at + 1)]
}
