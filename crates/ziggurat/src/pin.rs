//! The trust pin that this machine remembers, and how a person replaces it.

use ziggurat_canon::Sha256;
use ziggurat_cmdline::Step;
use ziggurat_loader::{Fault, Loader};
pub use ziggurat_state::OfferedPolicy;
use ziggurat_state::{RememberedPin, require_key_in_use};
use ziggurat_vault::ConfigError;

use crate::{Error, Result, Vault};

impl Vault {
    /// Whether this machine has a pin for the vault. If not, the next job is its first use.
    pub fn is_known_here(&self) -> bool {
        let vault_id = self.policy_file().ok().and_then(|policy| policy.vault_id());
        RememberedPin::find(self.site(), vault_id) != Ok(None)
    }

    /// What `config/trust.yaml` holds, if the remembered pin refuses it.
    pub fn unaccepted_policy(&self) -> Option<OfferedPolicy> {
        let is_refused = self.policy().is_err_and(|error| error.code() == "trust.pin-mismatch");
        let policy = self.policy_file().ok().filter(|_| is_refused && self.pins().is_empty())?;
        Some(OfferedPolicy::new(self.site(), policy.fingerprint(), policy))
    }

    /// The policy that a pin would accept. Nothing changes until [`accept`](Self::accept).
    ///
    /// # Errors
    ///
    /// Fails with `trust.pin-mismatch` unless the vault's policy has this fingerprint or follows
    /// from it by signed changes, and with `trust.empty` if it has no key in use.
    pub fn offer_policy(&self, pin: Sha256) -> Result<OfferedPolicy> {
        let site = self.site().reopen()?.pinned_for_client(&[pin]);
        let policy = Loader::plain(&site).preview_policy().map_err(|fault| match fault {
            Fault::Config(ConfigError::PinMismatch) => {
                let message = "the vault's trust policy does not have this fingerprint";
                let hint = "nothing was accepted; pull the vault, or look at what it holds";
                Error::new("trust.pin-mismatch", message, hint).with_step(Step::ShowPolicy)
            }
            other => other.into(),
        })?;
        require_key_in_use(&policy, self.now())?;
        Ok(OfferedPolicy::new(self.site(), pin, policy))
    }

    /// Makes this the vault's remembered pin, in place of any other. Installed clients have their
    /// own copy of it, which `repin_client` replaces.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn accept(&self, offered: &OfferedPolicy) -> Result<()> {
        Ok(RememberedPin::accept(self.site(), offered.pin, &offered.policy)?)
    }
}
