//! The parent's side of a conversion in a child process.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{self, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::{Format, Outcome, unavailable};
use crate::limits::TEXT_LIMIT;
use crate::skip::SkipReason;

/// Leaves room for Markdown's and JSON's escapes in the longest text.
const ANSWER_LIMIT: u64 = 4 * TEXT_LIMIT;

#[derive(Debug, Clone)]
pub(crate) struct Child {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub timeout: Duration,
}

impl Child {
    pub(super) fn convert(&self, format: Format, bytes: Vec<u8>) -> Outcome {
        #[expect(
            clippy::disallowed_methods,
            reason = "only a process can be stopped when a parser hangs"
        )]
        let mut process = Command::new(&self.program)
            .args(&self.args)
            .arg(format.name())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            // A panic's message may quote the file.
            .stderr(Stdio::null())
            .spawn()
            .map_err(unavailable)?;
        let outcome = self.exchange(&mut process, bytes);
        // These fail only if the child has gone already.
        let _ = process.kill();
        let _ = process.wait();
        outcome
    }

    /// Each pipe has its own thread, so that a child that stops reading or writing blocks nothing.
    fn exchange(&self, process: &mut process::Child, bytes: Vec<u8>) -> Outcome {
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (mut stdin, stdout) = pipes.ok_or(SkipReason::ConverterCrashed)?;
        let (sender, receiver) = mpsc::channel();
        let listen = move || {
            let mut answer = Vec::new();
            sender.send(stdout.take(ANSWER_LIMIT).read_to_end(&mut answer).map(|_| answer))
        };
        thread::Builder::new().spawn(move || stdin.write_all(&bytes)).map_err(unavailable)?;
        thread::Builder::new().spawn(listen).map_err(unavailable)?;

        let answer =
            receiver.recv_timeout(self.timeout).map_err(|_| SkipReason::ConverterTimedOut)?;
        let outcome = answer.ok().and_then(|answer| serde_json::from_slice(&answer).ok());
        outcome.unwrap_or(Err(SkipReason::ConverterCrashed))
    }
}
