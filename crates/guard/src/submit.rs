//! Sends files to the reviewers, unless they may be private.

use serde::Serialize;
use ziggurat_canon::{Finding, InboxPath, Limit, slug};
use ziggurat_vault::{Cause, FileError, InboxWriter, layout};

use crate::{
    FileStanding, FileVerdict, Project, Report, Submission,
    privacy::{Privacy, Private},
    tree::text_of,
};

/// The largest file that a sync takes to the reviewers.
const NOTE: Limit = Limit::new(4 << 20, "a submission");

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
    /// project's own files are sent, and none that Git ignores or that was approved as personal.
    ///
    /// # Errors
    ///
    /// Fails if the inbox cannot be written.
    pub fn submit(&self, of: &Project, inbox: &InboxWriter) -> Result<Submitted, FileError> {
        let (mut result, mut privacy) = (Submitted::default(), Privacy::new(of));
        let is_open =
            |it: &&FileVerdict| !matches!(it.status, FileStanding::Signed | FileStanding::Approved);
        for verdict in self.files.iter().filter(is_open) {
            match screen(verdict, &mut privacy) {
                Ok(submission) => result.submitted.push(send(&submission, inbox)?),
                Err(finding) => result.withheld.push(finding),
            }
        }
        Ok(result)
    }
}

pub(crate) fn send(submission: &Submission, inbox: &InboxWriter) -> Result<InboxPath, FileError> {
    let (name, hash) = (slug(submission.path().as_str()), submission.id().short());
    let path = format!("{}/instruction-file-{name}-{hash}.md", layout::FILES_INBOX);
    let path = path.parse().map_err(|_| FileError::new(&path, Cause::BadName))?;
    match inbox.create(&path, submission.to_note().as_bytes()) {
        Err(error) if error.cause != Cause::Exists => Err(error),
        _ => Ok(path),
    }
}

/// The copy to send, or why none may go. The inbox goes into Git, where the whole team can read it.
pub(crate) fn screen(
    verdict: &FileVerdict,
    privacy: &mut Privacy<'_>,
) -> Result<Submission, Finding> {
    let withhold = |code, reason: &str| Finding::new(&verdict.path, code, reason);
    let file = match (verdict.status, &verdict.file) {
        (FileStanding::Revoked, _) | (_, None) => {
            return Err(withhold(
                "guard.revoked",
                "a reviewer revoked this text; change or remove it",
            ));
        }
        (FileStanding::Rejected, _) => {
            let why = verdict.detail.as_deref().unwrap_or("a reviewer erased it");
            return Err(withhold("guard.rejected", &format!("this text was rejected; {why}")));
        }
        (_, Some(file)) => file,
    };
    if !verdict.is_teams() && privacy.was_approved_as_own(file) {
        let reason = "you approved it as your own, so it stays here; it becomes the team's once Git tracks it and a reviewer has signed any file of this project";
        return Err(withhold("guard.personal", reason));
    }
    let submission =
        Submission::of(file).map_err(|it| withhold("guard.unreadable", &it.to_string()))?;
    for ((name, location), part) in
        file.file_names().iter().zip(file.locations()).zip(&submission.parts)
    {
        if let Err(private) = privacy.require_projects_own(&location) {
            let code = if private == Private::Outside { "guard.outside" } else { "guard.ignored" };
            let advice = "if the team needs it, have Git track it; if it is your own, keep it in your home folder";
            return Err(Finding::new(name, code, format!("{private}; {advice}")));
        }
        if privacy.is_stray(&location, file.location()) {
            let reason = "Git tracks its skill or plugin, but not this file; add or remove it, and submit again";
            return Err(Finding::new(name, "guard.personal", reason));
        }
        let secrets = text_of(name, &part.bytes).map(|text| ziggurat_inspect::secrets(&text));
        if let Some(secret) = secrets.iter().flatten().next() {
            let reason = format!("line {} seems to hold {}; take it out", secret.line, secret.kind);
            return Err(Finding::new(name, "guard.secret", reason));
        }
    }
    if !NOTE.allows(submission.to_note().len()) {
        let reason = format!("it is over {NOTE}; a reviewer can sign it in their own checkout");
        return Err(withhold("guard.too-large", &reason));
    }
    Ok(submission)
}
