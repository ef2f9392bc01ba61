//! Runs the `git` program, on a bare repository that nobody else writes.
//!
//! No work tree, attribute, filter or hook is used, and nothing comes from this process's
//! environment: a [`Program`] is found once, and saved. The remote is not trusted, so every command
//! has limits on its time and its output. This crate knows nothing of vaults.
//!
//! ```
//! use ziggurat_git::Remote;
//!
//! let remote = Remote::parse("https://chair:secret@example.com/memory.git")?;
//! assert_eq!(remote.to_string(), "https://example.com/memory.git");
//! assert!(Remote::parse("--upload-pack=touch x").is_err());
//! # Ok::<(), ziggurat_git::Error>(())
//! ```

mod commit;
mod error;
mod objects;
mod process;
mod program;
mod remote;
mod repository;

pub use commit::{Author, Change};
pub use error::Error;
pub use objects::{Blobs, Oid, TreeFile};
pub use program::Program;
pub use remote::Remote;
pub use repository::{Git, Refs, Repository};
