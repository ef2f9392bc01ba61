use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use ziggurat_canon::{PagePath, Sha256, Timestamp};

use crate::{Act, Decision, PageVersion, Policy, TrustedKey, signature::Presence, v2};

/// Every decision known under one policy. The order in which they are added never matters.
#[derive(Clone, Debug)]
pub struct Ledger {
    policy: Policy,
    pages: HashMap<PagePath, Vec<Entry>>,
    revoked_sources: HashSet<Sha256>,
    receipts: Vec<(Timestamp, Arc<Proof>)>,
}

/// One decision on a page.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) at: Timestamp,
    /// The version admitted, or nothing for a revocation.
    pub(crate) version: Option<PageVersion>,
    /// False for a decision dated after its key retired.
    pub(crate) shuts_out: bool,
    /// Nothing for a decision that is only remembered.
    pub(crate) proof: Option<Arc<Proof>>,
}

/// The signature behind a decision.
#[derive(Debug)]
pub(crate) struct Proof {
    pub(crate) key: TrustedKey,
    pub(crate) presence: Presence,
    pub(crate) file: String,
}

impl Entry {
    pub(crate) fn is_v2_admit(&self) -> bool {
        self.version.is_some_and(|version| version.is_v2())
    }

    pub(crate) fn revokes(&self, admitted_at: Timestamp) -> bool {
        self.version.is_none() && self.at >= admitted_at
    }

    pub(crate) fn supersedes(&self, admitted: PageVersion, admitted_at: Timestamp) -> bool {
        self.version.is_some_and(|version| version != admitted) && self.at > admitted_at
    }
}

impl Ledger {
    /// A ledger that knows no decision.
    pub fn new(policy: Policy) -> Self {
        Self {
            policy,
            pages: HashMap::new(),
            revoked_sources: HashSet::new(),
            receipts: Vec::new(),
        }
    }

    /// The policy that decisions are weighed under.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Adds a receipt, to be known by the name `file`. One verified under another vault's or
    /// another key's policy adds nothing.
    pub fn add(&mut self, file: &str, receipt: &v2::Verified) {
        let same_vault = receipt.policy_vault_id == self.policy.vault_id();
        let Some(key) = self.trusted(&receipt.key).filter(|_| same_vault).cloned() else { return };
        let shuts_out = key.could_decide(receipt.decided_at);
        let proof = Arc::new(Proof { key, presence: receipt.presence, file: file.into() });
        for act in &receipt.acts {
            self.enter(act, receipt.decided_at, shuts_out, Some(proof.clone()));
        }
        self.receipts.push((receipt.decided_at, proof));
    }

    /// Adds a remembered decision. It only shuts out, and only while its key is in the policy.
    pub fn remember(&mut self, decision: &Decision) {
        let applies = self.policy.keys().iter().any(|key| {
            key.public_key.bytes() == decision.public_key && key.could_decide(decision.decided_at)
        });
        if applies {
            self.enter(&decision.act, decision.decided_at, true, None);
        }
    }

    /// Whether a reviewer revoked the records with this body.
    pub fn is_source_revoked(&self, body_sha256: &Sha256) -> bool {
        self.revoked_sources.contains(body_sha256)
    }

    /// Whether any decision, signed or remembered, names the page.
    pub fn knows(&self, path: &PagePath) -> bool {
        self.pages.contains_key(path)
    }

    /// The date of the last decision on the page that has any effect.
    pub fn latest(&self, path: &PagePath) -> Option<Timestamp> {
        self.entries(path).iter().filter(|entry| entry.shuts_out).map(|entry| entry.at).max()
    }

    /// Whether a v2 receipt has admitted the page, after which its v1 receipt is ignored.
    pub fn has_v2_admit(&self, path: &PagePath) -> bool {
        self.entries(path).iter().any(|entry| entry.shuts_out && entry.is_v2_admit())
    }

    /// When a page with this digest was first admitted, as far as is known here.
    pub fn first_admit(&self, path: &PagePath, digest: Sha256) -> Option<Timestamp> {
        let admits = |entry: &&Entry| entry.version.is_some_and(|it| it.content_sha256 == digest);
        self.entries(path).iter().filter(admits).map(|entry| entry.at).min()
    }

    /// Whether a decision dated `at` would come too late, as a known one undoes it.
    pub fn overrules(&self, act: &Act, at: Timestamp) -> bool {
        let any = |path, undoes: &dyn Fn(&Entry) -> bool| {
            self.entries(path).iter().any(|entry| entry.shuts_out && undoes(entry))
        };
        match act {
            Act::Admit(path, version) => {
                any(path, &|entry| entry.revokes(at) || entry.supersedes(*version, at))
            }
            Act::Revoke(path) => any(path, &|entry| entry.version.is_some() && entry.at > at),
            Act::RevokeSource(_) => false,
        }
    }

    /// The names of the receipts whose signatures verified.
    pub fn receipts(&self) -> impl Iterator<Item = &str> {
        self.receipts.iter().map(|(_, proof)| &*proof.file)
    }

    /// The names of the receipts that are dated after `now`.
    pub fn future_receipts(&self, now: Timestamp) -> impl Iterator<Item = &str> {
        self.receipts.iter().filter(move |(at, _)| at.is_future(now)).map(|(_, proof)| &*proof.file)
    }

    pub(crate) fn entries(&self, path: &PagePath) -> &[Entry] {
        self.pages.get(path).map_or(&[], Vec::as_slice)
    }

    /// This policy's entry for a key that some policy verified a signature with.
    pub(crate) fn trusted(&self, key: &TrustedKey) -> Option<&TrustedKey> {
        let ours = self.policy.key(&key.reviewer_id, &key.key_id)?;
        (ours.public_key == key.public_key).then_some(ours)
    }

    fn enter(&mut self, act: &Act, at: Timestamp, shuts_out: bool, proof: Option<Arc<Proof>>) {
        let (path, version) = match act {
            Act::Admit(path, version) => (path, Some(*version)),
            Act::Revoke(path) => (path, None),
            Act::RevokeSource(body_sha256) => {
                return self.revoked_sources.extend(shuts_out.then_some(*body_sha256));
            }
        };
        let entries = self.pages.entry(path.clone()).or_default();
        // Most pages have one or two decisions, and a vault may have 100,000 pages.
        entries.reserve_exact(1);
        entries.push(Entry { at, version, shuts_out, proof });
    }
}
