use ziggurat_bronze::Record;
use ziggurat_canon::{PagePath, Timestamp, hidden};
use ziggurat_gold::{PageFields, PageText, Survey, VaultSnapshot, admit};
use ziggurat_receipt::{RefusalKind, Source, Subject, TrustedKey};
use ziggurat_state::VerifiedTexts;

use crate::{RequestError, Standing, standing, standing::DOUBTFUL};
use ziggurat_inspect::{Concealed, DiffLine, concealed, diff};

/// A page that only a signature keeps out, with the text that its digest was taken over.
#[derive(Clone, Debug)]
pub struct Candidate {
    text: PageText,
    lineage: Vec<Source>,
    /// What signing it would mean.
    pub standing: Standing,
    /// The signed text against the last verified one, if this machine has one that differs.
    pub diff: Option<Vec<DiffLine>>,
    /// Lines of the signed text that hold more than they show.
    pub concealed: Vec<Concealed>,
    /// What deserves a second look, a sentence each.
    pub warnings: Vec<String>,
}

/// Makes [`Candidate`]s for one reviewer.
#[derive(Debug)]
pub struct Examiner<'a> {
    evidence: &'a VaultSnapshot,
    key: Option<&'a TrustedKey>,
    texts: VerifiedTexts,
    now: Timestamp,
}

impl<'a> Examiner<'a> {
    /// An examiner for the holder of `key`, or for any reviewer.
    pub fn new(evidence: &'a VaultSnapshot, key: Option<&'a TrustedKey>, now: Timestamp) -> Self {
        Self { evidence, key, texts: VerifiedTexts::open(evidence.site()), now }
    }

    /// Reads a page of the vault, once.
    pub fn read(&self, path: &PagePath) -> Result<PageText, RequestError> {
        PageText::read(self.evidence.site().vault(), path).map_err(RequestError::Unreadable)
    }

    /// Reads a page that was chosen from a survey, and refuses one that has changed since: a
    /// renewal must not become the way in for a new text.
    pub fn read_as_surveyed(
        &self,
        survey: &Survey,
        path: &PagePath,
    ) -> Result<PageText, RequestError> {
        let text = self.read(path)?;
        let surveyed = survey
            .verdict(path)
            .map(|verdict| verdict.map_or_else(|out| &out.page, |gold| gold.page()));
        if surveyed == Some(text.page()) {
            Ok(text)
        } else {
            Err(RequestError::Changed(path.clone()))
        }
    }

    /// Refuses a page that fails any rule other than its signatures or its age.
    pub fn examine(
        &mut self,
        text: PageText,
        allow_hidden: bool,
    ) -> Result<Candidate, RequestError> {
        let (page, path) = (text.page(), text.page().path());
        let verdict = admit(page.clone(), self.evidence, self.now);
        let has = |kind| verdict.as_ref().is_err_and(|out| out.reasons.contains(kind));
        let (swapped, doubtful) =
            (has(RefusalKind::SourcesMismatch), DOUBTFUL.into_iter().any(has));
        let lineage = match &verdict {
            Ok(gold) => gold.lineage(),
            Err(out) if out.is_cured_by_signing() => &out.lineage,
            Err(out) => {
                return Err(RequestError::Ineligible {
                    page: path.clone(),
                    reasons: out.reasons.clone(),
                });
            }
        };
        let has_hidden = prose(page.fields())
            .chain([text.body()])
            .any(|text| hidden::find(text).next().is_some());
        if has_hidden && !allow_hidden {
            return Err(RequestError::Hidden(path.clone()));
        }

        let (signed, last) = (text.signed_text(), self.texts.get(path));
        let standing = match standing(
            verdict.as_ref().map_err(|out| &**out),
            self.evidence,
            (self.key, last.is_some()),
            self.now,
        ) {
            // The same text, whose receipt has stopped counting or is gone.
            Standing::Changed if last == Some(&signed) && !swapped => {
                if doubtful {
                    Standing::Renewal
                } else {
                    Standing::Restored
                }
            }
            standing => standing,
        };
        let notes = lineage.iter().filter_map(|source| self.evidence.record(&source.path).ok());
        let warnings = (notes.filter(Record::is_agent_note))
            .map(|note| format!("It rests on an agent-note, which an agent wrote: {}", note.path()))
            .chain(swapped.then(|| {
                "Its evidence was replaced after it was signed. Read the sources again.".into()
            }))
            .chain(
                (standing == Standing::Revoked)
                    .then(|| "It was revoked. Signing serves it again.".into()),
            )
            .chain(doubtful.then(|| {
                "Its signature does not count, and may not be a reviewer's. Read it as new.".into()
            }))
            .chain(
                (standing == Standing::Changed && last.is_none())
                    .then(|| "This machine has no earlier text to compare with.".into()),
            );
        Ok(Candidate {
            lineage: lineage.to_vec(),
            standing,
            diff: last.map(|last| diff(last, &signed)).filter(|lines| !lines.is_empty()),
            concealed: concealed_in(&text, &signed),
            warnings: warnings.collect(),
            text,
        })
    }
}

impl Candidate {
    /// The page.
    pub fn text(&self) -> &PageText {
        &self.text
    }

    /// Where it stands, or will.
    pub fn path(&self) -> &PagePath {
        self.text.page().path()
    }

    /// The page as a receipt names it.
    pub fn subject(&self) -> Subject<'_> {
        self.text.page().subject(&self.lineage)
    }

    /// Its sources, each verified.
    pub fn lineage(&self) -> &[Source] {
        &self.lineage
    }
}

fn prose(fields: &PageFields) -> impl Iterator<Item = &str> {
    let PageFields {
        title, page_type, visibility, reviewed_by, sources, resolved_proposals, ..
    } = fields;
    [title, page_type, visibility]
        .into_iter()
        .chain(reviewed_by)
        .chain(sources)
        .chain(resolved_proposals)
        .chain(&fields.projects)
        .map(String::as_str)
}

/// The body's concealed lines, numbered as in the signed text.
fn concealed_in(text: &PageText, signed: &str) -> Vec<Concealed> {
    let above = signed[..signed.len() - text.body().len()].matches('\n').count();
    concealed(text.body())
        .into_iter()
        .map(|found| Concealed { line: found.line + above, ..found })
        .collect()
}
