//! What a machine must not lose, kept outside the vault where its writers cannot reach.
//!
//! The **state** folder is trusted as the binary is. It holds the [`RememberedPin`], the
//! [`SeenDecisions`], a reviewer's unsigned work and the last [`VerifiedTexts`]. A [`Site`] joins a
//! vault to it, and says where other crates may keep their caches.
//!
//! ```
//! use ziggurat_state::{Dismissals, Home, Site};
//! use ziggurat_vault::Root;
//!
//! let folder = tempfile::tempdir()?;
//! let folder: &camino::Utf8Path = folder.path().try_into()?;
//! let vault = Root::create(&folder.join("vault"))?.reader();
//! let site = Site::new(vault, Home::new(&folder.join("state"), &folder.join("cache")));
//!
//! Dismissals::add(&site, "a proposal's ID", "Out of scope.", "2026-01-02T03:04:05Z".parse()?)?;
//! assert!(Dismissals::load(&site)?.contains("a proposal's ID"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batches;
mod dismissals;
mod endpoints;
mod erased;
mod error;
mod home;
mod imports;
mod json_file;
mod offered_policy;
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

pub use dismissals::Dismissals;
pub use endpoints::{Endpoint, EndpointChoice, Endpoints, Purpose};
pub use erased::Erased;
pub use error::StateError;
pub use home::Home;
pub use imports::{ImportRun, Imports};
pub use offered_policy::{OfferedPolicy, require_key_in_use};
pub use pin::{Pins, RememberedPin};
pub use requests::RequestFolder;
pub use revoked_records::RevokedRecords;
pub use seen::SeenDecisions;
pub use seen_files::SeenFiles;
pub use seen_history::SeenHistory;
pub use site::Site;
pub use texts::VerifiedTexts;

pub use triage::TriageFolder;
