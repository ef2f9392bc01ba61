//! What `status` says of syncing, from what the last sync saved.

use serde::Serialize;
use ziggurat_canon::Timestamp;
use ziggurat_cmdline::Step;
use ziggurat_loader::Survey;
use ziggurat_request::disputed_pages;
use ziggurat_state::{Link, Period, SyncFolder};
use ziggurat_sync::{News, NoteStatus, Reminder, Remote, machines, own_notes, reviewer_at};

use super::{Item, Topic};

/// How this machine stands with its team.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SyncStatus {
    /// The remote's address, without any password.
    pub remote: String,
    /// When this machine last had all that was signed there.
    pub last_synced: Timestamp,
    /// Whether that is so long ago that no page is served.
    pub withheld: bool,
    /// How many of this person's notes wait for a reviewer.
    pub own_notes_waiting: usize,
    /// On a reviewer's machine, who has joined, this person included. Each is its machine's claim.
    pub machines: Vec<Teammate>,
}

/// A machine that has joined.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Teammate {
    /// Who works there.
    pub name: String,
    /// The version of Ziggurat that it runs.
    pub version: String,
    /// When it last synced, to within an hour.
    pub last_synced: Timestamp,
}

/// Gives nothing, and adds only disputes, for a vault that does not sync.
pub(super) fn status(survey: &Survey, now: Timestamp, items: &mut Vec<Item>) -> Option<SyncStatus> {
    let mut add = |topic, path: &str, detail: String, step| {
        items.push(Item { topic, path: path.into(), detail: Some(detail), step });
    };
    for (gold, rejection) in disputed_pages(survey) {
        let detail = format!(
            "{} rejected its note; it is served until it is revoked",
            rejection.reviewer_id
        );
        add(Topic::Disputed, gold.page().path().as_str(), detail, None);
    }
    let site = survey.snapshot.site();
    let (link, news) = (Link::load(site).ok()??, News::load(site));
    let remote = Remote::parse(&link.remote).map(|it| it.to_string()).unwrap_or_default();
    let (age, is_reviewer) = (link.age(now), reviewer_at(site, &link, now).is_some());
    if link.is_stale(now) {
        add(
            Topic::Sync,
            &remote,
            format!("no page is served, since none has succeeded for {age}"),
            None,
        );
    } else if age >= Period::days(1) {
        add(
            Topic::Sync,
            &remote,
            format!("none has succeeded for {age}, so a revoked page may still be served"),
            None,
        );
    }
    if link.received_at.is_future(now) {
        let detail = "the last one is dated in the future, so this machine's clock is or was wrong";
        add(Topic::Sync, &remote, detail.into(), None);
    }
    if SyncFolder::of(site).is_ok_and(|folder| !folder.is_writable()) {
        add(Topic::Sync, &remote, Reminder::CannotSync.to_string(), None);
    }
    if let Some(problem) = &news.problem {
        add(
            Topic::Sync,
            &remote,
            format!("{} [{}]; {}", problem.message, problem.code, problem.hint),
            None,
        );
    }
    if let Some(branch) = &news.pull_request {
        add(
            Topic::PullRequest,
            branch,
            "open a pull request from this branch, and merge it".into(),
            None,
        );
    }
    news.unsent
        .iter()
        .for_each(|it| add(Topic::Unsent, &it.path, it.reason().into(), it.step(is_reviewer)));

    let own = is_reviewer.then(|| Teammate {
        name: link.name.clone(),
        version: env!("CARGO_PKG_VERSION").into(),
        last_synced: link.received_at,
    });
    let mut team = Vec::from_iter(own);
    for machine in machines(site).into_iter().filter(|_| is_reviewer) {
        machine
            .refusal
            .into_iter()
            .for_each(|why| add(Topic::RefusedRef, &machine.reference, why, Some(Step::Sync)));
        let claims = machine.name.zip(machine.version).zip(machine.synced_at);
        team.extend(claims.map(|((name, version), last_synced)| Teammate {
            name,
            version,
            last_synced,
        }));
    }
    team.sort_by(|a, b| a.name.cmp(&b.name));
    let notes = own_notes(survey, now).unwrap_or_default();
    Some(SyncStatus {
        remote,
        last_synced: link.received_at,
        withheld: link.is_stale(now),
        own_notes_waiting: notes.iter().filter(|it| it.status == NoteStatus::Waiting).count(),
        machines: team,
    })
}
