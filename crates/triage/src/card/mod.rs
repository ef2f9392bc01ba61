//! What is shown for one entry. It is worked out only when the entry is reached.

mod code;
mod file;
mod origin;
mod sections;

use ziggurat_bronze::Record;
use ziggurat_canon::{Sha256, Timestamp, hidden};
use ziggurat_gold::{Page, Reason, Rule};
use ziggurat_inspect::{Warning, WarningKind};
use ziggurat_review::{Claims, Note, PageFile, projects_of_sources, widening};
use ziggurat_state::VerifiedTexts;

pub use self::sections::{Line, Section};
use crate::{
    AgendaKind, Choice, Error, MergeTarget, Triage, answers::Existing, entries::Origin,
    waiting::is_dated_ahead,
};

/// A page cites at most this many copies of its note. The others are rejected as copies.
const MAX_CITED_COPIES: usize = 8;

/// All that a reviewer needs to decide on an entry. Every text in it is untrusted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Card {
    /// What it is.
    pub kind: AgendaKind,
    /// The page that accepting would sign, if one could be made.
    pub page: Option<PageFile>,
    /// The path of that page, or of the instruction file. Agents are given it too.
    pub path: Option<String>,
    /// Who wrote it, or signed it before. For an agent's note, this is its own claim.
    pub author: String,
    /// When it was captured, staged or last reviewed.
    pub since: Option<Timestamp>,
    /// What the note says about itself.
    pub claims: Claims,
    /// The page's text, with what it changes, and then any evidence.
    pub sections: Vec<Section>,
    /// With one of these, accepting must be confirmed.
    pub warnings: Vec<Warning>,
    /// What to know about the projects that the page is for. These need no confirmation.
    pub remarks: Vec<String>,
    /// Why it cannot be accepted as it is.
    pub problem: Option<String>,
    /// The page that it could replace, or be merged into.
    pub target: Option<MergeTarget>,
    /// Whether it belongs to an import, or to the renewals or the cues, which can be accepted together.
    pub is_in_batch: bool,
    /// Whether its source holds a secret, personal data or text that the reviewer has cut, and a
    /// redacted copy can take its place.
    pub can_redact: bool,
    /// Whether it is a contradiction that can be sent to the team as it is.
    pub can_confirm: bool,
    /// Whether it is a skill or a plugin with texts that are shown only on request.
    pub has_listed_files: bool,
    /// The hash of the text that the page would replace.
    pub replaces: Option<Sha256>,
}

impl Card {
    /// Whether its page has invisible characters, which can be stripped.
    pub fn has_invisible_characters(&self) -> bool {
        let is_hidden = |warning: &Warning| warning.kind == WarningKind::HiddenText;
        let texts = self.page.iter().flat_map(|page| [&*page.fields().title, page.body()]);
        self.warnings.iter().any(is_hidden) && texts.flat_map(hidden::find).next().is_some()
    }
}

