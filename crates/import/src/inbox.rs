//! Puts documents into a vault's inbox, each with where it came from.

use ziggurat_bronze::{Catalog, ImportHeader, Record};
use ziggurat_canon::{InboxPath, Sha256, Timestamp, slug};
use ziggurat_state::Site;
use ziggurat_vault::{Cause, FileError, InboxWriter, Vault, layout};

use crate::Document;

/// The inbox, with what Bronze already holds.
#[derive(Debug)]
pub struct Inbox {
    vault: Vault,
    writer: InboxWriter,
    catalog: Catalog,
}

/// What became of a document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// It is new or changed, and now waits in this file.
    Written(InboxPath),
    /// The same text was imported before.
    Unchanged,
}

impl Inbox {
    /// Learns what was imported before.
    pub fn new(site: &Site, writer: InboxWriter) -> Self {
        Self { vault: site.vault().clone(), writer, catalog: Catalog::scan(site) }
    }

    /// Writes a document, unless it is the newest import of its origin or already waits.
    pub fn deliver(&self, document: &Document, now: Timestamp) -> Result<Delivery, FileError> {
        let Document { origin, name, title, part, parts, text, .. } = document;
        let header = ImportHeader {
            imported_from: origin.clone(),
            imported_at: now,
            name: slug(name),
            title: title.clone(),
            part: *part,
            parts: *parts,
        };
        let mark = header.mark(text);
        let newest = self.catalog.newest_import(&mark.identity).and_then(Record::import);
        // Only its new last part can say that a document has lost some.
        let shrank = part == parts && self.catalog.parts_of(&mark.document) > Some(*parts);
        let ending = Sha256::of([u8::from(part == parts)]);
        let version = Sha256::of_parts([mark.identity, mark.text_sha256, ending]).short();
        let path = format!("{}/import/{}-{version}.md", layout::INBOX, header.name);
        let path: InboxPath = path.parse().map_err(|_| FileError::new(&path, Cause::BadName))?;
        if newest.is_some_and(|it| it.text_sha256 == mark.text_sha256) && !shrank
            || self.vault.size(&path).is_some()
        {
            return Ok(Delivery::Unchanged);
        }
        match self.writer.create(&path, header.above(text).as_bytes()) {
            Err(error) if error.cause == Cause::Exists => Ok(Delivery::Unchanged),
            created => created.map(|()| Delivery::Written(path)),
        }
    }
}
