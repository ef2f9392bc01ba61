mod endpoints;
mod history;
mod team;
mod topic;

use std::collections::BTreeMap;

use serde::Serialize;
use ziggurat_canon::Timestamp;
use ziggurat_cmdline::{CommandLine, Step};
use ziggurat_gold::Rejection;
use ziggurat_index::{Error as IndexError, LeftOut, Profile};
use ziggurat_loader::{Expiry, Survey};
use ziggurat_receipt::RefusalKind;
use ziggurat_request::{Standing, deleted_pages};
use ziggurat_review::{Order, Queue, unfinished_erasures};
use ziggurat_silver::Operation;
use ziggurat_state::VerifiedTexts;
use ziggurat_vault::layout;

use crate::{Error, drift::Drift, history::newer_text_seen, imports};
pub use team::{SyncStatus, Teammate};
pub use topic::Topic;

/// The state of a vault.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// How many pages a request could be given now.
    pub served: usize,
    /// How many pages parse.
    pub pages: usize,
    /// How many records verify.
    pub records: usize,
    /// How many pages have expired, and how many soon will.
    #[serde(flatten)]
    pub expiry: Expiry,
    /// What needs attention, most pressing first.
    pub attention: Vec<Attention>,
    /// The command that turns history on, if the vault has reviewers and no history.
    pub upgrade: Option<String>,
    /// How this machine stands with its team, if it syncs.
    pub sync: Option<SyncStatus>,
}

/// The things of one kind that need attention.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Attention {
    /// The kind.
    pub topic: Topic,
    /// The kind, in words.
    pub description: &'static str,
    /// How many there are.
    pub count: usize,
    /// Their paths.
    pub paths: Vec<String>,
    /// A sentence about each path, where there is more to say.
    pub details: Vec<Option<String>>,
    /// What to do next.
    #[serde(skip)]
    pub step: Step,
    /// That step, as a command.
    pub next: String,
    /// The other way on, where a person must choose.
    pub otherwise: Option<String>,
}

/// A path that needs attention, with a sentence about it.
struct Item {
    topic: Topic,
    path: String,
    detail: Option<String>,
    /// What to do about it, if not the topic's usual step.
    step: Option<Step>,
}

