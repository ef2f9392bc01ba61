//! What a machine must not lose, kept outside the vault where its writers cannot reach.
//!
//! The **state** folder is trusted as the binary is. It holds the [`RememberedPin`], the
//! [`SeenDecisions`], a reviewer's unsigned work and the last [`VerifiedTexts`]. A [`Site`] joins a
//! vault to it, and says where other crates may keep their caches.

mod batches;
mod counts;
mod dismissals;
mod endpoints;
mod erased;
mod error;
mod home;
mod imports;
mod json_file;
mod link;
mod offered_policy;
mod period;
mod pin;
mod purge;
mod requests;
mod revoked_records;
mod seals;
mod seen;
mod seen_files;
mod seen_history;
mod site;
mod texts;
mod triage;

pub use counts::Counts;
pub use dismissals::Dismissals;
pub use endpoints::{Endpoint, EndpointChoice, Endpoints, Purpose};
pub use erased::Erased;
pub use error::StateError;
pub use home::Home;
pub use imports::{ImportRun, Imports};
pub use link::{Link, SyncFolder};
pub use offered_policy::{OfferedPolicy, require_key_in_use};
pub use period::{InvalidPeriod, Period};
pub use pin::{Pins, RememberedPin};
pub use requests::RequestFolder;
pub use revoked_records::RevokedRecords;
pub use seen::SeenDecisions;
pub use seen_files::SeenFiles;
pub use seen_history::SeenHistory;
pub use site::Site;
pub use texts::VerifiedTexts;

pub use triage::TriageFolder;
