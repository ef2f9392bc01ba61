//! All that waits, as one web page that loads nothing, runs nothing and approves nothing.

mod cards;
mod commands;
mod status;
mod text;
mod warnings;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use ziggurat_canon::Timestamp;
use ziggurat_cmdline::{CommandLine, Step};
use ziggurat_loader::Survey;
use ziggurat_request::{Examiner, WaitingTexts};

use self::{cards::Cards, commands::Commands};
use crate::Status;
use ziggurat_review::{Advisor, Error, NoteView, Order, ProposalView, QueueItem};

/// How many cards a section shows. Nobody reads more in one sitting.
const MAX_CARDS: usize = 100;
/// Stops scripts and requests even if some text should get past the escaping.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// The report on a surveyed vault.
#[derive(Debug)]
pub struct WebReport<'a> {
    /// The vault.
    pub survey: &'a Survey,
    /// Its status, with commands written as `commands` writes them.
    pub status: Status,
    /// What is wrong with its clients, a sentence each, with the step that cures it.
    pub client_problems: Vec<(String, Option<Step>)>,
    /// The order of the proposals.
    pub order: Order,
    /// How commands are written.
    pub commands: CommandLine,
    /// The reviewer who will read it, if that is known.
    pub reader: Option<String>,
    /// The time.
    pub now: Timestamp,
}

struct Section {
    id: &'static str,
    title: &'static str,
    total: usize,
    cards: Vec<Markup>,
}

impl WebReport<'_> {
    /// The web page.
    ///
    /// # Errors
    ///
    /// Fails if the dismissals cannot be read from the state folder.
    pub fn html(&self) -> Result<String, Error> {
        let (survey, snapshot) = (self.survey, &self.survey.snapshot);
        let (advisor, policy) = (&Advisor::new(survey)?, snapshot.ledger().policy());
        let commands =
            &Commands::new(self.commands.clone(), self.reader.as_deref(), policy, self.now);
        let cards = Cards { survey, advisor, commands, status: &self.status };
        let queue = advisor.queue();

        let mut drafts = queue.proposals(self.order);
        let proposals = Section::of("proposals", "Proposals", &drafts, |it| {
            Some(cards.proposal(&ProposalView::new(it, snapshot).ok()?))
        });
        let mut examiner = Examiner::new(advisor, None, self.now);
        let signable: Vec<_> = survey.rejected.iter().filter(|it| it.awaits_signature()).collect();
        let pages = Section::of("pages", "Pages that await signing", &signable, |rejection| {
            let text = examiner.read(rejection.page.path()).ok()?;
            Some(match examiner.examine(text.clone(), false) {
                Ok(candidate) => cards.page(&candidate, false),
                Err(_) => cards.page(&examiner.examine(text, true).ok()?, true),
            })
        });
        let notes = Section::of("notes", "Notes that nothing cites", &queue.notes(), |record| {
            Some(cards.note(&NoteView::new(record, snapshot).ok()?))
        });
        let half_signed = WaitingTexts::load(snapshot).signed(snapshot, self.now);
        let texts = Section::of("texts", "New texts to co-sign", &half_signed, |text| {
            Some(cards.page(&examiner.examine_draft(text.draft.clone(), true).ok()?, false))
        });
        let submitted = queue.instruction_files(self.now);
        let files = Section::of("files", "Instruction files", &submitted, |(_, file)| {
            Some(cards.file(file))
        });

        drafts.retain(|it| QueueItem::Proposal(it).is_contradiction());
        let top = html! {
            (text::some_of(snapshot.malformed_proposals(), |file| html! {
                p.warning {
                    "The whole vault is offline until this damaged proposal is fixed or removed: "
                    (text::line(&format!("{} ({})", file.path, file.detail)))
                }
            }))
            (status::contradictions(&drafts, snapshot))
            (self.attention(commands))
        };
        Ok(self.document(&top, &[proposals, pages, texts, notes, files]).into_string())
    }

    fn document(&self, top: &Markup, sections: &[Section]) -> Markup {
        let name = self.survey.snapshot.site().vault().path().file_name().unwrap_or("vault");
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
                        p.eyebrow { "Ziggurat review · " (self.now.date()) }
                        h1 { (text::line(name)) }
                        p.lede {
                            "Models and strangers wrote what follows. Nothing here is memory until you sign it, "
                            "and this page cannot do that for you."
                        }
                        nav {
                            @for section in sections {
                                a href={ "#" (section.id) } { strong { (section.total) } (section.title) }
                            }
                            span { strong { (self.status.served) } "Served" }
                        }
                    }
                    main {
                        (top)
                        @for section in sections { (section.markup()) }
                    }
                }
            }
        }
    }
}

impl Section {
    fn of<T>(
        id: &'static str,
        title: &'static str,
        items: &[T],
        card: impl FnMut(&T) -> Option<Markup>,
    ) -> Self {
        let cards = items.iter().filter_map(card).take(MAX_CARDS).collect();
        Self { id, title, total: items.len(), cards }
    }

    fn markup(&self) -> Markup {
        html! {
            section id=(self.id) {
                h2 { (self.title) }
                @for card in &self.cards { (card) }
                @match self.total - self.cards.len() {
                    0 if self.total == 0 => p.quiet { "None." },
                    0 => {},
                    more => p.quiet { (more) " more are not shown. Deal with these, then make the report again." },
                }
            }
        }
    }
}
