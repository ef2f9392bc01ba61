//! The binary under caps on memory and processor time. A loaded machine changes neither.

use std::{
    fs,
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use ziggurat_testkit::{Output, Vault};

/// Too little to hold the largest file, so a refusal under it was made without reading the file.
pub(super) const LITTLE_MEMORY: usize = 48 << 20;
pub(super) const AMPLE_MEMORY: usize = 512 << 20;

const PROCESSOR_SECONDS: u32 = 60;
/// Only ends a run that hangs.
const PATIENCE: Duration = Duration::from_secs(300);

pub(super) fn command(vault: &Vault, memory: usize, arguments: &[&str]) -> Command {
    let caps = format!("ulimit -d {}; ulimit -t {PROCESSOR_SECONDS}; exec \"$@\"", memory >> 10);
    let mut shell = crate::program(vault).other("sh");
    // The stack of each thread counts as memory.
    shell.env("RAYON_NUM_THREADS", "2");
    shell.args(["-c", &caps, "sh", env!("CARGO_BIN_EXE_ziggurat")]).args(arguments);
    shell
}

/// Runs to the end, which must be neither a panic nor a cap.
#[track_caller]
pub(super) fn run(vault: &Vault, memory: usize, arguments: &[&str]) -> Output {
    let files = ["stdout", "stderr"].map(|name| vault.outside(name));
    let [stdout, stderr] = files.each_ref().map(|file| fs::File::create(file).unwrap());
    let code =
        wait(command(vault, memory, arguments).stdout(stdout).stderr(stderr).spawn().unwrap());
    let [stdout, stderr] = files.map(|file| fs::read_to_string(file).unwrap());
    assert!(matches!(code, Some(0 | 1)), "{arguments:?} ended with {code:?}: {stderr}");
    Output { code, stdout, stderr }
}

/// The exit code, or nothing after a signal or a hang.
pub(super) fn wait(mut child: Child) -> Option<i32> {
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap().code()
}
