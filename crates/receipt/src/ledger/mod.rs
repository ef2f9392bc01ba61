mod excerpt;
mod files;
pub(crate) mod record;
mod rules;
mod signers;
mod versions;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use ziggurat_canon::{PagePath, Sha256, Timestamp};

use crate::{Act, Decision, FilePath, Policy, fact::Fact, signature::Presence, v2};
pub use excerpt::Excerpt;
pub use files::FileStatus;
pub use record::Origin;
use record::{DatedDecision, FileRecord, PageRecord};
pub use versions::{PageWithdrawal, SignedVersion, UndoneRevocation};

static NO_DECISIONS: PageRecord =
    PageRecord { dated: Vec::new(), admits: Vec::new(), withdrawals: Vec::new() };

/// Every decision known under one policy, by page, file, source and rejected item.
///
/// [`History::weigh`](crate::History::weigh) makes one for any vault. For a vault without history,
/// [`new`](Self::new) and [`add`](Self::add) are enough, in any order.
#[derive(Clone, Debug)]
pub struct Ledger {
    policy: Policy,
    /// False if a withdrawal may be missing. Then no admit counts.
    pub(crate) is_complete: bool,
    pub(crate) pages: HashMap<PagePath, PageRecord>,
    pub(crate) files: HashMap<FilePath, FileRecord>,
    pub(crate) revoked_sources: HashSet<Sha256>,
    pub(crate) signed_sources: HashMap<Sha256, PagePath>,
    pub(crate) rejections: HashMap<Sha256, Arc<Origin>>,
    /// The receipts that retired keys have kept. A page's v1 receipt is looked up here.
    pub(crate) kept_receipts: HashSet<Sha256>,
    pub(crate) receipts: Vec<Arc<Origin>>,
}

impl Ledger {
    /// A ledger that knows no decision. If the policy has history, it authorizes nothing, because
    /// only [`History`](crate::History) can tell that no withdrawal is missing.
    pub fn new(policy: Policy) -> Self {
        Self {
            is_complete: !policy.has_history(),
            policy,
            pages: HashMap::new(),
            files: HashMap::new(),
            revoked_sources: HashSet::new(),
            signed_sources: HashMap::new(),
            rejections: HashMap::new(),
            kept_receipts: HashSet::new(),
            receipts: Vec::new(),
        }
    }

    /// The policy that decisions are weighed under.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Adds a receipt, to be known by the name `file`. It adds nothing if it was verified for
    /// another vault or with another key, or if the policy has history.
    pub fn add(&mut self, file: &str, receipt: &v2::Verified) {
        let applies = receipt.policy_vault_id == self.policy.vault_id && !self.policy.has_history();
        let Some(key) = self.policy.same_key(&receipt.key).filter(|_| applies) else { return };
        let origin = Arc::new(Origin {
            reviewer_id: key.reviewer_id.clone(),
            key_id: key.key_id.clone(),
            decided_at: receipt.decided_at,
            receipt_version: 2,
            hash: receipt.hash,
            file: file.into(),
            is_remembered_only: false,
            is_touched: receipt.presence == Presence::Touched,
        });
        let template = DatedDecision {
            at: receipt.decided_at,
            by: key.bytes,
            version: None,
            shuts_out: key.could_decide(receipt.decided_at),
            origin: Some(origin.clone()),
        };
        self.add_dated(&receipt.facts, &template);
        self.receipts.push(origin);
    }

    /// Adds a remembered decision. It only shuts out, and only while its key is in the policy and
    /// not retired as stolen.
    pub fn remember(&mut self, decision: &Decision) {
        let Decision { public_key: by, decided_at: at, ref act } = *decision;
        let mut keys = self.policy.keys().iter();
        if !keys.any(|key| key.bytes == by && key.could_decide(at) && !key.is_stolen()) {
            return;
        }
        let (path, version) = match act {
            Act::Admit(path, version) => (path, Some(*version)),
            Act::Revoke(path) => (path, None),
            Act::RevokeSource(body_sha256) => return self.revoked_sources.extend([body_sha256]),
        };
        let decision = DatedDecision { at, by, version, shuts_out: true, origin: None };
        push_lean(&mut self.record_mut(path).dated, decision);
    }

    /// Whether a reviewer revoked the records with this body.
    pub fn is_source_revoked(&self, body_sha256: &Sha256) -> bool {
        self.revoked_sources.contains(body_sha256)
    }

    /// The hashes of every revoked body, in no order.
    pub fn revoked_sources(&self) -> impl Iterator<Item = &Sha256> {
        self.revoked_sources.iter()
    }

    /// A page that was once admitted with this record among its sources, even if it is out now.
    pub fn page_signed_on(&self, body_sha256: &Sha256) -> Option<&PagePath> {
        self.signed_sources.get(body_sha256)
    }

    /// The receipt that turned down the record with this body, or the proposal with this hash.
    pub fn rejection(&self, sha256: &Sha256) -> Option<&Origin> {
        self.rejections.get(sha256).map(Arc::as_ref)
    }

