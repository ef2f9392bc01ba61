//! The changes that retire a key, with what they keep of all that it has signed.

use serde::Serialize;
use ziggurat_canon::{Limit, Sha256, Timestamp};
use ziggurat_receipt::{v1, v3::Entry};
use ziggurat_vault::layout;

use super::{ChangeError, PolicyEdit};
use crate::{RequestError, Requester};

/// A withdrawal by a stolen key, which the reviewers keep or disown.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Withdrawal {
    /// The receipt's hash.
    pub hash: Sha256,
    /// Its file.
    pub file: String,
    /// The date that it gives, which a thief can choose.
    pub decided_at: Timestamp,
    /// What it takes away, a line each.
    pub takes_away: Vec<String>,
    /// Whether it goes on counting.
    pub is_kept: bool,
}

impl Requester {
    /// The change that retires a key and keeps all that it has signed, v1 receipts included.
    ///
    /// # Errors
    ///
    /// Fails if the folder of receipts cannot be listed.
    pub fn planned_retirement(&self, key_id: &str) -> Result<PolicyEdit, RequestError> {
        let site = self.site.reopen()?;
        let files = site.vault().list(layout::AUTHORIZATIONS)?.into_iter();
        let v1_receipts =
            files.filter(|it| it.path.ends_with(".authorization.json")).filter_map(|it| {
                let file = site.vault().read(&it.path.parse().ok()?, Limit::RECEIPT_V1).ok()?;
                v1::Receipt::parse(&file.bytes).ok()
            });
        Ok(PolicyEdit::Retire { key_id: key_id.into(), v1_receipts: v1_receipts.collect() })
    }

    /// The change that retires a stolen key, with the key's withdrawals that count, oldest first.
    ///
    /// None of the key's admits is kept. Each withdrawal is, unless it is `disowned`: a thief's
    /// revocation only keeps a page out, but the reviewer's own may be all that keeps poison out.
    /// Its changes of policy are not listed, since only a further change can undo those.
    ///
    /// # Errors
    ///
    /// Fails with `trust.unknown-receipt` if a disowned hash is none of its withdrawals.
    pub fn stolen_retirement(
        &self,
        key_id: &str,
        disowned: &[Sha256],
    ) -> Result<(PolicyEdit, Vec<Withdrawal>), RequestError> {
        let known = self.loader()?.known_decisions()?;
        let by_key = known.receipts().filter(|it| it.counts && it.origin.key_id == key_id);
        let mut withdrawals: Vec<_> = by_key
            .map(|it| Withdrawal {
                hash: it.origin.hash,
                file: it.origin.file.clone(),
                decided_at: it.origin.decided_at,
                takes_away: it.receipt.decisions().iter().filter_map(what_is_taken).collect(),
                is_kept: !disowned.contains(&it.origin.hash),
            })
            .filter(|it| !it.takes_away.is_empty())
            .collect();
        withdrawals.sort_by_key(|it| it.decided_at);
        if let Some(hash) = disowned.iter().find(|it| withdrawals.iter().all(|w| w.hash != **it)) {
            return Err(
                ChangeError::UnknownWithdrawal { key_id: key_id.into(), hash: *hash }.into()
            );
        }
        let keep = withdrawals.iter().filter(|it| it.is_kept).map(|it| it.hash).collect();
        Ok((PolicyEdit::RetireStolen { key_id: key_id.into(), keep }, withdrawals))
    }
}

fn what_is_taken(entry: &Entry) -> Option<String> {
    match entry {
        Entry::Admit { target_path, replaces, .. } if !replaces.is_empty() => {
            Some(format!("replaces the text of {target_path}"))
        }
        Entry::Revoke { target_path, reason } => Some(format!("revokes {target_path}: {reason}")),
        Entry::RevokeSource { body_sha256, reason } => {
            Some(format!("revokes the source {}: {reason}", body_sha256.short()))
        }
        Entry::RevokeFile { path, reason, .. } => {
            Some(format!("revokes the file {path}: {reason}"))
        }
        _ => None,
    }
}
