use std::collections::BTreeMap;

use serde::Serialize;
use ziggurat_bronze::Record;
use ziggurat_canon::text;
use ziggurat_gold::{CheckedProposal, Evidence, PageText};
use ziggurat_silver::{Candidate, Citation, Target};

use crate::{
    Concealed, DiffLine, Error, NoteEntry, ProposalEntry, concealed, diff, note_text::NoteText,
    unsourced,
};

const SURROUNDING_LINES: usize = 2;

/// A proposal with all that a reviewer needs to judge it. Every text in it is untrusted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProposalView<'a> {
    /// The queue's entry.
    #[serde(flatten)]
    pub entry: ProposalEntry<'a>,
    /// The suggested page.
    pub candidate: Candidate,
    /// The candidate's body against the live page's, if there is one.
    pub diff: Option<Vec<DiffLine>>,
    /// Whether the target has changed since the model saw it.
    pub stale_base: bool,
    /// Whether a cited source holds more than it shows, in the quoted lines or elsewhere.
    pub source_conceals_text: bool,
    /// What the candidate rests on.
    pub evidence: Vec<QuoteView>,
    /// Where the sources disagree with the target.
    pub contradictions: Vec<ContradictionView>,
    /// What the model left open.
    pub unresolved_questions: Vec<String>,
    /// Links in the candidate that no cited source contains.
    pub unsourced_links: Vec<String>,
    /// Commands in the candidate that no cited source contains.
    pub unsourced_commands: Vec<String>,
    /// Lines of the candidate's body that hold more than they show.
    pub concealed: Vec<Concealed>,
}

/// A contradiction, with its quotes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ContradictionView {
    /// The model's words.
    pub summary: String,
    /// What it points at.
    pub evidence: Vec<QuoteView>,
}

/// A quote in its surrounding lines, as the record has them now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct QuoteView {
    /// The record.
    pub source_path: String,
    /// Its kind, if it verifies.
    pub source_kind: Option<String>,
    /// Whether a reviewer revoked it.
    pub revoked: bool,
    /// The lines. There are none if the record does not bear the quote out.
    pub lines: Vec<NumberedLine>,
    /// Those of the lines that hold more than they show.
    pub concealed: Vec<Concealed>,
}

/// A line of a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NumberedLine {
    /// Counted from 1.
    pub number: usize,
    /// The line.
    pub text: String,
    /// Whether it is part of the quote.
    pub quoted: bool,
}

/// A record in full.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NoteView<'a> {
    /// The queue's entry.
    #[serde(flatten)]
    pub entry: NoteEntry<'a>,
    /// What a page made from it would be called.
    pub title: String,
    /// The body.
    pub body: String,
    /// Lines of the body that hold more than they show.
    pub concealed: Vec<Concealed>,
}

struct Cited {
    record: Record,
    body: String,
    concealed: Vec<Concealed>,
}

impl<'a> ProposalView<'a> {
    /// Reads the proposal, its sources and its target.
    pub fn new(checked: &'a CheckedProposal, evidence: &Evidence) -> Result<Self, Error> {
        let vault = evidence.site().vault();
        let (summary, proposal) = ziggurat_silver::read(vault, &checked.summary.path)?;
        let sources: BTreeMap<&str, Cited> = (summary.sources.iter())
            .filter_map(|(path, sha256)| {
                let (record, body) = ziggurat_bronze::read(vault, &path.parse().ok()?).ok()?;
                let cited = Cited { concealed: concealed(&body), record, body };
                (cited.record.sha256() == *sha256).then_some((path.as_str(), cited))
            })
            .collect();
        let quotes = |citations: &[Citation]| {
            citations
                .iter()
                .map(|it| QuoteView::new(it, sources.get(&*it.source_path), evidence))
                .collect()
        };

        let body = text::with_lf_only(&proposal.candidate.body);
        let written = format!("{}\n\n{body}", proposal.candidate.title);
        let bodies: Vec<&str> = sources.values().map(|cited| &*cited.body).collect();
        let (live, base) = (
            PageText::read(vault, &summary.target_path),
            Target::read(vault, &summary.target_path),
        );
        Ok(Self {
            entry: checked.into(),
            diff: live.ok().map(|live| diff(live.body(), &body)),
            stale_base: base.map(|base| base.sha256()) != Ok(summary.base_content_sha256),
            source_conceals_text: sources.values().any(|cited| !cited.concealed.is_empty()),
            evidence: quotes(&proposal.evidence),
            contradictions: (proposal.contradictions.iter())
                .map(|it| ContradictionView {
                    summary: it.summary.clone(),
                    evidence: quotes(&it.evidence),
                })
                .collect(),
            unsourced_links: unsourced::links(&written, &bodies),
            unsourced_commands: unsourced::commands(&written, &bodies),
            concealed: concealed(&proposal.candidate.body),
            unresolved_questions: proposal.unresolved_questions,
            candidate: proposal.candidate,
        })
    }

    /// What deserves a second look, a sentence each.
    pub fn warnings(&self) -> Vec<String> {
        let quotes =
            || self.evidence.iter().chain(self.contradictions.iter().flat_map(|it| &it.evidence));
        let flags = [
            (!self.entry.evidence_verifies, "Its evidence no longer verifies."),
            (quotes().any(|quote| quote.revoked), "It cites a revoked source."),
            (self.entry.cites_agent_note, "It cites an agent-note: text that an agent wrote."),
            (
                self.source_conceals_text,
                "A source that it cites holds text that a rendered page would not show.",
            ),
            (self.stale_base, "Its base is stale: the page changed after this was drafted."),
        ];
        (flags.into_iter().filter(|(applies, _)| *applies).map(|(_, warning)| warning.to_owned()))
            .chain(
                self.unsourced_links
                    .iter()
                    .map(|link| format!("No cited source has this link: {link}")),
            )
            .chain(
                self.unsourced_commands
                    .iter()
                    .map(|it| format!("No cited source has this command: {it}")),
            )
            .collect()
    }
}

impl QuoteView {
    fn new(citation: &Citation, cited: Option<&Cited>, evidence: &Evidence) -> Self {
        let Citation { line_start: first, line_end: last, .. } = *citation;
        let shown =
            first.saturating_sub(SURROUNDING_LINES)..=last.saturating_add(SURROUNDING_LINES);
        let true_to = |cited: &&Cited| {
            text::line_range(&cited.body, first, last).as_ref() == Some(&citation.quote)
        };
        let cited = cited.filter(true_to);
        let numbered =
            cited.iter().flat_map(|cited| text::lines(&cited.body).zip(1..=*shown.end()));
        let lines = numbered.filter(|(_, number)| shown.contains(number)).map(|(text, number)| {
            NumberedLine { number, text: text.into(), quoted: (first..=last).contains(&number) }
        });
        Self {
            source_path: citation.source_path.clone(),
            source_kind: cited.map(|cited| cited.record.kind().into()),
            revoked: evidence.ledger().is_source_revoked(&citation.body_sha256),
            lines: lines.collect(),
            concealed: cited
                .iter()
                .flat_map(|it| &it.concealed)
                .filter(|it| shown.contains(&it.line))
                .copied()
                .collect(),
        }
    }
}

impl<'a> NoteView<'a> {
    /// Reads the record.
    pub fn new(record: &'a Record, evidence: &Evidence) -> Result<Self, Error> {
        let (read, body) = ziggurat_bronze::read(evidence.site().vault(), record.path())?;
        Ok(Self {
            entry: record.into(),
            title: NoteText::of(&read, &body).title,
            concealed: concealed(&body),
            body,
        })
    }
}
