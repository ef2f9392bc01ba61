use serde::Serialize;
use ziggurat_canon::{InboxPath, Sha256, slug};
use ziggurat_guard::{GuardedFile, Status, Submission, Verdict};
use ziggurat_vault::{Cause, FileError, layout};

use super::Guarded;
use crate::{Finding, Result, recall::project_of};

/// What was sent to the reviewers.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Submitted {
    /// The inbox file that holds each unsigned file.
    pub submitted: Vec<InboxPath>,
    /// The unsigned files that were not sent, each with the reason.
    pub withheld: Vec<Finding>,
}

impl Guarded<'_> {
    /// Puts a copy of each new or changed file into the inbox, for a reviewer to sign.
    ///
    /// # Errors
    ///
    /// Fails if the inbox cannot be written.
    pub fn submit(&self) -> Result<Submitted> {
        let (inbox, mut result) = (self.vault.root()?.inbox_writer(), Submitted::default());
        let project = camino::Utf8Path::from_path(self.project.top()).and_then(project_of);
        for verdict in self.report.unsigned() {
            let Some(file) = &verdict.file else { continue };
            if let Some((code, reason)) = self.reason_to_withhold(verdict, file) {
                result.withheld.push(Finding::new(&verdict.path, code, reason));
            } else if let Some(it) = Submission::of(file, project.as_deref().unwrap_or_default()) {
                let note = it.to_note();
                let (name, hash) = (slug(&verdict.path), Sha256::of(&note).short());
                let path = format!("{}/files/instruction-file-{name}-{hash}.md", layout::INBOX);
                let path = path.parse().map_err(|_| FileError::new(&path, Cause::BadName))?;
                match inbox.create(&path, note.as_bytes()) {
                    Err(error) if error.cause != Cause::Exists => return Err(error.into()),
                    _ => result.submitted.push(path),
                }
            }
        }
        Ok(result)
    }

    /// The inbox goes into Git. An unsigned file can import or link to any file on this machine,
    /// and must not be able to publish it that way.
    fn reason_to_withhold(
        &self,
        verdict: &Verdict,
        file: &GuardedFile,
    ) -> Option<(&'static str, String)> {
        let secrets = file.text().map(|text| ziggurat_inspect::secrets(&text)).unwrap_or_default();
        if let Some(problem) = &verdict.detail {
            Some(("guard.unreadable", problem.clone()))
        } else if verdict.status == Status::Revoked {
            Some(("guard.revoked", "a reviewer revoked this text; change or remove it".into()))
        } else if let Some(secret) = secrets.first() {
            let reason = format!("line {} seems to hold {}; take it out", secret.line, secret.kind);
            Some(("guard.secret", reason))
        } else if self.project.is_foreign(file) {
            let reason = "it is not Markdown and lies outside the project, so it may be private; \
                if agents need it, copy it into the project";
            Some(("guard.outside", reason.into()))
        } else {
            None
        }
    }
}
