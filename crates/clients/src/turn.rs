//! Makes up for the clients whose events come in no fixed order, or leave something out.
//!
//! For any other client this touches no file. If a file cannot be used, the hook goes on without.

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use ziggurat_atomic::{Lock, Staged};
use ziggurat_canon::{Sha256, Timestamp, json};

use crate::{
    ConversationStore,
    hook::{Answer, Event, Moment},
    table::Quirk,
};

const FOLDER: &str = "turns";
const DAYS: u64 = 30;
/// How long a first prompt waits for the hook of its start to appear, and then to finish. With the
/// guard's twenty seconds, that is within the thirty that a client allows.
const PATIENCE: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(7)];
const MOST_HELD_LINES: usize = 20;

/// One run of the hook, from its event to its answer.
#[derive(Debug, Default)]
pub struct Turn {
    store: Option<ConversationStore>,
    _lock: Option<Lock>,
}

impl Turn {
    /// Waits until it is this event's turn, and completes the event. `client_process` is the ID of
    /// the process that started the hook, where the system tells.
    pub fn begin(
        event: &mut Event,
        state_folder: &Path,
        client_process: Option<u32>,
        now: Timestamp,
    ) -> Self {
        let (client, is_start) = (event.client(), event.moment() == Moment::Start);
        let quirks = [Quirk::StartRacesPrompt, Quirk::LoadsFilesEarly, Quirk::ShowsLinesOnlyAtEnd];
        let open =
            || ConversationStore::open(&state_folder.join(FOLDER), |_, id| file("lines", id));
        let store = quirks.iter().any(|it| client.has(*it)).then(open).and_then(Result::ok);
        let Some((store, id)) = store.zip(event.conversation().map(String::from)) else {
            return Self::default();
        };
        let takes_turns = is_start || event.moment() == Moment::Prompt;
        let lock = (takes_turns && client.has(Quirk::StartRacesPrompt))
            .then(|| wait_for_turn(&store, &file("start", &id), is_start));
        if let Some(process) =
            client_process.filter(|_| is_start && client.has(Quirk::LoadsFilesEarly))
        {
            follow_process(&store, process, event, &id);
        }
        is_start.then(|| store.remove_old(DAYS, None, now));
        Self { store: Some(store), _lock: lock.flatten() }
    }

    /// The answer to give. Lines that the client would not show now are kept for the turn's end.
    pub fn finish(self, event: &Event, mut answer: Answer) -> Answer {
        let is_due = !answer.for_person.is_empty() || event.moment() == Moment::End;
        let store = self.store.filter(|_| is_due && event.client().has(Quirk::ShowsLinesOnlyAtEnd));
        let Some(store) = store else { return answer };
        let (_lock, saved) = (store.lock(), store.read(event).ok().flatten().unwrap_or_default());
        let before: Vec<String> = serde_json::from_slice(&saved).unwrap_or_default();
        let mut held = before.clone();
        held.extend(answer.for_person.drain(..).filter(|line| !before.contains(line)));
        held.truncate(MOST_HELD_LINES);
        if event.moment() == Moment::End {
            answer.for_person = std::mem::take(&mut held);
        }
        (held != before).then(|| store.save(event, json::compact(&held).as_bytes()));
        answer
    }
}

/// Tells a start which conversation ran last in its process, and notes that now this one does.
fn follow_process(store: &ConversationStore, process: u32, event: &mut Event, id: &str) {
    let name = file("process", &process.to_string());
    // At a launch, the file is that of an older process with the same ID.
    if event.text("/source") != Some("startup")
        && let Ok(earlier) = store.folder.read_to_string(&name)
    {
        event.set_earlier_in_process(earlier);
    }
    let _ = Staged::write_private(&store.folder, id.as_bytes()).and_then(|it| it.replace(&name));
}

/// A start makes the lock's file, so a conversation's first prompt waits until that is there.
fn wait_for_turn(store: &ConversationStore, name: &str, is_start: bool) -> Option<Lock> {
    let (started, [to_appear, to_finish]) = (Instant::now(), PATIENCE);
    while !is_start && !store.folder.exists(name) && started.elapsed() < to_appear {
        thread::sleep(Duration::from_millis(10));
    }
    ziggurat_atomic::lock(&store.folder, name, Some(to_finish)).ok()
}

/// An ID comes from outside, so only its hash goes into a file's name.
fn file(kind: &str, id: &str) -> String {
    format!("{kind}-{:.32}", Sha256::of(id))
}
