//! The steps that a reviewer can take on an item. Only those that will work are offered.

use ziggurat_canon::{Limit, hidden};
use ziggurat_cmdline::{DraftStyle, Step};
use ziggurat_loader::Survey;
use ziggurat_silver::Operation;

use crate::{NoteView, ProposalView, past::page_at};
use ziggurat_inspect::{Warning, WarningKind};

/// Room for a page's frontmatter and title, beside a record's text.
const PAGE_OVERHEAD: usize = 4096;

/// A step, with what it is for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Offer {
    /// What taking it does, in a few words.
    pub label: String,
    /// The step.
    pub step: Step,
}

impl Offer {
    /// A step with its label.
    pub fn new(label: impl Into<String>, step: Step) -> Self {
        Self { label: label.into(), step }
    }
}

impl NoteView<'_> {
    /// What a reviewer can do with this record, given its warnings.
    pub fn offers(&self, warnings: &[Warning]) -> Vec<Offer> {
        let (path, style) = (self.entry.source_path.to_string(), style(&self.body, warnings));
        let mut offers = Vec::new();
        if Limit::PAGE.allows(self.body.len() + PAGE_OVERHEAD) {
            let label = label("Draft the page", &style);
            offers.push(Offer::new(label, Step::DraftRecord { path, style }));
        }
        offers.push(Offer::new("Dismiss", Step::Dismiss { id: self.entry.id.clone() }));
        offers
    }
}

impl ProposalView<'_> {
    /// What a reviewer can do with this proposal, given its warnings.
    pub fn offers(&self, warnings: &[Warning], survey: &Survey) -> Vec<Offer> {
        let (entry, target) = (&self.entry, self.entry.target_path);
        let short = |id: uuid::Uuid| format!("{:.13}", id.to_string());
        let (id, live) = (short(entry.proposal_id), page_at(target, survey));
        let contradicts = entry.operation == Operation::Contradict;

        let mut style =
            style(&format!("{}\n{}", self.candidate.title, self.candidate.body), warnings);
        style.resolve = contradicts;
        // The page cannot be signed while any other contradiction on it is open.
        style.also_resolve = (survey.snapshot.contradictions(target).iter())
            .filter(|it| it.id != entry.proposal_id)
            .filter(|it| live.is_none_or(|page| !page.resolves(it.path.stem())))
            .map(|it| short(it.id))
            .collect();
        // Drafts of one page have one file name, so only the oldest proposal's gets the usual folder.
        let rivals = survey.proposals.iter().filter(|it| it.summary.target_path == *target);
        let oldest = rivals.map(|it| (it.summary.staged_at, it.summary.id)).min();
        style.subfolder = oldest.filter(|(_, it)| *it != entry.proposal_id).map(|_| id.clone());

        let mut offers = Vec::new();
        let mut offer = |text, style: DraftStyle| {
            offers.push(Offer::new(
                label(text, &style),
                Step::DraftProposal { id: id.clone(), style },
            ));
        };
        let is_supported = entry.evidence_verifies && self.quotes().all(|quote| !quote.revoked);
        if is_supported && Limit::PAGE.allows(self.candidate.body.len() + PAGE_OVERHEAD) {
            offer(
                if contradicts { "Take the model's text" } else { "Draft the page" },
                style.clone(),
            );
        }
        if contradicts && live.is_some() {
            let mut keep = DraftStyle::default();
            keep.keep_page = true;
            keep.also_resolve = style.also_resolve;
            keep.subfolder = Some(format!("{id}-keep"));
            offer("Keep the page as it is", keep);
        }
        offers.extend((!contradicts).then(|| Offer::new("Dismiss", Step::Dismiss { id })));
        offers
    }
}

fn style(text: &str, warnings: &[Warning]) -> DraftStyle {
    let mut style = DraftStyle::default();
    style.private = warnings.iter().any(|warning| warning.kind == WarningKind::PersonalData);
    style.strip_hidden = hidden::find(text).next().is_some();
    style
}

fn label(action: &str, style: &DraftStyle) -> String {
    let extras = [
        (style.private, ", as private until you remove the personal data"),
        (style.strip_hidden, ", without invisible characters"),
        (!style.also_resolve.is_empty(), ", settling the other contradictions on it too"),
    ];
    let extras = extras.into_iter().filter(|(applies, _)| *applies).map(|(_, extra)| extra);
    [action].into_iter().chain(extras).collect()
}
