use std::{collections::BTreeSet, io, path::Path};

use ziggurat_canon::Timestamp;
use ziggurat_clients::hook::{Event, Moment};

use crate::{
    Error, GuardedFile, HomeFolder, Project, Report, Store, finder::Finder, identity::Identity,
    judge::Judge, own_edits::OwnEdits, record::Record, touched::add_touched,
};

/// One conversation at one of its client's events: what the client holds, and what it is about
/// to load.
///
/// A client keeps what it has loaded, also when the conversation is resumed or forked. So each
/// text that it held at any time must stay signed or approved, whatever has since become of the file.
#[derive(Debug)]
pub(crate) struct GuardedConversation {
    store: Store,
    event: Event,
    record: Record,
    files: Vec<GuardedFile>,
}

impl GuardedConversation {
    /// Reads the files, and records them if the conversation starts now. This needs no vault, so
    /// the record is made even when the vault cannot be checked.
    pub(crate) fn observe(
        event: &Event,
        home: &HomeFolder,
        store: &Store,
        now: Timestamp,
    ) -> Result<Self, Error> {
        let here = event.conversation().and(event.folder()).ok_or(Error::IncompleteEvent)?;
        let here = here.as_std_path();
        let is_start = event.moment() == Moment::Start;
        let is_compacted = is_start && event.fields()["source"] == "compact";
        let is_resumed = is_start && event.fields()["source"] == "resume";
        let starts_afresh = is_start && !is_compacted && !event.continues_another();
        if starts_afresh {
            store.remove_old_conversations(now);
        }
        let is_known = store.has(event);
        let inherited =
            if is_known { Record::default() } else { store.inherited(event, here, now)? };
        let still_loaded = store.earlier_in_process(event)?;
        let loads_anew = !is_known || (is_start && !is_compacted);

        // Written first, so that a start that is cut short leaves a record that does not pass.
        let (mut record, can_finish) = store.update(event, |old| {
            let mut record = old.filter(|_| !starts_afresh).transpose()?.unwrap_or(inherited);
            if is_compacted {
                record.mark_sent();
            }
            if is_start || event.moment() == Moment::Compaction {
                record.own_edits = OwnEdits::NONE;
            }
            // Not for a fork, which may be made in a running client.
            if is_resumed && event.client().resume_drops_unsent_files() {
                record.forget_unsent();
            }
            record.load(still_loaded.held);
            let can_finish = loads_anew && record.begin_start(here, now);
            Ok((record, can_finish))
        })?;

        // The folder may have been a worktree that is now removed.
        let open =
            |folder: &Path| Project::open(folder, home.clone()).map(|it| it.with_store(store));
        let edits = record.own_edits.clone();
        let project = open(&record.start).or_else(|_| open(here))?;
        let mut finder = Finder::in_conversation(&project, Some(event.client()), &edits);
        if is_start || loads_anew {
            record = change(store, event, |record| {
                record.load(finder.kept_identities());
                if can_finish {
                    record.finish_start();
                }
            })?;
        }
        if event.moment() == Moment::Prompt && event.client().may_reload_skills() {
            let trees = finder.kept_identities().into_iter().filter(Identity::is_tree);
            record = change(store, event, |record| record.load(trees))?;
        }
        let moved = open(here).ok().filter(|it| !it.start.starts_with(project.top()));
        add_touched(&mut finder, event, here);
        let mut files = finder.finish();
        if let Some(other) = moved {
            let mut finder = Finder::in_conversation(&other, Some(event.client()), &edits);
            add_touched(&mut finder, event, &other.start);
            let mut more = finder.finish();
            more.retain(|new| files.iter().all(|it| it.location() != new.location()));
            files.extend(more);
        }
        Ok(Self { store: store.clone(), event: event.clone(), record, files })
    }

    /// Judges both what is held and what is about to be loaded.
    pub(crate) fn judge(&self, judge: &Judge<'_>) -> Result<Report, Error> {
        let current: BTreeSet<_> = self.files.iter().map(|file| &file.identity).collect();
        let gone = self.record.held.iter().filter(|held| !current.contains(held));
        let mut report = judge.report(self.files.clone())?;
        report.files.extend(gone.map(|it| judge.held(it)).filter(|it| !it.status.passes()));
        report.pass = report.files.iter().all(|it| it.status.passes());
        Ok(report)
    }

    /// Remembers what a tool call that has passed is about to write into instruction files.
    pub(crate) fn note_edits(&self, home: &HomeFolder) -> Result<(), Error> {
        let (mut edits, input) =
            (self.record.own_edits.clone(), &self.event.fields()["tool_input"]);
        let here = self.event.folder().unwrap_or_default();
        edits.note_call(input, here.as_std_path(), home, &self.files);
        if edits != self.record.own_edits {
            // Again on the saved record, since several tool calls may run at once.
            change(&self.store, &self.event, |record| {
                record.own_edits.note_call(input, here.as_std_path(), home, &self.files);
            })?;
        }
        Ok(())
    }

    /// Records that the client goes on, so that its model gets all that it holds or is about to
    /// load. Those texts then stay with the conversation for good.
    pub(crate) fn let_through(&self) -> Result<(), Error> {
        let identities = || self.files.iter().map(|file| &file.identity);
        if self.record.has_unsent() || !identities().all(|it| self.record.held.contains(it)) {
            change(&self.store, &self.event, |record| {
                record.load(identities().cloned());
                record.mark_sent();
            })?;
        }
        Ok(())
    }
}

fn change(store: &Store, event: &Event, change: impl FnOnce(&mut Record)) -> Result<Record, Error> {
    let changed = store.update(event, |old| {
        let mut record = old.ok_or(io::ErrorKind::NotFound)??;
        change(&mut record);
        Ok((record, ()))
    });
    changed.map(|(record, ())| record)
}
