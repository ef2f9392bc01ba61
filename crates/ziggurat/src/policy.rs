//! The trust policy, and the decisions that this machine remembers under it.

use camino::Utf8Path;
use serde::Serialize;
use uuid::Uuid;
use ziggurat_canon::{Limit, Step, slug, yaml::quote};
pub use ziggurat_receipt::{KeyForm, Policy, PublicKey, TrustedKey};
use ziggurat_state::SeenDecisions;

use crate::{Error, Result, Vault, files};

/// A reviewer's key, in the form that `config/trust.yaml` lists it.
#[derive(Clone, Debug, Serialize)]
pub struct PolicyEntry {
    reviewer_id: String,
    key_id: String,
    algorithm: &'static str,
    #[serde(flatten)]
    key: WrittenKey,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
enum WrittenKey {
    PublicKeyPem(String),
    SshPublicKey(String),
}

impl PolicyEntry {
    /// The entry for the public key in `file`. The reviewer defaults to the user's name, and the
    /// key's ID to the reviewer and the start of the key.
    ///
    /// # Errors
    ///
    /// Fails if the file holds no supported public key. A private key is refused unparsed.
    pub fn read(file: &Utf8Path, reviewer_id: Option<&str>, key_id: Option<&str>) -> Result<Self> {
        let key = PublicKey::parse(&files::read_text(file, Limit::KEY_MATERIAL)?)?;
        let user = || files::variable("USER").or_else(|| files::variable("USERNAME"));
        let reviewer_id = reviewer_id.map(String::from).or_else(user).unwrap_or("reviewer".into());
        let usual_id = || format!("{}-{:.8}", slug(&reviewer_id), key.bytes());
        let key_id = key_id.map_or_else(usual_id, String::from);
        let key = match key.form() {
            KeyForm::Pem => WrittenKey::PublicKeyPem(key.to_pem()),
            _ => WrittenKey::SshPublicKey(key.to_openssh()),
        };
        Ok(Self { reviewer_id, key_id, algorithm: "ed25519", key })
    }

    /// The lines to add below `reviewers:`.
    pub fn to_yaml(&self) -> String {
        let (field, key) = match &self.key {
            WrittenKey::PublicKeyPem(key) => ("public_key_pem", key),
            WrittenKey::SshPublicKey(key) => ("ssh_public_key", key),
        };
        let [reviewer_id, key_id, key] = [&self.reviewer_id, &self.key_id, key].map(|it| quote(it));
        let algorithm = self.algorithm;
        format!(
            "    - reviewer_id: {reviewer_id}\n      key_id: {key_id}\n      \
             algorithm: {algorithm}\n      {field}: {key}\n"
        )
    }
}

/// The line that gives a policy a new `vault_id`, if it has none.
pub fn missing_vault_id(policy: &Policy) -> Option<String> {
    policy.vault_id().is_none().then(|| format!("  vault_id: {}", Uuid::new_v4()))
}

impl Vault {
    /// Verifies the receipts, and remembers the revocations among them.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error in the policy, the receipts or the state folder.
    pub fn load_decisions(&self) -> Result<()> {
        Ok(ziggurat_gold::Trust::load(&self.site()?).map(drop)?)
    }

    /// Clears the decisions that this machine remembers. A revocation whose receipt was deleted
    /// then no longer holds here.
    ///
    /// # Errors
    ///
    /// Fails if the policy cannot be read, or the state folder cannot be written.
    pub fn forget_decisions(&self) -> Result<()> {
        Ok(SeenDecisions::forget_all(self.bare_site(), self.policy()?.vault_id())?)
    }

    /// Like [`forget_decisions`](Self::forget_decisions), for one key. Returns how many there were.
    ///
    /// # Errors
    ///
    /// As for `forget_decisions`, or with `trust.unknown-key`.
    pub fn forget_decisions_of(&self, key_id: &str) -> Result<usize> {
        let (policy, site) = (self.policy()?, self.bare_site());
        let key = policy.keys().iter().find(|key| key.key_id == key_id).ok_or_else(|| {
            Error::new("trust.unknown-key", "the policy has no key with that ID", "see its keys")
                .with_step(Step::ShowPolicy)
        })?;
        Ok(SeenDecisions::open(site, policy.vault_id())?
            .forget_key(site, key.public_key.bytes())?)
    }
}
