use std::collections::HashMap;

use serde::Serialize;
use ziggurat_bronze::Record;
use ziggurat_canon::{Egress, PagePath, Pii, Sensitivity, Sha256, Status, Timestamp, text};
use ziggurat_gold::{CheckedProposal, PageFields, PageText, Survey};
use ziggurat_silver::Operation;

use crate::{Error, note_text::NoteText};

/// Writes pages for a person to read, edit and sign. It puts nothing into the vault.
#[derive(Debug)]
pub struct Drafter<'a> {
    survey: &'a Survey,
    page_type: String,
    approval: Option<Approval>,
    /// The page that was made from each imported document, whatever it is now called.
    pages_of_imports: HashMap<Sha256, &'a PagePath>,
}

/// A person's word that a page is reviewed, free of personal data and fit for cloud models.
#[derive(Clone, Debug)]
pub struct Approval {
    /// Who says so.
    pub reviewer_id: String,
    /// How widely it may be shared.
    pub sensitivity: Sensitivity,
    /// When.
    pub at: Timestamp,
}

/// A page that is not in the vault.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PageDraft {
    /// Where it is meant to go.
    pub target_path: PagePath,
    /// The whole file.
    pub text: String,
}

impl<'a> Drafter<'a> {
    /// Without an approval, every draft has the most private settings.
    pub fn new(survey: &'a Survey, page_type: String, approval: Option<Approval>) -> Self {
        let pages_of_imports =
            survey.pages().filter_map(|(page, lineage, authorization)| match lineage {
                [only] if authorization.is_some() => {
                    Some((survey.catalog.get(&only.path)?.import()?.identity, page.path()))
                }
                _ => None,
            });
        Self { survey, page_type, approval, pages_of_imports: pages_of_imports.collect() }
    }

    /// The page that a proposal suggests. The model's claims about privacy are not copied.
    ///
    /// With `resolve`, a contradiction joins the page's `resolved_proposals`.
    pub fn from_proposal(
        &self,
        checked: &CheckedProposal,
        resolve: bool,
    ) -> Result<PageDraft, Error> {
        checked.evidence.as_ref().map_err(Clone::clone)?;
        let (summary, proposal) =
            ziggurat_silver::read(self.survey.evidence.site().vault(), &checked.summary.path)?;
        let candidate = proposal.candidate;
        let mut fields = PageFields::draft(candidate.title, candidate.page_type, candidate.sources);
        fields.confidence = candidate.confidence;
        let resolved =
            (resolve && summary.operation == Operation::Contradict).then(|| summary.id.to_string());
        self.finish(summary.target_path, fields, resolved, &text::with_lf_only(&candidate.body))
    }

    /// One page of the records' own text, named and titled after the first.
    pub fn from_records(&self, records: &[&Record]) -> Result<PageDraft, Error> {
        let read = |record: &&Record| {
            let (record, body) =
                ziggurat_bronze::read(self.survey.evidence.site().vault(), record.path())?;
            Ok(NoteText::of(&record, &body))
        };
        let notes = records.iter().map(read).collect::<Result<Vec<_>, Error>>()?;
        let first = notes.first().ok_or(Error::NotFound("record"))?;
        let path = match records {
            [only] => {
                match only.import().and_then(|mark| self.pages_of_imports.get(&mark.identity)) {
                    Some(path) => path.to_string(),
                    None => format!("knowledge/{}.md", first.name),
                }
            }
            several => format!("knowledge/{}-and-{}-more.md", first.name, several.len() - 1),
        };

        let sources = records.iter().map(|record| record.path().to_string()).collect();
        let fields = PageFields::draft(first.title.clone(), self.page_type.clone(), sources);
        let body = notes.iter().map(|note| &*note.body).collect::<Vec<_>>().join("\n");
        let path = path.parse().map_err(|rule| Error::InvalidPage(format!("{rule}")))?;
        self.finish(path, fields, None, &body)
    }

    fn finish(
        &self,
        path: PagePath,
        mut fields: PageFields,
        resolved: Option<String>,
        body: &str,
    ) -> Result<PageDraft, Error> {
        // Dropping these would reopen contradictions that a reviewer already settled.
        if let Some(verdict) = self.survey.verdict(&path) {
            let live = verdict.map_or_else(|rejection| &rejection.page, |gold| gold.page());
            fields.resolved_proposals.clone_from(&live.fields().resolved_proposals);
        }
        let resolved = resolved.filter(|id| !fields.resolved_proposals.contains(id));
        fields.resolved_proposals.extend(resolved);

        if let Some(Approval { reviewer_id, sensitivity, at }) = &self.approval {
            (fields.status, fields.retrieval_eligible) = (Status::Reviewed, true);
            (fields.pii, fields.sensitivity, fields.egress) =
                (Pii::False, *sensitivity, Egress::ApprovedCloud);
            fields.visibility = "shared".into();
            fields.reviewed_by = Some(reviewer_id.clone());
            (fields.reviewed_at, fields.last_verified) =
                (Some(at.to_string()), Some(at.to_string()));
        }
        let text = fields.above(body);
        PageText::parse(path.clone(), text.as_bytes())
            .map_err(|error| Error::InvalidPage(error.to_string()))?;
        Ok(PageDraft { target_path: path, text })
    }
}

impl PageDraft {
    /// Whether a file holds this same draft, so that replacing it loses no edit of a person's.
    pub fn is_unedited_in(&self, file: &[u8]) -> bool {
        let essence = |bytes: &[u8]| {
            let text = PageText::parse(self.target_path.clone(), bytes).ok()?;
            let PageFields { title, page_type, sources, review_after, .. } =
                text.page().fields().clone();
            Some((title, page_type, sources, review_after, text.page().body_sha256()))
        };
        essence(file) == essence(self.text.as_bytes())
    }
}
