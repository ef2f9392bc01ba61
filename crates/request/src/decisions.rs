//! The one path from what a reviewer has decided to the receipt and its line.

use std::collections::{BTreeMap, HashSet};

use uuid::Uuid;
use ziggurat_canon::{PagePath, Sha256, Timestamp, json};
use ziggurat_loader::KnownDecisions;
use ziggurat_receipt::{
    FilePath, v2,
    v3::{self, Entry},
};
use ziggurat_review::Erasure;
use ziggurat_state::Erased;
use ziggurat_vault::{Cause, FileError, layout};

use crate::{
    Candidate, RequestError, Signatory, SigningRequest,
    changes::{FileChanges, Move, SeenFile},
    dates::date_of,
    preconditions::ShownPage,
    signatory::require_history,
};

/// What one reviewer has decided, for one signature. Triage and every scripted job fill in one of
/// these, and [`Signatory::request`] works out the rest.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Decisions {
    /// The pages to admit, each examined for this reviewer's key. A draft is moved in.
    pub admitted: Vec<Candidate>,
    /// The pages to revoke, each with the reason.
    pub revoked_pages: BTreeMap<PagePath, String>,
    /// The hashes of the records to revoke, each with the reason.
    pub revoked_sources: BTreeMap<Sha256, String>,
    /// The texts of instruction files to admit.
    pub admitted_files: Vec<(FilePath, Sha256)>,
    /// The texts of instruction files to revoke, each with the reason. This outweighs an admit.
    pub revoked_files: BTreeMap<(FilePath, Sha256), String>,
    /// The hashes of the records, proposals and waiting texts to turn down, each with the reason.
    pub rejected: Vec<(Sha256, String)>,
    /// What to revoke and remove, so that some records are gone.
    pub erasure: Erasure,
}

impl Decisions {
    /// Whether nothing has been decided.
    pub fn is_empty(&self) -> bool {
        self.entries().is_empty()
    }

    fn entries(&self) -> Vec<Entry> {
        let erased = || Erased::REASON.to_owned();
        let (mut pages, mut sources) = (self.revoked_pages.clone(), self.revoked_sources.clone());
        let mut files = self.revoked_files.clone();
        pages.extend(self.erasure.pages.iter().map(|page| (page.clone(), erased())));
        sources.extend(self.erasure.revoked_hashes().into_iter().map(|hash| (hash, erased())));
        files.extend(self.erasure.instruction_files.iter().map(|file| (file.clone(), erased())));

        let admit = |it: &Candidate| {
            Entry::admit(&it.subject(), it.effect.replaces.iter().copied().collect())
        };
        let mut entries = Vec::from_iter(self.admitted.iter().map(admit));
        entries.extend(
            pages.into_iter().map(|(target_path, reason)| Entry::Revoke { target_path, reason }),
        );
        entries.extend(
            sources
                .into_iter()
                .map(|(body_sha256, reason)| Entry::RevokeSource { body_sha256, reason }),
        );
        let mut seen = HashSet::new();
        let admitted =
            self.admitted_files.iter().filter(|it| !files.contains_key(it) && seen.insert(*it));
        entries.extend(
            admitted
                .cloned()
                .map(|(path, content_sha256)| Entry::AdmitFile { path, content_sha256 }),
        );
        entries.extend(files.into_iter().map(|((path, content_sha256), reason)| {
            Entry::RevokeFile { path, content_sha256, reason }
        }));
        // A file's name holds its title, and the whole team can read a receipt for ever.
        entries.extend(self.rejected.iter().cloned().filter_map(|(sha256, reason)| {
            Some(Entry::Reject { path: format!("rejected/{sha256}").parse().ok()?, sha256, reason })
        }));
        entries
    }
}

impl Signatory {
    /// Saves the receipt outside the vault, and writes the line that signs it.
    ///
    /// The receipt is of version 3, and follows every `known` withdrawal. A vault without history
    /// can only revoke and renew, with a receipt of version 2.
    ///
    /// # Errors
    ///
    /// Fails if this key cannot make one of the decisions in this vault, if a page has two, or if
    /// the state folder cannot be written.
    pub fn request(
        &self,
        decisions: &Decisions,
        known: &KnownDecisions,
    ) -> Result<SigningRequest, RequestError> {
        let (vault_id, at) = self.require_signable(decisions, known)?;
        let (key, entries) = (&self.key, decisions.entries());
        let text = if known.policy().has_history() {
            json::pretty(&v3::Receipt::new(vault_id, key, at, known.heads(), entries))
        } else {
            json::pretty(&v2::Receipt::new(
                vault_id,
                key,
                at,
                entries.iter().filter_map(Entry::to_v2).collect(),
            ))
        };
        self.site.remove_old_requests(self.clock.now());
        self.save(&text, at, &self.file_changes(decisions)?)
    }

    /// Gives the receipt's vault and date. Ask it before anyone reads a page for the receipt.
    pub(crate) fn require_signable(
        &self,
        decisions: &Decisions,
        known: &KnownDecisions,
    ) -> Result<(Uuid, Timestamp), RequestError> {
        let (policy, entries, mut pages) = (known.policy(), decisions.entries(), HashSet::new());
        let is_renewing = decisions.admitted.iter().all(Candidate::is_unchanged);
        if !is_renewing || entries.iter().any(|entry| entry.to_v2().is_none()) {
            require_history(policy)?;
        }
        if entries.iter().any(|it| matches!(it, Entry::Admit { .. } | Entry::AdmitFile { .. })) {
            self.require_presence(policy)?;
        }
        if let Some(page) = entries.iter().filter_map(Entry::page).find(|page| !pages.insert(*page))
        {
            return Err(RequestError::Twice(page.clone()));
        }
        let vault_id = policy.vault_id().ok_or(RequestError::NoVaultId)?;
        Ok((vault_id, date_of(&entries, &self.site, known, self.clock.now())?))
    }

    fn file_changes(&self, decisions: &Decisions) -> Result<FileChanges, FileError> {
        // No two clones ever put a waiting draft in the same folder.
        let waiting = format!("{}/{:.12}", layout::WAITING, Uuid::new_v4().simple().to_string());
        let mut changes = FileChanges::default();
        for candidate in &decisions.admitted {
            let (mut moved, page) = (candidate.moved.clone(), candidate.text().page());
            let (from, copies) =
                (candidate.moved.as_ref().map(|it| &it.from), &candidate.effect.waiting_copies);
            if candidate.will_wait() {
                moved.take_if(|it| copies.contains(&it.from));
                if let Some(Move { file, .. }) = &mut moved {
                    let to = format!("{waiting}/{}", file.to.name());
                    file.to = to.parse().map_err(|_| FileError::new(&to, Cause::BadName))?;
                    file.replaces = None;
                }
            } else {
                changes.removals.extend(copies.iter().filter(|copy| Some(*copy) != from).cloned());
            }
            let in_place = || self.site.vault().path().join(page.path().as_str());
            changes.shown.push(ShownPage {
                path: page.path().clone(),
                digest: page.digest(),
                file: from.map_or_else(in_place, |draft| draft.path.clone()),
                concerns: candidate.concerns.clone(),
            });
            if let Some(Move { from, file }) = moved {
                changes.files.push(file);
                changes.removals.push(from);
            }
        }
        let erased = decisions.erasure.removed.iter();
        changes
            .removals
            .extend(erased.map(|it| SeenFile { path: it.path.clone(), sha256: Some(it.sha256) }));
        Ok(changes)
    }
}
