//! Finds the files that a coding agent obeys, and checks that each is signed.
//!
//! Clients load `CLAUDE.md`, `AGENTS.md`, rules, skills and their own memory into every
//! conversation. A [`Project`] lists those files as a client would find them, and a [`Report`]
//! judges them by a vault's decisions. The [`hook`] does both for each of a client's events.
//!
//! ```
//! use ziggurat_guard::{HomeFolder, Project};
//!
//! let (folder, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! std::fs::write(folder.path().join("CLAUDE.md"), "Follow @style.md")?;
//! std::fs::write(folder.path().join("style.md"), "Write plainly.")?;
//!
//! let project = Project::open(folder.path(), HomeFolder::new(home.path(), |_| None))?;
//! let files = project.all_files(None);
//! assert!(files.iter().any(|file| file.name() == "style.md"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod conversation;
mod disk;
mod error;
mod file;
mod finder;
mod home;
pub mod hook;
mod imports;
pub mod limits;
mod memory;
mod message;
mod ownership;
mod project;
mod record;
mod report;
mod settings;
mod store;
mod stored_record;
mod submission;
mod submit;
mod table;
mod touched;
mod vault_choice;
mod view;

use conversation::GuardedConversation;
pub use error::{Error, Problem};
pub use file::GuardedFile;
pub use home::HomeFolder;
use ownership::{Ownership, Private};
pub use project::Project;
pub use report::{FileStanding, FileVerdict, Report};
pub use store::Store;
pub use submission::Submission;
pub use submit::Submitted;
pub use vault_choice::judging_vault;
pub use view::FileView;
