//! The guard as a client's hook. A client lets a prompt through when its hook fails, crashes or is
//! late, so each of those has to become an answer here.

use std::{collections::BTreeMap, sync::mpsc, thread, time::Duration};

use ziggurat_canon::Timestamp;
use ziggurat_clients::{
    GuardMode,
    hook::{Answer, Event, Moment},
};
use ziggurat_cmdline::CommandLine;
use ziggurat_loader::Loader;
use ziggurat_receipt::FileStatus;

use crate::{Error, GuardedConversation, HomeFolder, Report, Store, message};

/// The shortest time that any client gives a hook by default is 30 seconds.
pub const DEADLINE: Duration = Duration::from_secs(20);

/// What the agent is told in place of a tool's result. File names are unsigned text.
const FOR_AGENT: &str = "Ziggurat stopped this tool call, because instruction files are not signed \
    or could not be checked. The user has the details. Stop, and wait for them.";

/// One check of the files that a client holds or is about to load.
#[derive(Debug)]
pub struct HookCheck {
    conversation: GuardedConversation,
    store: Store,
    moment: Moment,
}

impl HookCheck {
    /// Records the files. Do this before opening the vault, so that a conversation which starts
    /// while the vault is broken is still judged by what it loaded.
    ///
    /// # Errors
    ///
    /// Fails if the event names no conversation or folder, or if the store cannot be written.
    pub fn start(
        event: &Event,
        mode: GuardMode,
        store: Store,
        now: Timestamp,
    ) -> Result<Self, Error> {
        let conversation =
            GuardedConversation::observe(event, &HomeFolder::of_this_user()?, &store, now)?;
        if mode != GuardMode::Stop && event.moment() != Moment::Start {
            conversation.let_through()?;
        }
        Ok(Self { conversation, store, moment: event.moment() })
    }

    /// Judges the files by a vault's decisions.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, or if the store cannot be written.
    pub fn judge(self, loader: &Loader, now: Timestamp) -> Result<Report, Error> {
        // The gate reads no receipt. Only when it is not sure are all of them verified.
        let by_gate = loader.quick_gate().ok().and_then(|gate| {
            let status =
                |(path, text)| Some(((path, text), gate.file_status(path, text, now).ok()?));
            self.conversation.versions().into_iter().map(status).collect::<Option<BTreeMap<_, _>>>()
        });
        let report = match by_gate {
            Some(known) => self.conversation.judge_by(&|path, text| {
                known.get(&(path, text)).copied().unwrap_or(FileStatus::New)
            })?,
            None => self.conversation.judge(loader.history()?.ledger(), now)?,
        };
        if self.moment != Moment::ToolCall {
            self.store.keep_signed_texts(&report);
        }
        Ok(report)
    }
}

/// The answer that stops the client, or warns the person, because a report did not pass.
pub fn objection(
    mode: GuardMode,
    moment: Moment,
    report: &Report,
    commands: &CommandLine,
) -> Answer {
    object(mode, moment, message::unsigned(report, commands))
}

/// The answer when no check could be made, for this cause.
pub fn cannot_check(mode: GuardMode, moment: Moment, cause: &str) -> Answer {
    object(mode, moment, vec![format!("the instruction files cannot be checked: {cause}")])
}

/// Runs `check` on its own thread, so that a hang or a panic becomes an error.
///
/// # Errors
///
/// Fails if it does not return in time.
pub fn within<T: Send + 'static>(
    deadline: Duration,
    check: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    let (sender, receiver) = mpsc::channel();
    // If the thread cannot start or panics, the sender is dropped, which ends the wait.
    let _ = thread::Builder::new().spawn(move || drop(sender.send(check())));
    receiver.recv_timeout(deadline).map_err(|failure| match failure {
        mpsc::RecvTimeoutError::Timeout => Error::Unfinished("took too long"),
        mpsc::RecvTimeoutError::Disconnected => Error::Unfinished("crashed"),
    })
}

fn object(mode: GuardMode, moment: Moment, lines: Vec<String>) -> Answer {
    let opening = match (mode, moment) {
        (GuardMode::Stop, Moment::Prompt) => "Ziggurat stopped this prompt: ",
        (GuardMode::Stop, Moment::ToolCall) => "Ziggurat stopped a tool call: ",
        (GuardMode::Stop, _) => "Ziggurat will stop your prompts: ",
        _ => "Ziggurat: ",
    };
    let lines: Vec<_> = lines.iter().map(|it| ziggurat_canon::hidden::reveal_line(it)).collect();
    let text = format!("{opening}{}", lines.join("\n"));
    match (mode, moment) {
        (GuardMode::Stop, Moment::Prompt) => Answer { stop: Some(text), ..Answer::default() },
        (GuardMode::Stop, Moment::ToolCall) => {
            Answer { stop: Some(FOR_AGENT.into()), for_person: vec![text], ..Answer::default() }
        }
        _ => Answer { for_person: vec![text], ..Answer::default() },
    }
}
