//! Puts documents into a vault's inbox, each with where it came from.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use ziggurat_bronze::{Catalog, ImportHeader, Record};
use ziggurat_canon::{InboxPath, Sha256, Timestamp, slug, text};
use ziggurat_state::{Imports, Site, StateError};
use ziggurat_vault::{Cause, FileError, InboxWriter, layout};

use crate::SourceDocument;

/// The inbox, with what Bronze already holds.
#[derive(Debug)]
pub struct Inbox {
    pub(crate) site: Site,
    writer: InboxWriter,
    pub(crate) catalog: Catalog,
    /// The documents whose latest import was made on this machine.
    pub(crate) imported_here: HashSet<Sha256>,
    /// Every version in Bronze: its identity, its text and its number of parts.
    versions: HashSet<(Sha256, Sha256, usize)>,
    /// The aliases of folders, if this import has learned a new one.
    pub(crate) new_aliases: Option<BTreeMap<String, String>>,
    revoked: HashSet<Sha256>,
    /// The hash of each file written, which will be the hash of its record's body.
    written: Mutex<Vec<Sha256>>,
}

/// What became of a document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// It is new or changed, and now waits in this file.
    Written(InboxPath),
    /// The same text was imported before.
    Unchanged,
    /// It is an earlier text of a document that another machine has imported since.
    Outdated,
    /// The same text was imported from the same place in another folder.
    Copy,
    /// A reviewer has erased or revoked this text.
    Erased,
}

impl Inbox {
    /// Learns from all of Bronze what was imported before. Texts that are `revoked` are left out.
    pub fn new(
        site: &Site,
        catalog: Catalog,
        revoked: HashSet<Sha256>,
        writer: InboxWriter,
    ) -> Self {
        // `finish` reports a state folder that cannot be used.
        let runs = Imports::load(site).unwrap_or_default();
        let latest = latest_imports(&catalog).into_iter();
        let here = latest.filter(|(_, record)| runs.run_of(record.sha256()).is_some());
        let marks = catalog.records().iter().filter_map(Record::import);
        Self {
            site: site.clone(),
            writer,
            imported_here: here.map(|(document, _)| document).collect(),
            versions: marks.map(|it| (it.identity, it.text_sha256, it.parts)).collect(),
            catalog,
            new_aliases: None,
            revoked,
            written: Mutex::default(),
        }
    }

    /// Writes a document for these projects, unless it is the newest import of its origin or already
    /// waits. The same text is written again if it was imported for others.
    ///
    /// # Errors
    /// If the inbox cannot be written.
    pub fn deliver(
        &self,
        projects: &[String],
        document: &SourceDocument,
        now: Timestamp,
    ) -> Result<Delivery, FileError> {
        self.deliver_in("", projects, document, now)
    }

    pub(crate) fn deliver_in(
        &self,
        folder: &str,
        projects: &[String],
        document: &SourceDocument,
        now: Timestamp,
    ) -> Result<Delivery, FileError> {
        let SourceDocument { origin, name, title, part, parts, text, .. } = document;
        let header = ImportHeader {
            imported_from: origin.clone(),
            imported_at: now,
            name: name.clone(),
            title: title.clone(),
            part: *part,
            parts: *parts,
            folder: folder.into(),
            personal: document.is_personal,
        };
        let mark = header.mark(text);
        if mark.erasure_hashes().iter().any(|hash| self.revoked.contains(hash)) {
            return Ok(Delivery::Erased);
        }
        let newest = self.catalog.newest_import(&mark.identity);
        let earlier_projects = newest.map(|record| self.projects_of(record)).unwrap_or_default();
        // Only a reviewer widens a note, so importing it with no project keeps the one that it had.
        let projects = if projects.is_empty() { &earlier_projects } else { projects };
        let has_same_text =
            newest.and_then(Record::import).is_some_and(|it| it.text_sha256 == mark.text_sha256);
        let is_same = has_same_text && projects == earlier_projects;
        // Only its new last part can say that a document has lost some.
        let shrank = part == parts && self.catalog.parts_of(&mark.document) > Some(*parts);
        // A laptop that has not synced yet must not undo the other one's edit.
        if (!has_same_text || shrank)
            && self.versions.contains(&(mark.identity, mark.text_sha256, mark.parts))
            && !self.imported_here.contains(&mark.document)
        {
            return Ok(Delivery::Outdated);
        }
        let ending = Sha256::of([u8::from(part == parts)]);
        let hashes = [mark.identity, mark.text_sha256, ending].into_iter();
        let version = Sha256::of_parts(hashes.chain(projects.iter().map(Sha256::of))).short();
        let path = format!("{}/{}-{version}.md", layout::IMPORT_INBOX, slug(name));
        let path: InboxPath = path.parse().map_err(|_| FileError::new(&path, Cause::BadName))?;
        if is_same && !shrank || self.site.vault().size(&path).is_some() {
            return Ok(Delivery::Unchanged);
        }
        let body = header.above(projects, text);
        match self.writer.create(&path, body.as_bytes()) {
            Err(error) if error.cause == Cause::Exists => Ok(Delivery::Unchanged),
            Err(error) => Err(error),
            Ok(()) => {
                let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
                written.push(Sha256::of(&*text::capture_form(&body)));
                Ok(Delivery::Written(path))
            }
        }
    }

    fn projects_of(&self, record: &Record) -> Vec<String> {
        let read = ziggurat_bronze::read(self.site.vault(), record.path());
        read.map(|(_, body)| ImportHeader::projects_in(&body)).unwrap_or_default()
    }

    /// Records on this machine that everything written came from one import of `paths`, so that
    /// a reviewer can accept it as a whole. See [`Imports`].
    ///
    /// # Errors
    /// If the state folder cannot be written. The documents are still in the inbox.
    pub fn finish(self, paths: Vec<String>, now: Timestamp) -> Result<(), StateError> {
        let written = self.written.into_inner().unwrap_or_else(PoisonError::into_inner);
        Imports::record(&self.site, paths, written, now)?;
        self.new_aliases.map_or(Ok(()), |aliases| Imports::save_aliases(&self.site, aliases))
    }
}

/// For each document, the record of any of its parts that was captured last.
pub(crate) fn latest_imports(catalog: &Catalog) -> HashMap<Sha256, &Record> {
    let mut imports: Vec<_> =
        catalog.records().iter().filter_map(|record| Some((record.import()?, record))).collect();
    imports.sort_by_key(|(mark, record)| (record.captured_at(), mark.imported_at));
    imports.into_iter().map(|(mark, record)| (mark.document, record)).collect()
}
