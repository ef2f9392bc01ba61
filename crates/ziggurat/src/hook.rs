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

pub use ziggurat_clients::hook::{Answer, EVENT_LIMIT, Event, Moment};
use ziggurat_cmdline::CommandLine;
use ziggurat_recall::RecallHook;

use crate::{Error, Result, Vault, connect::Client};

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

/// The answer when there is no memory to give. It lets the person's work go on, and quotes
/// nothing from the vault, whose file names are unsigned text.
pub fn answer_failure(error: &Error, client: Client, commands: &CommandLine) -> Answer {
    ziggurat_recall::answer_failure(error.code(), client, commands)
}
