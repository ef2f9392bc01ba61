//! Whom each imported file is for.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_checkout::{is_home, project_checkout, project_of};
use ziggurat_vault::host;

use crate::{SourceDocument, Workplace};

pub(crate) struct Audience<'a> {
    named: &'a [String],
    /// What was found for each client's folder that was met.
    found: HashMap<PathBuf, Readers>,
    /// Where this person's own instruction files really are. Many keep them among their dotfiles.
    own_files: Vec<Utf8PathBuf>,
}

enum Readers {
    Everyone,
    OnePerson,
    Project(String),
}

impl<'a> Audience<'a> {
    pub(crate) fn new(named: &'a [String]) -> Self {
        let in_home =
            [".gemini/GEMINI.md", ".codex/AGENTS.md"].map(|it| Some(host::home()?.join(it)));
        let of_claude =
            claude_homes().into_iter().flat_map(|it| Utf8PathBuf::try_from(it.join("CLAUDE.md")));
        let own_files =
            in_home.into_iter().flatten().chain(of_claude).flat_map(host::resolve).collect();
        Self { named, found: HashMap::new(), own_files }
    }

    /// The document's projects. It is marked as personal if it is in a person's own settings.
    pub(crate) fn settle(
        &mut self,
        document: &mut SourceDocument,
        warnings: &mut Vec<String>,
    ) -> Vec<String> {
        document.is_personal |= self.own_files.iter().any(|file| *file == document.origin);
        let Some(owner) = Workplace::owner_of(document.origin.as_ref()) else {
            return self.named.to_vec();
        };
        let warnings = self.named.is_empty().then_some(warnings);
        let readers = self.found.entry(owner.into()).or_insert_with(|| readers_of(owner, warnings));
        document.is_personal |= matches!(readers, Readers::OnePerson);
        match readers {
            Readers::Project(name) if self.named.is_empty() => vec![name.clone()],
            _ => self.named.to_vec(),
        }
    }
}

/// The folders that Claude Code may be using on this machine.
pub(crate) fn claude_homes() -> Vec<PathBuf> {
    let usual = host::home().map(|home| home.join(".claude").into());
    host::variable("CLAUDE_CONFIG_DIR").map(PathBuf::from).into_iter().chain(usual).collect()
}

fn readers_of(owner: &Path, warnings: Option<&mut Vec<String>>) -> Readers {
    match Workplace::at(owner) {
        Workplace::Folder(folder) => match Utf8Path::from_path(&folder) {
            Some(folder) if project_checkout(folder).is_some() => {
                project_of(folder).map_or(Readers::Everyone, Readers::Project)
            }
            folder if Workplace::is_client_folder(owner) || folder.is_some_and(is_home) => {
                Readers::OnePerson
            }
            _ => Readers::Everyone,
        },
        // A memory of an unknown project must not become everyone's.
        Workplace::Memory { name, folder } => {
            let project = folder.as_deref().and_then(Utf8Path::from_path).and_then(project_of);
            if let (None, Some(warnings)) = (&project, warnings) {
                warnings.push(format!(
                    "The project of the memories in “{name}” was not found, so they keep that name. Agents get them once a reviewer sets their project."
                ));
            }
            Readers::Project(project.unwrap_or(name))
        }
    }
}
