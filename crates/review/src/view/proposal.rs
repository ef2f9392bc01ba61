use serde::Serialize;
use ziggurat_canon::text;
use ziggurat_loader::{CheckedProposal, VaultSnapshot, read_page};
use ziggurat_silver::{Citation, ProposedPage, Target};

use super::{QuoteView, quote::Cited};
use crate::{Error, ProposalEntry, unsourced::Unsourced};
use ziggurat_inspect::{Concealed, DiffLine, concealed, diff};

/// How many unsourced links, and how many commands, get a warning of their own.
const MAX_NAMED: usize = 10;
const MAX_NAMED_CHARS: usize = 200;

/// A proposal with all that a reviewer needs to judge it. Every text in it is untrusted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProposalView<'a> {
    /// The queue's entry.
    #[serde(flatten)]
    pub entry: ProposalEntry<'a>,
    /// The suggested page.
    pub candidate: ProposedPage,
    /// The candidate's body against that in the page's file, signed or not, if there is one.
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

impl<'a> ProposalView<'a> {
    /// Reads the proposal, its sources and its target.
    ///
    /// # Errors
    ///
    /// Fails if the proposal's file is gone or no longer valid. A missing source or target is no
    /// error.
    pub fn new(checked: &'a CheckedProposal, snapshot: &VaultSnapshot) -> Result<Self, Error> {
        let vault = snapshot.site().vault();
        let (summary, proposal) = ziggurat_silver::read(vault, &checked.summary.path)?;
        let body = text::with_lf_only(&proposal.candidate.body);
        let mut unsourced = Unsourced::all_in(&format!("{}\n\n{body}", proposal.candidate.title));
        let is_revoked = |it: &Citation| snapshot.ledger().is_source_revoked(&it.body_sha256);
        let mut quotes: Vec<_> =
            proposal.citations().map(|it| QuoteView::missing(it, is_revoked(it))).collect();

        // A source may have 64 MiB, so only one is held at a time.
        let mut source_conceals_text = false;
        for (path, sha256) in &summary.sources {
            let read = path.parse().ok().and_then(|path| ziggurat_bronze::read(vault, &path).ok());
            let Some((record, text)) = read.filter(|(it, _)| it.sha256() == *sha256) else {
                continue;
            };
            let cited = Cited::new(&record, &text);
            source_conceals_text |= !cited.concealed.is_empty();
            unsourced.drop_those_in(&text);
            let citations = proposal.citations().zip(&mut quotes);
            for (citation, quote) in citations.filter(|(it, _)| it.source_path == *path) {
                cited.show(citation, quote.revoked).into_iter().for_each(|shown| *quote = shown);
            }
        }

        let mut quotes = quotes.into_iter();
        let mut quotes_for =
            |citations: &[Citation]| quotes.by_ref().take(citations.len()).collect();
        let live = read_page(vault, &summary.target_path);
        let base = Target::read(vault, &summary.target_path).map(|base| base.sha256());
        Ok(Self {
            entry: checked.into(),
            diff: live.ok().map(|live| diff(live.body(), &body)),
            stale_base: base != Ok(summary.base_content_sha256),
            source_conceals_text,
            evidence: quotes_for(&proposal.evidence),
            contradictions: (proposal.contradictions.iter())
                .map(|it| ContradictionView {
                    summary: it.summary.clone(),
                    evidence: quotes_for(&it.evidence),
                })
                .collect(),
            unsourced_links: unsourced.links.into_iter().collect(),
            unsourced_commands: unsourced.commands.into_iter().collect(),
            concealed: concealed(&proposal.candidate.body),
            unresolved_questions: proposal.unresolved_questions,
            candidate: proposal.candidate,
        })
    }

    /// Every quote, those of the contradictions included.
    pub fn quotes(&self) -> impl Iterator<Item = &QuoteView> {
        self.evidence.iter().chain(self.contradictions.iter().flat_map(|it| &it.evidence))
    }

    /// What deserves a second look in its evidence, a sentence each.
    /// [`Advisor::proposal_warnings`](crate::Advisor::proposal_warnings) adds the other warnings.
    pub fn warnings(&self) -> Vec<String> {
        let flags = [
            (!self.entry.evidence_verifies, "Its evidence no longer verifies."),
            (self.quotes().any(|quote| quote.revoked), "It cites a revoked source."),
            (self.entry.cites_agent_note, "It cites an agent-note: text that an agent wrote."),
            (
                self.source_conceals_text,
                "A source that it cites holds text that a rendered page would not show.",
            ),
            (self.stale_base, "Its base is stale: the page changed after this was drafted."),
        ];
        let flagged = flags.into_iter().filter(|(applies, _)| *applies);
        (flagged.map(|(_, warning)| warning.to_owned()))
            .chain(unsourced_warnings("link", &self.unsourced_links))
            .chain(unsourced_warnings("command", &self.unsourced_commands))
            .collect()
    }
}

fn unsourced_warnings(noun: &str, found: &[String]) -> Vec<String> {
    let named = found.iter().take(MAX_NAMED).map(|it| {
        let shown = text::first_chars(it, MAX_NAMED_CHARS);
        let cut = if shown.len() < it.len() { "…" } else { "" };
        format!("No cited source has this {noun}: {shown}{cut}")
    });
    let more = found.len().saturating_sub(MAX_NAMED);
    named
        .chain((more > 0).then(|| format!("No cited source has {more} more of its {noun}s.")))
        .collect()
}