impl Status {
    /// What waits, what is not served and what soon will not be, each with its next step.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be read.
    pub fn of(survey: &Survey, commands: &CommandLine, now: Timestamp) -> Result<Self, Error> {
        let (snapshot, queue) = (&survey.snapshot, Queue::new(survey)?);
        let (site, policy) = (snapshot.site(), snapshot.ledger().policy());
        let mut items = history::items(survey, now);
        let mut add = |topic, path: &dyn ToString| {
            let path = path.to_string();
            items.push(Item {
                topic,
                detail: history::detail(topic, &path, survey, now),
                path,
                step: None,
            });
        };

        policy.keys().is_empty().then(|| add(Topic::NoReviewer, &layout::TRUST));
        for finding in &survey.findings {
            let is_dated_ahead = finding.code == RefusalKind::DecidedAtFuture.as_str();
            add(if is_dated_ahead { Topic::DatedAhead } else { Topic::Faults }, &finding.path);
        }
        let (inbox, notes) = (site.vault().markdown_below(layout::INBOX).files, queue.notes());
        inbox.iter().for_each(|file| add(Topic::Inbox, file));
        notes.iter().for_each(|record| add(Topic::Notes, record.path()));
        let mut amended = Vec::from_iter(queue.amended().iter().map(|it| it.page.path()));
        amended.dedup();
        amended.into_iter().for_each(|page| add(Topic::Amendments, page));
        for (record, _) in queue.instruction_files(now) {
            add(Topic::InstructionFiles, record.path());
        }
        for proposal in queue.proposals(Order::Priority).iter().map(|checked| &checked.summary) {
            let contradicts = proposal.operation == Operation::Contradict;
            add(
                if contradicts { Topic::Contradictions } else { Topic::Proposals },
                &proposal.target_path,
            );
        }

        let mut texts = VerifiedTexts::open(site);
        for rejection in &survey.rejected {
            add(topic_of(rejection, survey, &mut texts, now), rejection.page.path());
        }
        deleted_pages(survey, now).iter().for_each(|page| add(Topic::Deleted, page));
        unfinished_erasures(survey).iter().for_each(|record| add(Topic::Erasure, record));
        let soon = now.plus_days(Survey::NEAR_EXPIRY_DAYS.into());
        for gold in survey.gold.iter().filter(|gold| gold.expires_at() <= soon) {
            add(
                if gold.stale_at() <= soon { Topic::NearExpiry } else { Topic::ReviewDue },
                gold.page().path(),
            );
        }
        imports::outdated(survey, &inbox, &notes)
            .iter()
            .for_each(|(topic, page)| add(*topic, page));

        let served = match Drift::of(survey, Profile::Gold) {
            Ok(Drift { unverified, mut unlisted }) => {
                // Readers serve these with no build.
                LeftOut::read(site.vault())
                    .candidates(now)
                    .for_each(|it| _ = unlisted.remove(&**it));
                unverified.union(&unlisted).for_each(|path| add(Topic::ChangedSinceBuild, path));
                survey.gold.len() - unlisted.len()
            }
            // A new vault has nothing to index yet.
            Err(IndexError::Missing(_)) if survey.gold.is_empty() => 0,
            Err(error) => {
                let (path, detail) =
                    (".ziggurat/gold-index.json".into(), Some(index_fault(&error)));
                items.push(Item { topic: Topic::Index, path, detail, step: None });
                0
            }
        };

        let unaccepted = endpoints::unaccepted(site).map_err(ziggurat_review::Error::from)?;
        items.extend(unaccepted.iter().map(endpoints::item));

        let sync = team::status(survey, now, &mut items);
        let is_reviewer = commands.can_take(&Step::Triage);
        items.retain(|item| is_reviewer || !item.topic.is_only_for_reviewers());

        let mut by_topic: BTreeMap<_, Vec<Item>> = BTreeMap::new();
        items.into_iter().for_each(|item| by_topic.entry(item.topic).or_default().push(item));
        let mut attention = Vec::new();
        for (topic, items) in by_topic {
            let own_step = items.iter().find_map(|it| it.step.clone());
            let (paths, details): (Vec<_>, _) =
                items.into_iter().map(|it| (it.path, it.detail)).unzip();
            let first = paths.first().cloned().unwrap_or_default();
            let (description, usual) = topic::advice(topic, &first);
            let step = Some(own_step.unwrap_or(usual)).filter(|it| commands.can_take(it));
            let step = step.unwrap_or(Step::Explain { page: first });
            let (count, next) = (paths.len(), commands.render(&step));
            let mut item = Attention {
                topic,
                description,
                count,
                paths,
                details,
                step,
                next,
                otherwise: None,
            };
            history::offer_choice(&mut item, survey, commands);
            attention.push(item);
        }
        let can_upgrade = !policy.has_history() && !policy.keys().is_empty() && is_reviewer;
        Ok(Status {
            served: if sync.as_ref().is_some_and(|it| it.withheld) { 0 } else { served },
            sync,
            pages: survey.pages().count(),
            records: survey.catalog.records().len(),
            expiry: survey.expiry(now),
            attention,
            upgrade: can_upgrade.then(|| commands.render(&Step::TurnOnHistory)),
        })
    }

    /// Adds that the embedded model in this folder cannot be used, and why.
    pub fn add_model_fault(&mut self, folder: &str, detail: String, commands: &CommandLine) {
        let (topic, (description, step)) = (Topic::Model, topic::advice(Topic::Model, folder));
        let (paths, details, next) =
            (vec![folder.into()], vec![Some(detail)], commands.render(&step));
        let item =
            Attention { topic, description, count: 1, paths, details, step, next, otherwise: None };
        let place = self.attention.partition_point(|it| it.topic < topic);
        self.attention.insert(place, item);
    }
}

fn index_fault(error: &IndexError) -> String {
    match error {
        IndexError::Missing(_) => "it has not been built on this machine yet".into(),
        other => other.to_string(),
    }
}

fn topic_of(
    rejection: &Rejection,
    survey: &Survey,
    texts: &mut VerifiedTexts,
    now: Timestamp,
) -> Topic {
    if rejection.is_revoked() {
        return Topic::Revoked;
    }
    if rejection.is_dated_ahead() {
        return Topic::DatedAhead;
    }
    if !rejection.is_cured_by_signing() {
        return Topic::Blocked;
    }
    if rejection.authorization.is_some() {
        return Topic::Expired;
    }
    if newer_text_seen(rejection, survey.snapshot.ledger()).is_some() {
        return Topic::NewerTextSeen;
    }
    let was_served = texts.get(rejection.page.path()).is_some();
    match Standing::of(Err(rejection), &survey.snapshot, None, was_served, now) {
        standing if standing.is_pending() => Topic::Unsigned,
        _ => Topic::Changed,
    }
}
