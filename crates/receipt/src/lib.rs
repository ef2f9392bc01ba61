//! Who may admit a page, and whether they did. Bytes and a time in, a verdict out.
//!
//! A [`Policy`] names the reviewers' public keys. A [`Ledger`] gathers the [`v2`] receipts that
//! verify under it, and [`Ledger::authorize`] weighs them, with a page's [`v1`] receipt, into an
//! [`Authorization`] that nothing else can make. This crate cannot sign and reads no file.
//!
//! ```
//! use ziggurat_receipt::{Ledger, Policy, RefusalKind, Sha256, Subject};
//!
//! let policy = Policy::parse(b"trust: {reviewers: []}")?;
//! let path = "knowledge/watering.md".parse()?;
//! let page = Subject::new(&path, Sha256::of("the page's digest"), "Watering", &[]);
//!
//! let verdict = Ledger::new(policy).authorize(&page, None, "2026-01-02T03:04:05Z".parse()?);
//! assert_eq!(verdict.unwrap_err()[0].kind(), RefusalKind::ReceiptUnreadable);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `examples/verify.rs` checks a signed receipt file.

mod authorization;
mod decision;
mod key;
mod ledger;
mod policy;
mod refusal;
mod rules;
mod signature;
mod subject;
pub mod v1;
pub mod v2;

pub use authorization::{Authorization, Signer};
pub use decision::{Act, Decision, PageVersion};
pub use key::{KeyBytes, KeyError, KeyForm, PublicKey};
pub use ledger::Ledger;
pub use policy::{Policy, PolicyError, TrustedKey};
pub use refusal::{Refusal, RefusalKind};
pub use signature::NAMESPACE;
pub use subject::{Source, Subject};
pub use ziggurat_canon::{BronzePath, PagePath, Sha256, Timestamp};
