//! Unsigned receipts, and the one line with which a person signs them.
//!
//! A page is read once. The [`Candidate`] holds that text, and both what the reviewer is shown
//! and what the receipt names come from it.

mod candidate;
mod check;
mod error;
mod line;
mod receipt;
mod revocation;
mod standing;

pub use candidate::{Candidate, Examiner};
pub use check::{Checked, CheckedDecision, check};
pub use error::RequestError;
pub use line::{SigningLine, SigningTool};
pub use receipt::{admitting, choose_key};
pub use revocation::{Revocation, revoking};
pub use standing::{Standing, expiring, pending, standing};
