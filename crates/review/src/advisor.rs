//! The warnings that a reviewer gets, wherever they review.

use std::{collections::HashSet, sync::OnceLock};

use ziggurat_bronze::Record;
use ziggurat_canon::{Limit, PagePath, Pii, Sensitivity, Sha256, text};
use ziggurat_gold::PageText;
use ziggurat_inspect::{Warning, WarningKind, name_warnings, warnings};
use ziggurat_loader::Survey;
use ziggurat_receipt::RefusalKind;

use crate::{
    Error, Known, Neighbour, Note, NoteGroup, NoteView, ProposalView, Queue, QueueItem,
    neighbours::Neighbourhood, note::page_sized, past::Loss,
};

/// From these scores on, a text is similar enough for a warning. Notes that wait together often
/// share their subject, so they must be closer.
const SIMILAR: f32 = 0.4;
const SIMILAR_TO_WAITING: f32 = 0.55;
const MAX_SIMILAR: usize = 3;
const MAX_TITLE_CHARS: usize = 60;

/// Gives the warnings about a note, a proposal or a page.
///
/// They are hints for a person, and they miss things. The first comparison reads every page and
/// every waiting note once, so keep one advisor for a whole batch.
#[derive(Debug)]
pub struct Advisor<'a> {
    pub(crate) survey: &'a Survey,
    queue: Queue<'a>,
    neighbourhood: OnceLock<Neighbourhood<'a>>,
    /// The bodies that any record labels as personal data.
    personal: HashSet<Sha256>,
}

/// A text under review.
pub(crate) struct Subject<'s> {
    /// Where it would be served, if that is known.
    page: Option<&'s PagePath>,
    title: &'s str,
    body: &'s str,
    /// The text as the reviewer sees it, which the line numbers in warnings refer to.
    shown: &'s str,
    sources: Vec<&'s Record>,
    /// Bodies of notes that it is known to repeat or replace.
    related: &'s [Sha256],
}

impl<'a> Advisor<'a> {
    /// An advisor on a surveyed vault.
    ///
    /// # Errors
    ///
    /// Fails if the dismissals cannot be read from the state folder.
    pub fn new(survey: &'a Survey) -> Result<Self, Error> {
        let personal = survey.catalog.records().iter().filter(|it| it.pii() == Pii::True);
        Ok(Self {
            survey,
            queue: Queue::new(survey)?,
            neighbourhood: OnceLock::new(),
            personal: personal.map(Record::sha256).collect(),
        })
    }

