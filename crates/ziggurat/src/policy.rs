//! The trust policy, and the decisions that this machine remembers under it.

use camino::Utf8Path;
use ziggurat_canon::{Limit, PagePath, Sha256};
use ziggurat_cmdline::Step;
use ziggurat_loader::read_page;
pub use ziggurat_receipt::{KeyForm, Policy, PolicyEntry, PublicKey, TrustedKey};
use ziggurat_state::{SeenDecisions, SeenHistory};
use ziggurat_vault::host;

use crate::{Error, Result, Vault};

/// Reads the public key in `file`. The reviewer defaults to the user's name, and the key's ID to
/// the reviewer and the start of the key.
///
/// # Errors
///
/// Fails if the file holds no supported public key. A private key is refused unparsed.
pub fn read_key(
    file: &Utf8Path,
    reviewer_id: Option<&str>,
    key_id: Option<&str>,
) -> Result<TrustedKey> {
    let key = PublicKey::parse(&host::read_text(&host::resolve(file)?, Limit::KEY_MATERIAL)?)?;
    let user = || host::variable("USER").or_else(|| host::variable("USERNAME"));
    let reviewer_id = reviewer_id.map(String::from).or_else(user).unwrap_or("reviewer".into());
    Ok(TrustedKey::new(&reviewer_id, key_id, key))
}

impl Vault {
    /// Verifies the receipts, and remembers the withdrawals among them.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error in the policy, the receipts or the state folder.
    pub fn load_decisions(&self) -> Result<()> {
        Ok(self.loader()?.history().map(drop)?)
    }

    /// Clears the decisions that this machine remembers. A revocation whose receipt was deleted
    /// then no longer holds here.
    ///
    /// # Errors
    ///
    /// Fails if the policy cannot be read, or the state folder cannot be written.
    pub fn forget_decisions(&self) -> Result<()> {
        Ok(SeenDecisions::forget_all(self.site(), self.policy()?.vault_id())?)
    }

    /// Like [`forget_decisions`](Self::forget_decisions), for one key. Returns how many there were.
    ///
    /// # Errors
    ///
    /// As for `forget_decisions`, or with `trust.unknown-key`.
    pub fn forget_decisions_of(&self, key_id: &str) -> Result<usize> {
        let known = self.known_decisions()?;
        let key = known.policy().keys().iter().find(|key| key.key_id == key_id);
        let unknown = "the policy has no key with that ID";
        let unknown = Error::new("trust.unknown-key", unknown, "see its keys");
        let key = key.ok_or(unknown.with_step(Step::ShowPolicy))?;
        Ok(known.forget_key(self.site(), key)?)
    }

    /// Forgets the remembered receipts with these hashes, and returns how many there were.
    ///
    /// # Errors
    ///
    /// As for [`forget_decisions`](Self::forget_decisions).
    pub fn forget_receipts(&self, hashes: &[Sha256]) -> Result<usize> {
        let (vault_id, site) = (self.policy()?.vault_id(), self.site());
        Ok(SeenHistory::load(site, vault_id)?.forget(site, |it| hashes.contains(&it.hash()))?)
    }

    /// Forgets that this machine has seen other text signed in place of the page's, as on a branch
    /// that was abandoned. Revocations and other pages stay as they are. Returns how many
    /// decisions there were.
    ///
    /// # Errors
    ///
    /// As for [`forget_decisions`](Self::forget_decisions), or if the page cannot be read.
    pub fn forget_newer_text(&self, page: &PagePath) -> Result<usize> {
        let (known, site) = (self.known_decisions()?, &self.site().reopen()?);
        let text = read_page(site.vault(), page).map_err(|it| {
            Error::new(it.code, format!("{page}: {}", it.detail), "name a page of the vault")
        })?;
        Ok(known.forget_newer_text(site, text.page())?)
    }
}
