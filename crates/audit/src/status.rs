use std::collections::BTreeMap;

use serde::Serialize;
use ziggurat_canon::{PagePath, Step, Timestamp};
use ziggurat_cmdline::CommandLine;
use ziggurat_gold::{Rejection, Rule, Survey};
use ziggurat_index::Profile;
use ziggurat_receipt::RefusalKind;
use ziggurat_request::Standing;
use ziggurat_review::{Order, Queue};
use ziggurat_silver::Operation;
use ziggurat_state::VerifiedTexts;
use ziggurat_vault::layout;

use crate::{Error, drift::Drift, imports};

const NEAR_EXPIRY_DAYS: u32 = 14;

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
    /// What to do next.
    #[serde(skip)]
    pub step: Step,
    /// That step, as a command.
    pub next: String,
}

impl Status {
    /// What waits, what is not served and what soon will not be, each with its next step.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be read.
    pub fn of(survey: &Survey, commands: &CommandLine, now: Timestamp) -> Result<Self, Error> {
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
        let soon = now.plus_days(NEAR_EXPIRY_DAYS.into());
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
            Ok(Drift { unverified, unlisted }) => {
                unverified.union(&unlisted).for_each(|path| add(Topic::ChangedSinceBuild, path));
                survey.gold.len() - unlisted.len()
            }
            Err(_) => {
                add(Topic::Index, &".ziggurat/gold-index.json");
                0
            }
        };

        let attention = found.into_iter().map(|(topic, paths)| {
            let (description, step) = advice(topic, paths.first().map_or("", String::as_str));
            Attention {
                topic,
                description,
                count: paths.len(),
                next: commands.render(&step),
                step,
                paths,
            }
        });
        let (pages, records) = (survey.pages().count(), survey.catalog.records().len());
        Ok(Status { served, pages, records, attention: attention.collect() })
    }
}

fn topic_of(
    rejection: &Rejection,
    survey: &Survey,
    texts: &mut VerifiedTexts,
    now: Timestamp,
) -> Topic {
    if rejection.reasons.contains(Rule::SourceRevoked)
        || rejection.reasons.contains(RefusalKind::Revoked)
    {
        return Topic::Revoked;
    }
    if !rejection.is_cured_by_signing() {
        return Topic::Blocked;
    }
    if rejection.authorization.is_some() {
        return Topic::Expired;
    }
    let was_served = texts.get(rejection.page.path()).is_some();
    match Standing::of(Err(rejection), &survey.evidence, None, was_served, now) {
        standing if standing.is_pending() => Topic::Unsigned,
        _ => Topic::Changed,
    }
}

/// The topic in words, and what to do about its first path.
fn advice(topic: Topic, first: &str) -> (&'static str, Step) {
    let renew = Step::Renew { days: NEAR_EXPIRY_DAYS };
    let explain = Step::Explain { page: first.into() };
    let for_page = |step: fn(PagePath) -> Step| first.parse().map_or(Step::Check, step);
    match topic {
        Topic::NoReviewer => ("No reviewer is trusted", Step::AddReviewer),
        Topic::Faults => ("Files that do not parse or verify", Step::Check),
        Topic::Index => ("The index is missing, damaged or from another policy", Step::Build),
        Topic::Contradictions => ("Contradictions that block a page", Step::ListProposals),
        Topic::Changed => {
            ("Pages whose signature no longer holds", for_page(|page| Step::SignPage { page }))
        }
        Topic::Expired => ("Pages that have expired", renew),
        Topic::NearExpiry => ("Pages near expiry", renew),
        Topic::ReviewDue => ("Pages near their review_after", explain),
        Topic::ChangedSinceBuild => ("Pages that the index is out of date for", Step::Build),
        Topic::Unsigned => ("Pages that lack a signature or a co-signature", Step::SignPending),
        Topic::Blocked => ("Pages blocked by a rule", explain),
        Topic::NewerImport => ("Pages whose source has a newer import", Step::DraftNotes),
        Topic::OlderImport => (
            "Pages to rewrite or revoke, as a newer import changed or dropped their source",
            for_page(|page| Step::RevokePage { page, reason: "Outdated.".into() }),
        ),
        Topic::Inbox => ("Files in the inbox", Step::IngestAll),
        Topic::Notes => ("Notes that nothing cites", Step::ListNotes),
        Topic::Proposals => ("Proposals waiting", Step::ListProposals),
        Topic::Revoked => ("Revoked pages whose files can be deleted", explain),
    }
}
