//! One whole import: from the paths that a person names to notes in the inbox.

use std::{collections::BTreeMap, ops::ControlFlow, path::Path};

use serde::Serialize;
use ziggurat_canon::{Clock, InboxPath};
use ziggurat_cmdline::Step;
use ziggurat_state::StateError;
use ziggurat_vault::{FileError, host};

use crate::{
    Batch, Delivery, Gone, Importer, Inbox, Item, SourceDocument,
    audience::{self, Audience},
};

/// What an import did.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Imported {
    /// The new files in the inbox.
    pub written: Vec<InboxPath>,
    /// Everything that gave no new file.
    pub skipped: Vec<Skipped>,
    /// How many of the new files are for each project. The others are for all.
    pub projects: BTreeMap<String, usize>,
    /// What deserves a second look, a sentence each.
    pub warnings: Vec<String>,
    /// The sources of new files that are one person's own memory or instructions.
    pub personal: Vec<String>,
    /// The paths that were newly found to be earlier imports, each with the path that it had then.
    pub recognised: BTreeMap<String, String>,
    /// The pages and waiting notes whose source is now deleted, empty or excluded.
    pub orphans: Vec<Orphan>,
    /// How many documents were read, new or not.
    #[serde(skip)]
    pub documents: usize,
    /// Why triage cannot offer these notes as one import, if it cannot.
    #[serde(skip)]
    pub not_recorded: Option<StateError>,
    /// The files that were imported before, and are no longer sources.
    #[serde(skip)]
    pub gone: Vec<Gone>,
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

/// A page or a waiting note whose source is gone. Only a reviewer may withdraw it.
#[derive(Clone, Debug, Serialize)]
pub struct Orphan {
    /// The page, record or inbox file.
    pub path: String,
    /// The file that it was imported from. Names come from outside: escape them before printing.
    pub source: String,
    /// What withdraws it.
    #[serde(skip)]
    pub step: Step,
    /// That step, as a command.
    pub next: String,
}

impl Importer {
    /// Writes what is new or changed in these files, folders and zips to the inbox. If `projects`
    /// names any, every note is for those. `progress` is called for each item.
    ///
    /// # Errors
    ///
    /// Fails if the inbox cannot be written. A file that cannot be read is among the skipped.
    pub fn import(
        self,
        paths: &[impl AsRef<Path>],
        projects: &[String],
        mut inbox: Inbox,
        clock: &Clock,
        mut progress: impl FnMut(),
    ) -> Result<Imported, FileError> {
        let mut audience = Audience::new(projects);
        let mut importer = self.excluding(inbox.site.vault().path().into());
        importer.claude_homes = audience::claude_homes();
        let resolved = |path: &Path| Some(host::resolve(host::utf8(path).ok()?).ok()?.into());
        let roots: Vec<_> = paths.iter().filter_map(|path| resolved(path.as_ref())).collect();
        let home = host::home().and_then(|home| resolved(home.as_ref()));
        let mut batch = Batch::new(&roots, home.as_deref());
        let mut imported = Imported::default();

        let mut take = |item| -> Result<(), FileError> {
            progress();
            match item {
                Item::Skip(skip) => {
                    batch.note(&skip);
                    let (reason, failed) = (skip.reason.to_string(), skip.reason.is_failure());
                    imported.skipped.push(Skipped { path: skip.path, reason, failed });
                }
                Item::Document(mut document) => {
                    let projects = audience.settle(&mut document, &mut imported.warnings);
                    if !batch.hold(&projects, &document)? {
                        let delivery = inbox.deliver(&projects, &document, clock.now())?;
                        imported.count(&document, &projects, delivery);
                    }
                }
            }
            Ok(())
        };
        let mut stopped = None;
        let _ = paths.iter().try_for_each(|path| {
            importer.read(path.as_ref(), &mut |item| {
                // An inbox that cannot take one file will not take the next.
                stopped = take(item).err();
                if stopped.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
        });
        let findings = stopped.map_or(Ok(()), Err).and_then(|()| {
            let mut count =
                |it: &_, projects: &[_], delivery| imported.count(it, projects, delivery);
            batch.deliver(&mut inbox, clock.now(), &mut count)
        });

        let named = paths.iter().map(|path| path.as_ref().display().to_string()).collect();
        imported.not_recorded = inbox.finish(named, clock.now()).err();
        let findings = findings?;
        imported.recognised = findings.recognised.into_iter().collect();
        imported.gone = findings.gone;
        if imported.documents == 0 && !imported.skipped.iter().any(|skipped| skipped.failed) {
            imported.skipped.extend(paths.iter().map(|path| Skipped {
                path: path.as_ref().display().to_string(),
                reason: "nothing in it could be imported".into(),
                failed: true,
            }));
        }
        Ok(imported)
    }
}

impl Imported {
    /// Whether something could be read, and nothing failed. Finding nothing new is a success.
    pub fn is_success(&self) -> bool {
        self.documents > 0 && !self.skipped.iter().any(|skipped| skipped.failed)
    }

    /// What to do with the new files.
    pub fn next_step(&self) -> Option<Step> {
        (!self.written.is_empty()).then_some(Step::Triage)
    }

    fn count(&mut self, document: &SourceDocument, projects: &[String], delivery: Delivery) {
        self.documents += 1;
        let path = document.origin.clone();
        let reason = match delivery {
            Delivery::Written(file) => {
                self.written.push(file);
                projects.iter().for_each(|it| *self.projects.entry(it.clone()).or_default() += 1);
                self.personal.extend(
                    (document.is_personal && self.personal.last() != Some(&path)).then_some(path),
                );
                return;
            }
            Delivery::Unchanged => "already imported, and unchanged",
            Delivery::Copy => "already imported from another folder, with the same text",
            Delivery::Erased => "a reviewer erased or revoked this text; change or delete the file",
            Delivery::Outdated => {
                "older than the text that another machine imported; sync it, or edit it to import it again"
            }
        };
        self.skipped.push(Skipped { path, reason: reason.into(), failed: false });
    }
}
