use ziggurat_canon::PagePath;
use ziggurat_gold::Trust;
use ziggurat_request::{Decisions, Request, Revocation};

use super::{Signing, signer::Signer};
use crate::{Result, Vault};

/// A revocation to show to a reviewer before a receipt is prepared for it.
#[derive(Debug)]
pub struct PendingRevocation<'v> {
    vault: &'v Vault,
    signer: Signer,
    decisions: Decisions,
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
        let site = self.site()?;
        let (trust, error) = Trust::load_despite_errors(&site)?;
        let signer = Signer::choose(self, signing, trust.ledger().policy())?;

        let mut revocation = Revocation::new(site.vault(), pages.iter().cloned(), reason.into());
        revocation.warnings.extend(error.map(|it| format!("Earlier decisions are unknown: {it}.")));
        if !records.is_empty() {
            let typed: Vec<String> =
                records.iter().map(|typed| self.relative_path(typed)).collect();
            revocation.add_records(&site, Some(&trust), self.survey().ok().as_ref(), &typed)?;
        }
        let mut decisions = Decisions::under(&site, &trust, &signer.key);
        decisions.revoke(&revocation)?;
        decisions.require_signable(self.now())?;
        Ok(PendingRevocation { vault: self, signer, decisions, revocation })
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
        self.signer.request(self.vault, &self.decisions)
    }
}
