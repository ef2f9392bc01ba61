//! Whether another program is still writing a file. Removing such a file would lose the rest.
#![cfg_attr(target_os = "linux", expect(clippy::disallowed_methods, reason = "reads /proc"))]

use std::time::{Duration, Instant};

use cap_fs_ext::MetadataExt;
use cap_std::fs::Metadata;

/// How long one look at the other processes is reused.
const REUSE: Duration = Duration::from_millis(250);

/// What is known of the programs that write a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writers {
    /// No program has it open for writing.
    None,
    /// A program has it open for writing.
    Some,
    /// The system does not tell, or the file belongs to a user whose programs are hidden from us.
    Unknown,
}

/// The files that programs have open for writing. Only Linux lists them.
#[derive(Debug, Default)]
pub struct OpenFiles {
    last: Option<Scan>,
}

#[derive(Debug)]
struct Scan {
    at: Instant,
    user: u32,
    /// The device and inode of each file.
    written: Vec<(u64, u64)>,
}

impl OpenFiles {
    pub(crate) fn writers(&mut self, file: &Metadata) -> Writers {
        // A file that changed a moment ago may have been opened after the last look.
        let is_settled = crate::Stamp::of(file).is_some();
        let reused = self.last.take().filter(|scan| is_settled && scan.at.elapsed() < REUSE);
        self.last = reused.or_else(scan);
        match &self.last {
            Some(scan) if scan.written.contains(&(file.dev(), file.ino())) => Writers::Some,
            Some(scan) if scan.user == 0 || Some(scan.user) == owner(file) => Writers::None,
            _ => Writers::Unknown,
        }
    }
}

#[cfg(target_os = "linux")]
fn scan() -> Option<Scan> {
    use std::{fs, os::unix::fs::MetadataExt as Unix};

    const OWNER_MAY_WRITE: u32 = 0o200;
    if crate::host::acts_as_plainest_system() {
        return None;
    }
    let (at, user) = (Instant::now(), Unix::uid(&fs::metadata("/proc/self").ok()?));
    let processes = fs::read_dir("/proc").ok()?.flatten();
    let descriptors =
        processes.flat_map(|it| fs::read_dir(it.path().join("fd"))).flatten().flatten();
    // The link for a descriptor is writable if the file was opened for writing.
    let written = descriptors
        .filter(|link| link.metadata().is_ok_and(|it| Unix::mode(&it) & OWNER_MAY_WRITE != 0))
        .filter_map(|link| fs::metadata(link.path()).ok())
        .filter(fs::Metadata::is_file)
        .map(|file| (Unix::dev(&file), Unix::ino(&file)));
    Some(Scan { at, user, written: written.collect() })
}

#[cfg(not(target_os = "linux"))]
fn scan() -> Option<Scan> {
    None
}

fn owner(_file: &Metadata) -> Option<u32> {
    #[cfg(unix)]
    return Some(cap_std::fs::MetadataExt::uid(_file));
    #[cfg(not(unix))]
    None
}
