use std::sync::Arc;

use ziggurat_canon::Sha256;
use ziggurat_receipt::{
    Authorization, Decision, History, Inputs, NamedReceipt, Policy, SignedReceipt,
};
use ziggurat_state::{Pins, RememberedPin, SeenDecisions, SeenHistory, Site};
use ziggurat_vault::{ConfigError, Stamp, layout};

use super::{
    Receipts,
    file::{self, Unverified},
    receipt_stamp,
};
use crate::{Depth, Fault, Loader, folder_watch::FolderWatch};

/// How often the receipts are weighed again because they changed the policy or set the pin. Once
/// for each is enough, unless they keep changing meanwhile.
const MAX_REREADS: usize = 3;

/// Keeps the [`Receipts`] current. Each signature is verified once, when its file or the policy changes.
#[derive(Debug)]
pub(crate) struct ReceiptWatch {
    policy_file: Policy,
    policy_stamp: Option<Stamp>,
    pins: Pins,
    /// The policy that `receipts` were verified under, and whose vault's memory is loaded.
    assumed: Policy,
    receipts: FolderWatch<Arc<SignedReceipt>, Unverified>,
    uses_memory: bool,
    decisions: SeenDecisions,
    withdrawals: SeenHistory,
    /// What was verified and is not in the state folder yet. Until it is, every refresh fails, even
    /// if the receipts have been deleted.
    unsaved: Option<Unsaved>,
    current: Option<Arc<Receipts>>,
}

#[derive(Debug)]
struct Unsaved {
    decisions: Vec<Decision>,
    withdrawals: Vec<NamedReceipt>,
    /// The policy in force, if it has history.
    policy: Option<Sha256>,
}

impl ReceiptWatch {
    pub(crate) fn new(site: &Site) -> Result<Self, Fault> {
        Self::start(site, true)
    }

    /// A watch that neither reads nor writes the state folder.
    pub(crate) fn without_memory(site: &Site) -> Result<Self, Fault> {
        Self::start(site, false)
    }

    fn start(site: &Site, uses_memory: bool) -> Result<Self, Fault> {
        let policy_stamp = site.vault().stamp(layout::TRUST);
        let policy_file = site.vault().policy(&[])?;
        let pins = pins_for(site, &policy_file)?;
        let vault_id = policy_file.vault_id().filter(|_| uses_memory);
        Ok(Self {
            assumed: policy_file.clone(),
            policy_file,
            policy_stamp,
            pins,
            receipts: FolderWatch::new(layout::DECISIONS, receipt_stamp),
            uses_memory,
            decisions: SeenDecisions::load(site, vault_id)?,
            withdrawals: SeenHistory::load(site, vault_id)?,
            unsaved: None,
            current: None,
        })
    }

    /// The result may have an incomplete history, whose ledger authorizes nothing.
    pub(crate) fn refresh(
        &mut self,
        loader: &Loader,
        depth: Depth,
    ) -> Result<Arc<Receipts>, Fault> {
        let site = loader.site();
        self.save(site)?;
        let stamp = site.vault().stamp(layout::TRUST);
        if !Stamp::holds(self.policy_stamp, stamp) {
            let policy_file = site.vault().policy(&[])?;
            if policy_file != self.policy_file {
                (self.policy_file, self.current) = (policy_file, None);
            }
            self.policy_stamp = stamp;
        }
        // A person may have accepted another policy since the last refresh.
        let pins = pins_for(site, &self.policy_file)?;
        if pins != self.pins {
            (self.pins, self.current) = (pins, None);
        }
        for reread in 0..=MAX_REREADS {
            let load = |path: &str, _| file::read(loader, path, &self.assumed);
            if self.receipts.refresh(site.vault(), depth, load)? {
                self.current = None;
            }
            // Unusable state must not stop the weighing, or a new revocation would go unnoticed.
            let remembered = self.refresh_memory(site);
            if let Some(current) = &self.current {
                return remembered.map(|()| current.clone());
            }
            let history = History::weigh(self.inputs(site))?;
            if history.policy().fingerprint() != self.assumed.fingerprint() {
                self.assume(site, history.policy().clone())?;
                continue;
            }
            // A listing is not atomic: during a sync it can show a receipt, and miss the one before.
            let has_gap = !history.gaps().is_empty();
            if has_gap && reread == 0 && !self.receipts.is_listing_current(site.vault()) {
                continue;
            }
            let pin_holds = self.follow_pin(site, &history);
            if pin_holds != Ok(false) {
                return self.accept(site, history, remembered.and(pin_holds.map(drop)));
            }
        }
        Err(ConfigError::PinMismatch.into())
    }

