//! What a sync carried, counted.

use std::fmt;

use serde::Serialize;
use ziggurat_canon::VaultPath;
use ziggurat_receipt::{SignedReceipt, v3::Entry};

use crate::kind::Kind;

/// What went one way. It displays as a list, such as "2 pages and 1 revocation".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Moved {
    /// New and changed pages.
    pub pages: usize,
    /// Decisions that revoke a page, a record or an instruction file.
    pub revocations: usize,
    /// Receipts of any kind.
    pub receipts: usize,
    /// Notes, proposals and submitted files that wait for a reviewer.
    pub notes: usize,
    /// Files of every kind but notes, removed ones included.
    pub files: usize,
}

impl Moved {
    /// Whether nothing went.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Counts a file that was given these bytes, or removed.
    pub(crate) fn count(&mut self, path: &VaultPath, bytes: Option<&[u8]>) {
        match (Kind::of(path), bytes) {
            (Some(Kind::InboxFile | Kind::Proposal), Some(_)) => return self.notes += 1,
            // A decided note that leaves the inbox is no news.
            (Some(Kind::InboxFile), None) => return,
            (Some(Kind::Page(_)), Some(_)) => self.pages += 1,
            (Some(Kind::ReceiptV1(_)), Some(_)) => self.receipts += 1,
            (Some(Kind::Receipt), Some(bytes)) => {
                let revokes = |it: &&Entry| {
                    matches!(
                        it,
                        Entry::Revoke { .. }
                            | Entry::RevokeSource { .. }
                            | Entry::RevokeFile { .. }
                    )
                };
                if let Ok(receipt) = SignedReceipt::parse(bytes.into(), Vec::new()) {
                    self.receipts += 1;
                    self.revocations += receipt.decisions().iter().filter(revokes).count();
                }
            }
            _ => {}
        }
        self.files += 1;
    }
}

impl fmt::Display for Moved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Receipts and files are named only where nothing plainer accounts for them.
        let signed = match (self.pages + self.revocations, self.receipts) {
            (0, 0) => vec![(self.files, "file")],
            (0, _) => vec![(self.receipts, "receipt")],
            _ => vec![(self.pages, "page"), (self.revocations, "revocation")],
        };
        let counts =
            signed.into_iter().chain([(self.notes, "note")]).filter(|(count, _)| *count > 0);
        let parts: Vec<_> = counts.map(|(count, noun)| counted(count, noun)).collect();
        match parts.split_last() {
            None => f.write_str("nothing"),
            Some((last, [])) => f.write_str(last),
            Some((last, others)) => write!(f, "{} and {last}", others.join(", ")),
        }
    }
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
