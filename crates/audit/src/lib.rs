//! Answers questions about a vault. Nothing here changes one.
//!
//! A [`Status`] says what needs attention, an [`Explanation`] why a page is in or out, and a
//! [`Trace`] who signed what on which evidence. A [`WebReport`] shows all that waits. [`check`]
//! verifies everything from scratch, [`tier_rules`] tests the indexes, and [`score`] measures search.

mod check;
mod drift;
mod error;
mod explain;
mod history;
mod imports;
mod private_keys;
mod quality;
mod report;
mod status;
mod tiers;
mod trace;

pub use check::check;
pub use error::Error;
pub use explain::{Explanation, RuleOutcome};
pub use quality::{Judgements, Scores, score};
pub use report::WebReport;
pub use status::{Attention, Status, SyncStatus, Teammate, Topic};
pub use tiers::{Case, tier_rules};
pub use trace::{PageTrace, ProposalTrace, SourceTrace, Trace, TracedSource};
