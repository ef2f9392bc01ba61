//! What the last sync found, and what a person is told of it. The agent is told none of this.

use std::{collections::BTreeSet, fmt};

use serde::{Deserialize, Serialize};
use ziggurat_canon::{Sha256, Timestamp, hidden, text};
use ziggurat_cmdline::Step;
use ziggurat_loader::Survey;
use ziggurat_review::{Claims, Note, Order, Queue};
use ziggurat_state::{Link, Period, Site, SyncFolder};
use ziggurat_vault::layout;

use crate::{Error, NoteStatus, OwnNote, Problem, moved::counted, notes, own_notes, syncer::Run};

pub(crate) const NEWS: &str = "news";
const TOLD: &str = "told";
pub(crate) const OVERDUE: Period = Period::days(1);
/// In a conversation that lasts, an overdue sync is mentioned this often.
const REPEATED_AFTER: Period = Period(4 * 60 * 60);
const MAX_DECISIONS_TOLD: usize = 5;
const MAX_QUOTED_CHARS: usize = 200;

/// What the last sync found.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct News {
    /// When it ended, however it went.
    pub finished_at: Option<Timestamp>,
    /// Why it failed, or left a part undone.
    pub problem: Option<Problem>,
    /// The branch that waits for a pull request, if main is protected.
    pub pull_request: Option<String>,
    /// The changes that stay on this machine.
    pub unsent: Vec<Unsent>,
    /// On a reviewer's machine, how many notes, proposals and submitted files wait.
    pub waiting: usize,
    /// When the oldest of those was written.
    pub waiting_since: Option<Timestamp>,
    decided: Vec<OwnNote>,
}

/// A change that stays on this machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unsent {
    /// Its file. Whoever wrote it chose this name.
    pub path: String,
    /// Why it stays.
    pub kind: UnsentKind,
}

ziggurat_canon::words! {
    /// Why a change stays on this machine. The most pressing come first.
    #[non_exhaustive]
    pub enum UnsentKind {
        Edited = "edited",
        Deleted = "deleted",
        Sensitive = "sensitive",
        Evidence = "evidence",
        Setting = "setting",
        OverLimit = "over-limit",
        Capture = "capture",
        Unsigned = "unsigned",
    }
}

/// Something that a hook tells the person.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum Reminder {
    /// The last sync that succeeded was this long ago.
    Overdue { age: Period },
    /// The state folder cannot be written, so no sync can succeed.
    CannotSync,
    /// So many notes wait for a reviewer, the oldest for this long.
    Waiting { notes: usize, longest: Option<Period> },
    /// What was signed here reaches nobody until this branch is merged.
    PullRequest { branch: String },
    /// A note of this person's was accepted or rejected.
    Decided(OwnNote),
    /// So many more were.
    MoreDecided { notes: usize },
}

/// What hooks have said already.
#[derive(Default, Serialize, Deserialize)]
struct Told {
    decisions: BTreeSet<(Sha256, NoteStatus)>,
    overdue_at: Option<Timestamp>,
}

impl News {
    /// What the last sync saved, or nothing.
    pub fn load(site: &Site) -> Self {
        SyncFolder::of(site).map(|folder| folder.kept(NEWS)).unwrap_or_default()
    }

    /// What a person should hear at a prompt or, with `is_start`, at the start of a conversation.
    /// Each decision is given only once.
    pub fn reminders(site: &Site, is_start: bool, now: Timestamp) -> Vec<Reminder> {
        let link = Link::load(site).ok().flatten().filter(|it| is_start || it.age(now) >= OVERDUE);
        let (Some(link), Ok(folder)) = (link, SyncFolder::of(site)) else { return Vec::new() };
        let (mut told, mut reminders): (Told, _) = (folder.kept(TOLD), Vec::new());
        let was_just_told =
            told.overdue_at.is_some_and(|at| Period::since(at, now) < REPEATED_AFTER);
        // Once pages are withheld, recall says so itself.
        if link.age(now) >= OVERDUE && !link.is_stale(now) && (is_start || !was_just_told) {
            reminders.push(Reminder::Overdue { age: link.age(now) });
            told.overdue_at = Some(now);
        }
        if is_start {
            reminders.extend((!folder.is_writable()).then_some(Reminder::CannotSync));
            let Self { waiting, waiting_since, pull_request, mut decided, .. } = Self::load(site);
            let longest = waiting_since.map(|since| Period::since(since, now));
            reminders
                .extend((waiting > 0).then_some(Reminder::Waiting { notes: waiting, longest }));
            reminders.extend(pull_request.map(|branch| Reminder::PullRequest { branch }));
            decided.retain(|note| told.decisions.insert((note.id, note.status)));
            let notes = decided.len().saturating_sub(MAX_DECISIONS_TOLD);
            reminders.extend(decided.into_iter().take(MAX_DECISIONS_TOLD).map(Reminder::Decided));
            reminders.extend((notes > 0).then_some(Reminder::MoreDecided { notes }));
        }
        // If this fails, the person only hears it again.
        (!reminders.is_empty()).then(|| folder.keep(TOLD, &told));
        reminders
    }

