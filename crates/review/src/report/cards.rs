//! One card for each thing that waits: the text on the left, its evidence on the right.

use maud::{Markup, html};
use ziggurat_bronze::AGENT_NOTE;
use ziggurat_canon::{Shell, hidden};
use ziggurat_gold::Evidence;
use ziggurat_silver::Operation;

use super::text::{changes, line, listing, numbered};
use crate::{NoteView, ProposalView, QuoteView, concealed, request::Candidate};

/// The words that every command shares, already quoted.
pub(super) struct Commands {
    pub(super) root: String,
    pub(super) reviewer: String,
}

impl Commands {
    fn show(&self, label: &str, arguments: &str) -> Markup {
        let command = format!("ziggurat {arguments} --root {}", self.root);
        html! { div.command { span { (label) } code { @for word in hidden::reveal_line(&command).split_inclusive(' ') { span { (word) } } } } }
    }

    fn draft(&self, from: &str) -> Markup {
        self.show(
            "Draft the page",
            &format!("page {from} --reviewer {} --share internal --out ~/drafts", self.reviewer),
        )
    }
}

pub(super) fn proposal(view: &ProposalView<'_>, commands: &Commands) -> Markup {
    let (entry, id) = (&view.entry, view.entry.proposal_id.to_string());
    let is_repeated =
        |quote: &QuoteView| view.contradictions.iter().any(|it| it.evidence.contains(quote));
    let contradicts = entry.operation == Operation::Contradict;
    html! {
        article.urgent[contradicts] {
            p.tags {
                span.tag.strong { (entry.operation) }
                span.tag { (entry.confidence) " confidence" }
                span.path { (entry.target_path) " · staged " (entry.staged_at.date()) }
            }
            h3 { (line(&view.candidate.title)) }
            (warnings(&view.warnings()))
            div.columns {
                div {
                    h4 { "The model's draft" }
                    (listing(&view.candidate.body, &view.concealed))
                    @if let Some(diff) = &view.diff { h4 { "Against the live page" } (changes(diff)) }
                    @if !view.unresolved_questions.is_empty() {
                        h4 { "Open questions" }
                        ul { @for question in &view.unresolved_questions { li { (line(question)) } } }
                    }
                }
                div {
                    @if !view.evidence.iter().all(is_repeated) { h4 { "Evidence" } }
                    @for found in view.evidence.iter().filter(|it| !is_repeated(it)) { (quote(found)) }
                    @for contradiction in &view.contradictions {
                        h4 { "Contradiction" }
                        p { (line(&contradiction.summary)) }
                        @for found in &contradiction.evidence { (quote(found)) }
                    }
                }
            }
            footer {
                (commands.draft(&format!("--proposal {id:.13}{}", if contradicts { " --resolve" } else { "" })))
                @if !contradicts { (commands.show("Dismiss", &format!("review dismiss {id:.13}"))) }
            }
        }
    }
}

pub(super) fn page(candidate: &Candidate, evidence: &Evidence, commands: &Commands) -> Markup {
    let vault = evidence.site().vault();
    let sources = candidate
        .lineage()
        .iter()
        .filter_map(|source| ziggurat_bronze::read(vault, &source.path).ok());
    html! {
        article {
            p.tags { span.tag.strong { (candidate.standing) } span.path { (candidate.path()) } }
            h3 { (line(&candidate.text().page().fields().title)) }
            (warnings(&candidate.warnings))
            div.columns {
                div {
                    @if let Some(diff) = &candidate.diff { h4 { "Against the last verified text" } (changes(diff)) }
                    h4 { "What you would sign" }
                    (listing(&candidate.text().signed_text(), &candidate.concealed))
                }
                div {
                    h4 { "Evidence" }
                    @for (record, body) in sources {
                        (source(record.path().as_str(), Some(record.kind())))
                        div.scroll { (listing(&body, &concealed(&body))) }
                    }
                }
            }
            footer { (commands.show("Read it and get the line that signs", &format!("request --reviewer {} {}", commands.reviewer, candidate.path()))) }
        }
    }
}

pub(super) fn note(view: &NoteView<'_>, commands: &Commands) -> Markup {
    let path = Shell::NATIVE.quote(view.entry.source_path.as_str());
    html! {
        article {
            (source(view.entry.source_path.as_str(), Some(view.entry.source_kind)))
            h3 { (line(&view.title)) }
            (listing(&view.body, &view.concealed))
            footer {
                (commands.draft(&format!("--source {path}")))
                (commands.show("Dismiss", &format!("review dismiss {}", view.entry.id)))
            }
        }
    }
}

fn quote(quote: &QuoteView) -> Markup {
    html! {
        (source(&quote.source_path, quote.source_kind.as_deref()))
        @if quote.lines.is_empty() { p.warning { "The record does not bear this quote out." } }
        @else { (numbered(quote.lines.iter().map(|it| (it.number, &*it.text, it.quoted)), &quote.concealed)) }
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

fn warnings(warnings: &[String]) -> Markup {
    html! { @for warning in warnings { p.warning { (line(warning)) } } }
}
