//! Whom this machine trusts: the trust pin that it remembers for each vault.

use std::io;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use ziggurat_canon::{Sha256, Version};
use ziggurat_receipt::{History, Policy};

use crate::{Endpoints, SeenDecisions, Site, StateError, home, json_file};

/// The pin's file in the state of a vault's folder. An edit to the vault cannot choose another.
const OF_FOLDER: &str = "trust-pin.json";
/// Has a copy for each `vault_id`, so that a vault that is moved or cloned again is no stranger.
const BY_ID: &str = "trust-pins";
const LOCK: &str = ".trust-pin-lock";

/// The policies at which a vault's chain of signed changes may start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pins {
    /// Their fingerprints. With none, any policy is accepted.
    pub fingerprints: Vec<Sha256>,
    /// Whether a policy without history accepts the upgrade that its reviewers signed.
    pub follow_upgrade: bool,
}

/// The pin that this machine remembers for one vault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RememberedPin {
    schema_version: Version<1>,
    pins: Vec<Sha256>,
    /// The pins that this machine gave to clients, which pass them back as arguments.
    in_clients: Vec<Sha256>,
    last_in_force: Option<KnownPolicy>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct KnownPolicy {
    fingerprint: Sha256,
    yaml: String,
}

impl RememberedPin {
    /// The pin of the vault in this folder, if it has been used here.
    ///
    /// # Errors
    ///
    /// Fails if the state folder is unusable, or the pin's file is damaged.
    pub fn load(site: &Site) -> Result<Option<Self>, StateError> {
        json_file::read(site, &site.own_path(OF_FOLDER)?)
    }

    /// Like [`load`](Self::load). A folder that is new here has the pin of its `vault_id`, if any.
    ///
    /// # Errors
    ///
    /// As for `load`.
    pub fn find(site: &Site, vault_id: Option<Uuid>) -> Result<Option<Self>, StateError> {
        match (Self::load(site)?, vault_id) {
            (None, Some(id)) => Self::of_vault_id(site, id),
            (found, _) => Ok(found),
        }
    }

    /// The pin of the vault with this ID, in whichever folder it was used.
    ///
    /// # Errors
    ///
    /// As for `load`.
    pub fn of_vault_id(site: &Site, vault_id: Uuid) -> Result<Option<Self>, StateError> {
        json_file::read(site, &path_by_id(site, vault_id)?)
    }

    /// Makes `pin` the vault's only pin, because a person chose it. It leads to `in_force`.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn accept(site: &Site, pin: Sha256, in_force: &Policy) -> Result<(), StateError> {
        let _lock = lock(site)?;
        Self::new(vec![pin], vec![pin], Some(in_force)).save(site, in_force.vault_id())
    }

    /// Notes that clients have these pins. If the vault has no pin yet, they become its pin.
    ///
    /// # Errors
    ///
    /// Fails if the state folder is unusable, or the pin's file is damaged.
    pub fn add_client_pins(site: &Site, pins: &[Sha256]) -> Result<(), StateError> {
        let _lock = lock(site)?;
        let before = Self::load(site)?;
        let mut after = before.clone().unwrap_or_else(|| Self::new(pins.into(), Vec::new(), None));
        after.in_clients.extend(pins);
        after.in_clients.sort();
        after.in_clients.dedup();
        if Some(&after) == before.as_ref() { Ok(()) } else { after.save(site, None) }
    }

    /// Remembers a history that was weighed under the remembered pin, or with none because this is
    /// the vault's first use. Returns the pins that hold from now on. They are others than expected
    /// if another process came first.
    ///
    /// # Errors
    ///
    /// Fails if the state folder is unusable, or the pin's file is damaged.
    pub fn follow(site: &Site, history: &History) -> Result<Pins, StateError> {
        let (policy, used) = (history.policy(), history.pins());
        // A policy with no key admits nothing, and is about to get its first one.
        if used.is_empty() && policy.keys().is_empty() {
            return Ok(Pins::default());
        }
        if let Some(current) = Self::load(site)?.filter(|it| it.is_known_to_accept(policy)) {
            return Ok(current.pins());
        }
        let _lock = lock(site)?;
        let pin = match Self::find(site, policy.vault_id())? {
            Some(other) if other.pins != used => return Ok(other.pins()),
            Some(known) => Self::new(known.pins, known.in_clients, Some(policy)),
            None => {
                SeenDecisions::require_same_vault(site, policy.vault_id())?;
                Endpoints::accept_suggested(site)?;
                Self::new(history.first_policies(), Vec::new(), Some(policy))
            }
        };
        pin.save(site, policy.vault_id()).map(|()| pin.pins())
    }

    /// What the vault's policy is checked against.
    pub(crate) fn pins(&self) -> Pins {
        Pins { fingerprints: self.pins.clone(), follow_upgrade: true }
    }

    /// Whether this machine gave one of these pins to a client.
    pub fn is_in_a_client(&self, pins: &[Sha256]) -> bool {
        pins.iter().any(|pin| self.in_clients.contains(pin))
    }

    /// Whether this is the policy that was in force when the receipts were last verified.
    pub fn is_known_to_accept(&self, policy: &Policy) -> bool {
        self.last_in_force.as_ref().is_some_and(|it| it.fingerprint == policy.fingerprint())
    }

    /// The policy that was in force then, to show what has changed since.
    pub(crate) fn last_policy(&self) -> Option<Policy> {
        Policy::parse(self.last_in_force.as_ref()?.yaml.as_bytes()).ok()
    }

    fn new(pins: Vec<Sha256>, in_clients: Vec<Sha256>, in_force: Option<&Policy>) -> Self {
        let known = |it: &Policy| KnownPolicy { fingerprint: it.fingerprint(), yaml: it.to_yaml() };
        Self { schema_version: Version, pins, in_clients, last_in_force: in_force.map(known) }
    }

    fn save(&self, site: &Site, vault_id: Option<Uuid>) -> Result<(), StateError> {
        vault_id.map_or(Ok(()), |id| json_file::write(site, &path_by_id(site, id)?, self))?;
        json_file::write(site, &site.own_path(OF_FOLDER)?, self)
    }
}

fn path_by_id(site: &Site, vault_id: Uuid) -> Result<Utf8PathBuf, StateError> {
    Ok(site.state_path(BY_ID)?.join(format!("{vault_id}.json")))
}

fn lock(site: &Site) -> Result<ziggurat_atomic::Lock, StateError> {
    let folder = site.own_path("")?;
    let take = || -> io::Result<_> { ziggurat_atomic::lock(&home::create(&folder)?, LOCK, None) };
    take().map_err(|error| site.unusable(error))
}
