use std::{collections::BTreeSet, sync::Arc};

use ziggurat_canon::{Finding, Limit, PagePath, Sha256, VaultPath};
use ziggurat_receipt::{Authorization, Decision, Ledger, Policy, Refusal, RefusalKind, v2};
use ziggurat_state::{SeenDecisions, Site};
use ziggurat_vault::{Cause, Depth, FileError, Stamp, Stamps, Vault, Watch, layout};

use crate::Fault;

/// A longer signature name would exceed the file system's limit, so it is treated as missing.
const MAX_NAME_BYTES: usize = 255;

/// The policy with every decision under it, from the vault's receipts and this machine's memory.
#[derive(Debug)]
pub struct Trust {
    pub(crate) ledger: Ledger,
    pub(crate) fingerprint: Sha256,
    pub(crate) rejected: Vec<RejectedReceipt>,
    pub(crate) stamps: Stamps,
}

/// A file among the v2 receipts that decides nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RejectedReceipt {
    /// The file.
    pub path: String,
    /// Why.
    pub refusal: Refusal,
    /// The pages that it claims to decide on, sorted.
    pages: Arc<[PagePath]>,
}

/// Keeps a [`Trust`] current. Each signature is verified once, when its file changes.
#[derive(Debug)]
pub(crate) struct TrustWatch {
    policy: Policy,
    policy_stamp: Option<Stamp>,
    memory: SeenDecisions,
    receipts: Watch<v2::Verified, RejectedReceipt>,
    /// Revocations that were verified and are not in the state folder yet. Until they are, every
    /// refresh fails, even if their receipts have been deleted.
    unsaved: Vec<Decision>,
    current: Option<Arc<Trust>>,
}

impl Trust {
    /// Verifies the receipts once, and remembers the revocations among them.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error.
    pub fn load(site: &Site) -> Result<Arc<Self>, Fault> {
        TrustWatch::new(site)?.refresh(site, Depth::Files)
    }

    /// The decisions.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The hashes that signed admits give for the record at `path`, whatever stands there now.
    pub fn signed_hashes(&self, vault: &Vault, path: &str) -> BTreeSet<Sha256> {
        let read = |file| {
            v2::Receipt::parse(&verify(vault, file, self.ledger.policy()).ok()?.ok()?.1).ok()
        };
        let entries = self.ledger.receipts().filter_map(read).flat_map(|receipt| receipt.decisions);
        let sources = entries.flat_map(|entry| match entry {
            v2::Entry::Admit { sources, .. } => sources,
            _ => Vec::new(),
        });
        sources.filter(|source| source.path.as_str() == path).map(|it| it.body_sha256).collect()
    }
}

impl TrustWatch {
    pub(crate) fn new(site: &Site) -> Result<Self, Fault> {
        let policy_stamp = site.vault().stamp(layout::TRUST);
        let policy = site.vault().policy(site.pins())?;
        let memory = SeenDecisions::open(site, policy.vault_id())?;
        let receipts = Watch::new(layout::DECISIONS, Some(".sig"));
        Ok(Self { policy, policy_stamp, memory, receipts, unsaved: Vec::new(), current: None })
    }

    pub(crate) fn refresh(&mut self, site: &Site, depth: Depth) -> Result<Arc<Trust>, Fault> {
        self.save_revocations(site)?;
        let (vault, stamp) = (site.vault(), site.vault().stamp(layout::TRUST));
        if !Stamp::holds(self.policy_stamp, stamp) {
            if vault.policy(site.pins())? == self.policy {
                self.policy_stamp = stamp;
            } else {
                *self = Self::new(site)?;
            }
        }
        let load = |path: &str| Ok(verify(vault, path, &self.policy)?.map(|(receipt, _)| receipt));
        let receipts_changed = self.receipts.refresh(vault, depth, load)?;
        if receipts_changed {
            self.current = None;
            self.queue_revocations();
        }
        if self.memory.refresh(site)? {
            self.current = None;
            // If the decisions were cleared, those that are still in the vault count as seen again.
            self.queue_revocations();
        }
        self.save_revocations(site)?;
        match &self.current {
            Some(current) => Ok(current.clone()),
            None => {
                let rebuilt = Arc::new(self.rebuild());
                Ok(self.current.insert(rebuilt).clone())
            }
        }
    }

