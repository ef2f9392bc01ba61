//! Something that waits for a reviewer: a note, a submitted file, a record or a proposal.

use ziggurat_bronze::Record;
use ziggurat_canon::{Sha256, Timestamp, VaultPath, text};
use ziggurat_guard::Submission;
use ziggurat_receipt::Ledger;
use ziggurat_silver::Summary;

use crate::kind::Kind;

/// A valid file of one of those kinds.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    /// The hash by which a decision names it. A note keeps it when it is captured.
    pub(crate) id: Sha256,
    /// Its text, without a record's header.
    pub(crate) text: String,
    pub(crate) proposal: Option<Summary>,
}

impl Item {
    pub(crate) fn parse(path: &VaultPath, bytes: &[u8]) -> Option<Self> {
        let text = match Kind::of(path)? {
            Kind::InboxFile => text::capture_form(&text::decode(bytes).ok()?).into_owned(),
            Kind::Record(path) => Record::parse(&path, bytes, str::to_owned).ok()?.1,
            Kind::Proposal => {
                let (summary, _) = ziggurat_silver::parse(path, bytes).ok()?;
                let text = text::markdown(bytes).ok()?.into_owned();
                return Some(Self { id: summary.content_sha256, text, proposal: Some(summary) });
            }
            _ => return None,
        };
        (!text.is_empty()).then(|| Self { id: Sha256::of(&text), text, proposal: None })
    }

    /// Whether a signed decision names it, or the instruction file that it holds.
    pub(crate) fn is_decided(&self, ledger: &Ledger, now: Timestamp) -> bool {
        is_named(&self.id, ledger)
            || Submission::parse(&self.text).is_some_and(|file| !file.is_waiting(ledger, now))
    }
}

/// Whether a reviewer rejected or revoked the item with this ID, or signed a page that cites it.
pub(crate) fn is_named(id: &Sha256, ledger: &Ledger) -> bool {
    is_refused(id, ledger) || ledger.page_signed_on(id).is_some()
}

pub(crate) fn is_refused(id: &Sha256, ledger: &Ledger) -> bool {
    ledger.rejection(id).is_some() || ledger.is_source_revoked(id)
}
