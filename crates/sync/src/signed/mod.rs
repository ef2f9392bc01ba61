//! Settling the vault with the main branch, which gets only what was signed.
//!
//! Each round compares the two afresh. If anything must arrive, it does, and the round ends. Only
//! a vault that has all of main sends, so what it sends never needs merging.

mod config;
mod evidence;
mod pages;
mod plan;
mod push;
mod receipts;
mod sides;
mod standing;

use ziggurat_canon::{Limit, VaultPath};
use ziggurat_git::{Oid, Refs, Repository};
use ziggurat_loader::Loader;
use ziggurat_state::SyncFolder;
use ziggurat_vault::{MirrorWriter, host};

use self::{
    plan::{Arrival, Plan, Planner, Source},
    receipts::Receipts,
    standing::Decided,
};
pub(crate) use self::{
    push::{PROPOSAL_BRANCHES, PROPOSED},
    receipts::{parse as parse_path, signature_of},
    sides::Sides,
};
use crate::{Error, Unsent, UnsentKind, notes, syncer::Run, waiting};

pub(crate) const REPOSITORY: &str = "main.git";
pub(crate) const BASE: &str = "base";
/// Enough for a dozen machines that push at the same moment.
const MAX_ROUNDS: usize = 40;
const DOWNLOAD: Limit = Limit::new(4 << 30, "its main branch");

impl Run<'_> {
    /// Returns the two sides as they are once nothing more can move.
    pub(crate) fn settle_main(&mut self, refs: &mut Refs) -> Result<Sides, Error> {
        let git = self.git.clone();
        let repository = git.repository(&self.folder.path().join(REPOSITORY), refs)?;
        let settled = self.run_rounds(&repository, refs);
        // A damaged repository would fail for ever, and all that it holds can be fetched again.
        if matches!(settled, Err(Error::Git(ziggurat_git::Error::Local(_)))) {
            repository.remove();
        }
        settled
    }

    fn run_rounds(&mut self, repository: &Repository<'_>, refs: &mut Refs) -> Result<Sides, Error> {
        let (mut base, mut writer) = (self.folder.kept(BASE), self.syncer.root.mirror_writer());
        let mut has_removed = false;
        for round in 0..MAX_ROUNDS {
            let main = fetch_main(repository, refs, &self.link.branch)?;
            let site = self.syncer.site.reopen()?;
            let sides =
                Sides::of(site.vault().clone(), repository, main.as_ref())?.compare(base)?;
            self.folder.keep(BASE, &sides.base)?;
            if round == 0 {
                // Before a decision removes them from the inbox.
                notes::remember_inbox(&site, &|path| sides.is_shared(path))?;
                self.orders.require_restorable(&sides)?;
                // No file can be judged under a policy that is not the pinned one.
                self.receive(
                    &sides,
                    config::restored_policy(&sides, self.orders).as_slice(),
                    &mut writer,
                )?;
            }
            let receipts = Receipts::read(&sides)?;
            receipts.receive(&site, &sides, &mut writer, &mut self.synced.received)?;
            let mut plan = self.plan(&sides, &receipts)?;
            has_removed |= plan.arrivals.iter().any(|it| it.from.is_none() && !is_in_inbox(&it.to));
            has_removed |=
                plan.departures.iter().any(|it| matches!(it.content, plan::Content::Removed));

            waiting::remember_received(&self.folder, plan.received.drain(..))?;
            if !self.receive(&sides, &plan.arrivals, &mut writer)? {
                self.has_received = !plan.has_foreign_policy;
                if !self.push(repository, refs, &sides, plan.departures)? {
                    self.synced
                        .problems
                        .extend(plan.has_foreign_policy.then_some(Error::ForeignPolicy));
                    self.unsent = plan.unsent;
                    // What was removed may have been erased, so no copy of it may stay.
                    if let Some(main) = main.filter(|_| has_removed || repository.is_fragmented()) {
                        repository.compact(&main)?;
                    }
                    return Ok(sides);
                }
            }
            base = sides.base;
        }
        Err(Error::Contended)
    }

    fn plan(&self, sides: &Sides, receipts: &Receipts) -> Result<Plan, Error> {
        let (loader, now) = (Loader::cached(&self.syncer.site.reopen()?), self.syncer.clock.now());
        let snapshot = loader.snapshot_for_repair()?;
        let planner = Planner {
            sides,
            snapshot: &snapshot,
            decided: Decided::new(snapshot.history(), now),
            orders: self.orders,
            is_reviewer: self.is_reviewer,
            asked: &waiting::asked(&self.folder)?,
            cited: Default::default(),
            plan: Plan::default(),
            now,
        };
        // While a receipt is missing no text can be judged, so only receipts move.
        let is_complete = snapshot.history().gaps().is_empty();
        let mut plan = if is_complete { planner.plan()? } else { Plan::default() };
        let (departures, unsigned) = receipts.to_send(&(&snapshot).into(), sides)?;
        plan.departures.extend(departures);
        let unsigned =
            unsigned.iter().map(|it| Unsent { path: it.to_string(), kind: UnsentKind::Unsigned });
        plan.unsent.extend(unsigned);
        Ok(plan)
    }

    /// Says whether the vault changed. One file that cannot be written holds up no other.
    fn receive(
        &mut self,
        sides: &Sides,
        arrivals: &[Arrival],
        writer: &mut MirrorWriter,
    ) -> Result<bool, Error> {
        let (mut has_changed, mut first_failure) = (false, None);
        for Arrival { to, seen, from, sets_aside } in arrivals {
            let bytes = match from {
                Some(Source::Main(path)) => sides.on_main(path)?,
                Some(Source::Vault(path)) => sides.here(path),
                None => None,
            };
            if from.is_some() && bytes.is_none() {
                continue;
            }
            if let Some((old, hash)) = sets_aside.then(|| sides.here(to)).flatten().zip(*seen) {
                let copy = self
                    .folder
                    .path()
                    .join(SyncFolder::SET_ASIDE)
                    .join(hash.short())
                    .join(to.name());
                host::write_private(&copy, &old)
                    .map_err(|it| ziggurat_vault::FileError::new(&copy, it))?;
                self.synced.set_aside.push(copy);
            }
            match writer.put(to, *seen, bytes.as_deref()) {
                Ok(was_written) => {
                    was_written.then(|| self.synced.received.count(to, bytes.as_deref()));
                    has_changed |= was_written;
                }
                Err(error) => first_failure = first_failure.or(Some(error)),
            }
        }
        self.synced.problems.extend(first_failure.filter(|_| !has_changed).map(Error::from));
        Ok(has_changed)
    }
}

/// The newest commit of the branch, with its files on this machine.
pub(crate) fn fetch_main(
    repository: &Repository<'_>,
    refs: &mut Refs,
    branch: &str,
) -> Result<Option<Oid>, Error> {
    let Some(commit) = refs.commits.get_mut(branch) else { return Ok(None) };
    if !repository.has(commit) {
        repository.fetch(&[branch], DOWNLOAD)?;
        repository.fetched(1)?.into_iter().for_each(|fetched| *commit = fetched);
    }
    Ok(Some(commit.clone()))
}

fn is_in_inbox(path: &VaultPath) -> bool {
    crate::kind::is_below(path.as_str(), ziggurat_vault::layout::INBOX)
}
