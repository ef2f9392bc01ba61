use std::{
    fmt,
    sync::{Mutex, PoisonError},
};

use ziggurat_canon::{PagePath, Sha256, Timestamp};

use crate::{
    KeyForm, Policy, PublicKey, Refusal, RefusalKind, TrustedKey,
    fact::{Fact, Succession},
    signature::{Detached, Presence},
    v1::SignatureMemo,
    v3,
};

/// A well-formed receipt of version 2 or 3, with a signature that may or may not be valid.
///
/// Which key must have signed it depends on the policy, and receipts can change the policy. So the
/// signature is verified when a policy asks, and only once for each key.
pub struct SignedReceipt {
    file: Box<[u8]>,
    signature: Box<[u8]>,
    hash: Sha256,
    /// The receipt without its decisions, which are in `facts`.
    pub(crate) header: v3::Receipt,
    pub(crate) facts: Box<[Fact]>,
    checked: Mutex<Vec<(PublicKey, Result<Presence, Refusal>)>>,
}

impl SignedReceipt {
    /// Reads a receipt file and its `.sig` file.
    ///
    /// # Errors
    /// If the receipt is too large or malformed.
    pub fn parse(file: Vec<u8>, signature: Vec<u8>) -> Result<Self, Refusal> {
        let mut header = v3::Receipt::parse_v2_or_v3(&file)?;
        let facts = std::mem::take(&mut header.decisions).into_iter().map(Fact::of).collect();
        Ok(Self {
            hash: Sha256::of(&file),
            file: file.into(),
            signature: signature.into(),
            header,
            facts,
            checked: Mutex::default(),
        })
    }

    /// The key of `policy` that signed the receipt. It may be a retired one.
    ///
    /// # Errors
    /// If the receipt is for another vault, or no key of the policy signed it.
    pub fn verify<'p>(&self, policy: &'p Policy) -> Result<&'p TrustedKey, Refusal> {
        policy.require_vault(&self.header.vault_id)?;
        Ok(self.signer(policy)?.0)
    }

    /// Like [`verify`](Self::verify), and skips the arithmetic if `memo` says that this signature
    /// verified before. The result is only as trustworthy as the memo.
    ///
    /// # Errors
    ///
    /// As for `verify`.
    pub fn verify_with<'p>(
        &self,
        policy: &'p Policy,
        memo: &dyn SignatureMemo,
    ) -> Result<&'p TrustedKey, Refusal> {
        // A memo does not keep whether a hardware key was touched.
        let key = policy.key(self.reviewer_id(), self.key_id()).map(|key| &key.public_key);
        if let Some(key) = key.filter(|key| !matches!(key.form(), KeyForm::Hardware { .. })) {
            let inputs = Sha256::of_parts([
                self.hash.as_ref(),
                &self.signature,
                key.to_openssh().as_bytes(),
            ]);
            let was_verified_before = memo.holds(inputs, &|| self.signer(policy).is_ok());
            let mut checked = self.checked.lock().unwrap_or_else(PoisonError::into_inner);
            if was_verified_before && checked.is_empty() {
                checked.reserve_exact(1);
                checked.push((key.clone(), Ok(Presence::Unknown)));
            }
        }
        self.verify(policy)
    }

    /// The hash of the file, which identifies the receipt whatever the file is called.
    pub fn hash(&self) -> Sha256 {
        self.hash
    }

    /// The bytes that were signed.
    pub fn file(&self) -> &[u8] {
        &self.file
    }

    /// The bytes of the `.sig` file.
    pub fn signature(&self) -> &[u8] {
        &self.signature
    }

    /// 2 or 3.
    pub fn version(&self) -> u8 {
        self.header.version()
    }

    /// The reviewer that it names.
    pub fn reviewer_id(&self) -> &str {
        &self.header.reviewer_id
    }

    /// The key that it names.
    pub fn key_id(&self) -> &str {
        &self.header.key_id
    }

    /// The date that it gives.
    pub fn decided_at(&self) -> Timestamp {
        self.header.decided_at
    }

    /// The hashes of the receipts that it follows.
    pub fn follows(&self) -> &[Sha256] {
        &self.header.follows
    }

    /// Its decisions with their titles and reasons, which are read from the file again.
    pub fn decisions(&self) -> Vec<v3::Entry> {
        v3::Receipt::parse_v2_or_v3(&self.file).map(|it| it.decisions).unwrap_or_default()
    }

    /// The pages that it admits or revokes.
    pub fn pages(&self) -> impl Iterator<Item = &PagePath> {
        self.facts.iter().filter_map(|fact| match fact {
            Fact::Admit { path, .. } | Fact::Revoke(path) => Some(path),
            _ => None,
        })
    }

    /// Whether it takes something away: it revokes, replaces a page's text, or changes the policy.
    pub fn is_withdrawal(&self) -> bool {
        self.facts.iter().any(Fact::is_withdrawal)
    }

    /// Whether it approves a change of policy. Such a receipt decides nothing else.
    pub fn changes_policy(&self) -> bool {
        self.successions().next().is_some()
    }

    /// The key with which it approves a change of policy under `policy`, if its signature counts there.
    pub fn approver<'p>(&self, policy: &'p Policy) -> Option<&'p TrustedKey> {
        let (key, presence) = self.signer(policy).ok()?;
        let is_present = presence == Presence::Touched || !policy.require_user_presence;
        (policy.can_change_policy(key) && is_present).then_some(key)
    }

    /// Whether it names this change, for the vault of the new policy.
    pub fn claims_to_approve(&self, change: &Succession) -> bool {
        let ends = |it: &Succession| (it.from_fingerprint, it.to_fingerprint);
        self.successions().any(|it| ends(it) == ends(change))
            && change.to.require_vault(&self.header.vault_id).is_ok()
    }

    /// The changes of policy that it approves.
    pub fn successions(&self) -> impl Iterator<Item = &Succession> {
        self.facts.iter().map_while(|fact| match fact {
            Fact::Policy(succession) => Some(&**succession),
            _ => None,
        })
    }

    /// Like [`verify`](Self::verify), for any vault.
    pub(crate) fn signer<'p>(
        &self,
        policy: &'p Policy,
    ) -> Result<(&'p TrustedKey, Presence), Refusal> {
        let key = policy.key(self.reviewer_id(), self.key_id()).ok_or(RefusalKind::KeyUntrusted)?;
        let mut checked = self.checked.lock().unwrap_or_else(PoisonError::into_inner);
        let known = checked.iter().find(|(public_key, _)| *public_key == key.public_key);
        let outcome = known.map(|(_, outcome)| outcome.clone()).unwrap_or_else(|| {
            let outcome = Detached::parse(&self.signature)
                .and_then(|signature| signature.verify(&key.public_key, &self.file));
            checked.reserve_exact(1);
            checked.push((key.public_key.clone(), outcome.clone()));
            outcome
        });
        outcome.map(|presence| (key, presence))
    }
}

impl fmt::Debug for SignedReceipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SignedReceipt").field(&self.hash).finish()
    }
}
