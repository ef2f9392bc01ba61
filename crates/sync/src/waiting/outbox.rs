//! Pushing this machine's own ref.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use ziggurat_canon::{Sha256, Timestamp, json};
use ziggurat_git::{Error as GitError, Refs};
use ziggurat_loader::Survey;
use ziggurat_state::{Link, Period};

use super::{
    FILE, REF_FOLDERS, REPOSITORY,
    machines::{REPORT, Report},
};
use crate::{
    Error,
    signed::{Sides, parse_path},
    syncer::Run,
};

pub(crate) const SENT: &str = "sent";
/// A ref that has nothing new is pushed again after this long, to say that its machine still syncs.
const HEARTBEAT: Period = Period(60 * 60);

/// What this machine last pushed to its ref.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sent {
    commit: String,
    content: Option<Sha256>,
    at: Option<Timestamp>,
    ids: BTreeSet<Sha256>,
}

impl Sent {
    /// Whether the remote still has it, and it is recent.
    pub(crate) fn is_in_place(&self, link: &Link, refs: &Refs, now: Timestamp) -> bool {
        let mut own = own_refs(link).into_iter().filter_map(|name| refs.commits.get(&name));
        own.next().is_some_and(|commit| commit.as_str() == self.commit)
            && self.at.is_some_and(|at| Period::since(at, now) < HEARTBEAT && !at.is_future(now))
    }
}

impl Run<'_> {
    pub(crate) fn send_waiting(
        &mut self,
        survey: &Survey,
        sides: &Sides,
        refs: &Refs,
    ) -> Result<(), Error> {
        let outbox = self.gather(survey, sides)?;
        if !self.link.sends {
            return Ok(());
        }
        let now = self.syncer.clock.now();
        let mut report = Report::new(&self.link.name, self.counts.clone(), now);
        while !FILE.allows(json::compact(&report).len()) && report.counts.0.pop_first().is_some() {}
        let files = outbox.files.iter().flat_map(|(path, bytes)| [path.as_str().as_bytes(), bytes]);
        let said = json::compact(&(&report.name, &report.version, &report.counts));
        let content = Some(Sha256::of_parts(files.chain([said.as_bytes()])));
        let before: Sent = self.folder.kept(SENT);
        if before.content == content && before.is_in_place(&self.link, refs, now) {
            return Ok(());
        }

        let repository = self.git.repository(&self.folder.path().join(REPOSITORY), refs)?;
        let report = (parse_path(REPORT.into())?, json::compact(&report).into_bytes());
        let changes =
            outbox.files.into_iter().chain([report]).map(|(path, bytes)| (path, Some(bytes)));
        let commit =
            repository.commit(None, self.author(), "What waits for a reviewer", changes)?;
        let [hidden, branch] = own_refs(&self.link);
        let pushed = repository.push_over(&commit, &hidden);
        // A branch that is there already must not keep what was decided since.
        if matches!(pushed, Err(GitError::Refused(_))) || refs.commits.contains_key(&branch) {
            repository.push_over(&commit, &branch)?;
        } else {
            pushed?;
        }
        self.synced.sent.notes += outbox.ids.difference(&before.ids).count();
        let sent = Sent { commit: commit.to_string(), content, at: Some(now), ids: outbox.ids };
        Ok(self.folder.keep(SENT, &sent)?)
    }
}

fn own_refs(link: &Link) -> [String; 2] {
    REF_FOLDERS.map(|folder| format!("{folder}{}", link.machine))
}

pub(crate) fn is_own_ref(name: &str, link: &Link) -> bool {
    own_refs(link).iter().any(|own| own == name)
}
