use std::collections::BTreeSet;

use uuid::Uuid;
use ziggurat_canon::{Limit, PagePath, Sha256, Timestamp, VaultPath, Version, text};

use crate::{
    Citation, Contradiction, Draft, DraftError,
    DraftErrorKind::*,
    Operation, Proposal, ProposedPage, Reference,
    draft::{DraftCandidate, Lines},
    proposal::State,
};

/// Makes a proposal of a draft. Every quote and hash comes from `reference`, never from the draft.
///
/// # Errors
///
/// Fails if the draft names a source, line or target that `reference` does not have.
pub fn materialize(
    Draft(draft): Draft,
    reference: &Reference,
    proposal_id: Uuid,
    staged_at: Timestamp,
) -> Result<Proposal, DraftError> {
    if reference.sources.is_empty() {
        return Err(NoEvidence.because("the model was shown no record to cite"));
    }
    let target_path: PagePath = (draft.target_path.parse())
        .map_err(|rule| TargetPath.because(format!("the draft's target is no page: {rule}")))?;
    let base_content_sha256 = base(draft.operation, &target_path, reference)?;
    if draft
        .affected_paths
        .iter()
        .chain(&draft.related_paths)
        .any(|it| it.parse::<VaultPath>().is_err())
    {
        return Err(CanonicalSchema.because("an affected or related path is no vault path"));
    }

    let mut quoter = Quoter { reference, quoted_bytes: 0, sources: BTreeSet::new() };
    let evidence = quoter.cite_all(&draft.evidence)?;
    let contradictions = (draft.contradictions.into_iter())
        .map(|it| {
            Ok(Contradiction { evidence: quoter.cite_all(&it.evidence)?, summary: it.summary })
        })
        .collect::<Result<_, _>>()?;

    let DraftCandidate {
        title,
        page_type,
        retrieval_eligible,
        pii,
        sensitivity,
        visibility,
        egress,
        body,
    } = draft.candidate;
    Ok(Proposal {
        schema_version: Version,
        operation: draft.operation,
        target_path,
        base_content_sha256,
        candidate: ProposedPage {
            schema_version: Version,
            title,
            page_type,
            sources: quoter.sources.into_iter().collect(),
            confidence: draft.confidence,
            retrieval_eligible,
            pii,
            sensitivity,
            visibility,
            egress,
            body,
        },
        evidence,
        contradictions,
        confidence: draft.confidence,
        affected_paths: draft.affected_paths,
        related_paths: draft.related_paths,
        unresolved_questions: draft.unresolved_questions,
        proposal_id,
        staged_at,
        state: State::Staged,
    })
}

fn base(
    operation: Operation,
    path: &PagePath,
    reference: &Reference,
) -> Result<Option<Sha256>, DraftError> {
    if operation == Operation::Create {
        return Ok(None);
    }
    let shown = reference.target.as_ref().filter(|target| target.path() == path);
    let unseen = || {
        TargetContext.because(format!("the draft would {operation} a page that it was not shown"))
    };
    shown.and_then(|target| target.sha256()).map(Some).ok_or_else(unseen)
}

struct Quoter<'a> {
    reference: &'a Reference,
    quoted_bytes: usize,
    sources: BTreeSet<String>,
}

impl Quoter<'_> {
    fn cite_all(&mut self, evidence: &[Lines]) -> Result<Vec<Citation>, DraftError> {
        evidence.iter().map(|lines| self.cite(lines)).collect()
    }

    fn cite(&mut self, lines: &Lines) -> Result<Citation, DraftError> {
        let (name, source) = (self
            .reference
            .named_sources()
            .find(|(name, _)| *name == lines.source_id))
        .ok_or_else(|| UnknownSource.because("the draft cites a source that it was not shown"))?;
        let [line_start, line_end] =
            [lines.line_start, lines.line_end].map(|it| it.try_into().unwrap_or(0));
        let quote = text::line_range(source.body(), line_start, line_end).ok_or_else(|| {
            let count = text::lines(source.body()).count();
            LineRange
                .because(format!("the draft's lines of {name} are no range within 1 to {count}"))
        })?;
        // A short draft can point at the same long lines many times over.
        self.quoted_bytes += quote.len();
        if !Limit::PROPOSAL.allows(self.quoted_bytes) {
            return Err(CanonicalSchema.because(format!("the quotes are over {}", Limit::PROPOSAL)));
        }
        let source_path = source.record().path().to_string();
        self.sources.insert(source_path.clone());
        let (body_sha256, quote_sha256) = (source.record().sha256(), Sha256::of(&quote));
        Ok(Citation { source_path, body_sha256, line_start, line_end, quote, quote_sha256 })
    }
}
