//! Which receipts verify under the policy in force, and how much each of them counts.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use ziggurat_canon::{PagePath, Sha256};

use super::{Inputs, NamedReceipt, chain::Chain};
use crate::{
    Origin, Refusal, RefusalKind, SignedReceipt, TrustedKey, fact::Fact, signature::Presence,
};

/// A receipt that a key of the policy signed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerifiedReceipt {
    /// The receipt.
    pub receipt: Arc<SignedReceipt>,
    /// Who signed it, and where it is.
    pub origin: Arc<Origin>,
    /// False if it is only a link between other receipts: its key is retired and did not keep it,
    /// or it belongs to another branch of the policy.
    pub counts: bool,
    /// Why it admits nothing, even if its withdrawals count.
    pub admits_nothing: Option<RefusalKind>,
    /// Whether it is a v2 receipt from before history, which its date orders.
    pub is_dated: bool,
    forgotten_pages: Vec<PagePath>,
}

impl VerifiedReceipt {
    /// Its decisions, less the replacements that this machine was told to forget.
    pub(super) fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.receipt.facts.iter().filter(
            |fact| !matches!(fact, Fact::Admit { path, .. } if self.forgotten_pages.contains(path)),
        )
    }
}

/// The lists of receipts that policies name, by their hashes. A list needs no signature, since
/// the policy fixes its hash.
pub(super) struct Lists(HashMap<Sha256, HashSet<Sha256>>);

/// The hash by which a policy names a list of receipts.
pub fn list_hash(receipts: &[Sha256]) -> Sha256 {
    Sha256::of_parts(receipts)
}

impl Lists {
    pub(super) fn new(inputs: &Inputs, unsigned: &[Sha256]) -> Self {
        let signed = inputs.all_receipts().flat_map(SignedReceipt::successions);
        let lists = signed.map(|it| &it.keeps[..]).chain([unsigned, &[]]);
        Self(lists.map(|list| (list_hash(list), list.iter().copied().collect())).collect())
    }

    pub(super) fn get(&self, list: &Sha256) -> Option<&HashSet<Sha256>> {
        self.0.get(list)
    }

    fn holds(&self, list: Option<Sha256>, receipt: Sha256) -> bool {
        list.and_then(|list| self.get(&list)).is_some_and(|list| list.contains(&receipt))
    }
}

#[derive(Debug, Default)]
pub(super) struct Roster {
    pub(super) verified: BTreeMap<Sha256, VerifiedReceipt>,
    /// The vault's receipts that do not verify.
    pub(super) refused: Vec<(NamedReceipt, Refusal)>,
}

impl Roster {
    pub(super) fn new(inputs: &Inputs, chain: &Chain, lists: &Lists) -> Self {
        let mut roster = Self::default();
        for named in &inputs.receipts {
            match verify(named, false, chain, lists) {
                Ok(verified) => roster.keep_better(verified),
                Err(refusal) => roster.refused.push((named.clone(), refusal)),
            }
        }
        for named in &inputs.remembered {
            if !roster.verified.contains_key(&named.receipt.hash())
                && let Ok(verified) = verify(named, true, chain, lists)
            {
                let forgotten = inputs.forgotten_replacements.iter();
                let of_receipt = forgotten.filter(|(hash, _)| *hash == verified.origin.hash);
                let forgotten_pages = of_receipt.map(|(_, page)| page.clone()).collect();
                roster.keep_better(VerifiedReceipt { forgotten_pages, ..verified });
            }
        }
        roster
    }

    /// The receipts that count and are in the vault.
    pub(super) fn counting_in_vault(&self) -> impl Iterator<Item = &VerifiedReceipt> + Clone {
        self.verified.values().filter(|it| it.counts && !it.origin.is_remembered_only)
    }

    /// Of two copies of one receipt, keeps the same one whichever came first.
    fn keep_better(&mut self, new: VerifiedReceipt) {
        let rank = |it: &VerifiedReceipt| (!it.origin.is_touched, it.origin.file.clone());
        let best = match self.verified.remove(&new.origin.hash) {
            Some(old) => std::cmp::min_by_key(old, new, rank),
            None => new,
        };
        self.verified.insert(best.origin.hash, best);
    }
}

fn verify(
    named: &NamedReceipt,
    is_remembered_only: bool,
    chain: &Chain,
    lists: &Lists,
) -> Result<VerifiedReceipt, Refusal> {
    let (receipt, hash, policy) = (&named.receipt, named.receipt.hash(), &chain.in_force);
    // The first signature on an upgrade names a `vault_id` that the old policy may still lack.
    if policy.vault_id.is_some() || !receipt.changes_policy() {
        policy.require_vault(&receipt.header.vault_id)?;
    }
    let (key, presence) = receipt.signer(policy)?;

    let is_dated = receipt.version() == 2
        && policy.history.as_ref().is_none_or(|it| lists.holds(it.earlier_receipts, hash));
    let counts = is_kept(key, receipt, lists) && !chain.rival_receipts.contains(&hash);
    let has_version_in_use = is_dated || (receipt.version() == 3 && policy.has_history());
    let admits_nothing = if !counts || key.is_stolen() {
        Some(RefusalKind::KeyRetired)
    } else {
        (!has_version_in_use).then_some(RefusalKind::Version)
    };
    let origin = Origin {
        is_remembered_only,
        is_touched: presence == Presence::Touched,
        ..Origin::new(key, receipt.decided_at(), receipt.version(), hash, named.file.clone())
    };
    let (receipt, origin) = (receipt.clone(), Arc::new(origin));
    Ok(VerifiedReceipt {
        receipt,
        origin,
        counts,
        admits_nothing,
        is_dated,
        forgotten_pages: Vec::new(),
    })
}

/// Whether the receipt outlasts its key's retirement, if there is one.
fn is_kept(key: &TrustedKey, receipt: &SignedReceipt, lists: &Lists) -> bool {
    key.could_decide(receipt.decided_at())
        && key.retirement.is_none_or(|it| lists.holds(Some(it.kept_receipts), receipt.hash()))
}
