//! Who may admit a page, and whether they did. Bytes and a time in, a verdict out.
//!
//! A [`Policy`] names the reviewers' public keys. [`History::weigh`] verifies a vault's [`v2`] and
//! [`v3`] receipts under it, and puts their decisions in a [`Ledger`]. [`Ledger::authorize`] weighs
//! those, with a page's [`v1`] receipt, into an [`Authorization`] that nothing else can make. This
//! crate cannot sign and reads no file.
//!
//! ```
//! use ziggurat_receipt::{History, Inputs, Policy, RefusalKind, Sha256, Subject};
//!
//! let policy = Policy::parse(b"trust: {reviewers: []}")?;
//! let path = "knowledge/watering.md".parse()?;
//! let page = Subject::new(&path, Sha256::of("the page's digest"), "Watering", &[]);
//!
//! let history = History::weigh(Inputs::new(policy))?;
//! let verdict = history.ledger().authorize(&page, None, "2026-01-02T03:04:05Z".parse()?);
//! assert_eq!(verdict.unwrap_err()[0].kind(), RefusalKind::ReceiptUnreadable);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `examples/verify.rs` checks a signed receipt file.

mod authorization;
mod dated;
mod fact;
mod file_path;
mod history;
mod key;
mod ledger;
mod page_version;
mod policy;
mod refusal;
mod signature;
mod signed;
mod subject;
pub mod v1;
pub mod v2;
pub mod v3;

pub use authorization::{Authorization, Signer};
pub use dated::{Act, Decision, UndoneRevocation};
pub use fact::Succession;
pub use file_path::{FilePath, InvalidFilePath};
pub use history::{History, HistoryError, Inputs, NamedReceipt, VerifiedReceipt, list_hash};
pub use key::{KeyAlgorithm, KeyBytes, KeyError, KeyForm, PublicKey};
pub use ledger::{
    CommonDecisions, FileDecisions, FileLedger, FileStatus, Ledger, Origin, PageDecisions,
    PageLedger, PageWithdrawal, SignedVersion,
};
pub use page_version::PageVersion;
pub use policy::{Policy, PolicyEntry, PolicyError, RetirementCause, TrustedKey, WrittenPolicy};
pub use refusal::{Refusal, RefusalKind};
pub use signature::NAMESPACE;
pub use signed::SignedReceipt;
pub use subject::{Source, Subject};
pub use ziggurat_canon::{BronzePath, PagePath, Sha256, Timestamp};
