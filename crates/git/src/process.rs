//! Starting `git`, and stopping it when it passes a limit.
#![expect(clippy::disallowed_methods, reason = "the one place where git is started")]

use std::{
    io::{self, Read},
    process::{Child, ChildStdin, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError, SyncSender},
    thread,
    time::{Duration, Instant},
};

use camino::Utf8Path;
use ziggurat_canon::{Limit, text};

use crate::{Error, Git, remote::PROTOCOLS};

const TICK: Duration = Duration::from_millis(20);
/// A shared SSH connection keeps Git's error stream open, so its end is not waited for any longer.
const LAST_WORDS: Duration = Duration::from_millis(100);
const KEPT_ERROR_BYTES: usize = 16 << 10;
const MAX_MESSAGE_CHARS: usize = 300;

/// These outweigh the person's own settings, which could sign, run a hook or leave a process behind.
const SETTINGS: [&str; 9] = [
    "core.hooksPath=no-hooks",
    "core.fsmonitor=false",
    "push.gpgSign=false",
    "push.followTags=false",
    "gc.auto=0",
    "gc.autoDetach=false",
    "maintenance.auto=false",
    "fetch.unpackLimit=1",
    "fastimport.unpackLimit=0",
];

/// With these, Git, SSH and credential helpers fail where they would ask a question.
const NO_QUESTIONS: [(&str, &str); 5] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
];

/// What one command may take, beside the time that is left for all of them.
pub(crate) struct Limits<'a> {
    /// How long it may print nothing, in seconds.
    pub(crate) silence: Option<u64>,
    pub(crate) output: Limit,
    /// A further check, made many times a second.
    pub(crate) watch: &'a dyn Fn() -> Result<(), Error>,
}

/// How a command ended by itself.
pub(crate) struct Ended {
    pub(crate) is_success: bool,
    pub(crate) output: Vec<u8>,
    errors: Vec<u8>,
}

/// A child that is killed, with all that it started, unless it has ended.
#[derive(Debug)]
pub(crate) struct Running(pub(crate) Child);

enum Piece {
    Output(Vec<u8>),
    Errors(Vec<u8>),
    EndOfOutput,
}

impl Limits<'_> {
    /// For a command that does not use the network.
    pub(crate) fn local(output: Limit) -> Self {
        Self { silence: None, output, watch: &|| Ok(()) }
    }
}

impl Git {
    /// Starts a command in `folder`, which is also the only repository that it can find.
    pub(crate) fn start(&self, folder: &Utf8Path, arguments: &[&str]) -> Result<Running, Error> {
        let mut command = Command::new(&self.program.path);
        command.env_clear().envs(self.program.variables()).current_dir(folder);
        command.env("GIT_DIR", folder).env("GIT_ALLOW_PROTOCOL", PROTOCOLS.join(":"));
        command.env("GIT_NO_REPLACE_OBJECTS", "1").env("LC_ALL", "C");
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        // Only the terminal's own process group may read from it.
        if !self.may_ask {
            command.envs(NO_QUESTIONS);
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let failed = |error| Error::NoProgram(format!("{}: {error}", self.program.path));
        command.spawn().map(Running).map_err(failed)
    }

    /// Runs a command to its end, while `feed` writes its input.
    pub(crate) fn run(
        &self,
        folder: &Utf8Path,
        arguments: &[&str],
        limits: &Limits<'_>,
        feed: impl FnOnce(ChildStdin) + Send,
    ) -> Result<Ended, Error> {
        let mut running = self.start(folder, arguments)?;
        thread::scope(|scope| {
            running.0.stdin.take().map(|input| scope.spawn(|| feed(input)));
            // Moved in, so that a kill comes before the wait for `feed`.
            self.wait(running, limits)
        })
    }

    fn wait(&self, mut running: Running, limits: &Limits<'_>) -> Result<Ended, Error> {
        let (sender, pieces) = mpsc::sync_channel(4);
        forward(running.0.stderr.take(), sender.clone(), Piece::Errors, None);
        forward(running.0.stdout.take(), sender, Piece::Output, Some(Piece::EndOfOutput));
        let mut ended = Ended { is_success: false, output: Vec::new(), errors: Vec::new() };
        let (mut last_heard, mut has_all_output) = (Instant::now(), false);
        loop {
            // The process ends a moment after its output does.
            let pause = if has_all_output { TICK / 100 } else { TICK };
            match pieces.recv_timeout(pause) {
                Ok(piece) => {
                    has_all_output |= matches!(piece, Piece::EndOfOutput);
                    last_heard = Instant::now();
                    ended.add(piece);
                }
                Err(RecvTimeoutError::Disconnected) => thread::sleep(pause),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if !limits.output.allows(ended.output.len()) {
                return Err(Error::TooLarge(limits.output));
            }
            (limits.watch)()?;
            if has_all_output && let Some(status) = running.0.try_wait()? {
                ended.is_success = status.success();
                let wait_until = Instant::now() + LAST_WORDS;
                let left = || wait_until.checked_duration_since(Instant::now());
                while let Some(Ok(piece)) =
                    left().filter(|_| !ended.is_success).map(|it| pieces.recv_timeout(it))
                {
                    ended.add(piece);
                }
                return Ok(ended);
            }
            // A person may be typing a password.
            let silence = limits.silence.filter(|_| !self.may_ask);
            if let Some(seconds) = silence.filter(|it| last_heard.elapsed().as_secs() >= *it) {
                return Err(Error::Silent(seconds));
            }
            if self.started.elapsed() >= self.patience {
                return Err(Error::TooSlow(self.patience.as_secs()));
            }
        }
    }
}

fn forward(
    stream: Option<impl Read + Send + 'static>,
    to: SyncSender<Piece>,
    piece: fn(Vec<u8>) -> Piece,
    last: Option<Piece>,
) {
    let Some(mut stream) = stream else { return };
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        loop {
            match stream.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(count @ 1..) if to.send(piece(buffer[..count].into())).is_ok() => {}
                _ => return last.into_iter().for_each(|piece| _ = to.send(piece)),
            }
        }
    });
}

impl Ended {
    fn add(&mut self, piece: Piece) {
        match piece {
            Piece::Output(bytes) => self.output.extend(bytes),
            Piece::Errors(bytes) => {
                self.errors.extend(bytes);
                self.errors.drain(..self.errors.len().saturating_sub(KEPT_ERROR_BYTES));
            }
            Piece::EndOfOutput => {}
        }
    }

    /// Git's first two lines that are neither progress nor general advice.
    pub(crate) fn cause(&self) -> String {
        const NOISE: [&str; 7] =
            ["hint:", "Warning:", "Please make", "and the repo", "Delta comp", "Total ", "To "];
        let errors = String::from_utf8_lossy(&self.errors);
        let lines = errors.split(['\n', '\r']).map(|it| it.trim_start_matches("remote:").trim());
        let is_progress = |line: &str| line.contains("% (") || line.contains(" objects: ");
        let lines = lines.filter(|it| {
            !it.is_empty() && !is_progress(it) && !NOISE.iter().any(|noise| it.starts_with(noise))
        });
        let lines = lines.map(|it| it.trim_start_matches("fatal: ").trim_start_matches("error: "));
        let lines: Vec<_> = lines.map(|it| it.trim_end_matches('.')).take(2).collect();
        text::first_chars(&lines.join("; "), MAX_MESSAGE_CHARS).into()
    }

    /// The output of a command that does not use the network.
    pub(crate) fn local_output(self) -> Result<Vec<u8>, Error> {
        if self.is_success { Ok(self.output) } else { Err(Error::Local(self.cause())) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            }
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
}
