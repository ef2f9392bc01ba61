//! The separate MCP server that only adds to the inbox.
//!
//! A note goes to `inbox/agent/` under a name that Ziggurat picks. It is not memory: nothing
//! serves it until a person has signed a page. The server returns no vault content.
//!
//! ```
//! use ziggurat_mcp::intake::Intake;
//! use ziggurat_vault::Root;
//!
//! let folder = tempfile::tempdir()?;
//! let root = Root::create(folder.path().try_into()?)?;
//! let intake = Intake::new(root.reader(), root.inbox_writer(), "editor-agent");
//!
//! let now = "2026-01-02T03:04:05Z".parse()?;
//! let path = intake.submit("../Watering", "The drip line runs at sunrise.", now).unwrap();
//! assert!(path.as_str().starts_with("inbox/agent/watering-"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod inbox;
mod note;
pub(crate) mod server;

pub use inbox::{Intake, NoteProject};
pub use note::SubmittedNote;
pub use server::IntakeServer;
