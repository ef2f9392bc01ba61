//! What one more signature on a page does to the page's other texts.
//!
//! Only the signature that completes the threshold withdraws old text. A renewal withdraws
//! nothing, and no signature withdraws a colleague's text that still waits.

use std::collections::BTreeSet;

use ziggurat_canon::{Limit, PagePath, Sha256};
use ziggurat_gold::PageText;
use ziggurat_receipt::{Signer, v1};

use crate::{Candidate, Examiner, RequestError, changes::SeenFile};

/// What the receipt and its line do with a candidate, in a vault with history.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effect {
    /// How many more reviewers must sign after this one.
    pub(crate) still_needed: usize,
    /// The digests for `replaces`.
    pub(crate) replaces: BTreeSet<Sha256>,
    /// The waiting files that hold this text.
    pub(crate) waiting_copies: Vec<SeenFile>,
}

impl Candidate {
    /// Has the signature also withdraw this other text of the page, which the reviewer turned down.
    pub fn withdraw(&mut self, digest: Sha256) {
        self.effect.replaces.insert(digest);
    }
}

impl Examiner<'_, '_> {
    /// Works out `candidate.effect`, for the text in its page's file or for a draft.
    pub(crate) fn plan(&mut self, candidate: &mut Candidate) -> Result<(), RequestError> {
        let (ledger, page) = (self.snapshot.ledger(), candidate.text().page());
        if !ledger.policy().has_history() {
            return Ok(());
        }
        let subject = candidate.subject();
        if let Some(unseen) =
            ledger.withdrawals_of(&subject).find(|it| self.unseen.contains(&it.hash))
        {
            let (page, receipt) = (page.path().clone(), unseen.hash);
            return Err(RequestError::RememberedWithdrawal { page, receipt });
        }

        let (signers, threshold) = (&candidate.signers, ledger.policy().threshold() as usize);
        let signed = signers.len() + usize::from(!self.is_among(signers));
        let still_needed = threshold.saturating_sub(signed);
        let is_renewal = signers.len() >= threshold && candidate.moved.is_none();
        let mut replaces = BTreeSet::new();
        if still_needed == 0 && !is_renewal {
            replaces = ledger.other_digests(&subject);
            replaces.retain(|it| *it == page.digest() || !self.is_waiting(page.path(), *it));
            replaces.extend(self.earlier_texts(page.path()).filter(|it| *it != page.digest()));
        }
        let copies = self.waiting.copies_of(page.path(), page.digest());
        let waiting_copies = copies.iter().map(|draft| draft.seen().clone()).collect();
        candidate.effect = Effect { still_needed, replaces, waiting_copies };
        Ok(())
    }

    /// For a page that the reviewer named: lets the signature also withdraw other texts that were
    /// admitted at the same time, which settles which one stands.
    pub(crate) fn settle(&self, candidate: &mut Candidate) {
        let (ledger, path) = (self.snapshot.ledger(), candidate.path().clone());
        if !ledger.policy().has_history() || candidate.effect.still_needed > 0 {
            return;
        }
        let own = candidate.subject().version();
        let others = ledger.versions(&path, self.now).into_iter().filter(|it| it.version != own);
        for other in
            others.filter(|it| it.is_authorized && !self.is_waiting(&path, it.content_sha256))
        {
            if candidate.effect.replaces.insert(other.content_sha256) {
                let by = other.signers.first().map_or("", |signer| &signer.reviewer_id);
                let warning = format!(
                    "{by} admitted another text at the same time. Signing withdraws that one."
                );
                candidate.warnings.push(warning);
            }
        }
    }

    pub(crate) fn is_among(&self, signers: &[Signer]) -> bool {
        let policy = self.snapshot.ledger().policy();
        let mut keys = signers.iter().filter_map(|it| policy.key(&it.reviewer_id, &it.key_id));
        self.key.is_some_and(|mine| keys.any(|theirs| theirs.is_same_party(mine)))
    }

    fn is_waiting(&self, page: &PagePath, digest: Sha256) -> bool {
        !self.waiting.copies_of(page, digest).is_empty()
            && !self.waiting.is_twin(page, digest, self.snapshot, self.now)
    }

    /// The texts in the page's file, in its v1 receipt and in this machine's last build. They are
    /// replaced even if no admit of them is here, since someone may be hiding it for now.
    fn earlier_texts(&mut self, path: &PagePath) -> impl Iterator<Item = Sha256> + use<> {
        let (site, policy) = (self.snapshot.site(), self.snapshot.ledger().policy());
        let in_file = self.snapshot.loader().page(path).ok().map(|page| page.digest());
        let in_v1 = (site.vault().read(&path.receipt_v1(), Limit::RECEIPT_V1).ok())
            .and_then(|file| v1::Receipt::parse(&file.bytes).ok()?.signed_digest(policy));
        let last_built = (self.texts.get(path)).and_then(|text| {
            Some(PageText::parse(path.clone(), text.as_bytes()).ok()?.page().digest())
        });
        [in_file, in_v1, last_built].into_iter().flatten()
    }
}
