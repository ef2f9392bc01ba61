use serde::Serialize;
use ziggurat_canon::{Finding, InboxPath, Sha256, slug};
use ziggurat_checkout::project_of;
use ziggurat_vault::{Cause, FileError, InboxWriter, layout};

use crate::{
    FileStanding, FileVerdict, GuardedFile, Ownership, Private, Project, Report, Submission,
};

/// What was sent to the reviewers.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Submitted {
    /// The inbox file that holds each unsigned file.
    pub submitted: Vec<InboxPath>,
    /// The unsigned files that were not sent, each with the reason.
    pub withheld: Vec<Finding>,
}

impl Report {
    /// Puts a copy of each new or changed file into the inbox, for a reviewer to sign. Only the
    /// project's own files are sent, and none that Git ignores.
    ///
    /// # Errors
    ///
    /// Fails if the inbox cannot be written.
    pub fn submit(&self, of: &Project, inbox: &InboxWriter) -> Result<Submitted, FileError> {
        let mut result = Submitted::default();
        let project = camino::Utf8Path::from_path(of.top()).and_then(project_of);
        let mut ownership = Ownership::new(of);
        for verdict in self.unsigned() {
            let Some(file) = &verdict.file else { continue };
            if let Some((code, reason)) = reason_to_withhold(verdict, file, &mut ownership) {
                result.withheld.push(Finding::new(&verdict.path, code, reason));
            } else if let Some(it) = Submission::of(file, project.as_deref().unwrap_or_default()) {
                let note = it.to_note();
                let (name, hash) = (slug(&verdict.path), Sha256::of(&note).short());
                let path = format!("{}/instruction-file-{name}-{hash}.md", layout::FILES_INBOX);
                let path = path.parse().map_err(|_| FileError::new(&path, Cause::BadName))?;
                match inbox.create(&path, note.as_bytes()) {
                    Err(error) if error.cause != Cause::Exists => return Err(error),
                    _ => result.submitted.push(path),
                }
            }
        }
        Ok(result)
    }
}

/// The inbox goes into Git, where the whole team can read it.
fn reason_to_withhold(
    verdict: &FileVerdict,
    file: &GuardedFile,
    ownership: &mut Ownership<'_>,
) -> Option<(&'static str, String)> {
    if let Some(problem) = &verdict.detail {
        return Some(("guard.unreadable", problem.clone()));
    }
    if verdict.status == FileStanding::Revoked {
        return Some(("guard.revoked", "a reviewer revoked this text; change or remove it".into()));
    }
    if let Err(private) = ownership.require_projects_own(file) {
        let code = if private == Private::Outside { "guard.outside" } else { "guard.ignored" };
        let advice = "if the team needs it, put it among the project's files, and otherwise remove \
            it or have a reviewer sign it on this machine";
        return Some((code, format!("{private}; {advice}")));
    }
    let text = file.text()?;
    let secret = ziggurat_inspect::secrets(&text).into_iter().next()?;
    let reason = format!("line {} seems to hold {}; take it out", secret.line, secret.kind);
    Some(("guard.secret", reason))
}
