//! A human-gated memory firewall for AI agents. A page is served only when a reviewer has signed
//! its exact content, with a key that Ziggurat never holds.
//!
//! ```no_run
//! use ziggurat::{Trust, Vault};
//!
//! let vault = Vault::open("memory", Trust::remembered())?;
//! for hit in vault.search("when to water")? {
//!     println!("{}", vault.read(&hit)?.body());
//! }
//! # Ok::<(), ziggurat::Error>(())
//! ```
//!
//! Every job is a method of [`Vault`]. It uses the same state folder as the `ziggurat` command, so
//! it trusts the same keys and knows the same revocations.
//! [`Vault::builder`] sets other folders or a fixed clock.
//!
//! | Feature | Adds |
//! |---|---|
//! | none | Searching, reading, building and capturing |
//! | `model` (default) | The embedded model for search by meaning |
//! | `import` | Converting other tools' files |
//! | `review` | Drafts, requests for a signature, audits, and syncing with a team |
//! | `clients` | Connecting agent clients, and answering their hooks |
//! | `guard` | Checking that instruction files and skills are signed |
//! | `mcp` | The two MCP servers |
//! | `agent` | Recall, tools and Anthropic's memory tool, for an agent in your own process |
//! | `watch` | Building whenever the vault changes |

#[cfg(feature = "agent")]
pub mod agent;
#[cfg(feature = "review")]
pub mod audit;
mod build;
mod builder;
#[cfg(feature = "clients")]
pub mod connect;
#[cfg(feature = "review")]
pub mod draft;
pub mod endpoint;
#[cfg(feature = "review")]
pub mod erase;
mod error;
#[cfg(feature = "review")]
pub mod eval;
pub mod files;
mod folders;
#[cfg(feature = "guard")]
pub mod guard;
#[cfg(feature = "clients")]
pub mod hook;
#[cfg(feature = "import")]
pub mod import;
pub mod ingest;
#[cfg(feature = "model")]
pub mod model;
mod paths;
pub mod pin;
pub mod policy;
pub mod recall;
#[cfg(feature = "review")]
pub mod refine;
#[cfg(feature = "review")]
pub mod request;
#[cfg(feature = "review")]
pub mod review;
pub mod search;
#[cfg(feature = "mcp")]
pub mod serve;
#[cfg(feature = "review")]
pub mod sync;
#[cfg(feature = "review")]
pub mod triage;
mod trust;
mod vault;
#[cfg(feature = "watch")]
mod watch;

pub use builder::{Builder, Initialized};
pub use error::{Error, Result};
pub use folders::Folders;
pub use trust::Trust;
pub use vault::Vault;
#[cfg(feature = "watch")]
pub use watch::Watcher;
pub use ziggurat_canon::{
    BronzePath, Finding, InboxPath, Limit, PagePath, Pii, Sensitivity, Sha256, Timestamp, VaultPath,
};
pub use ziggurat_cmdline::{
    Advice, CommandLine, Diagnostic, REVIEWER_VARIABLE, Setting, Shell, Step,
};
pub use ziggurat_gold::{GoldPage, GoldText, Reason, Rejection};
pub use ziggurat_index::{Built, Hit};
pub use ziggurat_loader::{Expiry, Survey};

/// Makes untrusted text safe to show.
pub mod text {
    pub use ziggurat_canon::{
        hidden, json,
        text::{decode, first_chars, lines},
    };
}
