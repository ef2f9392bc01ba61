//! Answers a client's hook with signed pages.
//!
//! ```no_run
//! use ziggurat::{Trust, Vault, connect::Client, hook::Event};
//!
//! # let stdin = b"";
//! let (vault, event) = (Vault::open("memory", Trust::remembered())?, Event::parse(Client::Codex, stdin)?);
//! let answer = vault.recall_for_hook(&event, None)?;
//! println!("{}", answer.to_json(event.client(), event.moment()));
//! # Ok::<(), ziggurat::Error>(())
//! ```

use std::path::PathBuf;

pub use ziggurat_clients::hook::{Answer, EVENT_LIMIT, Event, Moment, Turn};
use ziggurat_cmdline::CommandLine;
use ziggurat_recall::RecallHook;

use crate::{Error, Folders, Result, Vault, connect::Client, files};

impl Vault {
    /// What the agent should be given for this event, and what the person should be told.
    ///
    /// At the start of a conversation it first builds, if the index is behind. Without a
    /// `project`, it takes that of the event's folder. No prompt is kept.
    ///
    /// # Errors
    ///
    /// Fails if the vault cannot be served. [`answer_failure`] makes an answer of that.
    pub fn recall_for_hook(&self, event: &Event, project: Option<&str>) -> Result<Answer> {
        let model_notice = |_may_read: bool| {
            // A prompt loads the model anyway, so only a start spends time on checking its files.
            #[cfg(feature = "model")]
            if _may_read || self.embedded_model().is_some_and(|it| it.has_failed()) {
                return self.model_notice();
            }
            None
        };
        let hook = RecallHook {
            reader: self.gold_reader(),
            site: self.site(),
            build: &|| self.build_indexes().is_ok(),
            commands: &|| self.command_line(),
            model_notice: &model_notice,
            now: self.now(),
        };
        Ok(hook.answer(event, project)?)
    }
}

/// Waits until it is this event's turn, in a client whose events come in no fixed order. Pass the
/// answer through [`Turn::finish`]. With no `state_folder`, it uses the standard one.
pub fn begin_turn(event: &mut Event, state_folder: Option<PathBuf>) -> Turn {
    #[cfg(unix)]
    let client_process = Some(std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    let client_process = None;
    let begin = |folders: Folders| {
        Turn::begin(event, folders.state().as_ref(), client_process, files::system_time())
    };
    Folders::choose(state_folder.clone(), state_folder).map(begin).unwrap_or_default()
}

/// The answer when there is no memory to give. It lets the person's work go on, and quotes
/// nothing from the vault, whose file names are unsigned text.
pub fn answer_failure(error: &Error, client: Client, commands: &CommandLine) -> Answer {
    ziggurat_recall::answer_failure(error.code(), client, commands)
}