    pub(crate) fn update(&mut self, run: &mut Run<'_>, survey: &Survey) -> Result<(), Error> {
        let now = run.syncer.clock.now();
        self.pull_request.clone_from(&run.synced.pull_request);
        self.unsent = std::mem::take(&mut run.unsent);
        self.unsent.sort_by_key(|it| it.kind);
        self.decided = own_notes(survey, now)?;
        self.decided.retain(|note| note.status != NoteStatus::Waiting);
        let waiting = if run.is_reviewer { waiting_since(survey, now)? } else { Vec::new() };
        (self.waiting, self.waiting_since) = (waiting.len(), waiting.into_iter().flatten().min());
        Ok(())
    }

    pub(crate) fn save(&self, folder: &SyncFolder) -> Result<(), Error> {
        Ok(folder.keep(NEWS, self)?)
    }
}

/// For each thing in the inbox or the queue, when it says that it was written.
fn waiting_since(survey: &Survey, now: Timestamp) -> Result<Vec<Option<Timestamp>>, Error> {
    let (queue, vault) = (Queue::new(survey)?, survey.snapshot.site().vault());
    let mut times =
        Vec::from_iter(notes::in_inbox(vault).map(|(_, it)| Claims::of(&it.text).submitted_at));
    times.resize(vault.markdown_below(layout::INBOX).files.len().max(times.len()), None);
    let files = queue.instruction_files(now).into_iter().map(|(record, _)| record);
    let amendments = queue.amended().into_iter().filter_map(|it| Some(it.notes.first()?.0));
    for record in queue.notes().into_iter().chain(files).chain(amendments) {
        let note = record.is_agent_note().then(|| Note::read(record, vault).ok()).flatten();
        times.push(note.and_then(|it| it.claims.submitted_at).or(Some(record.captured_at())));
    }
    times.extend(queue.proposals(Order::Oldest).iter().map(|it| Some(it.summary.staged_at)));
    Ok(times)
}

impl Unsent {
    /// Why it stays, in words.
    pub fn reason(&self) -> &'static str {
        match self.kind {
            UnsentKind::Edited => "it was changed here, and nobody has signed that",
            UnsentKind::Deleted => "it was deleted here, and nobody has revoked it",
            UnsentKind::Sensitive => "it seems to hold a secret or personal data",
            UnsentKind::Evidence => "it is private, and reviewers need it for a proposal",
            UnsentKind::Setting => "a setting is not signed",
            UnsentKind::OverLimit => "it is too large, or too much waits already",
            UnsentKind::Capture => "imports and captures are sent only when you ask",
            UnsentKind::Unsigned => "no signature covers it",
        }
    }

    /// What a person can do about it, beside leaving it or deleting it.
    pub fn step(&self, is_reviewer: bool) -> Option<Step> {
        let path = self.path.clone();
        match self.kind {
            UnsentKind::Setting if is_reviewer => Some(Step::Send { path }),
            UnsentKind::Capture if is_reviewer => Some(Step::Triage),
            UnsentKind::Edited | UnsentKind::Deleted | UnsentKind::Setting => {
                Some(Step::Restore { path })
            }
            UnsentKind::Evidence | UnsentKind::Capture => Some(Step::Send { path }),
            UnsentKind::Sensitive | UnsentKind::OverLimit | UnsentKind::Unsigned => None,
        }
    }
}

impl Reminder {
    /// What the person can do about it.
    pub fn step(&self) -> Option<Step> {
        match self {
            Self::Overdue { .. } | Self::CannotSync => Some(Step::Sync),
            Self::Waiting { .. } => Some(Step::Triage),
            Self::MoreDecided { .. } => Some(Step::ListOwnNotes),
            Self::PullRequest { .. } | Self::Decided(_) => None,
        }
    }
}

impl fmt::Display for Reminder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |it: &str| hidden::reveal_line(text::first_chars(it, MAX_QUOTED_CHARS));
        match self {
            Self::Overdue { age } => {
                write!(f, "memory has not synced for {age}, so a revoked page may still be served")
            }
            Self::CannotSync => f.write_str(
                "memory cannot sync while the state folder is full or read-only, so a revoked page may still be served",
            ),
            Self::Waiting { notes, longest } => {
                let verb = if *notes == 1 { "waits" } else { "wait" };
                write!(f, "{} {verb} for review", counted(*notes, "note"))?;
                let which = if *notes == 1 { "" } else { "the oldest " };
                longest.iter().try_for_each(|it| write!(f, ", {which}for {it}"))
            }
            Self::PullRequest { branch } => {
                write!(
                    f,
                    "main is protected, so open a pull request from {branch}; until it is merged, nobody gets what you signed"
                )
            }
            Self::Decided(OwnNote { title, page: Some(page), .. }) => {
                write!(f, "your note \"{}\" was accepted, as {page}", quoted(title))
            }
            Self::Decided(OwnNote { title, status, reason, .. }) => {
                write!(
                    f,
                    "your note \"{}\" was {status}: {}",
                    quoted(title),
                    quoted(reason.as_deref().unwrap_or_default())
                )
            }
            Self::MoreDecided { notes } => write!(f, "{notes} more of your notes were decided"),
        }
    }
}
