//! The two MCP servers: one reads signed pages, and the other only adds notes to the inbox.
//!
//! ```no_run
//! use ziggurat::{Trust, Vault, serve::{DEFAULT_CALLS_PER_SECOND, stdio}};
//!
//! let server = Vault::open("memory", Trust::remembered())?.mcp_server(|_event| ());
//! stdio::serve(server, DEFAULT_CALLS_PER_SECOND)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To share your own Tokio runtime and router, mount an [`http::McpService`].

use std::num::NonZeroU32;

use camino::{Utf8Path, Utf8PathBuf};
pub use ziggurat_mcp::intake::IntakeServer;
use ziggurat_mcp::intake::{Intake, NoteProject};
pub use ziggurat_mcp::{
    DEFAULT_CALLS_PER_SECOND, MIN_RESULT_BYTES, McpServer, Options, ServedLog, ServerEvent, http,
    stdio,
};
use ziggurat_vault::OutputKind;

use crate::{Result, Vault, files};

/// How the intake server takes notes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IntakeOptions {
    /// Who the notes say wrote them. Nothing verifies it.
    pub label: String,
    /// The most notes a minute.
    pub notes_per_minute: NonZeroU32,
    /// Whether a note that seems to hold a key or a token is refused. By default it is.
    pub refuses_secrets: bool,
    /// The project that every note is for. By default it is that of `folder`.
    pub project: Option<String>,
    /// The folder that the agent works in. By default it is this program's.
    pub folder: Utf8PathBuf,
}

impl Default for IntakeOptions {
    fn default() -> Self {
        let notes_per_minute = const { NonZeroU32::new(60).unwrap() };
        let (label, folder) = ("agent".into(), ".".into());
        Self { label, notes_per_minute, refuses_secrets: true, project: None, folder }
    }
}

impl Vault {
    /// The read-only server, which tells `observer` what it does. It stays up through a
    /// vault-wide error, and serves again once that is fixed.
    pub fn mcp_server(
        &self,
        observer: impl Fn(ServerEvent<'_>) + Send + Sync + 'static,
    ) -> McpServer {
        McpServer::new(self.gold_reader().clone(), self.clock.clone(), observer)
    }

    /// The server through which an agent suggests notes.
    ///
    /// # Errors
    ///
    /// Fails if the vault's folder is gone.
    pub fn intake_server(&self, options: &IntakeOptions) -> Result<IntakeServer> {
        let root = self.root()?;
        let intake = Intake::new(root.reader(), root.inbox_writer(), &options.label)
            .with_origin(NoteProject::of(options.project.as_deref(), &options.folder));
        let intake = if options.refuses_secrets { intake.refusing_secrets() } else { intake };
        Ok(IntakeServer::new(intake, self.clock.clone(), options.notes_per_minute))
    }

    /// Opens a log to append to.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be written, lies in one of a vault's own folders, or is no log.
    pub fn served_log(&self, path: &Utf8Path) -> Result<ServedLog> {
        let (folder, name) = self.output_file(path)?;
        Ok(ServedLog::new(files::append_to(&folder.place_for(OutputKind::Log, &name)?)?, name))
    }
}
