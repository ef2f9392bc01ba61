//! How the queue is ordered, listed and paged.

use serde::Serialize;
use uuid::Uuid;
use ziggurat_bronze::Record;
use ziggurat_canon::{BronzePath, Confidence, PagePath, Sha256, Timestamp, slug};
use ziggurat_inspect::masked;
use ziggurat_loader::CheckedProposal;
use ziggurat_silver::{Operation, Summary};
use ziggurat_vault::VaultReader;

use crate::{Error, Note};

ziggurat_canon::words! {
    /// The order of the queue: contradictions, then low confidence, then age; or age alone.
    pub enum Order { Priority = "priority", Oldest = "oldest" }
}

/// One page of a list.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct QueuePage<T> {
    /// The entries.
    pub entries: Vec<T>,
    /// The length of the whole list.
    pub total_count: usize,
    /// Where the next page starts. It stays valid when entries are added or removed.
    pub next_cursor: Option<String>,
}

/// A proposal, as the queue lists it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields name themselves")]
pub struct ProposalEntry<'a> {
    pub proposal_id: Uuid,
    pub operation: Operation,
    pub target_path: &'a PagePath,
    pub title: &'a str,
    pub confidence: Confidence,
    pub staged_at: Timestamp,
    pub evidence_verifies: bool,
    pub cites_agent_note: bool,
}

/// A record, as the queue lists it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields name themselves")]
pub struct NoteEntry<'a> {
    pub id: String,
    pub source_path: &'a BronzePath,
    pub source_kind: &'a str,
    pub captured_at: Timestamp,
    pub sha256: Sha256,
    /// What its page would be called. This and the first line are set in a [`QueuePage`] only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Who the note says wrote it. Nothing proves that.
    pub author: Option<String>,
    /// The start of its text, with any secret masked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_line: Option<String>,
}

impl<'a> From<&'a CheckedProposal> for ProposalEntry<'a> {
    fn from(CheckedProposal { summary, evidence, .. }: &'a CheckedProposal) -> Self {
        Self {
            proposal_id: summary.id,
            operation: summary.operation,
            target_path: &summary.target_path,
            title: &summary.title,
            confidence: summary.confidence,
            staged_at: summary.staged_at,
            evidence_verifies: evidence.is_ok(),
            cites_agent_note: evidence.iter().flatten().any(Record::is_agent_note),
        }
    }
}

impl<'a> From<&'a Record> for NoteEntry<'a> {
    fn from(record: &'a Record) -> Self {
        let (sha256, captured_at) = (record.sha256(), record.captured_at());
        Self {
            id: sha256.short(),
            source_path: record.path(),
            source_kind: record.kind(),
            captured_at,
            sha256,
            title: None,
            author: None,
            first_line: None,
        }
    }
}

impl<'a> NoteEntry<'a> {
    pub(crate) fn read(record: &'a Record, vault: &VaultReader) -> Self {
        let Ok(note) = Note::read(record, vault) else { return record.into() };
        Self {
            title: Some(masked(&note.title).into()),
            first_line: Some(note.first_line()),
            author: note.claims.author,
            ..record.into()
        }
    }
}

/// An entry's place in a list: its rank, its time, and what breaks ties.
pub(crate) type Position = (u8, Timestamp, String);

pub(crate) fn position(proposal: &Summary, order: Order) -> Position {
    let urgency =
        if proposal.operation == Operation::Contradict { 0 } else { Confidence::ALL.len() as u8 };
    let rank = if order == Order::Priority { urgency + proposal.confidence as u8 } else { 0 };
    (rank, proposal.staged_at, proposal.id.to_string())
}

/// Files that are captured together have one time, and then go by name.
pub(crate) fn note_position(record: &Record) -> Position {
    let (name, hash) = (slug(record.source_id()), Sha256::of(record.path().as_str()));
    (0, record.captured_at(), format!("{name}-{}", hash.short()))
}

/// Which page of which list is wanted.
pub(crate) struct Paging<'a> {
    /// The list's name, which each of its cursors starts with.
    pub(crate) list: &'a str,
    pub(crate) cursor: Option<&'a str>,
    pub(crate) size: usize,
}

impl Paging<'_> {
    pub(crate) fn cut<'a, T, Entry>(
        &self,
        sorted: &[&'a T],
        position: impl Fn(&T) -> Position,
        entry: impl Fn(&'a T) -> Entry,
    ) -> Result<QueuePage<Entry>, Error> {
        let after = self.cursor.map(|it| self.parse(it).ok_or(Error::Cursor)).transpose()?;
        let rest = &sorted[sorted.partition_point(|item| Some(position(item)) <= after)..];
        let shown = &rest[..self.size.min(rest.len())];
        let last = shown.last().filter(|_| shown.len() < rest.len()).map(|item| position(item));
        Ok(QueuePage {
            entries: shown.iter().map(|item| entry(item)).collect(),
            total_count: sorted.len(),
            next_cursor: last.map(|(rank, time, id)| format!("{}_{rank}_{time}_{id}", self.list)),
        })
    }

    fn parse(&self, cursor: &str) -> Option<Position> {
        match cursor.split('_').collect::<Vec<_>>()[..] {
            [list, rank, time, id] if list == self.list => {
                Some((rank.parse().ok()?, time.parse().ok()?, id.to_owned()))
            }
            _ => None,
        }
    }
}
