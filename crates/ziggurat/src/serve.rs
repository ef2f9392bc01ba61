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
pub use ziggurat_mcp::intake::{IntakeServer, SubmittedNote};
pub use ziggurat_mcp::{
    DEFAULT_CALLS_PER_SECOND, MIN_RESULT_BYTES, McpServer, Options, ServedLog, ServerEvent, http,
    stdio,
};
use ziggurat_mcp::{
    intake::{Intake, NoteProject},
    tool::ToolRefusal,
};
use ziggurat_state::Link;
use ziggurat_vault::OutputKind;

use crate::{Error, InboxPath, Result, Vault, files};

/// What a note that a person typed names in place of a client.
const TYPED: &str = "terminal";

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
        self.observed_intake_server(options, || ())
    }

    /// Like [`intake_server`](Self::intake_server), and calls `after_note` for each note it takes.
    ///
    /// # Errors
    ///
    /// As for `intake_server`.
    pub fn observed_intake_server(
        &self,
        options: &IntakeOptions,
        after_note: impl Fn() + Send + Sync + 'static,
    ) -> Result<IntakeServer> {
        let intake = self.agents_intake(options)?;
        Ok(IntakeServer::observed(intake, self.clock.clone(), options.notes_per_minute, after_note))
    }

    pub(crate) fn agents_intake(&self, options: &IntakeOptions) -> Result<Intake> {
        let origin = NoteProject::of(options.project.as_deref(), &options.folder);
        let intake = self.intake(&options.label)?.with_origin(origin).in_folder(&options.folder);
        Ok(if options.refuses_secrets { intake.refusing_secrets() } else { intake })
    }

    /// Puts a note that a person typed into the inbox. Unless it names a project, it is for that of
    /// the checkout around the working folder, if there is one and it is not the vault's.
    ///
    /// # Errors
    ///
    /// Fails if it is empty, or with `intake.too-large`, `intake.secret` or `intake.inbox-full`.
    pub fn note(&self, note: &SubmittedNote) -> Result<InboxPath> {
        let (mut intake, here) = (self.intake(TYPED)?.refusing_secrets(), files::resolve(".")?);
        if let (NoteProject::Certain(project), false) =
            (NoteProject::of(None, &here), here.starts_with(self.path()))
        {
            intake = intake.with_origin(NoteProject::Guessed(project)).in_folder(&here);
        }
        intake.add(note, self.now()).map_err(refused)
    }

    fn intake(&self, label: &str) -> Result<Intake> {
        let (root, link) = (self.root()?, Link::load(self.site()).ok().flatten());
        Ok(Intake::new(root.reader(), root.inbox_writer(), label)
            .for_person(link.map(|it| it.name)))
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

pub(crate) fn refused(ToolRefusal { code, message, hint, .. }: ToolRefusal) -> Error {
    Error::new(code, message, hint)
}
