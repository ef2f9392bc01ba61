//! Answers questions about a vault. Nothing here changes one.
//!
//! A [`Status`] says what needs attention, an [`Explanation`] why a page is in or out, and a
//! [`Trace`] who signed what on which evidence. A [`WebReport`] shows all that waits. [`check`]
//! verifies everything from scratch, [`tier_rules`] tests the indexes, and [`score`] measures search.
//!
//! ```
//! use ziggurat_state::{Home, Site};
//! use ziggurat_vault::Root;
//!
//! let folder = tempfile::tempdir()?;
//! let folder: &camino::Utf8Path = folder.path().try_into()?;
//! let root = Root::create(&folder.join("vault"))?;
//! root.init()?;
//! let site = Site::new(root.reader(), Home::new(&folder.join("state"), &folder.join("cache")));
//!
//! assert_eq!(ziggurat_audit::check(&site, &Default::default(), "2026-01-02T03:04:05Z".parse()?), []);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
pub use status::{Attention, Status, Topic};
pub use tiers::{Case, tier_rules};
pub use trace::{PageTrace, ProposalTrace, SourceTrace, Trace, TracedSource};
