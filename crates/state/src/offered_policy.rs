use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_receipt::Policy;

use crate::{RememberedPin, Site, StateError};

/// A trust policy for a person to look at before this machine accepts it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OfferedPolicy {
    /// The fingerprint that would become the pin.
    pub pin: Sha256,
    /// The policy that it leads to.
    pub policy: Policy,
    /// How that differs from the policy that this machine trusted last, a line each.
    pub differences: Vec<String>,
    /// Whether it comes before that policy, as in a clone that has not pulled.
    pub is_older: bool,
}

impl OfferedPolicy {
    /// The offer to pin this fingerprint, which leads to `policy`.
    pub fn new(site: &Site, pin: Sha256, policy: Policy) -> Self {
        let of_other_clone = policy.vault_id().map(|id| RememberedPin::of_vault_id(site, id));
        let mut remembered = [RememberedPin::load(site)].into_iter().chain(of_other_clone);
        let last = remembered.find_map(|it| it.ok()??.last_policy());
        let is_older = last.as_ref().is_some_and(|last| {
            last.vault_id() == policy.vault_id() && policy.generation() < last.generation()
        });
        let differences = last.map(|last| last.differences(&policy)).unwrap_or_default();
        Self { pin, policy, differences, is_older }
    }
}

/// Checks that a policy is worth pinning.
///
/// # Errors
///
/// Fails if it has no key in use.
pub fn require_key_in_use(policy: &Policy, now: Timestamp) -> Result<(), StateError> {
    policy
        .keys()
        .iter()
        .any(|key| !key.is_retired(now))
        .then_some(())
        .ok_or(StateError::NothingToPin)
}
