//! A proposal or a record, with all that a reviewer needs to judge it.

mod proposal;
mod quote;

use serde::Serialize;
use ziggurat_bronze::Record;
use ziggurat_loader::VaultSnapshot;

pub use self::{
    proposal::{ContradictionView, ProposalView},
    quote::{NumberedLine, QuoteView},
};
use crate::{
    Error, Note, NoteEntry,
    note::{page_sized, read_body},
};
use ziggurat_inspect::{Concealed, concealed};

/// A record in full. Every text in it is untrusted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NoteView<'a> {
    /// The queue's entry.
    #[serde(flatten)]
    pub entry: NoteEntry<'a>,
    /// What a page made from it would be called.
    pub title: String,
    /// The body.
    pub body: String,
    /// Lines of the body that hold more than they show, as far as a page could hold it.
    pub concealed: Vec<Concealed>,
}

impl<'a> NoteView<'a> {
    /// Reads the record.
    ///
    /// # Errors
    ///
    /// Fails if the file is gone, damaged, or no longer holds this record's body.
    pub fn new(record: &'a Record, snapshot: &VaultSnapshot) -> Result<Self, Error> {
        let body = read_body(record, snapshot.site().vault())?;
        let Note { title, claims, .. } = Note::of(record, &body);
        let entry = NoteEntry { author: claims.author, ..record.into() };
        Ok(Self { entry, title, concealed: concealed(page_sized(&body)), body })
    }
}
