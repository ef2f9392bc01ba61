//! Finding every file that holds a record's text, so that a person can remove them all.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use memchr::memmem;
use rayon::prelude::*;
use serde::Serialize;
use ziggurat_bronze::Record;
use ziggurat_canon::{Limit, PagePath, Sha256, VaultPath, text};
use ziggurat_gold::{PageText, Survey};
use ziggurat_inspect::secrets;
use ziggurat_vault::layout;

use crate::{Error, Note, note::read_body};

/// A shorter text or secret could be in another file by chance, so it is not looked for.
const MIN_TEXT_BYTES: usize = 40;
const MIN_SECRET_BYTES: usize = 8;

ziggurat_canon::words! {
    /// What a file that holds an erased text is.
    #[non_exhaustive]
    pub enum HolderKind {
        Record = "record",
        Page = "page",
        Proposal = "proposal",
        InboxFile = "inbox file",
        Draft = "draft",
        Receipt = "receipt",
        Other = "other file",
    }
}

/// A file that holds or cites the record.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Holder {
    /// What it is.
    pub kind: HolderKind,
    /// Its absolute path.
    pub path: Utf8PathBuf,
    /// The hash of its bytes.
    pub sha256: Sha256,
}

/// What erasing a record would remove, and what it could not.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Erasure {
    /// The files to remove.
    pub removed: BTreeSet<Holder>,
    /// The files that stay, although they name a removed file or hold the text. They are receipts,
    /// which must not change, and files that are not Ziggurat's.
    pub staying: BTreeSet<Holder>,
    /// The hashes of the removed records' bodies, to revoke.
    pub sources: BTreeSet<Sha256>,
    /// The removed pages, to revoke.
    pub pages: BTreeSet<PagePath>,
    /// What the secrets in the record look like, such as "a GitHub token".
    pub secrets: BTreeSet<&'static str>,
    /// A file that has any of these holds the record or cites it.
    #[serde(skip)]
    marks: Vec<String>,
}

impl Erasure {
    /// Looks through the whole vault for the record's text and its secrets.
    ///
    /// Other records that hold them go too, and so does whatever cites any of those records, since
    /// a page may repeat them in other words.
    ///
    /// # Errors
    ///
    /// Fails if the record cannot be read.
    pub fn find(record: &Record, survey: &Survey) -> Result<Self, Error> {
        let vault = survey.evidence.site().vault();
        let body = read_body(record, vault)?;
        let found = secrets(&body);
        let values = found.iter().flat_map(|secret| secret.values_in(&body));
        let note = Note::of(record, &body);
        let own_text = Some(note.own_text().trim()).filter(|it| it.len() >= MIN_TEXT_BYTES);
        let marks = values.filter(|it| it.len() >= MIN_SECRET_BYTES).chain(own_text);
        let mut erasure = Self {
            marks: marks.collect::<BTreeSet<_>>().into_iter().map(String::from).collect(),
            secrets: found.iter().map(|secret| secret.kind).collect(),
            removed: BTreeSet::new(),
            staying: BTreeSet::new(),
            sources: [record.sha256()].into(),
            pages: BTreeSet::new(),
        };

        let holds = |other: &&Record| {
            other.sha256() == record.sha256()
                || read_body(other, vault).is_ok_and(|it| erasure.is_in(it.as_bytes()))
        };
        let records: Vec<_> = survey.catalog.records().par_iter().filter(holds).collect();
        erasure.sources.extend(records.iter().map(|it| it.sha256()));
        erasure
            .marks
            .extend(records.iter().flat_map(|it| [it.path().to_string(), it.sha256().to_string()]));

        let read = |path: &VaultPath| {
            let bytes = vault.read(path, Limit::RECORD).ok()?.bytes;
            let kind = kind_of(path, &bytes)?;
            let holder =
                Holder { kind, path: vault.path().join(path.as_str()), sha256: Sha256::of(&bytes) };
            let is_held = match kind {
                HolderKind::Record
                    if path.as_str().parse().is_ok_and(|it| survey.catalog.get(&it).is_some()) =>
                {
                    records.iter().any(|record| **record.path() == *path)
                }
                _ => erasure.is_in(&bytes),
            };
            is_held.then(|| (holder, path.as_str().parse::<PagePath>().ok()))
        };
        let files = vault.walk("", |name| name == ".git", |_| true).files;
        for (holder, page) in files.par_iter().filter_map(read).collect::<Vec<_>>() {
            erasure.pages.extend(page);
            match holder.kind {
                HolderKind::Receipt | HolderKind::Other => erasure.staying.insert(holder),
                _ => erasure.removed.insert(holder),
            };
        }
        Ok(erasure)
    }

    /// Adds a draft from outside the vault to the files to remove, if it holds or cites the record.
    pub fn add_draft(&mut self, path: Utf8PathBuf, bytes: &[u8]) {
        if self.is_in(bytes) && self.removed.iter().all(|holder| holder.path != path) {
            self.removed.insert(Holder {
                kind: HolderKind::Draft,
                path,
                sha256: Sha256::of(bytes),
            });
        }
    }

    fn is_in(&self, bytes: &[u8]) -> bool {
        // An inbox copy may have other line ends, or another encoding, than its record.
        let text = text::markdown(bytes).ok();
        let bytes = text.as_ref().map_or(bytes, |text| text.as_bytes());
        self.marks.iter().any(|mark| memmem::find(bytes, mark.as_bytes()).is_some())
            || self.sources.contains(&Sha256::of(bytes))
    }
}

/// Nothing for the indexes, which the next build replaces.
fn kind_of(path: &VaultPath, bytes: &[u8]) -> Option<HolderKind> {
    let is_draft = || {
        let anywhere = "knowledge/draft.md".parse();
        anywhere.is_ok_and(|anywhere| PageText::parse(anywhere, bytes).is_ok())
    };
    Some(match path.as_str().split('/').next()? {
        layout::BRONZE => HolderKind::Record,
        layout::KNOWLEDGE => HolderKind::Page,
        layout::INBOX => HolderKind::InboxFile,
        _ if path.as_str().starts_with(layout::PROPOSALS) => HolderKind::Proposal,
        layout::DERIVED if path.name().ends_with("-index.json") => return None,
        _ if is_draft() => HolderKind::Draft,
        layout::AUTHORIZATIONS => HolderKind::Receipt,
        _ => HolderKind::Other,
    })
}
