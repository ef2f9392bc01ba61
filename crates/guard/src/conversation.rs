use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_clients::{
    Client,
    hook::{Event, Moment},
};
use ziggurat_receipt::{FilePath, Ledger};

use crate::{
    Error, GuardedFile, Home, Project, Report, Store, file::Identity, finder::Finder,
    touched::add_touched,
};

/// One conversation at one of its client's events: what the client holds, and what it is about
/// to load.
///
/// A client keeps what it has loaded. So each text that it held at any time must stay signed,
/// whatever has since become of the file.
#[derive(Debug)]
pub struct Conversation {
    store: Store,
    id: Sha256,
    record: Record,
    files: Vec<GuardedFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Record {
    /// An event names the folder that the agent has moved to, which may be another.
    start: PathBuf,
    held: BTreeSet<Identity>,
}

impl Conversation {
    /// Reads the files, and records them if the conversation starts now. This needs no vault, so
    /// the record is made even when the vault cannot be checked.
    ///
    /// # Errors
    ///
    /// Fails if the event names no conversation or folder, or if the store cannot be written.
    pub fn observe(
        event: &Event,
        home: &Home,
        store: &Store,
        now: Timestamp,
    ) -> Result<Self, Error> {
        let (name, here) =
            event.conversation().zip(event.folder()).ok_or(Error::IncompleteEvent)?;
        let id = Sha256::of_parts([event.client().as_str(), name]);
        let is_start = event.moment() == Moment::Start;
        let starts_afresh = is_start && !keeps_instructions(event);
        if starts_afresh {
            store.remove_old_conversations(now);
        }
        // Written first, so that a start that is cut short leaves a record that does not pass.
        let (mut record, is_first) = store.update(id, |old| {
            let kept = old.filter(|_| !starts_afresh).map(parse).transpose()?;
            let is_first = kept.is_none();
            let record = kept.unwrap_or_else(|| Record::unfinished(here.as_std_path()));
            Ok((serde_json::to_vec(&record)?, (record, is_first)))
        })?;

        // The folder may have been a worktree that is now removed.
        let open = |folder: &Path| Project::open(folder, home.clone());
        let project = open(&record.start).or_else(|_| open(here.as_std_path()))?;
        let mut finder = Finder::at_start(&project, Some(event.client()));
        if is_start || is_first {
            let loaded = finder.identities();
            record = remember(store, id, loaded, is_first)?;
        }
        let moved = open(here.as_std_path()).ok().filter(|it| !it.start.starts_with(project.top()));
        add_touched(&mut finder, event, here.as_std_path());
        let mut files = finder.finish();
        if let Some(other) = moved {
            let mut finder = Finder::at_start(&other, Some(event.client()));
            add_touched(&mut finder, event, &other.start);
            let mut more = finder.finish();
            more.retain(|new| files.iter().all(|it| it.identity.location != new.identity.location));
            files.extend(more);
        }
        Ok(Self { store: store.clone(), id, record, files })
    }

    /// Every path that [`judge`](Self::judge) will ask a ledger about.
    pub fn paths(&self) -> Vec<FilePath> {
        let identities = self.files.iter().map(|file| &file.identity).chain(&self.record.held);
        let paths: BTreeSet<_> = identities.flat_map(|identity| &identity.paths).collect();
        paths.into_iter().cloned().collect()
    }

    /// Judges both what is held and what is about to be loaded. If all is signed, the client will
    /// go on to load it, so it counts as held from now on.
    ///
    /// # Errors
    ///
    /// Fails if the store cannot be written.
    pub fn judge(&self, ledger: &Ledger, now: Timestamp) -> Result<Report, Error> {
        let current: BTreeSet<_> = self.files.iter().map(|file| file.identity.clone()).collect();
        let mut report = Report::new(self.files.clone(), ledger, now);
        for held in self.record.held.difference(&current) {
            report.require(held, ledger, now);
        }
        if report.pass && !current.is_subset(&self.record.held) {
            remember(&self.store, self.id, current, false)?;
        }
        Ok(report)
    }
}

impl Record {
    fn unfinished(start: &Path) -> Self {
        Self { start: start.into(), held: [unread_start()].into() }
    }
}

/// Stands for whatever a client loaded at a start that the guard did not finish reading.
fn unread_start() -> Identity {
    let name = "the files that this conversation started with".into();
    Identity { name, location: String::new(), paths: Vec::new(), hashes: Vec::new() }
}

fn remember(
    store: &Store,
    id: Sha256,
    loaded: BTreeSet<Identity>,
    finishes_start: bool,
) -> Result<Record, Error> {
    store.update(id, |old| {
        let mut record = parse(old.ok_or(io::ErrorKind::NotFound)?)?;
        if finishes_start {
            record.held.remove(&unread_start());
        }
        record.held.extend(loaded);
        Ok((serde_json::to_vec(&record)?, record))
    })
}

fn parse(bytes: &[u8]) -> io::Result<Record> {
    Ok(serde_json::from_slice(bytes)?)
}

/// Compaction is no new start, and Codex replays a resumed conversation's instructions.
fn keeps_instructions(event: &Event) -> bool {
    let source = &event.fields()["source"];
    source == "compact" || (source == "resume" && event.client() == Client::Codex)
}
