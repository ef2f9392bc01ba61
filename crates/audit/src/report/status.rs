//! The top of the report: the contradictions, and then what the vault's status says.

use maud::{Markup, html};
use ziggurat_cmdline::Step;
use ziggurat_loader::{CheckedProposal, VaultSnapshot};

use super::{
    WebReport,
    commands::{Commands, command},
    text::{line, some_of},
};
use ziggurat_review::{Offer, ProposalView};

const NO_HISTORY: &str = "This vault has no history, so a renewal can undo a colleague's revocation. \
    Nothing new can be signed until it is upgraded.";

impl WebReport<'_> {
    pub(super) fn attention(&self, commands: &Commands) -> Markup {
        let next = |step: &Step| commands.offers(&[Offer::new("Next", step.clone())]);
        let upgrade =
            self.status.upgrade.as_ref().map(|_| (NO_HISTORY.into(), Some(Step::TurnOnHistory)));
        let notice = |(text, step): &(String, Option<Step>)| {
            html! {
                div.attention { p { strong { (line(text)) } } @if let Some(step) = step { (next(step)) } }
            }
        };
        let topics = self.status.attention.iter().map(|it| html! {
            div.attention {
                p { strong { (it.description) ": " (it.count) } }
                (some_of(&Vec::from_iter(it.paths.iter().zip(&it.details)), |(path, detail)| html! {
                    p.path { (line(path)) @if let Some(detail) = detail { ": " (line(detail)) } }
                }))
                @if it.next == self.commands.render(&it.step) { (next(&it.step)) } @else { (command("Next", &it.next)) }
                @if let Some(other) = &it.otherwise { (command("Or", other)) }
            }
        });
        let all = Vec::from_iter(
            self.client_problems.iter().map(notice).chain(topics).chain(upgrade.iter().map(notice)),
        );
        html! {
            section id="status" {
                @if all.is_empty() { p.quiet { "Nothing waits." } }
                @else { h2 { "Needs attention" } article { @for item in all { (item) } } }
            }
        }
    }
}

/// A line for each contradiction, as each keeps a page offline. Their cards come further down.
pub(super) fn contradictions(all: &[&CheckedProposal], snapshot: &VaultSnapshot) -> Markup {
    let row = |proposal: &&CheckedProposal| {
        let view = ProposalView::new(proposal, snapshot).ok();
        let objection = view.as_ref().and_then(|view| view.contradictions.first());
        html! {
            p.objection {
                a href={ "#" (proposal.summary.id) } { (line(proposal.summary.target_path.as_str())) }
                @if let Some(objection) = objection { " " (line(&objection.summary)) }
            }
        }
    };
    html! {
        @if !all.is_empty() {
            section id="contradictions" {
                h2 { "Contradictions" }
                article.urgent { (some_of(all, row)) }
            }
        }
    }
}
