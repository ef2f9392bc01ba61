//! What this machine remembers of a vault with history: whole withdrawals, and the policies that
//! it has accepted.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use ziggurat_canon::{PagePath, Sha256, Version};
use ziggurat_receipt::{Inputs, NamedReceipt, SignedReceipt};

use crate::{Site, StateError, batches::Batches, seen::memory_path};

pub(crate) const FOLDER: &str = "history";

/// The withdrawals and policies that this machine has seen in one vault.
#[derive(Debug)]
pub struct SeenHistory {
    /// Nothing for a vault with no `vault_id`.
    batches: Option<Batches>,
    known: Known,
}

#[derive(Clone, Debug, Default)]
struct Known {
    /// By the hashes of the receipt and its signature, since only one signature may show a touch.
    receipts: BTreeMap<(Sha256, Sha256), NamedReceipt>,
    policies: BTreeSet<Sha256>,
    forgotten_replacements: BTreeSet<(Sha256, PagePath)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Batch {
    schema_version: Version<1>,
    receipts: Vec<Stored>,
    policies: BTreeSet<Sha256>,
    forgotten_replacements: BTreeSet<(Sha256, PagePath)>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Encoded", into = "Encoded")]
struct Stored(NamedReceipt);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Encoded {
    file: String,
    receipt: String,
    signature: String,
}

impl SeenHistory {
    /// Loads what is remembered of the vault with this ID.
    ///
    /// # Errors
    ///
    /// Fails if the state folder is unusable or damaged.
    pub fn load(site: &Site, vault_id: Option<Uuid>) -> Result<Self, StateError> {
        let mut memory = Self {
            batches: memory_path(site, vault_id)?.map(|path| Batches::at(path.join(FOLDER))),
            known: Known::default(),
        };
        memory.refresh(site)?;
        if memory.batches.as_ref().is_some_and(Batches::are_many) {
            // If they cannot be merged, they are only slower to read.
            let _ = memory.rewrite(site, |_| ());
        }
        Ok(memory)
    }

    /// Takes up what other processes recorded or forgot, and says whether there was any.
    ///
    /// # Errors
    ///
    /// Fails if the state folder is unreadable or damaged.
    pub fn refresh(&mut self, site: &Site) -> Result<bool, StateError> {
        let Some(batches) = &mut self.batches else { return Ok(false) };
        let Some(update) = batches.refresh::<Batch>(site)? else { return Ok(false) };
        if update.starts_over {
            self.known = Known::default();
        }
        update.batches.into_iter().for_each(|batch| self.known.add(batch));
        Ok(true)
    }

    /// Adds all that is remembered to what a history is weighed from.
    pub fn add_to(&self, inputs: &mut Inputs) {
        inputs.remembered.extend(self.known.receipts.values().cloned());
        inputs.accepted.extend(&self.known.policies);
        inputs.forgotten_replacements.extend(self.known.forgotten_replacements.iter().cloned());
    }

    /// Makes sure that these receipts of the vault, and the policy in force, are on disk.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn record(
        &mut self,
        site: &Site,
        receipts: &[NamedReceipt],
        policy: Sha256,
    ) -> Result<(), StateError> {
        // A receipt that is back in the vault has been seen again, with all that it decides.
        let is_back =
            |(hash, _): &(Sha256, _)| receipts.iter().any(|it| it.receipt.hash() == *hash);
        if self.known.forgotten_replacements.iter().any(is_back) {
            self.rewrite(site, |known| known.forgotten_replacements.retain(|it| !is_back(it)))?;
        }

        let mut new = Known::default();
        let keyed = receipts.iter().map(|named| (key_of(named), named.clone()));
        new.receipts.extend(keyed.filter(|(key, _)| !self.known.receipts.contains_key(key)));
        new.policies.extend((!self.known.policies.contains(&policy)).then_some(policy));
        if new.receipts.is_empty() && new.policies.is_empty() {
            return Ok(());
        }
        let batch = Batch::from(new);
        self.batches.iter_mut().try_for_each(|batches| batches.add(site, &batch))?;
        self.known.add(batch);
        Ok(())
    }

    /// Forgets the chosen receipts, and that their policies were accepted. Returns their number.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn forget(
        &mut self,
        site: &Site,
        is_chosen: impl Fn(&SignedReceipt) -> bool,
    ) -> Result<usize, StateError> {
        let count = self.known.receipts.values().filter(|it| is_chosen(&it.receipt)).count();
        if count > 0 {
            self.rewrite(site, |known| {
                for (_, gone) in known.receipts.extract_if(.., |_, it| is_chosen(&it.receipt)) {
                    gone.receipt
                        .successions()
                        .for_each(|it| _ = known.policies.remove(&it.to_fingerprint));
                }
            })?;
        }
        Ok(count)
    }

    /// Forgets that these receipts replace the text of this page, and keeps the rest of them.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn forget_replacements(
        &mut self,
        site: &Site,
        receipts: &[Sha256],
        page: &PagePath,
    ) -> Result<(), StateError> {
        if receipts.is_empty() {
            return Ok(());
        }
        let pairs = receipts.iter().map(|hash| (*hash, page.clone()));
        self.rewrite(site, |known| known.forgotten_replacements.extend(pairs))
    }

    fn rewrite(&mut self, site: &Site, change: impl FnOnce(&mut Known)) -> Result<(), StateError> {
        let mut known = self.known.clone();
        change(&mut known);
        let batch = Batch::from(known.clone());
        self.batches.iter_mut().try_for_each(|batches| batches.replace(site, &batch))?;
        self.known = known;
        Ok(())
    }
}

fn key_of(named: &NamedReceipt) -> (Sha256, Sha256) {
    (named.receipt.hash(), Sha256::of(named.receipt.signature()))
}

impl Known {
    fn add(&mut self, batch: Batch) {
        self.receipts.extend(batch.receipts.into_iter().map(|Stored(it)| (key_of(&it), it)));
        self.policies.extend(batch.policies);
        self.forgotten_replacements.extend(batch.forgotten_replacements);
    }
}

impl From<Known> for Batch {
    fn from(Known { receipts, policies, forgotten_replacements }: Known) -> Self {
        let receipts = receipts.into_values().map(Stored).collect();
        Self { schema_version: Version, receipts, policies, forgotten_replacements }
    }
}

impl From<Stored> for Encoded {
    fn from(Stored(NamedReceipt { file, receipt }): Stored) -> Self {
        let [receipt, signature] =
            [receipt.file(), receipt.signature()].map(|it| STANDARD.encode(it));
        Self { file, receipt, signature }
    }
}

impl TryFrom<Encoded> for Stored {
    type Error = &'static str;

    fn try_from(Encoded { file, receipt, signature }: Encoded) -> Result<Self, Self::Error> {
        let bytes = STANDARD.decode(receipt).ok().zip(STANDARD.decode(signature).ok());
        let parsed = bytes.and_then(|(file, signature)| SignedReceipt::parse(file, signature).ok());
        Ok(Self(NamedReceipt { file, receipt: Arc::new(parsed.ok_or("this is no receipt")?) }))
    }
}
