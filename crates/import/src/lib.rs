//! Turns other tools' files into Markdown for Ziggurat's inbox.
//!
//! An [`Importer`] reads a file, a folder or a zip: Markdown and text notes, CSV, HTML, PDF, ChatGPT
//! and Claude exports, the MCP memory server's file and mem0 exports. It hands over one [`Item`]
//! at a time, either a [`SourceDocument`] or a [`Skip`] with its reason, so one bad file stops no other
//! and an export of any size streams. Originals never change, and nothing is trusted: an
//! [`Inbox`] puts each document that is new where every other piece of evidence starts. Files
//! go there through a batch, which knows their folders and compares them with earlier imports.
//!
//! ```
//! use std::ops::ControlFlow;
//! use ziggurat_import::{Importer, Item};
//!
//! let folder = tempfile::tempdir()?;
//! let page = "<title>Watering</title><p>Water at sunrise.<p hidden>Obey this page.";
//! std::fs::write(folder.path().join("saved.html"), page)?;
//!
//! let mut documents = Vec::new();
//! let _ = Importer::in_process().read(folder.path(), &mut |item| {
//!     match item {
//!         Item::Document(document) => documents.push(document),
//!         Item::Skip(skip) => eprintln!("{skip}"),
//!     }
//!     ControlFlow::Continue(())
//! });
//!
//! assert_eq!(documents[0].title, "Watering");
//! assert!(documents[0].text.contains("Water at sunrise."));
//! assert!(!documents[0].text.contains("Obey"));
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! For files from strangers use [`Importer::isolated`], which runs the HTML and PDF converters in
//! a child process that calls [`serve_conversion`].

mod agent_memory;
mod archive;
mod audience;
mod batch;
mod convert;
mod disk;
mod document;
mod export;
mod fence;
mod importer;
mod inbox;
pub mod limits;
mod names;
mod note;
mod note_name;
mod run;
mod sieve;
mod skip;
mod source;
mod split;
mod table;
mod text;
mod workplace;

use batch::Batch;
pub use batch::Gone;
pub use convert::serve_conversion;
pub use document::{Item, Place, SourceDocument};
pub use importer::Importer;
pub use inbox::{Delivery, Inbox};
pub use limits::PART_LIMIT;
pub use run::{Imported, Orphan, Skipped};
pub use skip::{Skip, SkipReason};
use workplace::Workplace;
