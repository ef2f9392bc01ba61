//! The files of one import, held until all are read. Only the whole can tell which folder they
//! are, what sets each apart from the others, and which earlier ones are missing.

mod arrival;
mod earlier;
mod folder_name;
mod gone;
mod identity;
mod key;
mod twin;

use std::collections::{HashMap, HashSet};
use std::io::{self, BufReader, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::SpooledTempFile;
use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_state::Imports;
use ziggurat_vault::FileError;

use self::arrival::Arrival;
use self::earlier::Earlier;
use self::folder_name::Other;
pub use self::gone::Gone;
use self::identity::Identity;
use crate::limits::MIB;
use crate::source::shown;
use crate::{Delivery, Inbox, Skip, SourceDocument};

/// More text than this waits in a nameless temporary file.
const IN_MEMORY: usize = 16 * MIB as usize;

/// One import of files and folders.
#[derive(Debug)]
pub(crate) struct Batch {
    /// The keys of the paths that the person named.
    roots: Vec<String>,
    home: Option<String>,
    files: Vec<Arrival>,
    /// The place of each origin in `files`.
    places: HashMap<String, usize>,
    texts: SpooledTempFile,
    /// The keys of files and folders that are there, although they were not read.
    unread: HashSet<String>,
}

/// What comparing an import with the earlier ones found.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    /// Each folder or file that was recognised, with the path that it was first imported from.
    pub recognised: Vec<(String, String)>,
    /// The files that were imported before, and are now deleted, empty or excluded.
    pub gone: Vec<Gone>,
}

impl Batch {
    /// `roots` are the absolute paths that the person named, with links resolved. No page is
    /// named after `home`.
    pub(crate) fn new(roots: &[PathBuf], home: Option<&Path>) -> Self {
        Self {
            roots: roots.iter().map(|root| key::of(&shown(root))).collect(),
            home: home.map(|home| key::of(&shown(home))),
            files: Vec::new(),
            places: HashMap::new(),
            texts: SpooledTempFile::new(IN_MEMORY),
            unread: HashSet::new(),
        }
    }

    /// Holds a file's document for [`deliver`](Self::deliver). An item of an export is known by its
    /// ID and need not wait, so this says whether it took the document.
    pub(crate) fn hold(
        &mut self,
        projects: &[String],
        document: &SourceDocument,
    ) -> Result<bool, FileError> {
        let Some(place) = &document.place else { return Ok(false) };
        let at = *self.places.entry(document.origin.clone()).or_insert(self.files.len());
        if at == self.files.len() {
            self.files.push(Arrival {
                origin: document.origin.clone(),
                key: key::of(&document.origin),
                folder: key::of(&place.folder),
                kind: place.kind,
                name: document.name.clone(),
                projects: projects.into(),
                texts: Vec::new(),
            });
        }
        self.files[at].texts.push(Sha256::of(&document.text));
        let json = serde_json::to_vec(&(at, document)).map_err(io::Error::from);
        json.and_then(|json| self.texts.write_all(&json)).map(|()| true).map_err(not_held)
    }

    /// Notes a skip, so that a file which could not be read is not taken for a deleted one.
    pub(crate) fn note(&mut self, skip: &Skip) {
        if !skip.reason.ends_earlier_import() {
            self.unread.insert(key::of(&skip.path));
        }
    }

    /// Puts what is new or changed in the inbox, and tells `report` what became of each document.
    pub(crate) fn deliver(
        mut self,
        inbox: &mut Inbox,
        now: Timestamp,
        report: &mut dyn FnMut(&SourceDocument, &[String], Delivery),
    ) -> Result<Findings, FileError> {
        let earlier = Earlier::read(inbox);
        // Without the list, each folder is recognised anew by its files.
        let mut aliases = Imports::aliases(&inbox.site).unwrap_or_default();
        let (recognised, copies) = self.recognise(&earlier, &aliases);
        aliases.extend(recognised.clone());
        let identities = self.identify(&earlier, &aliases, &copies);
        let present: HashSet<String> = identities.iter().filter_map(Identity::key).collect();
        let others = earlier
            .all()
            .filter(|(key, _)| !present.contains(*key))
            .map(|(key, it)| Other { key, name: &it.header.name, folder: &it.header.folder });
        let folders = folder_name::of_each(&self.files, others, self.home.as_deref());
        let gone = self.gone(&earlier, &aliases, &present);

        self.texts.rewind().map_err(not_held)?;
        for held in serde_json::Deserializer::from_reader(BufReader::new(self.texts)).into_iter() {
            let (at, document): (usize, SourceDocument) = held.map_err(|it| not_held(it.into()))?;
            let file = &self.files[at];
            let (projects, delivery) = match &identities[at] {
                Identity::Copy => (&[][..], Delivery::Copy),
                Identity::Document { origin } => {
                    let known = earlier.get(&key::of(origin));
                    // A page keeps its title, from whichever folder above it is imported.
                    let folder = known.map(|it| &it.header.folder).filter(|it| !it.is_empty());
                    let projects = file.projects_after(known);
                    let name = file.name_in(projects);
                    let version =
                        SourceDocument { origin: origin.clone(), name, ..document.clone() };
                    let folder = folder.unwrap_or(&folders[at]);
                    (projects, inbox.deliver_in(folder, projects, &version, now)?)
                }
            };
            report(&document, projects, delivery);
        }
        inbox.new_aliases = (!recognised.is_empty()).then_some(aliases);
        Ok(Findings { recognised, gone })
    }
}

fn not_held(error: io::Error) -> FileError {
    FileError::new("a temporary file", error)
}
