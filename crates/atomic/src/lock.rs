//! A lock between processes.

use std::{
    fs::{File, TryLockError},
    io, thread,
    time::{Duration, Instant},
};

use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, OpenOptions};

const RETRY: Duration = Duration::from_millis(10);

/// A lock that is held until it is dropped, or the process ends.
#[derive(Debug)]
#[must_use = "dropping the lock releases it"]
pub struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing the file is not enough. While another thread starts a program, the new process
        // has a copy of each open file, and that copy would keep the lock.
        let _ = self.0.unlock();
    }
}

/// Waits for the lock file `name` in `folder`, for at most `patience` if that is given.
///
/// # Errors
///
/// Fails with [`io::ErrorKind::WouldBlock`] if the wait ran out, or if the file cannot be created.
pub fn lock(folder: &Dir, name: &str, patience: Option<Duration>) -> io::Result<Lock> {
    let mut options = OpenOptions::new();
    options.write(true).create(true).follow(FollowSymlinks::No).nonblock(true);
    let (file, started) = (folder.open_with(name, &options)?.into_std(), Instant::now());
    let Some(patience) = patience else { return file.lock().map(|()| Lock(file)) };
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Lock(file)),
            Err(TryLockError::WouldBlock) if started.elapsed() < patience => thread::sleep(RETRY),
            Err(error) => return Err(error.into()),
        }
    }
}
