use std::collections::HashMap;

use serde::Serialize;
use ziggurat_bronze::Record;
use ziggurat_canon::{Egress, PagePath, Pii, Sensitivity, Sha256, Status, Timestamp, text};
use ziggurat_gold::{CheckedProposal, Page, PageFields, PageText, Survey};
use ziggurat_silver::Operation;

use crate::{Error, ProposalView, note_text::NoteText};

/// Writes pages for a person to read, edit and sign. It puts nothing into the vault.
#[derive(Debug)]
pub struct Drafter<'a> {
    survey: &'a Survey,
    page_type: String,
    approval: Option<Approval>,
    /// The signed pages that rest on each imported document alone, with the record that they cite.
    pages_of_imports: HashMap<Sha256, Vec<(&'a Page, &'a Record)>>,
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
    /// What deserves a second look, a sentence each.
    pub warnings: Vec<String>,
}

impl<'a> Drafter<'a> {
    /// Without an approval, every draft has the most private settings.
    pub fn new(survey: &'a Survey, page_type: String, approval: Option<Approval>) -> Self {
        let mut pages_of_imports: HashMap<_, Vec<_>> = HashMap::new();
        for (page, lineage, authorization) in survey.pages() {
            if let ([only], Some(_)) = (lineage, authorization)
                && let Some(record) = survey.catalog.get(&only.path)
                && let Some(mark) = record.import()
            {
                pages_of_imports.entry(mark.identity).or_default().push((page, record));
            }
        }
        Self { survey, page_type, approval, pages_of_imports }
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
        let draft = self.finish(
            summary.target_path,
            fields,
            resolved,
            &text::with_lf_only(&candidate.body),
        )?;
        Ok(PageDraft {
            warnings: ProposalView::new(checked, &self.survey.evidence)?.warnings(),
            ..draft
        })
    }

    /// One page of the records' own text, named and titled after the first.
    pub fn from_records(&self, records: &[&Record]) -> Result<PageDraft, Error> {
        let notes = records.iter().map(|it| self.read(it)).collect::<Result<Vec<_>, Error>>()?;
        let first = notes.first().ok_or(Error::NotFound("record"))?;
        let path = match records {
            [only] => self.page_of(only, &first.name),
            several => format!("knowledge/{}-and-{}-more.md", first.name, several.len() - 1),
        };

        let sources = records.iter().map(|record| record.path().to_string()).collect();
        let fields = PageFields::draft(first.title.clone(), self.page_type.clone(), sources);
        let body = notes.iter().map(|note| &*note.body).collect::<Vec<_>>().join("\n");
        let path = path.parse().map_err(|rule| Error::InvalidPage(format!("{rule}")))?;
        self.finish(path, fields, None, &body)
    }

    fn read(&self, record: &Record) -> Result<NoteText, Error> {
        let (record, body) =
            ziggurat_bronze::read(self.survey.evidence.site().vault(), record.path())?;
        Ok(NoteText::of(&record, &body))
    }

    /// A page under another name is renewed only if it is an earlier import and nothing more, as
    /// a person's own page may cite the same record.
    fn page_of(&self, record: &Record, name: &str) -> String {
        let earlier = record.import().and_then(|mark| self.pages_of_imports.get(&mark.identity));
        let earlier = || earlier.into_iter().flatten();
        let is_copy = |(page, cited): &&(&Page, &Record)| {
            self.read(cited).is_ok_and(|note| Sha256::of(note.body) == page.body_sha256())
        };
        let page = earlier()
            .find(|(page, _)| page.path().stem() == name)
            .or_else(|| earlier().find(is_copy));
        page.map_or_else(|| format!("knowledge/{name}.md"), |(page, _)| page.path().to_string())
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
        Ok(PageDraft { target_path: path, text, warnings: Vec::new() })
    }
}

impl PageDraft {
    /// Whether replacing a file with this draft loses no edit of a person's: the file holds the
    /// same draft from another time, or one that is not yet approved or resolves less.
    pub fn is_unedited_in(&self, file: &[u8]) -> bool {
        let parse = |bytes| PageText::parse(self.target_path.clone(), bytes);
        let (Ok(ours), Ok(theirs)) = (parse(self.text.as_bytes()), parse(file)) else {
            return false;
        };
        let (mut approved, found) = (ours.page().fields().clone(), theirs.page().fields());
        approved.resolved_proposals.truncate(found.resolved_proposals.len());
        approved.reviewed_at.clone_from(&found.reviewed_at);
        approved.last_verified.clone_from(&found.reviewed_at);

        let PageFields { title, page_type, sources, confidence, resolved_proposals, .. } =
            approved.clone();
        let mut private = PageFields::draft(title, page_type, sources);
        (private.confidence, private.resolved_proposals) = (confidence, resolved_proposals);
        [approved, private]
            .iter()
            .any(|it| Sha256::of(it.above(ours.body())) == theirs.page().file_sha256())
    }
}
