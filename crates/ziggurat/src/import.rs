//! Turning other tools' files into notes in the inbox.

use std::{ops::ControlFlow, path::Path};

use serde::Serialize;
use ziggurat_canon::{InboxPath, Step};
use ziggurat_import::{Delivery, Inbox, Item};
pub use ziggurat_import::{Importer, serve_conversion};

use crate::{Error, Result, Vault};

/// What an import did.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Imported {
    /// The new files in the inbox.
    pub written: Vec<InboxPath>,
    /// Everything that gave no new file.
    pub skipped: Vec<Skipped>,
    /// How many documents were read, new or not.
    #[serde(skip)]
    pub documents: usize,
    /// Why triage cannot offer these notes as one import, if it cannot.
    #[serde(skip)]
    pub not_recorded: Option<Error>,
}

/// A file, or an item in an export, that gave no new file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Its path or origin. Names come from outside: escape them before printing.
    pub path: String,
    /// The cause, and the fix if there is one.
    pub reason: String,
    /// Whether the person asked for it and did not get it.
    pub failed: bool,
}

impl Imported {
    /// Whether something could be read, and nothing failed. Finding nothing new is a success.
    pub fn is_success(&self) -> bool {
        self.documents > 0 && !self.skipped.iter().any(|skipped| skipped.failed)
    }

    /// What to do with the new files.
    pub fn next_step(&self) -> Option<Step> {
        (!self.written.is_empty()).then_some(Step::IngestAll)
    }
}

impl Vault {
    /// Writes what is new or changed in these files, folders and zips to the inbox. `progress` is
    /// called for each item. Give an [isolated](Importer::isolated) importer for strangers' files.
    ///
    /// # Errors
    ///
    /// Fails if the inbox cannot be written. A file that cannot be read is among the skipped.
    pub fn import(
        &self,
        importer: Importer,
        paths: &[impl AsRef<Path>],
        mut progress: impl FnMut(),
    ) -> Result<Imported> {
        let importer = importer.excluding(self.path().into());
        let inbox = Inbox::new(&self.site()?, self.root()?.inbox_writer());
        let mut imported = Imported::default();
        let mut stopped = None;
        let mut take = |item| {
            progress();
            // An inbox that cannot take one file will not take the next.
            stopped = imported.take(item, &inbox, self).err();
            if stopped.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let _ = paths.iter().try_for_each(|path| importer.read(path.as_ref(), &mut take));

        let named = paths.iter().map(|path| path.as_ref().display().to_string()).collect();
        imported.not_recorded = inbox.finish(named, self.now()).err().map(Error::from);
        if imported.documents == 0 && !imported.skipped.iter().any(|skipped| skipped.failed) {
            imported.skipped.extend(paths.iter().map(|path| Skipped {
                path: path.as_ref().display().to_string(),
                reason: "nothing in it could be imported".into(),
                failed: true,
            }));
        }
        stopped.map_or(Ok(imported), Err)
    }
}

impl Imported {
    fn take(&mut self, item: Item, inbox: &Inbox, vault: &Vault) -> Result<()> {
        match item {
            Item::Skip(skip) => {
                let (reason, failed) = (skip.reason.to_string(), skip.reason.is_failure());
                self.skipped.push(Skipped { path: skip.path, reason, failed });
            }
            Item::Document(document) => {
                self.documents += 1;
                match inbox.deliver(&document, vault.now())? {
                    Delivery::Written(path) => self.written.push(path),
                    Delivery::Unchanged => {
                        let reason = "already imported, and unchanged".into();
                        self.skipped.push(Skipped { path: document.origin, reason, failed: false });
                    }
                }
            }
        }
        Ok(())
    }
}
