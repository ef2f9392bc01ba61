//! Loads the facts that pages are judged by, and owns every cache that this relies on.
//!
//! There are two paths, and a property test says that they always agree.
//!
//! - The **plain path** reuses nothing. [`VaultSnapshot::take`] reads and verifies the policy, every
//!   receipt and every proposal, and [`VaultSnapshot::admit`] then reads a page's sources.
//! - The **quick path** is for requests. A [`Gatekeeper`] makes a [`Gate`] from the checkpoint, which
//!   holds the same facts page by page. Where the gate cannot be sure of them it gives a [`Doubt`],
//!   and the request runs again after a look at every file.
//!
//! Either way the verdict is that of [`ziggurat_gold::admit`]. A [`Survey`] has it for every page.
//!
//! ```
//! use ziggurat_loader::{Survey, VaultSnapshot};
//! use ziggurat_state::{Home, Site};
//! use ziggurat_vault::Root;
//!
//! let folder = tempfile::tempdir()?;
//! let folder: &camino::Utf8Path = folder.path().try_into()?;
//! let root = Root::create(&folder.join("vault"))?;
//! root.init()?;
//! let site = Site::new(root.reader(), Home::new(&folder.join("state"), &folder.join("cache")));
//!
//! let survey = Survey::take(VaultSnapshot::take(&site)?, "2026-01-02T03:04:05Z".parse()?);
//! for rejection in &survey.rejected {
//!     println!("{rejection}");
//! }
//! assert!(survey.gold.is_empty(), "nothing is signed");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cache;
mod checkpoint;
mod facts;
mod fault;
mod folder_watch;
mod gate;
mod gatekeeper;
mod known;
mod loader;
mod misplaced;
mod proposals;
mod receipts;
mod snapshot;
mod survey;

pub use fault::Fault;
pub use folder_watch::Depth;
pub use gate::{Doubt, Gate};
pub use gatekeeper::Gatekeeper;
pub use known::KnownDecisions;
pub use loader::{Loader, read_gold, read_page};
pub use proposals::CheckedProposal;
pub use receipts::RejectedReceipt;
pub use snapshot::{ChangeEffect, VaultSnapshot};
pub use survey::{Expiry, Survey};
