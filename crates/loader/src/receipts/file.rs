//! Reading one receipt of version 2 or 3, with its signature.

use std::sync::Arc;

use ziggurat_canon::{Finding, Limit, PagePath, VaultPath};
use ziggurat_receipt::{Policy, Refusal, RefusalKind, SignedReceipt, v3};
use ziggurat_vault::{Cause, FileError};

use crate::{Loader, loader::ValidSignatures};

/// A longer signature name would exceed the file system's limit, so it is treated as missing.
const MAX_NAME_BYTES: usize = 255;

/// A file among the receipts of version 2 and 3 that decides nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RejectedReceipt {
    /// The file.
    pub path: String,
    /// Why.
    pub refusal: Refusal,
    /// The pages that it claims to decide on, sorted.
    pub(crate) pages: Arc<[PagePath]>,
}

/// A file that does not verify under the policy that it was read with.
#[derive(Debug)]
pub(crate) struct Unverified {
    pub(super) rejected: RejectedReceipt,
    /// The receipt, if it can still help to find the policy in force. Others are not kept, so
    /// that unsigned files cannot fill the memory.
    pub(super) receipt: Option<Arc<SignedReceipt>>,
}

/// An I/O error is the outer error. It stops the whole vault, since the unreadable file might be
/// a revocation.
pub(crate) fn read(
    loader: &Loader,
    path: &str,
    policy: &Policy,
) -> Result<Result<Arc<SignedReceipt>, Unverified>, FileError> {
    let read = |path: &str, limit| {
        let parsed: VaultPath = path.parse().map_err(|_| FileError::new(path, Cause::BadName))?;
        loader.vault().read(&parsed, limit).map(|contents| contents.bytes)
    };
    let reject = |refusal, mut pages: Vec<PagePath>, receipt| {
        pages.sort();
        let rejected = RejectedReceipt { path: path.into(), refusal, pages: pages.into() };
        Ok(Err(Unverified { rejected, receipt }))
    };
    let unreadable = |message| Refusal::new(RefusalKind::ReceiptUnreadable, message);

    let file = match read(path, v3::LIMIT) {
        Err(error) if error.is_io() || error.is_missing() => return Err(error),
        Err(error) => {
            return reject(unreadable(format!("the receipt {}", error.cause)), Vec::new(), None);
        }
        Ok(file) => file,
    };
    let signature = format!("{path}.sig");
    let can_exist = signature.rsplit('/').next().is_some_and(|name| name.len() <= MAX_NAME_BYTES);
    let signature = match read(&signature, Limit::KEY_MATERIAL) {
        Err(error) if error.is_io() && can_exist => return Err(error),
        Err(error) => {
            let cause = format!("the receipt is unsigned: its `.sig` file {}", error.cause);
            let receipt = v3::Receipt::parse_v2_or_v3(&file);
            let pages = receipt.iter().flat_map(v3::Receipt::paths).cloned().collect();
            return reject(unreadable(cause), pages, None);
        }
        Ok(signature) => signature,
    };
    let receipt = match SignedReceipt::parse(file, signature) {
        Ok(receipt) => Arc::new(receipt),
        Err(refusal) => return reject(refusal, Vec::new(), None),
    };
    let Err(refusal) = receipt.verify_with(policy, &ValidSignatures(loader)) else {
        return Ok(Ok(receipt));
    };
    let can_help = receipt.changes_policy() || loader.site().floors().contains(&receipt.hash());
    reject(refusal, receipt.pages().cloned().collect(), can_help.then_some(receipt))
}

impl RejectedReceipt {
    /// Whether the file claims to decide on this page.
    pub fn names(&self, page: &PagePath) -> bool {
        self.pages.binary_search(page).is_ok()
    }
}

impl From<&RejectedReceipt> for Finding {
    fn from(receipt: &RejectedReceipt) -> Self {
        Self::new(&receipt.path, receipt.refusal.kind().as_str(), &receipt.refusal)
    }
}
