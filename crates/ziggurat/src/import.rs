//! Turning other tools' files into notes in the inbox.

use std::{collections::HashMap, path::Path};

use ziggurat_checkout::projects_of;
use ziggurat_import::{Gone, Inbox};
pub use ziggurat_import::{Imported, Importer, Orphan, Skipped, serve_conversion};
use ziggurat_review::{Advisor, Queue};

use crate::{Result, Step, Vault};

impl Vault {
    /// Writes what is new or changed in these files, folders and zips to the inbox. `progress` is
    /// called for each item. Give an [isolated](Importer::isolated) importer for strangers' files.
    ///
    /// An agent's memory or instruction file is for the project that it was written in.
    ///
    /// # Errors
    ///
    /// Fails if the inbox cannot be written. A file that cannot be read is among the skipped.
    pub fn import(
        &self,
        importer: Importer,
        paths: &[impl AsRef<Path>],
        progress: impl FnMut(),
    ) -> Result<Imported> {
        self.import_for(&[], importer, paths, progress)
    }

    /// Like [`import`](Self::import). If `projects` names any, every note is for those.
    ///
    /// # Errors
    ///
    /// As for `import`.
    pub fn import_for(
        &self,
        projects: &[String],
        importer: Importer,
        paths: &[impl AsRef<Path>],
        progress: impl FnMut(),
    ) -> Result<Imported> {
        let loader = self.loader()?;
        // If the policy cannot be read now, an erased text is kept off the queue later.
        let revoked =
            loader.known_decisions().map(|it| it.revoked_sources().clone()).unwrap_or_default();
        let inbox =
            Inbox::new(loader.site(), loader.catalog(), revoked, self.root()?.inbox_writer());
        let unknown_projects = self.unknown_projects(projects);
        let mut imported = importer.import(paths, projects, inbox, &self.clock, progress)?;
        imported.warnings.splice(..0, unknown_projects);
        match self.orphans(&imported.gone) {
            Ok(orphans) => imported.orphans = orphans,
            Err(error) => imported.warnings.push(format!(
                "Some files that were imported before are gone, and their pages cannot be named: {error}"
            )),
        }
        Ok(imported)
    }

    /// An import does not need a vault that can be served, so a broken one only costs the warning.
    fn unknown_projects(&self, names: &[String]) -> Vec<String> {
        let survey = (!names.is_empty()).then(|| self.survey().ok()).flatten();
        let advisor = survey.as_ref().and_then(|survey| Advisor::new(survey).ok());
        advisor.map_or(Vec::new(), |it| it.unknown_projects(names, &projects_of(".".into()), &[]))
    }

    fn orphans(&self, gone: &[Gone]) -> Result<Vec<Orphan>> {
        if gone.is_empty() {
            return Ok(Vec::new());
        }
        let (survey, commands) = (self.survey()?, self.short_command_line());
        let sources: HashMap<_, _> = gone.iter().map(|it| (it.document, &it.path)).collect();
        let in_inbox = gone.iter().flat_map(|it| {
            it.in_inbox.iter().map(|file| (file.to_string(), &it.path, Step::Triage))
        });
        let all = Queue::new(&survey)?.orphans(&sources).into_iter().chain(in_inbox);
        Ok(all
            .map(|(path, source, step)| Orphan {
                path,
                source: source.clone(),
                next: commands.render(&step),
                step,
            })
            .collect())
    }
}
