//! The queue as one web page that loads nothing, runs nothing and approves nothing.

mod cards;
mod text;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use ziggurat_canon::{Shell, Timestamp};
use ziggurat_gold::Survey;

use crate::{Error, NoteView, Order, ProposalView, Queue, request::Examiner};

/// How many cards a section shows. Nobody reads more in one sitting.
const MAX_CARDS: usize = 100;
/// A second fence behind the escaping: no script runs and no request leaves, whatever gets in.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

struct Section {
    id: &'static str,
    title: &'static str,
    total: usize,
    cards: Vec<Markup>,
}

/// The report on a surveyed vault.
pub fn html(survey: &Survey, now: Timestamp) -> Result<String, Error> {
    let (queue, evidence) = (Queue::new(survey)?, &survey.evidence);
    let commands = cards::Commands {
        root: Shell::NATIVE.quote(evidence.site().vault().path().as_str()),
        reviewer: Shell::NATIVE.quote(evidence.ledger().policy().sole_reviewer().unwrap_or("NAME")),
    };

    let proposals =
        Section::of("proposals", "Proposals", &queue.proposals(Order::Priority), |proposal| {
            Some(cards::proposal(&ProposalView::new(proposal, evidence).ok()?, &commands))
        });
    let mut examiner = Examiner::new(evidence, None, now);
    let signable: Vec<_> = survey.rejected.iter().filter(|out| out.awaits_signature()).collect();
    let pages = Section::of("pages", "Pages that await signing", &signable, |rejection| {
        let text = examiner.read(rejection.page.path()).ok()?;
        Some(cards::page(&examiner.examine(text, true).ok()?, evidence, &commands))
    });
    let notes = Section::of("notes", "Notes that nothing cites", &queue.notes(), |record| {
        Some(cards::note(&NoteView::new(record, evidence).ok()?, &commands))
    });
    Ok(document(&[proposals, pages, notes], survey, now).into_string())
}

impl Section {
    fn of<T>(
        id: &'static str,
        title: &'static str,
        items: &[T],
        card: impl FnMut(&T) -> Option<Markup>,
    ) -> Self {
        Self {
            id,
            title,
            total: items.len(),
            cards: items.iter().filter_map(card).take(MAX_CARDS).collect(),
        }
    }
}

fn document(sections: &[Section], survey: &Survey, now: Timestamp) -> Markup {
    let name = survey.evidence.site().vault().path().file_name().unwrap_or("vault");
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Ziggurat review" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    p.eyebrow { "Ziggurat review · " (now.date()) }
                    h1 { (text::line(name)) }
                    p.lede {
                        "Models and strangers wrote what follows. Nothing here is memory until you sign it, "
                        "and this page cannot do that for you."
                    }
                    nav {
                        @for section in sections {
                            a href={ "#" (section.id) } { strong { (section.total) } (section.title) }
                        }
                        span { strong { (survey.gold.len()) } "Signed and admitted" }
                    }
                }
                main {
                    @for section in sections {
                        section id=(section.id) {
                            h2 { (section.title) }
                            @for card in &section.cards { (card) }
                            @match section.total - section.cards.len() {
                                0 if section.total == 0 => p.quiet { "Nothing waits." },
                                0 => {},
                                more => p.quiet { (more) " more are not shown. Deal with these, then make the report again." },
                            }
                        }
                    }
                }
            }
        }
    }
}
