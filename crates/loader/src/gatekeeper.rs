//! Choosing, for each request, between the checkpoint and a look at the receipts.

use std::sync::Arc;

use ziggurat_canon::Sha256;
use ziggurat_receipt::Authorization;
use ziggurat_state::{RevokedRecords, Site};

use crate::{
    Depth, Fault, Gate, Loader, Survey, VaultSnapshot,
    checkpoint::{Checkpoint, CheckpointKey},
    facts::FactFinder,
    gate::Source,
    proposals::ProposalWatch,
    receipts::ReceiptWatch,
};

/// With at most this many receipts and proposals, reading them all is as quick as a checkpoint.
const SMALL_VAULT: usize = 64;
/// Asking for the stamps of this many receipts takes several milliseconds.
const MOST_CHECKED_IN_A_HURRY: usize = 2_048;

/// Makes a [`Gate`] for each request: from the saved checkpoint while that is up to date, and
/// otherwise from all the receipts, after which it saves a new checkpoint.
#[derive(Debug, Default)]
pub struct Gatekeeper {
    receipts: Option<ReceiptWatch>,
    proposals: ProposalWatch,
    last_scan: LastScan,
    checkpoint: Option<Arc<Checkpoint>>,
    is_in_a_hurry: bool,
    /// What the last attempt to save was made from, so that a failure is not repeated.
    last_saved: Option<(CheckpointKey, Option<Sha256>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum LastScan {
    /// There was none since the last build, so the next must be full.
    #[default]
    Outdated,
    /// The next must be full too. Until one succeeds, no checkpoint is used, as the receipts may
    /// hold a revocation that could not be saved.
    Failed,
    /// It checked only the folders' stamps.
    Folders,
    /// It checked every file.
    Full,
}

impl Gatekeeper {
    /// For a process that starts anew for each prompt. Among more than 2,048 receipts, it leaves it
    /// to other processes to notice one that was rewritten in place.
    pub fn hurry(&mut self) {
        self.is_in_a_hurry = true;
    }

    /// Tells it that a build has run. It then takes that build's checkpoint, or else looks at
    /// every file, so that one which was rewritten in place is noticed.
    pub fn look_again(&mut self) {
        (self.checkpoint, self.last_saved) = (None, None);
        if self.last_scan != LastScan::Failed {
            self.last_scan = LastScan::Outdated;
        }
    }

    /// The vault as it is now. `index` is the fingerprint of the index that the request reads, if
    /// it reads one. With [`Depth::Files`], every receipt is looked at.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, other than a malformed proposal, which admits no page.
    pub fn gate(
        &mut self,
        loader: &Loader,
        depth: Depth,
        index: Option<Sha256>,
    ) -> Result<Gate, Fault> {
        let (site, held) = (loader.site(), self.checkpoint.take());
        if depth == Depth::Files {
            self.last_saved = None;
        } else if self.last_scan != LastScan::Failed {
            let most_checked =
                if self.is_in_a_hurry { MOST_CHECKED_IN_A_HURRY } else { usize::MAX };
            let saved = || Checkpoint::open(site, index, most_checked).map(Arc::new);
            self.checkpoint = held.filter(|it| it.holds(site, index)).or_else(saved);
        }
        if let Some(checkpoint) = &self.checkpoint {
            return Ok(Gate(Source::Saved(checkpoint.clone(), FactFinder::new(loader))));
        }
        let gate = self.whole_gate(loader, depth)?;
        gate.snapshot().inspect(|snapshot| self.save_checkpoint(snapshot, index));
        Ok(gate)
    }

    /// Like [`gate`](Self::gate), for a request that needs [all decisions and proposals](Gate::snapshot).
    ///
    /// # Errors
    ///
    /// As for `gate`.
    pub fn whole_gate(&mut self, loader: &Loader, depth: Depth) -> Result<Gate, Fault> {
        let snapshot = self.snapshot(loader, depth)?;
        Ok(Gate(match self.last_scan {
            LastScan::Full => Source::FullScan(snapshot),
            _ => Source::Reused(snapshot),
        }))
    }

    /// Takes up every change to the policy, the receipts, the remembered decisions and the proposals.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, and succeeds again once that is fixed.
    pub fn snapshot(&mut self, loader: &Loader, depth: Depth) -> Result<VaultSnapshot, Fault> {
        let (depth, scan) = match (self.last_scan, depth) {
            (LastScan::Folders | LastScan::Full, Depth::Folder) => (depth, LastScan::Folders),
            _ => (Depth::Files, LastScan::Full),
        };
        let receipts = self.receipts(loader.site()).and_then(|it| it.refresh(loader, depth));
        let snapshot = receipts.and_then(|receipts| {
            receipts.history.require_complete()?;
            VaultSnapshot::new(loader, receipts, &mut self.proposals, depth)
        });
        self.last_scan = if snapshot.is_ok() { scan } else { LastScan::Failed };
        if !snapshot.as_ref().is_ok_and(|it| it.malformed_proposals().is_empty()) {
            // The cause may be a file that was rewritten in place, which no folder's stamp shows.
            Checkpoint::discard(loader.site());
        }
        snapshot
    }

    /// Remembers the admits behind pages that are served, so that no older version can come back.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn remember<'a>(
        &mut self,
        gate: &Gate,
        admits: impl Iterator<Item = &'a Authorization>,
    ) -> Result<(), Fault> {
        // A checkpoint admits only what is remembered already.
        let Some(site) = gate.snapshot().map(VaultSnapshot::site) else { return Ok(()) };
        self.receipts(site)?.remember(site, admits)
    }

    /// Remembers all that a build has seen, and saves a checkpoint to go with its `index`. The
    /// survey's snapshot must come from this gatekeeper.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn remember_build(&mut self, survey: &Survey, index: Sha256) -> Result<(), Fault> {
        let (site, ledger) = (survey.snapshot.site(), survey.snapshot.ledger());
        self.receipts(site)?.remember(site, survey.pages().filter_map(|(.., signed)| signed))?;

        // A version 1 receipt names its sources only by path, so remember where revoked ones stood.
        let pages = survey
            .rejected
            .iter()
            .filter(|it| it.authorization.iter().any(Authorization::rests_on_v1));
        let revoked =
            pages.flat_map(|it| &it.lineage).filter(|it| ledger.is_source_revoked(&it.body_sha256));
        RevokedRecords::add(site, revoked.map(|it| (&it.path, it.body_sha256)))?;

        self.save_checkpoint(&survey.snapshot, Some(index));
        Ok(())
    }

