//! What a reviewer signs: an unsigned receipt, and the one line that signs it.
//!
//! Every job ends the same way: it fills in [`Decisions`], and [`Signatory::request`] saves the
//! receipt and writes the line that the reviewer runs in their own shell. A [`Requester`] has the
//! scripted jobs, and triage brings its own plan. Only a change of policy has a receipt of its own.
//!
//! An [`Examiner`] reads a page once, and makes a [`Candidate`] of it. What the reviewer is shown
//! and what the receipt names both come from that text. Nothing here signs, or writes into a vault.

mod admission;
mod candidate;
mod changes;
mod check;
mod check_order;
mod chooser;
mod dates;
mod decisions;
mod deleted;
mod delivery;
mod disputed;
mod draft;
mod draft_files;
mod effect;
mod error;
mod files;
mod line;
mod policy;
mod preconditions;
mod rejection;
mod requester;
mod revocation;
mod shell;
mod signatory;
mod standing;
mod waiting;

pub use admission::{Admission, Selection, UnsignedV1};
pub use candidate::{Candidate, Examiner};
pub use check::{CheckedDecision, CheckedReceipt};
pub use decisions::Decisions;
pub use deleted::deleted_pages;
pub use delivery::restoring;
pub use disputed::disputed_pages;
pub use draft::{IncomingPage, Objection};
pub use error::RequestError;
pub use files::{FileCandidate, PendingFiles};
pub use line::SigningRequest;
pub use policy::{ChangeError, PendingChange, PolicyChange, PolicyEdit, Withdrawal};
pub use requester::Requester;
pub use revocation::{PendingRevocation, Revocation};
pub use signatory::{Signatory, Signing};
pub use standing::{Standing, expiring};
pub use waiting::{Waiting, WaitingTexts};
