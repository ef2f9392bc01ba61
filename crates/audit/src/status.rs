use std::collections::BTreeMap;

use serde::Serialize;
use ziggurat_canon::{Shell, Timestamp};
use ziggurat_gold::{Rejection, Rule, Survey};
use ziggurat_index::Profile;
use ziggurat_review::{
    Order, Queue,
    request::{Standing, standing},
};
use ziggurat_silver::Operation;
use ziggurat_state::VerifiedTexts;
use ziggurat_vault::layout;

use crate::{Error, drift::Drift, imports};

const NEAR_EXPIRY_DAYS: i64 = 14;

ziggurat_canon::words! {
    /// A kind of thing that needs attention, most pressing first.
    #[non_exhaustive]
    pub enum Topic {
        NoReviewer = "no-reviewer",
        Faults = "faults",
        Index = "index",
        Contradictions = "contradictions",
        Changed = "changed",
        Expired = "expired",
        NearExpiry = "near-expiry",
        ReviewDue = "review-due",
        ChangedSinceBuild = "changed-since-build",
        Unsigned = "unsigned",
        Blocked = "blocked",
        Inbox = "inbox",
        NewerImport = "newer-import",
        OlderImport = "older-import",
        Notes = "notes",
        Proposals = "proposals",
        Revoked = "revoked",
    }
}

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
    /// What needs attention.
    pub attention: Vec<Attention>,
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
    /// The command to run next.
    pub next: String,
}

/// What waits, what is out and what is about to be, each with the next command.
pub fn status(survey: &Survey, now: Timestamp) -> Result<Status, Error> {
    let (evidence, queue) = (&survey.evidence, Queue::new(survey)?);
    let (site, policy) = (evidence.site(), evidence.ledger().policy());
    let mut found: BTreeMap<Topic, Vec<String>> = BTreeMap::new();
    let mut add =
        |topic, path: &dyn ToString| found.entry(topic).or_default().push(path.to_string());

    policy.keys().is_empty().then(|| add(Topic::NoReviewer, &layout::TRUST));
    survey.findings.iter().for_each(|finding| add(Topic::Faults, &finding.path));
    let (inbox, notes) = (site.vault().markdown_below(layout::INBOX).files, queue.notes());
    inbox.iter().for_each(|file| add(Topic::Inbox, file));
    notes.iter().for_each(|record| add(Topic::Notes, record.path()));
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
    let soon = now.plus_days(NEAR_EXPIRY_DAYS);
    for gold in survey.gold.iter().filter(|gold| gold.expires_at() <= soon) {
        add(
            if gold.stale_at() <= soon { Topic::NearExpiry } else { Topic::ReviewDue },
            gold.page().path(),
        );
    }
    imports::outdated(survey, &inbox, &notes).iter().for_each(|(topic, page)| add(*topic, page));

    let served = match Drift::of(survey, Profile::Gold) {
        Ok(Drift { unverified, unlisted }) => {
            unverified.union(&unlisted).for_each(|path| add(Topic::ChangedSinceBuild, path));
            survey.gold.len() - unlisted.len()
        }
        Err(_) => {
            add(Topic::Index, &".ziggurat/gold-index.json");
            0
        }
    };

    let reviewer = Shell::NATIVE.quote(policy.sole_reviewer().unwrap_or("NAME"));
    let attention = found.into_iter().map(|(topic, paths)| {
        let (description, next) =
            advice(topic, &reviewer, paths.first().map_or("", String::as_str));
        Attention {
            topic,
            description,
            count: paths.len(),
            next: format!("ziggurat {next}"),
            paths,
        }
    });
    let (pages, records) = (survey.pages().count(), survey.catalog.records().len());
    Ok(Status { served, pages, records, attention: attention.collect() })
}

fn topic_of(
    rejection: &Rejection,
    survey: &Survey,
    texts: &mut VerifiedTexts,
    now: Timestamp,
) -> Topic {
    if rejection.reasons.contains(Rule::SourceRevoked) {
        return Topic::Revoked;
    }
    if !rejection.is_cured_by_signing() {
        return Topic::Blocked;
    }
    if rejection.authorization.is_some() {
        return Topic::Expired;
    }
    let was_served = texts.get(rejection.page.path()).is_some();
    match standing(Err(rejection), &survey.evidence, (None, was_served), now) {
        Standing::Revoked => Topic::Revoked,
        standing if standing.is_pending() => Topic::Unsigned,
        _ => Topic::Changed,
    }
}

/// `page` is used only where the topic is about pages, whose paths need no quotes.
fn advice(topic: Topic, reviewer: &str, page: &str) -> (&'static str, String) {
    let renew = format!("request --reviewer {reviewer} --expiring {NEAR_EXPIRY_DAYS}");
    let (explain, request) = (format!("explain {page}"), format!("request --reviewer {reviewer}"));
    match topic {
        Topic::NoReviewer => (
            "No reviewer is trusted",
            "trust entry --reviewer NAME KEY.pub >> config/trust.yaml".into(),
        ),
        Topic::Faults => ("Files that do not parse or verify", "check".into()),
        Topic::Index => ("The index is missing, damaged or from another policy", "build".into()),
        Topic::Contradictions => ("Contradictions that block a page", "review".into()),
        Topic::Changed => ("Pages whose signature no longer holds", format!("{request} {page}")),
        Topic::Expired => ("Pages that have expired", renew),
        Topic::NearExpiry => ("Pages near expiry", renew),
        Topic::ReviewDue => ("Pages near their review_after", explain),
        Topic::ChangedSinceBuild => {
            ("Pages changed, or gone in or out, since the build", "build".into())
        }
        Topic::Unsigned => {
            ("Unsigned pages, and those short of a co-signature", format!("{request} --pending"))
        }
        Topic::Blocked => ("Pages blocked by a rule", explain),
        Topic::NewerImport => (
            "Pages whose source has a newer import",
            format!("page --uncited --each --reviewer {reviewer} --share internal --out ~/drafts"),
        ),
        Topic::OlderImport => (
            "Pages on text that a newer import replaced or dropped, to rewrite or revoke",
            format!("{request} --revoke --reason Outdated. {page}"),
        ),
        Topic::Inbox => ("Files in the inbox", "ingest --all".into()),
        Topic::Notes => ("Notes that nothing cites", "review --notes".into()),
        Topic::Proposals => ("Proposals waiting", "review".into()),
        Topic::Revoked => ("Revoked pages still in knowledge/", explain),
    }
}
