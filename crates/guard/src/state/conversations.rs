//! What each conversation has loaded.

use std::{io, path::Path};

use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_clients::{ConversationStore, hook::Event};

use super::{Store, stored_record::StoredRecord, unusable};
use crate::{Error, record::Record};

const CONVERSATIONS: &str = "conversations";
/// The lists of texts that the conversations' records share.
const LISTS: &str = "lists";
/// A conversation that is resumed after this long has lost its record.
const CONVERSATION_DAYS: u64 = 90;

impl Store {
    pub(crate) fn has(&self, event: &Event) -> bool {
        self.conversations().is_ok_and(|all| !matches!(all.read(event), Ok(None)))
    }

    /// What a conversation with no record of its own holds already.
    pub(crate) fn inherited(
        &self,
        event: &Event,
        here: &Path,
        now: Timestamp,
    ) -> Result<Record, Error> {
        let parse = |bytes: &[u8]| self.parse(bytes);
        let started_here =
            |bytes: &[u8]| StoredRecord::parse(bytes).is_ok_and(|it| it.start == here);
        let parents =
            self.conversations().and_then(|all| all.parents(event, now, parse, started_here));
        parents.map(Record::joining).map_err(|error| unusable(&self.path, &error))
    }

    /// What the client loaded for its earlier conversations, if it loads nothing anew for this one.
    pub(crate) fn earlier_in_process(&self, event: &Event) -> Result<Record, Error> {
        let read =
            || self.conversations()?.named(event, event.earlier_in_process(), |it| self.parse(it));
        let earlier = event.earlier_in_process().next().map_or(Ok(Vec::new()), |_| read());
        earlier.map(Record::joining).map_err(|error| unusable(&self.path, &error))
    }

    fn parse(&self, bytes: &[u8]) -> io::Result<Record> {
        StoredRecord::parse(bytes)?.with_lists(&self.folder(LISTS)?)
    }

    /// Replaces a conversation's record with what `change` makes of it.
    pub(crate) fn update<T>(
        &self,
        event: &Event,
        change: impl FnOnce(Option<io::Result<Record>>) -> io::Result<(Record, T)>,
    ) -> Result<(Record, T), Error> {
        let update = || {
            let (conversations, lists) = (self.conversations()?, self.folder(LISTS)?);
            let _lock = conversations.lock()?;
            let old =
                conversations.read(event)?.map(|it| StoredRecord::parse(&it)?.with_lists(&lists));
            let before = old.as_ref().and_then(|old| old.as_ref().ok()).cloned();
            let (new, result) = change(old)?;
            if before.as_ref() != Some(&new) {
                conversations
                    .save(event, &serde_json::to_vec(&StoredRecord::save_lists(&new, &lists)?)?)?;
            }
            Ok((new, result))
        };
        update().map_err(|error| unusable(&self.path, &error))
    }

    pub(crate) fn remove_old_conversations(&self, now: Timestamp) {
        // Without the lock, a list could be removed just after a new record has named it.
        if let Ok(conversations) = self.conversations()
            && let Ok(_lock) = conversations.lock()
        {
            conversations.remove_old(CONVERSATION_DAYS, self.folder(LISTS).ok().as_ref(), now);
        }
    }

    fn conversations(&self) -> io::Result<ConversationStore> {
        ConversationStore::open(&self.path.join(CONVERSATIONS), |event, id| {
            format!("{}.json", Sha256::of_parts([event.client().as_str(), id]))
        })
    }
}