    /// Where none can be saved the old one is discarded, as it would not show a file that was
    /// rewritten in place. If a file changed a moment ago, a later request saves one instead.
    fn save_checkpoint(&mut self, earlier: &VaultSnapshot, index: Option<Sha256>) {
        let (site, ledger) = (earlier.site(), earlier.ledger());
        let is_large = ledger.receipts().count() + earlier.proposals().len() > SMALL_VAULT;
        let Some(key) = is_large.then(|| CheckpointKey::now(site, ledger.policy())).flatten()
        else {
            return Checkpoint::discard(site);
        };
        let attempt = Some((key.clone(), index));
        if self.last_saved == attempt {
            return;
        }
        // The key comes first, so that a change during the refresh makes the checkpoint out of date.
        // A checkpoint must not undo what a build noticed, so it rests on a look at every file.
        let depth = if self.last_scan == LastScan::Full { Depth::Folder } else { Depth::Files };
        let snapshot = self.snapshot(earlier.loader(), depth);
        let is_settled = |it: &VaultSnapshot| {
            CheckpointKey::now(site, it.ledger().policy()).as_ref() == Some(&key)
        };
        let saved =
            snapshot.ok().filter(is_settled).and_then(|it| Checkpoint::save(&it, key, index));
        saved.unwrap_or_else(|| Checkpoint::discard(site));
        self.last_saved = attempt;
    }

    fn receipts(&mut self, site: &Site) -> Result<&mut ReceiptWatch, Fault> {
        match &mut self.receipts {
            Some(watch) => Ok(watch),
            unset => Ok(unset.insert(ReceiptWatch::new(site)?)),
        }
    }
}
