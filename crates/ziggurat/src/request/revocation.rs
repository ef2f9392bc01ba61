use ziggurat_canon::PagePath;
use ziggurat_gold::Trust;
use ziggurat_receipt::{Ledger, v2::Receipt};
use ziggurat_request::{FileChanges, Request, Revocation};

use super::{Signing, signer::Signer};
use crate::{Result, Vault};

/// A revocation to show to a reviewer before a receipt is prepared for it.
#[derive(Debug)]
pub struct PendingRevocation<'v> {
    vault: &'v Vault,
    signer: Signer,
    receipt: Receipt,
    revocation: Revocation,
}

impl Vault {
    /// Works out what revoking these pages and records would take offline. A record is named by
    /// its path or its hash.
    ///
    /// It needs only the policy, so that no other problem in the vault can stop a revocation.
    ///
    /// # Errors
    ///
    /// Fails if the policy cannot be read, no key fits, or a record is unknown.
    pub fn request_revocation(
        &self,
        signing: &Signing,
        pages: &[PagePath],
        records: &[String],
        reason: &str,
    ) -> Result<PendingRevocation<'_>> {
        let (site, policy) = (self.site()?, self.policy()?);
        let signer = Signer::choose(self, signing, &policy)?;
        let (trust, no_decisions) = (Trust::load(&site), Ledger::new(policy));
        let ledger = trust.as_ref().map_or(&no_decisions, |trust| trust.ledger());

        let mut revocation = Revocation::new(site.vault(), pages.iter().cloned(), reason.into());
        let unknown =
            trust.as_ref().err().map(|error| format!("Earlier decisions are unknown: {error}."));
        revocation.warnings.extend(unknown);
        if !records.is_empty() {
            let typed: Vec<String> =
                records.iter().map(|typed| self.relative_path(typed)).collect();
            revocation.add_records(
                &site,
                trust.as_deref().ok(),
                self.survey().ok().as_ref(),
                &typed,
            )?;
        }
        let receipt = revocation.receipt(&site, ledger, &signer.key, self.now())?;
        Ok(PendingRevocation { vault: self, signer, receipt, revocation })
    }
}

impl PendingRevocation<'_> {
    /// What would be revoked.
    pub fn revocation(&self) -> &Revocation {
        &self.revocation
    }

    /// What to tell the reviewer in case their tool cannot find the key.
    pub fn key_advice(&self) -> Option<&str> {
        self.signer.advice.as_deref()
    }

    /// Saves the receipt.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn save(&self) -> Result<Request> {
        // The reviewer may have taken a while, and the revocation should cover that time too.
        let mut receipt = self.receipt.clone();
        receipt.decided_at = receipt.decided_at.max(self.vault.now());
        self.signer.request(self.vault, &receipt, &FileChanges::default())
    }
}