impl Triage<'_> {
    pub(crate) fn make_card(&self, entry: usize) -> Card {
        let mut card = self.bare_card(entry);
        if let Some(page) = card.page.as_ref().filter(|_| card.kind.is_new_text()) {
            let find = || self.target_for(entry, page, card.claims.about.as_ref());
            card.target = card.replaces.is_none().then(find).flatten();
        }
        self.describe_sharing(entry, &mut card);
        if self.answers.get(entry).is_some_and(|answer| answer.is_outdated) {
            card.remarks.insert(0, "Asked again: something has changed since you answered.".into());
        }
        card
    }

    /// The card without the hints that only a person needs.
    pub(crate) fn bare_card(&self, entry: usize) -> Card {
        let mut card = Card {
            kind: self.entries[entry].kind,
            page: None,
            path: None,
            author: String::new(),
            since: None,
            claims: Claims::default(),
            sections: Vec::new(),
            warnings: Vec::new(),
            remarks: Vec::new(),
            problem: None,
            target: None,
            is_in_batch: self.is_in_batch(entry),
            can_redact: false,
            can_confirm: false,
            has_listed_files: false,
            replaces: None,
        };
        let evidence = self.describe_origin(entry, &mut card);
        let edited = card.claims.about.as_ref();
        let edited = edited.and_then(|path| self.answers.before(entry, path)?.parse(path));
        card.warnings.extend(edited.and_then(|it| it.changed_under(&card.claims)).map(caution));
        match self.current_draft(entry) {
            Err(Error::NotAPage) => {}
            Ok(page) => self.describe_page(entry, page, &mut card),
            Err(error) => card.problem = Some(error.to_string()),
        }
        card.sections
            .extend(evidence.into_iter().filter(|it| !it.is_fallback || card.page.is_none()));
        card.warnings.sort_by_key(|warning| warning.kind);
        card
    }

    /// The page that an entry gives before the reviewer changes anything.
    pub(crate) fn first_draft(&self, entry: usize) -> Result<PageFile, Error> {
        let new = match &self.entries[entry].origin {
            Origin::Page(page) => return self.file_of(entry, page),
            Origin::Amended(amended) => {
                let page = self.file_of(entry, amended.page)?;
                return Ok(page.with(page.body(), |fields| {
                    let verified = fields.last_verified.clone();
                    amended.apply(fields);
                    self.settings.approval().stamp(fields);
                    // Whoever takes cues has not said that the text still holds.
                    amended.is_cues().then(|| fields.last_verified = verified);
                })?);
            }
            Origin::Waiting(_, text) | Origin::Saved(text) => return Ok(PageFile::clone(text)),
            Origin::File(..) | Origin::Deleted(_) => return Err(Error::NotAPage),
            Origin::Proposal(proposal) => {
                PageFile::try_from(self.drafter.from_proposal(proposal, true)?)?
            }
            Origin::Note(record, copies) => {
                let page = PageFile::try_from(self.drafter.from_records(&[record])?)?;
                if let Some(edited) = self.page_edited_by(entry, record) {
                    return Ok(edited.corrected_by(&page)?);
                }
                let is_new = self.survey.verdict(page.path()).is_none();
                page.with(page.body(), |fields| {
                    let cited = copies.iter().take(MAX_CITED_COPIES);
                    fields.sources.extend(cited.map(|copy| copy.path().to_string()));
                    // The same note may have been written in several projects.
                    if is_new && !copies.is_empty() {
                        fields.projects = projects_of_sources(&fields.sources, self.survey);
                    }
                })?
            }
        };
        match self.answers.before(entry, new.path()).and_then(|old| old.parse(new.path())) {
            Some(old) => Ok(old.replaced_by(&new)?),
            None => Ok(new),
        }
    }

    /// The served page that a note was made from by editing, if that still has the same text.
    fn page_edited_by(&self, entry: usize, record: &Record) -> Option<PageFile> {
        let vault = self.survey.snapshot.site().vault();
        let claims = record.is_agent_note().then(|| Note::read(record, vault).ok())??.claims;
        let path =
            claims.about.as_ref().filter(|it| matches!(self.survey.verdict(it), Some(Ok(_))))?;
        let page = self.answers.before(entry, path)?.parse(path)?;
        (claims.based_on.is_some() && page.changed_under(&claims).is_none()).then_some(page)
    }

    /// A page of the vault, as earlier answers leave it.
    fn file_of(&self, entry: usize, page: &Page) -> Result<PageFile, Error> {
        let file = self.answers.before(entry, page.path()).and_then(|now| {
            now.parse(page.path()).filter(|it| now.entry.is_some() || it.parsed().page() == page)
        });
        Ok(file.ok_or_else(|| ziggurat_review::Error::Changed(page.path().to_string()))?)
    }

    pub(crate) fn current_draft(&self, entry: usize) -> Result<PageFile, Error> {
        // A rejected contradiction keeps its page, but its card goes on showing what was rejected.
        let answer = self.answers.get(entry).filter(|answer| answer.verdict != Choice::Rejected);
        let page = match answer.and_then(|answer| answer.work.as_ref()) {
            Some(work) => work.page()?,
            None => self.first_draft(entry)?,
        };
        // A page that was dated by a wrong clock can only be signed with a new date.
        match is_dated_ahead(page.fields(), self.settings.now) {
            true => Ok(page.with(page.body(), |fields| self.settings.approval().stamp(fields))?),
            false => Ok(page),
        }
    }

    fn describe_page(&self, entry: usize, page: PageFile, card: &mut Card) {
        let (path, existing) = (page.path(), self.answers.before(entry, page.path()));
        let (old, is_own_file) =
            (existing.as_deref(), matches!(self.entries[entry].origin, Origin::Page(_)));
        let old_page = old.and_then(|it| it.parse(path));
        // For a page that was changed in place, what matters is how it differs from what was served.
        let last_served = (card.kind == AgendaKind::ChangedPage
            && old_page.as_ref() == Some(&page))
        .then(|| VerifiedTexts::open(self.survey.snapshot.site()).get(path).map(String::from));
        let compared = last_served.flatten().or_else(|| old?.text.clone());
        card.sections.push(sections::of_page(&page, compared.as_deref(), &self.settings));
        let compared = compared.and_then(|text| PageFile::parse(path.clone(), text).ok());
        self.describe_cues(entry, &page, compared.as_ref(), card);

        let mut related: Vec<_> =
            self.entries[entry].records().iter().map(|it| it.sha256()).collect();
        let old_sources = old_page.iter().flat_map(|it| &it.fields().sources);
        let old_records = old_sources.filter_map(|it| self.survey.catalog.cited(it));
        related.extend(old_records.map(|record| record.sha256()));
        related.extend(card.claims.redacted_from.iter().flat_map(|_| self.originals_of(entry)));
        card.warnings.extend(self.advisor.body_warnings(page.parsed(), &related));

        if card.kind != AgendaKind::WaitingText {
            let earlier = old_page.as_ref().map_or(&[][..], |it| &it.fields().sources);
            card.remarks.extend(widening(page.fields(), earlier, self.survey));
            let (names, own) = (&page.fields().projects, self.entries[entry].records());
            card.remarks.extend(self.advisor.unknown_projects(names, &self.projects_here, &own));
        }

        let is_vouched_for = |old: &Existing| {
            old.entry.is_some() || old_page.as_ref().is_some_and(|it| self.is_signed(it))
        };
        if !is_own_file && old.is_some_and(|old| !is_vouched_for(old)) {
            card.warnings
                .push(caution(format!("No signature counts for the text that is now in {path}.")));
        }
        let answer = self.answers.get(entry);
        // Whoever has edited the text has chosen what to leave out.
        if card.kind.is_new_text() && answer.is_none_or(|it| it.is_typed != Some(true)) {
            let loss = old_page.as_ref().and_then(|old| old.loss_by(&page));
            card.warnings
                .extend(loss.map(|loss| caution(format!("{loss} Merging would keep them."))));
        }
        let work = answer.and_then(|answer| answer.work.as_ref());
        if work.is_some_and(|work| work.path == *path && !work.is_current(old, self.survey)) {
            card.warnings
                .push(caution("The page or its evidence changed after you worked on this."));
        }
        card.problem = match old {
            Some(Existing { text: None, .. }) => {
                Some(format!("{path} exists, but cannot be shown"))
            }
            // Other entries may still resolve the contradictions.
            _ => self.obstacles(&page, &[Rule::ContradictionsUnresolved]),
        };
        card.replaces = old.map(|old| old.sha256);
        card.path = Some(path.to_string());
        card.page = Some(page);
    }

    /// What would keep the page out even if it were signed.
    pub(crate) fn obstacles(&self, page: &PageFile, ignored: &[Rule]) -> Option<String> {
        let out = self.survey.snapshot.admit(page.parsed().page(), self.settings.now).err()?;
        let lasting = (out.reasons.iter()).filter(|it| {
            !it.code.is_cured_by_signing() && ignored.iter().all(|rule| it.code != (*rule).into())
        });
        let sentence = |it: &Reason| match it.path == page.path().as_str() {
            true => it.message.clone(),
            false => format!("{}: {}", it.path, it.message),
        };
        Some(lasting.map(sentence).collect::<Vec<_>>().join("; ")).filter(|it| !it.is_empty())
    }
}

fn caution(message: impl AsRef<str>) -> Warning {
    Warning::new(WarningKind::Evidence, message)
}
