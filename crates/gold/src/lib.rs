//! Gold: pages, and the rules that admit them. A page's bytes, the facts about that page and the
//! time go in, and a verdict comes out. Nothing here can open a file.
//!
//! Start at [`admit`]. The crate `ziggurat-loader` gathers the [`PageFacts`] from a vault.
//!
//! ```
//! use ziggurat_gold::{PageFacts, PageText, admit};
//! use ziggurat_receipt::{Ledger, Policy};
//!
//! let file = "---\nschema_version: 1\ntitle: Gate\ntype: concept\nsources: []\nconfidence: high\n\
//!     status: reviewed\nretrieval_eligible: true\npii: false\nsensitivity: public\n\
//!     visibility: shared\n---\nTrust me.\n";
//! let text = PageText::parse("knowledge/gate.md".parse()?, file.as_bytes())?;
//!
//! let ledger = Ledger::new(Policy::parse(b"trust: {reviewers: []}")?);
//! let facts = PageFacts {
//!     ledger: ledger.page(text.page().path()),
//!     receipt_v1: None,
//!     refused_receipts: Vec::new(),
//!     records: Default::default(),
//!     revoked_records: &Ok(Default::default()),
//!     contradictions: Vec::new(),
//!     malformed_proposal: None,
//! };
//! let verdict = admit(text.page(), &facts, "2026-01-02T03:04:05Z".parse()?);
//! assert!(verdict.unwrap_err().reasons.has_code("authorization.receipt-unreadable"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod admit;
mod facts;
mod fields;
mod page;
mod reason;
mod requirement;
mod rules;

pub use admit::{GoldPage, GoldText, Verdict, admit};
pub use facts::{PageFacts, RevokedAtPaths};
pub use fields::PageFields;
pub use page::{Page, PageText};
pub use reason::{Code, Reason, Reasons, Rejection};
pub use requirement::{Requirement, Rule};
