//! The policy with every decision under it, from the vault's receipts and this machine's memory.

pub(crate) mod file;
mod watch;

use std::{collections::BTreeMap, sync::Arc};

use ziggurat_receipt::{History, Policy};
use ziggurat_vault::{Stamp, VaultReader};

use crate::{Depth, Fault, Loader};
pub use file::RejectedReceipt;
pub(crate) use watch::ReceiptWatch;

/// The receipts of version 2 and 3, as they were at one moment.
#[derive(Debug)]
pub(crate) struct Receipts {
    pub(crate) history: Arc<History>,
    pub(crate) rejected: Vec<RejectedReceipt>,
    /// The stamp that each had when it was read, unless it had only just changed.
    pub(crate) stamps: BTreeMap<String, Stamp>,
}

/// One stamp for a receipt and its signature.
pub(crate) fn receipt_stamp(vault: &VaultReader, receipt: &str) -> Option<Stamp> {
    Some(vault.stamp(receipt)?.and(vault.stamp(&format!("{receipt}.sig"))?))
}

impl Loader {
    /// Verifies the receipts, and remembers the withdrawals among them.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error.
    pub fn history(&self) -> Result<Arc<History>, Fault> {
        let history = ReceiptWatch::new(self.site())?.refresh(self, Depth::Files)?.history.clone();
        history.require_complete()?;
        Ok(history)
    }

    /// The policy that the site's pins lead to. Nothing is remembered, so a person can look at a
    /// policy and then turn it down.
    ///
    /// # Errors
    ///
    /// Fails if the pins do not accept the vault's policy, or it cannot be read.
    pub fn preview_policy(&self) -> Result<Policy, Fault> {
        let receipts = ReceiptWatch::without_memory(self.site())?.refresh(self, Depth::Files)?;
        Ok(receipts.history.policy().clone())
    }
}
