//! Changing the trust policy by signing its successor.

mod change;
mod error;
mod pending;
mod retiring;
mod signing;

pub use change::PolicyEdit;
pub use error::ChangeError;
pub use pending::PendingChange;
pub use retiring::Withdrawal;
pub use signing::PolicyChange;
use uuid::Uuid;
use ziggurat_canon::Sha256;
use ziggurat_state::RememberedPin;

use crate::Requester;

impl Requester {
    /// The change that gives a setting a value, both spelled as in `trust.yaml`.
    ///
    /// # Errors
    ///
    /// Fails if there is no such setting, or it cannot have that value.
    pub fn setting(&self, name: &str, value: &str) -> Result<PolicyEdit, ChangeError> {
        PolicyEdit::setting(name, value, self.id_for_upgrade().unwrap_or_else(Uuid::new_v4))
    }

    /// An ID that every clone works out alike. Two reviewers who upgrade without pulling then sign
    /// the same policy, and do not split the vault in two.
    fn id_for_upgrade(&self) -> Option<Uuid> {
        let loader = self.loader().ok()?;
        let policy = loader.vault().policy(&[]).ok().filter(|it| it.vault_id().is_none())?;
        let catalog = loader.catalog();
        let oldest = catalog.records().iter().min_by_key(|it| (it.captured_at(), it.path()))?;
        let captured = Sha256::of(oldest.captured_at().to_string());
        let seed = Sha256::of_parts([policy.fingerprint(), oldest.sha256(), captured]);
        let id = uuid::Builder::from_random_bytes(seed.first_half()).into_uuid();
        // A record copied from another vault must not make that vault's receipts count here.
        (RememberedPin::of_vault_id(&self.site, id) == Ok(None)).then_some(id)
    }
}
