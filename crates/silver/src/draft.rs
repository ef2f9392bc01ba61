use serde::Deserialize;
use ziggurat_canon::{Confidence, Egress, Limit, ParseErrorKind, Pii, Sensitivity, Version, json};

use crate::{DraftError, DraftErrorKind};

ziggurat_canon::words! {
    /// What a proposal would do to its target.
    pub enum Operation { Create = "create", Amend = "amend", Contradict = "contradict" }
}

/// A model's answer in the shape of RefinementDraft v1. It has no place for a quote, a hash or
/// a word about review.
#[derive(Clone, Debug)]
pub struct Draft(pub(crate) Fields);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fields {
    #[serde(rename = "schema_version")]
    _schema_version: Version<1>,
    pub(crate) operation: Operation,
    pub(crate) target_path: String,
    #[serde(deserialize_with = "json::object")]
    pub(crate) candidate: DraftCandidate,
    #[serde(deserialize_with = "json::objects")]
    pub(crate) evidence: Vec<Lines>,
    #[serde(deserialize_with = "json::objects")]
    pub(crate) contradictions: Vec<DraftContradiction>,
    pub(crate) confidence: Confidence,
    pub(crate) affected_paths: Vec<String>,
    pub(crate) related_paths: Vec<String>,
    pub(crate) unresolved_questions: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DraftCandidate {
    pub(crate) title: String,
    #[serde(rename = "type")]
    pub(crate) page_type: String,
    pub(crate) retrieval_eligible: bool,
    pub(crate) pii: Pii,
    pub(crate) sensitivity: Sensitivity,
    pub(crate) visibility: String,
    pub(crate) egress: Egress,
    pub(crate) body: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lines {
    pub(crate) source_id: String,
    pub(crate) line_start: i64,
    pub(crate) line_end: i64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DraftContradiction {
    pub(crate) summary: String,
    #[serde(deserialize_with = "json::objects")]
    pub(crate) evidence: Vec<Lines>,
}

impl Draft {
    /// Reads the JSON of a draft.
    ///
    /// # Errors
    ///
    /// Fails if the text is not JSON, is too long, or breaks the draft's schema.
    pub fn parse(text: &str) -> Result<Self, DraftError> {
        let refuse =
            |rule: &str| Err(DraftErrorKind::DraftSchema.because(format!("the draft {rule}")));
        if !Limit::MESSAGE.allows(text.len()) {
            return refuse(&format!("is over {}", Limit::MESSAGE));
        }
        let draft: Fields = json::parse_str(text).map_err(|error| match error.kind() {
            ParseErrorKind::Syntax => {
                DraftErrorKind::InvalidJson.because(format!("the answer, {error}"))
            }
            _ => DraftErrorKind::DraftSchema.because(format!("the draft, {error}")),
        })?;
        if draft.texts().any(|text| text.is_empty()) {
            return refuse("has an empty string");
        }
        if draft.evidence.is_empty() || draft.contradictions.iter().any(|it| it.evidence.is_empty())
        {
            return refuse("has an empty `evidence` list");
        }
        if draft.operation == Operation::Contradict && draft.contradictions.is_empty() {
            return refuse("says `contradict` and names no contradiction");
        }
        Ok(Self(draft))
    }
}

impl Fields {
    fn texts(&self) -> impl Iterator<Item = &String> {
        let DraftCandidate { title, page_type, visibility, body, .. } = &self.candidate;
        let cited =
            self.evidence.iter().chain(self.contradictions.iter().flat_map(|it| &it.evidence));
        [&self.target_path, title, page_type, visibility, body]
            .into_iter()
            .chain(cited.map(|lines| &lines.source_id))
            .chain(self.contradictions.iter().map(|contradiction| &contradiction.summary))
            .chain(self.affected_paths.iter().chain(&self.related_paths))
            .chain(&self.unresolved_questions)
    }
}
