//! The pages and notes that a text may repeat: those served, waiting, or turned down before.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use ziggurat_bronze::Record;
use ziggurat_canon::Sha256;
use ziggurat_gold::Page;
use ziggurat_loader::{Survey, read_page};

use crate::{
    Note, Queue, QueueItem,
    erasure::likeness_hashes,
    likeness::{Likeness, Words},
    note::fingerprint,
    past::Loss,
};

/// How many exact copies of a text are reported.
const MAX_COPIES: usize = 64;

/// A text that a reviewer has met or will meet.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Known<'a> {
    /// A page in the vault that is not revoked.
    Page(&'a Page),
    /// A note in the queue.
    Waiting(&'a Record),
    /// A note that was dismissed, rejected or revoked, or whose page was revoked or deleted.
    TurnedDown(&'a Record),
}

/// A known text that is close to the one under review.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Neighbour<'a> {
    /// Which text it is.
    pub known: Known<'a>,
    /// Its title, which is untrusted.
    pub title: String,
    /// How alike the two are, from 0 to 1.
    pub score: f32,
    /// Whether the two differ only in white space.
    pub is_copy: bool,
}

/// A waiting note with its exact copies.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NoteGroup<'a> {
    /// The oldest note first, and then its copies.
    pub records: Vec<&'a Record>,
    /// The title that they share, which is untrusted.
    pub title: String,
}

/// Every known text. Making this reads each of them once, and keeps only its words.
#[derive(Debug)]
pub(crate) struct Neighbourhood<'a> {
    texts: Vec<Text<'a>>,
    copies: HashMap<Sha256, Vec<usize>>,
    projects: HashMap<String, Vec<Known<'a>>>,
    likeness: Likeness,
    /// The bodies of the notes whose text, or another version of whose document, was erased.
    once_erased: HashSet<Sha256>,
}

#[derive(Debug)]
struct Text<'a> {
    known: Known<'a>,
    title: String,
    projects: Vec<String>,
    fingerprint: Sha256,
    was_erased: bool,
}

impl<'a> Neighbourhood<'a> {
    pub(crate) fn read(survey: &'a Survey, queue: &Queue<'a>) -> Self {
        let pages = survey.pages().map(|(page, ..)| page);
        let pages = pages.filter(|page| Loss::of(page.path(), survey).is_none()).map(Known::Page);
        let turned_down = survey.catalog.records().iter().filter(|record| {
            queue.is_turned_down(QueueItem::Note(record)) || queue.lost_page_of(record).is_some()
        });
        let known: Vec<_> = pages
            .chain(queue.notes().into_iter().map(Known::Waiting))
            .chain(turned_down.map(Known::TurnedDown))
            .collect();

        let vault = survey.snapshot.site().vault();
        let read = |known: Known<'a>| {
            let (title, body, projects, like) = match known {
                Known::Page(page) => {
                    let (fields, text) = (page.fields(), read_page(vault, page.path()).ok()?);
                    (
                        fields.title.clone(),
                        text.body().to_owned(),
                        fields.projects.clone(),
                        Vec::new(),
                    )
                }
                Known::Waiting(record) | Known::TurnedDown(record) => {
                    let note = Note::read(record, vault).ok()?;
                    let like = likeness_hashes(record, &note);
                    (note.title, note.body, note.projects, like)
                }
            };
            let was_erased = like.iter().any(|it| survey.snapshot.ledger().is_source_revoked(it));
            let (words, fingerprint) = (Words::of(&title, &body), fingerprint(&body));
            Some((Text { known, title, projects, fingerprint, was_erased }, words))
        };
        let (texts, words): (Vec<_>, _) = known.into_par_iter().filter_map(read).unzip();
        let mut copies: HashMap<_, Vec<_>> = HashMap::new();
        let mut projects: HashMap<_, Vec<_>> = HashMap::new();
        for (number, text) in texts.iter().enumerate() {
            for name in &text.projects {
                projects.entry(name.clone()).or_default().push(text.known);
            }
            copies.entry(text.fingerprint).or_default().push(number);
        }
        let once_erased = texts.iter().filter(|it| it.was_erased).filter_map(|it| match it.known {
            Known::Waiting(record) | Known::TurnedDown(record) => Some(record.sha256()),
            Known::Page(_) => None,
        });
        let once_erased = once_erased.collect();
        Self { texts, copies, projects, likeness: Likeness::new(words), once_erased }
    }

    pub(crate) fn is_like_an_erased_note(&self, record: &Record) -> bool {
        self.once_erased.contains(&record.sha256())
    }

    /// The exact copies of a text, and then the closest others.
    pub(crate) fn around(&self, title: &str, body: &str) -> Vec<Neighbour<'a>> {
        let fingerprint = fingerprint(body);
        let copies = self.copies.get(&fingerprint).into_iter().flatten().take(MAX_COPIES);
        let mut others = self.likeness.closest(&Words::of(title, body));
        others.retain(|(number, _)| self.texts[*number].fingerprint != fingerprint);
        let neighbours =
            copies.map(|number| (*number, 1.0)).chain(others).map(|(number, score)| {
                let text = &self.texts[number];
                let is_copy = text.fingerprint == fingerprint;
                Neighbour { known: text.known, title: text.title.clone(), score, is_copy }
            });
        neighbours.collect()
    }

    /// Each project that any text is for, with those texts.
    pub(crate) fn projects(&self) -> &HashMap<String, Vec<Known<'a>>> {
        &self.projects
    }

    pub(crate) fn waiting(&self) -> Vec<NoteGroup<'a>> {
        let (mut groups, mut places) = (Vec::new(), HashMap::new());
        for Text { known, title, fingerprint, .. } in &self.texts {
            if let Known::Waiting(record) = known {
                let place = *places.entry(fingerprint).or_insert_with(|| {
                    groups.push(NoteGroup { records: Vec::new(), title: title.clone() });
                    groups.len() - 1
                });
                groups[place].records.push(record);
            }
        }
        groups
    }
}