    /// Whether any decision, signed or remembered, names the page.
    pub fn knows(&self, path: &PagePath) -> bool {
        self.pages.contains_key(path)
    }

    /// Every page that a decision names, in no order.
    pub fn pages(&self) -> impl Iterator<Item = &PagePath> {
        self.pages.keys()
    }

    /// Whether the page was revoked, and nobody has admitted it again.
    pub fn is_page_revoked(&self, path: &PagePath) -> bool {
        self.record(path).is_revoked()
    }

    /// The date of the last decision on the page that has any effect and is ordered by its date.
    pub fn latest(&self, path: &PagePath) -> Option<Timestamp> {
        self.record(path).dated_in_effect().map(|decision| decision.at).max()
    }

    /// The latest date among the page's decisions of version 2 or 3, and the remembered ones.
    pub fn last_decided_at(&self, path: &PagePath) -> Option<Timestamp> {
        let record = self.record(path);
        let admits = record.admits.iter().filter(|it| it.barred.is_none()).map(|it| &it.origin);
        let origins = admits.chain(record.withdrawals.iter().map(|it| &it.origin));
        origins.map(|origin| origin.decided_at).max().max(self.latest(path))
    }

    /// Whether a v2 receipt has admitted the page, after which its v1 receipt is ignored.
    pub fn has_v2_admit(&self, path: &PagePath) -> bool {
        self.record(path).has_v2_admit()
    }

    /// When a page with this digest was first admitted, as far as is known here.
    pub fn first_admit(&self, path: &PagePath, digest: Sha256) -> Option<Timestamp> {
        let record = self.record(path);
        let dated = record.dated.iter().filter_map(|it| Some((it.version?, it.at)));
        let ordered = record.admits.iter().map(|it| (it.version, it.origin.decided_at));
        let of_digest =
            dated.chain(ordered).filter(|(version, _)| version.content_sha256 == digest);
        of_digest.map(|(_, at)| at).min()
    }

    /// Whether a v2 decision dated `at` would have no effect, because a later one undoes it.
    pub fn overrules(&self, act: &Act, at: Timestamp) -> bool {
        match act {
            Act::Admit(path, version) => (self.record(path).dated_in_effect())
                .any(|known| known.revokes(at) || known.supersedes(*version, at)),
            Act::Revoke(path) => (self.record(path).dated_in_effect())
                .any(|known| known.version.is_some() && known.at > at),
            Act::RevokeSource(_) => false,
        }
    }

    /// The names of the vault's receipts whose signatures verified.
    pub fn receipts(&self) -> impl Iterator<Item = &str> {
        self.receipts.iter().map(|origin| &*origin.file)
    }

    /// The names of the receipts that are dated after `now`. Under history a date orders nothing,
    /// so such a receipt is named only while one of its admits has not been signed again.
    pub fn future_receipts(&self, now: Timestamp) -> impl Iterator<Item = &str> {
        let future = self.receipts.iter().filter(move |it| it.decided_at.is_future(now));
        let pages = future.clone().next().into_iter().flat_map(|_| self.pages.values());
        let unfixed: HashSet<Sha256> = pages.flat_map(|it| it.admits_ahead_of(now)).collect();
        let matters =
            move |it: &&Arc<Origin>| !self.policy.has_history() || unfixed.contains(&it.hash);
        future.filter(matters).map(|it| &*it.file)
    }

    pub(crate) fn record(&self, path: &PagePath) -> &PageRecord {
        self.pages.get(path).unwrap_or(&NO_DECISIONS)
    }

    pub(crate) fn record_mut(&mut self, path: &PagePath) -> &mut PageRecord {
        self.pages.entry(path.clone()).or_default()
    }

    /// Enters the decisions of a v2 receipt. `template` holds what they have in common.
    pub(crate) fn add_dated<'f>(
        &mut self,
        facts: impl IntoIterator<Item = &'f Fact>,
        template: &DatedDecision,
    ) {
        for fact in facts {
            let (path, version) = match fact {
                Fact::Admit { path, version, sources, .. } => {
                    if template.shuts_out {
                        self.note_sources(path, sources);
                    }
                    (path, Some(*version))
                }
                Fact::Revoke(path) => (path, None),
                Fact::RevokeSource(body_sha256) => {
                    self.revoked_sources.extend(template.shuts_out.then_some(body_sha256));
                    continue;
                }
                _ => continue,
            };
            let decision = DatedDecision { version, ..template.clone() };
            push_lean(&mut self.record_mut(path).dated, decision);
        }
    }

    pub(crate) fn note_sources(&mut self, page: &PagePath, sources: &[Sha256]) {
        for source in sources {
            self.signed_sources.entry(*source).or_insert_with(|| page.clone());
        }
    }
}

/// Most pages have one decision, and a vault may have 100,000 pages, so start with room for one.
pub(crate) fn push_lean<T>(list: &mut Vec<T>, item: T) {
    list.reserve_exact(usize::from(list.is_empty()));
    list.push(item);
}
