use serde::{Deserialize, Serialize};
use uuid::Uuid;
use ziggurat_canon::{
    Confidence, Egress, PagePath, ParseError, Pii, Sensitivity, Sha256, Timestamp, Version, json,
};

use crate::Operation;

/// A stored proposal, version 2. All of its prose is a model's, and untrusted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are those of the file format")]
pub struct Proposal {
    pub(crate) schema_version: Version<2>,
    pub operation: Operation,
    pub target_path: PagePath,
    /// The hash of the target's whole file when the model saw it. Absent for `create`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_content_sha256: Option<Sha256>,
    #[serde(deserialize_with = "json::object")]
    pub candidate: ProposedPage,
    #[serde(deserialize_with = "json::objects")]
    pub evidence: Vec<Citation>,
    #[serde(deserialize_with = "json::objects")]
    pub contradictions: Vec<Contradiction>,
    pub confidence: Confidence,
    pub affected_paths: Vec<String>,
    pub related_paths: Vec<String>,
    pub unresolved_questions: Vec<String>,
    pub proposal_id: Uuid,
    pub staged_at: Timestamp,
    pub(crate) state: State,
}

/// The page that a proposal suggests. Its privacy fields are the model's claims.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are those of the file format")]
pub struct ProposedPage {
    pub(crate) schema_version: Version<1>,
    pub title: String,
    #[serde(rename = "type")]
    pub page_type: String,
    pub sources: Vec<String>,
    pub confidence: Confidence,
    pub retrieval_eligible: bool,
    pub pii: Pii,
    pub sensitivity: Sensitivity,
    pub visibility: String,
    pub egress: Egress,
    pub body: String,
}

/// Lines of a record, as the host read them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are those of the file format")]
pub struct Citation {
    pub source_path: String,
    pub body_sha256: Sha256,
    pub line_start: usize,
    pub line_end: usize,
    pub quote: String,
    pub quote_sha256: Sha256,
}

/// A way in which the evidence disagrees with the target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are those of the file format")]
pub struct Contradiction {
    pub summary: String,
    #[serde(deserialize_with = "json::objects")]
    pub evidence: Vec<Citation>,
}

ziggurat_canon::words! {
    pub(crate) enum State { Staged = "staged" }
}

impl Proposal {
    /// Reads the text of a proposal file. Whether its evidence verifies is a separate question.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a valid version 2 proposal.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let proposal: Self = json::parse_str(text)?;
        let Self { operation, evidence, contradictions, .. } = &proposal;
        let rules = [
            (
                proposal.base_content_sha256.is_some() != (*operation == Operation::Create),
                "`amend` and `contradict`, and only they, have a `base_content_sha256`",
            ),
            (
                *operation != Operation::Contradict || !contradictions.is_empty(),
                "`contradict` needs a contradiction",
            ),
            (
                !evidence.is_empty() && contradictions.iter().all(|it| !it.evidence.is_empty()),
                "an `evidence` list is empty",
            ),
            (proposal.prose().all(|text| !text.is_empty()), "a string is empty"),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(ParseError::schema(rule)),
            None => Ok(proposal),
        }
    }

    /// Every citation, those of the contradictions included.
    pub fn citations(&self) -> impl Iterator<Item = &Citation> {
        self.evidence.iter().chain(self.contradictions.iter().flat_map(|it| &it.evidence))
    }

    /// Every string that the model wrote. A quote is not one, and may be a blank line.
    fn prose(&self) -> impl Iterator<Item = &String> {
        let ProposedPage { title, page_type, visibility, body, .. } = &self.candidate;
        [title, page_type, visibility, body]
            .into_iter()
            .chain(self.contradictions.iter().map(|contradiction| &contradiction.summary))
            .chain(self.affected_paths.iter().chain(&self.related_paths))
            .chain(&self.unresolved_questions)
    }
}
