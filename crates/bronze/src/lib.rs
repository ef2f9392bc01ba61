//! Bronze: evidence, kept exactly as it came and never served as memory.
//!
//! [`Ingest`] turns an inbox file into a record. [`verify`] and [`read`] check a record against
//! its hash, and give a [`Record`].
//!
//! ```
//! use ziggurat_bronze::{Ingest, Labels};
//! use ziggurat_state::{Home, Site};
//! use ziggurat_vault::Root;
//!
//! let folder = tempfile::tempdir()?;
//! let folder: &camino::Utf8Path = folder.path().try_into()?;
//! let root = Root::create(&folder.join("vault"))?;
//! let site = Site::new(root.reader(), Home::new(&folder.join("state"), &folder.join("cache")));
//! let (note, inbox) = ("inbox/watering.md".parse()?, root.inbox_writer());
//! inbox.create(&note, b"Water at sunrise.\r\n")?;
//!
//! let mut ingest = Ingest::new(&site, root.bronze_writer());
//! let captured = ingest.capture(&note, &Labels::default(), "2026-01-02T03:04:05Z".parse()?)?;
//! let (record, body) = ziggurat_bronze::read(site.vault(), &captured.source_path)?;
//! assert_eq!(body, "Water at sunrise.\n");
//! assert!(!record.is_policy_safe(), "a capture is private until the operator says otherwise");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bodies;
mod capture;
mod catalog;
mod fault;
mod import_header;
mod ingester;
mod labels;
mod new_record;
mod record;

pub use capture::{CaptureError, CaptureStatus, Captured, Ingest};
pub use catalog::Catalog;
pub use fault::RecordFault;
pub use import_header::{ImportHeader, ImportMark};
pub use ingester::{CaptureOutcome, Ingested, Ingester};
pub use labels::{AGENT_NOTE, InvalidLabel, Labels, SourceKind, SourceOrigin};
pub use record::{Record, RecordFacts, read, verify};