    pub(crate) fn remember<'a>(
        &mut self,
        site: &Site,
        admits: impl Iterator<Item = &'a Authorization>,
    ) -> Result<(), Fault> {
        if self.memory.record(site, admits.flat_map(Authorization::decisions).cloned())? {
            self.current = None;
        }
        Ok(())
    }

    fn queue_revocations(&mut self) {
        let verified = self.receipts.files().filter_map(|(_, receipt)| receipt.as_ref().ok());
        self.unsaved.extend(verified.flat_map(v2::Verified::revocations));
    }

    fn save_revocations(&mut self, site: &Site) -> Result<(), Fault> {
        if self.memory.record(site, self.unsaved.iter().cloned())? {
            self.current = None;
        }
        self.unsaved.clear();
        Ok(())
    }

    fn rebuild(&self) -> Trust {
        let (mut ledger, mut rejected) = (Ledger::new(self.policy.clone()), Vec::new());
        for (path, receipt) in self.receipts.files() {
            match receipt {
                Ok(receipt) => ledger.add(path, receipt),
                Err(receipt) => rejected.push(receipt.clone()),
            }
        }
        self.memory.decisions().for_each(|decision| ledger.remember(decision));
        Trust {
            ledger,
            fingerprint: self.policy.fingerprint(),
            rejected,
            stamps: self.receipts.stamps(),
        }
    }
}

/// Gives a receipt with the bytes that were signed. An I/O error is the outer error, and stops
/// the whole vault, since the unreadable file might be a revocation.
fn verify(
    vault: &Vault,
    path: &str,
    policy: &Policy,
) -> Result<Result<(v2::Verified, Vec<u8>), RejectedReceipt>, FileError> {
    let read = |path: &str, limit| {
        let parsed: VaultPath = path.parse().map_err(|_| FileError::new(path, Cause::BadName))?;
        vault.read(&parsed, limit).map(|contents| contents.bytes)
    };
    let reject = |refusal, file: &[u8]| {
        let receipt = v2::Receipt::parse(file);
        let mut pages: Vec<PagePath> =
            receipt.iter().flat_map(v2::Receipt::paths).cloned().collect();
        pages.sort();
        RejectedReceipt { path: path.into(), refusal, pages: pages.into() }
    };
    let unreadable = |message| Refusal::new(RefusalKind::ReceiptUnreadable, message);

    let file = match read(path, Limit::RECEIPT_V2) {
        Err(error) if error.is_io() || error.is_missing() => return Err(error),
        Err(error) => {
            return Ok(Err(reject(unreadable(format!("the receipt {}", error.cause)), &[])));
        }
        Ok(file) => file,
    };
    let signature = format!("{path}.sig");
    let can_exist = signature.rsplit('/').next().is_some_and(|name| name.len() <= MAX_NAME_BYTES);
    let verified = match read(&signature, Limit::KEY_MATERIAL) {
        Err(error) if error.is_io() && can_exist => return Err(error),
        Err(error) => {
            Err(unreadable(format!("the receipt is unsigned: its `.sig` file {}", error.cause)))
        }
        Ok(signature) => v2::verify(&file, &signature, policy),
    };
    Ok(verified.map_err(|refusal| reject(refusal, &file)).map(|receipt| (receipt, file)))
}

impl RejectedReceipt {
    /// Whether the file claims to decide on this page.
    pub fn names(&self, page: &PagePath) -> bool {
        self.pages.binary_search(page).is_ok()
    }
}

impl From<&RejectedReceipt> for Finding {
    fn from(receipt: &RejectedReceipt) -> Self {
        Self::new(&receipt.path, receipt.refusal.kind().as_str(), &receipt.refusal)
    }
}