    /// The vault that it advises on.
    pub fn survey(&self) -> &'a Survey {
        self.survey
    }

    /// The queue that it advises on.
    pub fn queue(&self) -> &Queue<'a> {
        &self.queue
    }

    /// The warnings about a record. Their line numbers count in its whole body.
    pub fn note_warnings(&self, view: &NoteView<'_>) -> Vec<Warning> {
        let shown = page_sized(&view.body);
        let Some(record) = self.survey.catalog.get(view.entry.source_path) else {
            return warnings(shown);
        };
        let Note { title, body, .. } = &Note::of(record, shown);
        let sources = vec![record];
        let mut found =
            self.warn(&Subject { page: None, title, body, shown, sources, related: &[] });
        found.extend((shown.len() < view.body.len()).then(|| {
            let message = format!("It is over {}, and the rest was not checked.", Limit::PAGE);
            Warning::new(WarningKind::HiddenText, message)
        }));
        found
    }

    /// The warnings about a proposal, those of [`ProposalView::warnings`] included.
    pub fn proposal_warnings(&self, view: &ProposalView<'_>) -> Vec<Warning> {
        let (title, body) = (&view.candidate.title, &view.candidate.body);
        let (page, sources) = (Some(view.entry.target_path), self.records(&view.candidate.sources));
        let mut found =
            self.warn(&Subject { page, title, body, shown: body, sources, related: &[] });
        found.extend(view.warnings().iter().map(|it| Warning::new(WarningKind::Evidence, it)));
        found
    }

    /// The warnings about a page or a draft. Their line numbers count in its signed text.
    pub fn page_warnings(&self, text: &PageText) -> Vec<Warning> {
        self.warn(&self.subject(text, &text.signed_text(), &[]))
    }

    /// Like [`page_warnings`](Self::page_warnings), for a page that is shown without its
    /// frontmatter. Being similar to a note whose body is among `related` is no cause for one.
    pub fn body_warnings(&self, text: &PageText, related: &[Sha256]) -> Vec<Warning> {
        self.warn(&self.subject(text, text.body(), related))
    }

    /// The pages and notes that are closest to a text, best first.
    pub fn neighbours(&self, title: &str, body: &str) -> Vec<Neighbour<'a>> {
        self.neighbourhood().around(title, body)
    }

    /// The notes that wait, oldest first, with exact copies grouped.
    pub fn note_groups(&self) -> Vec<NoteGroup<'a>> {
        self.neighbourhood().waiting()
    }

    /// Whether whoever captured this record, or another with its body, called it personal data.
    pub fn is_personal(&self, record: &Record) -> bool {
        self.personal.contains(&record.sha256())
    }

    pub(crate) fn neighbourhood(&self) -> &Neighbourhood<'a> {
        self.neighbourhood.get_or_init(|| Neighbourhood::read(self.survey, &self.queue))
    }

    pub(crate) fn subject<'s>(
        &'s self,
        text: &'s PageText,
        shown: &'s str,
        related: &'s [Sha256],
    ) -> Subject<'s> {
        let (page, fields) = (Some(text.page().path()), text.page().fields());
        let sources = self.records(&fields.sources);
        Subject { page, title: &fields.title, body: text.body(), shown, sources, related }
    }

    fn records(&self, paths: &[String]) -> Vec<&'a Record> {
        paths.iter().filter_map(|path| self.survey.catalog.cited(path)).collect()
    }

    fn warn(&self, subject: &Subject<'_>) -> Vec<Warning> {
        let mut found = warnings(subject.shown);
        // An agent is given a page's title and path too.
        if !subject.shown.contains(subject.title) {
            found.extend(name_warnings("the title", subject.title));
        }
        found.extend(subject.page.iter().flat_map(|page| path_warnings(page)));
        found.extend(self.warnings_from_vault(subject));
        found.sort_by_key(|warning| warning.kind);
        found
    }

    /// The warnings that come from the rest of the vault, and not from the text alone.
    pub(crate) fn warnings_from_vault(&self, subject: &Subject<'_>) -> Vec<Warning> {
        let personal = subject.sources.iter().filter(|it| self.is_personal(it));
        let mut found = Vec::from_iter(personal.map(|record| {
            let restricted = record.sensitivity() == Sensitivity::Restricted;
            let label = if restricted { "personal data and restricted" } else { "personal data" };
            let message = format!("Labelled as {label} by whoever captured it: {}", record.path());
            Warning::new(WarningKind::PersonalData, message)
        }));
        // Whoever signed this very text has already weighed its past and its neighbours.
        if !self.is_signed(subject) {
            found.extend(personal_import(&subject.sources));
            found.extend(self.past_of(subject));
            found.extend(self.repeats(subject));
        }
        found
    }

    fn is_signed(&self, subject: &Subject<'_>) -> bool {
        let signed = match subject.page.and_then(|path| self.survey.verdict(path)) {
            Some(Ok(gold)) => gold.page(),
            Some(Err(out)) if out.authorization.is_some() => &out.page,
            _ => return false,
        };
        signed.body_sha256() == Sha256::of(subject.body)
    }

    fn past_of(&self, subject: &Subject<'_>) -> Vec<Warning> {
        let of_page = subject.page.and_then(|page| {
            let loss = self.is_still_revoked(page).then_some(Loss::Revoked);
            let loss = loss.or_else(|| Loss::of(page, self.survey))?;
            Some(format!("The page {page} {}.", loss.describe()))
        });
        let of_sources = subject.sources.iter().filter_map(|record| {
            let is_same_page = |(page, _): (PagePath, _)| Some(&page) == subject.page;
            let fate = self.fate_of(record)?;
            let is_told = self.queue.lost_page_of(record).is_some_and(is_same_page);
            (!is_told).then(|| format!("The note {} {fate}.", record.path()))
        });
        // Once a reviewer has signed a page for that document, they have looked for what was erased.
        let is_served =
            subject.page.is_some_and(|it| matches!(self.survey.verdict(it), Some(Ok(_))));
        let is_like = |it: &&&Record| {
            !(is_served && it.import().is_some()) && self.neighbourhood().is_like_an_erased_note(it)
        };
        let of_erased = subject.sources.iter().find(is_like).map(|record| {
            format!("The text of {}, or another version of it, was erased.", record.path())
        });
        let sentences = of_page.into_iter().chain(of_sources).chain(of_erased);
        sentences
            .map(|it| Warning::new(WarningKind::DecidedBefore, format!("Decided before: {it}")))
            .collect()
    }

    /// Whether the page was revoked, and too few have signed it since. A co-signer must know too.
    fn is_still_revoked(&self, page: &PagePath) -> bool {
        let ledger = self.survey.snapshot.ledger();
        let last = ledger.page_withdrawals(page).pop();
        let out = self.survey.verdict(page).and_then(Result::err);
        let is_half_signed = out.is_some_and(|it| it.reasons.contains(RefusalKind::Threshold));
        ledger.is_page_revoked(page)
            || is_half_signed && last.is_some_and(|it| it.decision == "revoke")
    }

    /// Completes "the note …", if a reviewer has said no to it.
    fn fate_of(&self, record: &Record) -> Option<String> {
        if self.queue.is_revoked(record) {
            return Some("was revoked".into());
        }
        if self.queue.is_turned_down(QueueItem::Note(record)) {
            return Some("was rejected".into());
        }
        let (page, loss) = self.queue.lost_page_of(record)?;
        Some(format!("became {page}, which {}", loss.describe()))
    }

    fn repeats(&self, subject: &Subject<'_>) -> Vec<Warning> {
        let own: HashSet<Sha256> =
            subject.sources.iter().map(|it| it.sha256()).chain(subject.related.to_vec()).collect();
        let is_other = |neighbour: &Neighbour<'_>| match neighbour.known {
            Known::Page(page) => Some(page.path()) != subject.page,
            Known::Waiting(record) | Known::TurnedDown(record) => !own.contains(&record.sha256()),
        };
        let is_close = |neighbour: &Neighbour<'_>| match neighbour.known {
            Known::Waiting(_) => neighbour.score >= SIMILAR_TO_WAITING,
            _ => neighbour.score >= SIMILAR,
        };
        let mut close = self.neighbours(subject.title, subject.body);
        close.retain(|it| is_close(it) && is_other(it));
        // Closer texts must not crowd out the one that a reviewer said no to.
        close.sort_by_key(|it| !matches!(it.known, Known::TurnedDown(_)));
        close.iter().take(MAX_SIMILAR).map(|neighbour| self.describe(neighbour)).collect()
    }

    fn describe(&self, Neighbour { known, title, is_copy, .. }: &Neighbour<'_>) -> Warning {
        let title = ziggurat_inspect::masked(title);
        let title = text::first_chars(&title, MAX_TITLE_CHARS);
        let (kind, relation) = match is_copy {
            true => (WarningKind::Duplicate, "Duplicate of"),
            false => (WarningKind::Similar, "Similar to"),
        };
        match known {
            Known::Page(page) => {
                Warning::new(kind, format!("{relation} the page \"{title}\" ({}).", page.path()))
            }
            Known::Waiting(record) => {
                let id = record.sha256().short();
                Warning::new(kind, format!("{relation} the note \"{title}\" ({id})."))
            }
            Known::TurnedDown(record) => {
                let fate = self.fate_of(record).unwrap_or_default();
                let message =
                    format!("Decided before: {relation} the note \"{title}\", which {fate}.");
                Warning::new(WarningKind::DecidedBefore, message)
            }
        }
    }
}

fn personal_import(sources: &[&Record]) -> Option<Warning> {
    let message = "Personal: this is one person's own memory or instructions, and the whole team's \
                   agents would be given it.";
    let is_personal = sources.iter().filter_map(|it| it.import()).any(|mark| mark.is_personal);
    is_personal.then(|| Warning::new(WarningKind::PersonalData, message))
}

/// A page's name ends in a hash, so `api-token-1a2b3c4d` is no secret. Only orders count.
fn path_warnings(page: &PagePath) -> impl Iterator<Item = Warning> {
    let found = name_warnings("the path", page.stem()).into_iter();
    found.filter(|warning| warning.kind == WarningKind::AddressedToAgent)
}
