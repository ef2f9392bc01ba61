//! The review screen, on a terminal that util-linux's `script` provides.

use std::{
    io::{Read, Write},
    path::Path,
    process::Stdio,
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use ziggurat_testkit::{Program, Vault, settle};

use super::{measure, report::Report, workload::Words};

/// Every note has this word, so a screen that shows it is ready.
const MARK: &str = "Zucchini";
const PATIENCE: Duration = Duration::from_secs(120);
/// A screen that has been silent for this long is complete.
const QUIET: Duration = Duration::from_millis(50);

pub(super) fn run(binary: &Path, report: &mut Report) -> Result<()> {
    eprintln!("measuring triage");
    let (many, few) = (times(binary, 10_000)?, times(binary, 1_000)?);
    report.at_most(
        "10,000 notes: triage's first screen, ms",
        many[0],
        ("of 1,000", Some(few[0])),
        10.0,
    );
    report.at_most("10,000 notes: a key in triage, ms", many[1], ("of 1,000", Some(few[1])), 2.0);
    Ok(())
}

/// The median times to the first screen, and from a key that skips a note to the next screen.
fn times(binary: &Path, notes: usize) -> Result<[f64; 2]> {
    let (vault, mut words) = (Vault::new(), Words::new(0));
    for number in 0..notes {
        vault
            .record(&format!("note-{number}"), &format!("{MARK} {}{}", words.line(), words.line()));
    }
    settle();
    let (program, mut keys) = (Program::new(binary, &vault), Vec::new());
    program.run(&["build"]).ok();
    let first_screen = measure::median_of(3, |_| {
        let mut command = program.other("script");
        let line = "stty rows 24 cols 80; exec \"$PROGRAM\" triage --reviewer chair";
        command.args(["-qec", line, "/dev/null"]).env("PROGRAM", binary).env("SHELL", "/bin/sh");
        let (spawned, terminal) =
            measure::timed(|| command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn());
        let mut terminal = terminal.context("`script` did not start")?;
        let screen = chunks_of(terminal.stdout.take().context("no screen")?);
        let mut keyboard = terminal.stdin.take().context("no keyboard")?;
        let (drawn, shown) = measure::timed(|| wait_for_a_note(&screen));
        shown?;
        for _ in 0..9 {
            while screen.recv_timeout(QUIET).is_ok() {}
            let (time, redrawn) = measure::timed(|| {
                keyboard.write_all(b"s")?;
                anyhow::Ok(screen.recv_timeout(PATIENCE)?)
            });
            keys.push(redrawn.map(|_| time)?);
        }
        keyboard.write_all(b"\x03")?;
        terminal.wait()?;
        Ok(spawned + drawn)
    })?;
    Ok([first_screen, measure::quantile(keys, 0.5)])
}

fn chunks_of(mut output: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, chunks) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = [0; 1 << 14];
        while let Ok(length @ 1..) = output.read(&mut buffer) {
            let _ = sender.send(buffer[..length].to_vec());
        }
    });
    chunks
}

fn wait_for_a_note(screen: &Receiver<Vec<u8>>) -> Result<()> {
    let mut shown = String::new();
    while !shown.contains(MARK) {
        let chunk = screen
            .recv_timeout(PATIENCE)
            .with_context(|| format!("triage showed no note: {shown}"))?;
        shown += &String::from_utf8_lossy(&chunk);
    }
    Ok(())
}
