//! One card for each thing that waits: the text on the left, its evidence on the right.

use maud::{Markup, html};
use ziggurat_bronze::AGENT_NOTE;
use ziggurat_canon::Step;
use ziggurat_gold::Survey;
use ziggurat_request::Candidate;
use ziggurat_silver::Operation;

use super::{
    commands::Commands,
    text::{changes, line, listing, quoted},
};
use crate::{Advisor, NoteView, Offer, ProposalView, QuoteView, concealed};

/// How many quotes, sources, contradictions or questions one card shows.
const MAX_LISTED: usize = 12;

pub(super) struct Cards<'a> {
    pub(super) survey: &'a Survey,
    pub(super) advisor: &'a Advisor<'a>,
    pub(super) commands: &'a Commands,
}

impl Cards<'_> {
    pub(super) fn proposal(&self, view: &ProposalView<'_>) -> Markup {
        let (entry, found) = (&view.entry, self.advisor.proposal_warnings(view));
        let contradictions = || view.contradictions.iter().take(MAX_LISTED);
        let contested: Vec<_> =
            contradictions().flat_map(|it| it.evidence.iter().take(MAX_LISTED)).collect();
        let evidence: Vec<_> = view.evidence.iter().filter(|it| !contested.contains(it)).collect();
        let contradicts = entry.operation == Operation::Contradict;
        html! {
            article.urgent[contradicts] {
                p.tags {
                    span.tag.strong { (entry.operation) }
                    span.tag { (entry.confidence) " confidence" }
                    span.path { (entry.target_path) " · staged " (entry.staged_at.date()) }
                }
                h3 { (line(&view.candidate.title)) }
                @if contradicts {
                    p.warning { (entry.target_path) " is offline until a signed page resolves this contradiction." }
                }
                (warnings(&found))
                div.columns {
                    div {
                        h4 { "The model's draft" }
                        (listing(&view.candidate.body, &view.concealed))
                        @if let Some(diff) = &view.diff { h4 { "Against the live page" } (changes(diff)) }
                        @if !view.unresolved_questions.is_empty() {
                            h4 { "Open questions" }
                            ul { (some_of(&view.unresolved_questions, |it| html! { li { (line(it)) } })) }
                        }
                    }
                    div {
                        @if !evidence.is_empty() { h4 { "Evidence" } }
                        (some_of(&evidence, |it| quote(it)))
                        (some_of(&view.contradictions, |it| html! {
                            h4 { "Contradiction" }
                            p { (line(&it.summary)) }
                            (some_of(&it.evidence, quote))
                        }))
                    }
                }
                footer { (self.commands.offers(&view.offers(&found, self.survey))) }
            }
        }
    }

    pub(super) fn page(&self, candidate: &Candidate, has_hidden: bool) -> Markup {
        let (vault, signed) = (self.survey.evidence.site().vault(), candidate.text().signed_text());
        let (mut sources, mut in_sources) = (Vec::new(), Vec::new());
        for cited in candidate.lineage() {
            let Ok((record, body)) = ziggurat_bronze::read(vault, &cited.path) else { continue };
            let (path, found) = (record.path().as_str(), concealed(&body));
            in_sources.extend(found.first().map(|first| {
                format!(
                    "Hidden text in its evidence, from line {} of {path}: {}.",
                    first.line, first.kind
                )
            }));
            let is_shown = sources.len() < MAX_LISTED;
            sources.push(html! { @if is_shown { (source(path, Some(record.kind()))) (listing(&body, &found)) } });
        }
        let page = candidate.path().clone();
        let offer = match has_hidden {
            true => Offer::new(
                "Read it, invisible characters included, and sign",
                Step::SignPageWithHidden { page },
            ),
            false => Offer::new("Read it and get the line that signs", Step::SignPage { page }),
        };
        html! {
            article {
                p.tags { span.tag.strong { (candidate.standing) } span.path { (candidate.path()) } }
                h3 { (line(&candidate.text().page().fields().title)) }
                (warnings(&self.advisor.page_warnings(candidate.text())))
                (warnings(&candidate.warnings))
                (warnings(&in_sources))
                div.columns {
                    div {
                        @if let Some(diff) = &candidate.diff { h4 { "Against the last verified text" } (changes(diff)) }
                        h4 { "What you would sign" }
                        (listing(&signed, &candidate.concealed))
                    }
                    div { h4 { "Evidence" } (some_of(&sources, Markup::clone)) }
                }
                footer { (self.commands.offers(&[offer])) }
            }
        }
    }

    pub(super) fn note(&self, view: &NoteView<'_>) -> Markup {
        let found = self.advisor.note_warnings(view);
        html! {
            article {
                (source(view.entry.source_path.as_str(), Some(view.entry.source_kind)))
                h3 { (line(&view.title)) }
                (warnings(&found))
                (listing(&view.body, &view.concealed))
                footer { (self.commands.offers(&view.offers(&found))) }
            }
        }
    }
}

fn some_of<T>(items: &[T], show: impl Fn(&T) -> Markup) -> Markup {
    html! {
        @for item in items.iter().take(MAX_LISTED) { (show(item)) }
        @if items.len() > MAX_LISTED { p.quiet { (items.len() - MAX_LISTED) " more are not shown." } }
    }
}

fn quote(quote: &QuoteView) -> Markup {
    html! {
        (source(&quote.source_path, quote.source_kind.as_deref()))
        @if quote.lines.is_empty() { p.warning { "This quote is not in the record." } }
        @else { (quoted(&quote.lines, &quote.concealed)) }
    }
}

fn source(path: &str, kind: Option<&str>) -> Markup {
    html! {
        p.tags {
            @if let Some(kind) = kind { span.tag.alert[kind == AGENT_NOTE] { (line(kind)) } }
            span.path { (line(path)) }
        }
    }
}

fn warnings(warnings: &[impl ToString]) -> Markup {
    html! { @for warning in warnings { p.warning { (line(&warning.to_string())) } } }
}
