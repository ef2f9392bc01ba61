//! The layout and config of a vault, behind handles that cannot leave it.
//!
//! Code can only do what its handle allows. [`Root`] gives out a [`VaultReader`], which only reads, and one writer for
//! each folder that Ziggurat may write. Only sync's [`MirrorWriter`] reaches `knowledge/` and
//! `authorizations/`, or changes a file in `config/`. No handle follows a symbolic link.
//!
//! ```
//! use ziggurat_vault::Root;
//!
//! let folder = tempfile::tempdir()?;
//! let root = Root::create(folder.path().try_into()?)?;
//! root.init()?;
//! assert!(root.reader().policy(&[])?.keys().is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod config;
mod error;
mod folder;
pub mod host;
mod init;
pub mod layout;
mod listing;
pub mod local_keys;
mod mirror;
mod open_files;
mod output;
mod reader;
mod record_batch;
mod root;
mod stamp;
mod writers;

pub use config::{Adapters, Config, ConfigError};
pub use error::{Cause, FileError, OpenError};
pub use init::template;
pub use listing::{EntryKind, FolderEntry, Tree};
pub use mirror::MirrorWriter;
pub use open_files::{OpenFiles, Writers};
pub use output::{OutputError, OutputFolder, OutputKind};
pub use reader::{Contents, VaultReader};
pub use record_batch::{RecordBatch, StagedRecord};
pub use root::{Root, resolve};
pub use stamp::Stamp;
pub use writers::{
    BronzeWriter, InboxWriter, IndexStage, IndexWriter, ProposalWriter, StagedIndex,
};
