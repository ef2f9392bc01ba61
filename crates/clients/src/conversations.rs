//! What a hook keeps between the events of one conversation, since each is a new process.

use std::{io, path::Path, time::Duration};

use cap_std::fs::Dir;
use ziggurat_atomic::{Lock, Staged};
use ziggurat_canon::Timestamp;
use ziggurat_vault::host;

use crate::{hook::Event, table::Quirk};

const LOCK: &str = "lock";
const DAY_SECONDS: u64 = 24 * 60 * 60;

/// A private folder with one file for each conversation.
#[derive(Debug)]
pub struct ConversationStore {
    pub(crate) folder: Dir,
    file_name: fn(&Event, &str) -> String,
}

impl ConversationStore {
    /// Opens the folder. `file_name` names the file for a conversation's ID in the event's client.
    /// The ID comes from outside, so the name should be a hash of it.
    ///
    /// # Errors
    ///
    /// Fails if the folder cannot be made.
    pub fn open(folder: &Path, file_name: fn(&Event, &str) -> String) -> io::Result<Self> {
        Ok(Self { folder: host::private_folder(folder)?, file_name })
    }

    /// Keeps other hooks out, since tool calls run in parallel.
    ///
    /// # Errors
    ///
    /// Fails after three seconds.
    pub fn lock(&self) -> io::Result<Lock> {
        ziggurat_atomic::lock(&self.folder, LOCK, Some(Duration::from_secs(3)))
    }

    /// What was saved last for the event's conversation, if anything.
    ///
    /// # Errors
    ///
    /// Fails if the event names no conversation, or its file cannot be read.
    pub fn read(&self, event: &Event) -> io::Result<Option<Vec<u8>>> {
        self.read_file(&self.file_of(event)?)
    }

    /// What was saved last, for any conversation.
    pub fn newest(&self) -> Option<Vec<u8>> {
        let files = self.folder.entries().ok()?.flatten().filter(|it| {
            it.file_name().to_str().is_some_and(|name| name != LOCK && !name.starts_with('.'))
        });
        let newest =
            files.max_by_key(|it| it.metadata().and_then(|found| found.modified()).ok())?;
        self.folder.read(newest.file_name()).ok()
    }

    /// Replaces what was saved.
    ///
    /// # Errors
    ///
    /// Fails if the folder is read-only or full.
    pub fn save(&self, event: &Event, bytes: &[u8]) -> io::Result<()> {
        Staged::write_private(&self.folder, bytes)?.replace(&self.file_of(event)?)
    }

    /// The conversations that a new one was forked from. If it continues another and we cannot tell
    /// which, that is every one for which `started_here` holds.
    ///
    /// # Errors
    ///
    /// Fails if the file of a known parent cannot be read or parsed.
    pub fn parents<T>(
        &self,
        event: &Event,
        now: Timestamp,
        parse: impl Fn(&[u8]) -> io::Result<T>,
        started_here: impl Fn(&[u8]) -> bool,
    ) -> io::Result<Vec<T>> {
        let mut parents = self.named(event, event.parents(now).iter().map(|it| &**it), &parse)?;
        // In such a client, a conversation that names no parent goes on from the one before it.
        if parents.is_empty()
            && event.continues_another()
            && event.client().has(Quirk::LoadsFilesEarly)
        {
            parents = self.named(event, event.earlier_in_process(), &parse)?;
        }
        if parents.is_empty() && event.continues_another() {
            let all = self.folder.entries().into_iter().flatten().flatten();
            let saved = all.flat_map(|it| self.folder.read(it.file_name()));
            parents.extend(saved.filter(|it| started_here(it)).flat_map(|it| parse(&it)));
        }
        Ok(parents)
    }

    /// What was saved for these conversations of the event's client.
    ///
    /// # Errors
    ///
    /// Fails if a file is there, and cannot be read or parsed.
    pub fn named<'a, T>(
        &self,
        event: &Event,
        ids: impl Iterator<Item = &'a str>,
        parse: impl Fn(&[u8]) -> io::Result<T>,
    ) -> io::Result<Vec<T>> {
        let saved = ids.filter_map(|id| self.read_file(&(self.file_name)(event, id)).transpose());
        saved.map(|bytes| parse(&bytes?)).collect()
    }

    /// Removes the files that were last saved over `days` ago. Those in `shared`, which are written
    /// just before the files that name them, last a day longer.
    pub fn remove_old(&self, days: u64, shared: Option<&Dir>, now: Timestamp) {
        for (folder, days) in
            [(&self.folder, days)].into_iter().chain(shared.map(|it| (it, days + 1)))
        {
            ziggurat_atomic::sweep(folder);
            for entry in
                folder.entries().into_iter().flatten().flatten().filter(|it| it.file_name() != LOCK)
            {
                let saved = entry.metadata().and_then(|found| found.modified());
                let life = Duration::from_secs(days * DAY_SECONDS);
                if saved.is_ok_and(|saved| Timestamp::from(saved.into_std() + life) < now) {
                    let _ = entry.remove_file();
                }
            }
        }
    }

    fn file_of(&self, event: &Event) -> io::Result<String> {
        Ok((self.file_name)(event, event.conversation().ok_or(io::ErrorKind::InvalidInput)?))
    }

    fn read_file(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        match self.folder.read(name) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some),
        }
    }
}
