//! Giving main what it lacks, or a branch for a pull request if main is protected.

use serde::{Deserialize, Serialize};
use ziggurat_canon::Sha256;
use ziggurat_git::{Error as GitError, Oid, Refs, Repository};

use super::{
    plan::{Content, Departure},
    sides::Sides,
};
use crate::{Error, Moved, kind::limit_of, syncer::Run};

pub(crate) const PROPOSED: &str = "proposed";
/// One machine's branch for pull requests ends in its ID.
pub(crate) const PROPOSAL_BRANCHES: &str = "refs/heads/ziggurat-signed/";

/// What this machine last put on its branch for pull requests.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Proposed {
    changes: Option<Sha256>,
    commit: String,
}

impl Run<'_> {
    /// Says whether main has moved, by this push or by another's, so that a further round is needed.
    pub(super) fn push(
        &mut self,
        repository: &Repository<'_>,
        refs: &mut Refs,
        sides: &Sides,
        departures: Vec<Departure>,
    ) -> Result<bool, Error> {
        if departures.is_empty() || !self.link.sends {
            return Ok(false);
        }
        let (main, branch) =
            (self.link.branch.clone(), format!("{PROPOSAL_BRANCHES}{}", self.link.machine));
        let parent = refs.commits.get(&main).cloned();
        let changes = Some(Sha256::of(format!("{parent:?} {departures:?}")));
        let proposed = |commit: &Oid| Proposed { changes, commit: commit.to_string() };
        let is_proposed =
            refs.commits.get(&branch).is_some_and(|it| proposed(it) == self.folder.kept(PROPOSED));

        let (commit, sent) = self.commit(repository, parent.as_ref(), &departures)?;
        // A push also fails while another one holds the branch's lock, so a refusal is tried twice.
        let mut refusal = None;
        for _ in 0..2 {
            match repository.push(&commit, &main) {
                Ok(()) => {
                    let is_lost = |it: &&Departure| sides.is_gone_from_main(&it.to);
                    self.synced.put_back += departures.iter().filter(is_lost).count();
                    self.synced.sent = sent;
                    refs.commits.insert(main, commit);
                    return Ok(true);
                }
                Err(error @ GitError::Refused(_)) => refusal = Some(error),
                Err(error) => {
                    self.synced.problems.push(error.into());
                    return Ok(false);
                }
            }
            *refs = self.list_refs()?;
            if refs.commits.get(&main) != parent.as_ref() {
                return Ok(true);
            }
        }
        // A teammate has nothing for main but repairs, and twelve requests for those help nobody.
        if !self.is_reviewer {
            return Ok(false);
        }
        if !is_proposed {
            if repository.push_over(&commit, &branch).is_err() {
                self.synced.problems.extend(refusal.map(Error::from));
                return Ok(false);
            }
            self.folder.keep(PROPOSED, &proposed(&commit))?;
        }
        self.synced.pull_request = Some(branch.trim_start_matches("refs/heads/").into());
        Ok(false)
    }

    /// Returns the commit, with all that this run will have sent once it is pushed.
    fn commit(
        &self,
        repository: &Repository<'_>,
        parent: Option<&Oid>,
        departures: &[Departure],
    ) -> Result<(Oid, Moved), Error> {
        let (vault, mut sent) = (self.syncer.site.vault().reopen()?, self.synced.sent);
        let changes = departures.iter().filter_map(|Departure { to, content }| {
            let bytes = match content {
                Content::File(path, judged) => {
                    let bytes = vault.read(path, limit_of(path)).ok()?.bytes;
                    Some(Some(bytes).filter(|it| Sha256::of(it) == *judged)?)
                }
                Content::Fixed(text) => Some(text.as_bytes().into()),
                Content::Removed => None,
            };
            sent.count(to, bytes.as_deref());
            Some((to.clone(), bytes))
        });
        let commit = repository.commit(parent, self.author(), "Sync what was signed", changes)?;
        Ok((commit, sent))
    }
}
