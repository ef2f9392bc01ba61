//! Which files in a folder have changed, without listing it. Only Linux can tell.

use std::collections::BTreeSet;

use crate::Vault;

/// Follows the changes to one folder of a vault.
///
/// The kernel queues each change before the call that made it returns, so none that has already
/// happened can be missed.
#[derive(Debug)]
pub struct FolderChanges {
    folder: &'static str,
    queue: system::Queue,
}

impl FolderChanges {
    /// Starts to follow a folder. Gives nothing on a system or a file system that may not report
    /// every change, such as one on a network.
    pub fn follow(vault: &Vault, folder: &'static str) -> Option<Self> {
        Some(Self { folder, queue: system::Queue::new(&*vault.folder(folder).ok()?)? })
    }

    /// The names that were added, written, removed or renamed since the last call. Gives nothing
    /// if that is no longer known, and this value must then be dropped.
    pub fn take(&mut self, vault: &Vault) -> Option<BTreeSet<String>> {
        self.queue.take(&*vault.folder(self.folder).ok()?)
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::{
        collections::BTreeSet,
        mem::MaybeUninit,
        os::fd::{AsRawFd, OwnedFd},
    };

    use cap_fs_ext::MetadataExt;
    use cap_std::fs::Dir;
    use rustix::{
        fs::inotify::{self, CreateFlags, WatchFlags},
        io::Errno,
    };

    /// What `statfs` calls ext2 to ext4, XFS, Btrfs, F2FS, tmpfs and ZFS. Every change to these
    /// passes through this machine's kernel.
    const LOCAL: [u32; 6] =
        [0xEF53, 0x5846_5342, 0x9123_683E, 0xF2F5_2010, 0x0102_1994, 0x2FC1_2FC1];

    #[derive(Debug)]
    pub(super) struct Queue {
        events: OwnedFd,
        identity: (u64, u64),
    }

    impl Queue {
        pub(super) fn new(folder: &Dir) -> Option<Self> {
            let kind = rustix::fs::fstatfs(folder).ok()?.f_type as u32;
            LOCAL.contains(&kind).then_some(())?;
            let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
            let changes = WatchFlags::CREATE
                | WatchFlags::MODIFY
                | WatchFlags::ATTRIB
                | WatchFlags::DELETE
                | WatchFlags::MOVE
                | WatchFlags::DELETE_SELF;
            // By the handle and not by the folder's path, in which a link could be swapped in.
            inotify::add_watch(&events, format!("/proc/self/fd/{}", folder.as_raw_fd()), changes)
                .ok()?;
            Some(Self { events, identity: identity(folder)? })
        }

        pub(super) fn take(&mut self, folder: &Dir) -> Option<BTreeSet<String>> {
            (identity(folder)? == self.identity).then_some(())?;
            let (mut buffer, mut names) = ([MaybeUninit::uninit(); 4096], BTreeSet::new());
            let mut events = inotify::Reader::new(&self.events, &mut buffer);
            loop {
                match events.next() {
                    // An event with no name is about the folder, or says that events were lost.
                    Ok(event) => names.insert(event.file_name()?.to_str().ok()?.into()),
                    Err(Errno::AGAIN) => return Some(names),
                    Err(_) => return None,
                };
            }
        }
    }

    fn identity(folder: &Dir) -> Option<(u64, u64)> {
        folder.dir_metadata().ok().map(|it| (it.dev(), it.ino()))
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::collections::BTreeSet;

    use cap_std::fs::Dir;

    #[derive(Debug)]
    pub(super) enum Queue {}

    impl Queue {
        pub(super) fn new(_: &Dir) -> Option<Self> {
            None
        }

        pub(super) fn take(&mut self, _: &Dir) -> Option<BTreeSet<String>> {
            match *self {}
        }
    }
}