    pub(crate) fn remember<'a>(
        &mut self,
        site: &Site,
        admits: impl Iterator<Item = &'a Authorization>,
    ) -> Result<(), Fault> {
        if self.decisions.record(site, admits.flat_map(Authorization::decisions).cloned())? {
            self.current = None;
        }
        Ok(())
    }

    fn refresh_memory(&mut self, site: &Site) -> Result<(), Fault> {
        if self.decisions.refresh(site)? {
            self.current = None;
        }
        if self.withdrawals.refresh(site)? {
            self.current = None;
        }
        Ok(())
    }

    fn inputs(&self, site: &Site) -> Inputs {
        let mut inputs = Inputs::new(self.policy_file.clone());
        (inputs.pins, inputs.floors) = (self.pins.fingerprints.clone(), site.floors().into());
        inputs.pins_follow_upgrade = self.pins.follow_upgrade;
        inputs.receipts.extend(self.receipts.files().filter_map(|(file, read)| {
            let receipt = read.as_ref().map_or_else(|it| it.receipt.as_ref(), Some)?.clone();
            Some(NamedReceipt { file: file.into(), receipt })
        }));
        inputs.remembered_decisions.extend(self.decisions.decisions().cloned());
        self.withdrawals.add_to(&mut inputs);
        inputs
    }

    /// Remembers the policy in force with this machine's pin, which a first use sets. Returns false
    /// if the pin is no longer the one that the history was weighed under, so it must be weighed again.
    fn follow_pin(&mut self, site: &Site, history: &History) -> Result<bool, Fault> {
        if !self.uses_memory || !site.uses_remembered_pin() {
            return Ok(true);
        }
        let used = std::mem::replace(&mut self.pins, RememberedPin::follow(site, history)?);
        Ok(self.pins == used)
    }

    /// Starts over with another policy, under which other receipts may verify.
    fn assume(&mut self, site: &Site, policy: Policy) -> Result<(), Fault> {
        let id = policy.vault_id().filter(|_| self.uses_memory);
        (self.decisions, self.withdrawals) =
            (SeenDecisions::load(site, id)?, SeenHistory::load(site, id)?);
        (self.assumed, self.receipts) =
            (policy, FolderWatch::new(layout::DECISIONS, receipt_stamp));
        Ok(())
    }

    /// Makes the history the current one, once all that it takes away is remembered.
    fn accept(
        &mut self,
        site: &Site,
        history: History,
        remembered: Result<(), Fault>,
    ) -> Result<Arc<Receipts>, Fault> {
        let policy = history.policy();
        self.unsaved = self.uses_memory.then(|| Unsaved {
            decisions: history.decisions_to_remember().collect(),
            withdrawals: history.to_remember(),
            policy: policy.has_history().then(|| policy.fingerprint()),
        });
        remembered?;
        self.save(site)?;
        if self.uses_memory {
            SeenDecisions::require_same_vault(site, policy.vault_id())?;
        }
        let unverified = self.receipts.files().filter_map(|(_, read)| read.as_ref().err());
        // A change that a key of an earlier or a later policy signed is no stray file.
        let is_stray = |it: &&Unverified| {
            it.receipt.as_ref().is_none_or(|receipt| !history.is_part_of_a_change(receipt))
        };
        let rejected = unverified.filter(is_stray).map(|it| it.rejected.clone()).collect();
        let receipts =
            Receipts { history: history.into(), rejected, stamps: self.receipts.stamps() };
        Ok(self.current.insert(receipts.into()).clone())
    }

    fn save(&mut self, site: &Site) -> Result<(), Fault> {
        if let Some(Unsaved { decisions, withdrawals, policy }) = &self.unsaved {
            self.decisions.record(site, decisions.iter().cloned())?;
            policy.iter().try_for_each(|it| self.withdrawals.record(site, withdrawals, *it))?;
            self.unsaved = None;
        }
        Ok(())
    }
}

/// The pins that hold for what `trust.yaml` says. Only a policy with history can be linked to a pin
/// by signed changes, so any other is refused at once.
fn pins_for(site: &Site, policy_file: &Policy) -> Result<Pins, Fault> {
    let pins = site.pins_in_force(policy_file.vault_id())?;
    let may_fit = pins.fingerprints.is_empty()
        || policy_file.has_history()
        || pins.fingerprints.contains(&policy_file.fingerprint());
    if may_fit { Ok(pins) } else { Err(ConfigError::PinMismatch.into()) }
}
