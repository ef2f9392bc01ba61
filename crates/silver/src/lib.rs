//! Silver: a model's draft, turned into a proposal whose quotes are known to be exact.
//!
//! The model only points at lines of a [`Reference`]. [`materialize`] takes every quote and hash
//! from the host's own reading of Bronze, and [`stage_draft`] stores the result. A proposal admits
//! nothing. This crate has no network.
//!
//! ```
//! use ziggurat_silver::{Draft, DraftErrorKind};
//!
//! let error = Draft::parse(r#"{"schema_version": 1, "status": "reviewed"}"#).unwrap_err();
//! assert_eq!(error.kind(), DraftErrorKind::DraftSchema);
//! ```
//!
//! `examples/materialize.rs` goes from a draft to a stored proposal.

mod draft;
mod error;
mod materialize;
mod proposal;
mod reference;
mod stage;
mod summary;

pub use draft::{Draft, Operation};
pub use error::{DraftError, DraftErrorKind};
pub use materialize::materialize;
pub use proposal::{Citation, Contradiction, Proposal, ProposedPage};
pub use reference::{Reference, SourceText, Target};
pub use stage::{StageError, stage_draft};
pub use summary::{MALFORMED_CODE, Summary, parse, read, unreadable};
