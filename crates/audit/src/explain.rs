use serde::Serialize;
use ziggurat_canon::{Finding, PagePath, Timestamp};
use ziggurat_cmdline::{CommandLine, Step};
use ziggurat_gold::{Reason, Rejection, Requirement, Rule};
use ziggurat_index::{Chunk, IndexFile, Profile};
use ziggurat_loader::VaultSnapshot;
use ziggurat_receipt::RefusalKind;

use crate::{Error, history::newer_text_seen};

/// Why a page is in or out.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The page.
    pub path: String,
    /// Whether it passes every rule.
    pub eligible: bool,
    /// Whether the last build also lists it as it is.
    pub served: bool,
    /// Why the file is no page, in which case no rule could be applied.
    pub unparsed: Option<Finding>,
    /// Every rule.
    pub rules: Vec<RuleOutcome>,
    /// When time alone will shut it out.
    pub expires_at: Option<Timestamp>,
    /// What to do before the next command.
    pub advice: Option<&'static str>,
    /// What to do next.
    #[serde(skip)]
    pub step: Option<Step>,
    /// That step, as a command.
    pub next: Option<String>,
}

/// One rule, passed or failed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RuleOutcome {
    /// The rule, in words.
    pub rule: &'static str,
    /// Whether it holds.
    pub passed: bool,
    /// Each way that it fails.
    pub reasons: Vec<Reason>,
}

impl Explanation {
    /// Applies every rule to the page at `path`.
    ///
    /// # Errors
    ///
    /// Fails if there is no file at the path.
    pub fn of(
        snapshot: &VaultSnapshot,
        path: &str,
        commands: &CommandLine,
        now: Timestamp,
    ) -> Result<Self, Error> {
        let explanation = explain(snapshot, path, now)?;
        Ok(Self {
            next: explanation.step.as_ref().map(|step| commands.render(step)),
            ..explanation
        })
    }
}

fn explain(snapshot: &VaultSnapshot, path: &str, now: Timestamp) -> Result<Explanation, Error> {
    let mut explanation = Explanation {
        path: path.into(),
        eligible: false,
        served: false,
        unparsed: None,
        rules: Vec::new(),
        expires_at: None,
        advice: None,
        step: None,
        next: None,
    };
    let parsed =
        path.parse::<PagePath>().map_err(|rule| Finding::new(path, "page.path-invalid", rule));
    let page = match parsed.and_then(|path| snapshot.loader().page(&path)) {
        Ok(page) => page,
        Err(_) if !path.parse().is_ok_and(|path| snapshot.site().vault().is_taken(&path)) => {
            return Err(Error::NotFound("page"));
        }
        Err(finding) => return Ok(Explanation { unparsed: Some(finding), ..explanation }),
    };

    let verdict = snapshot.admit(&page, now);
    let reasons = verdict.as_ref().err().map_or(&[][..], |rejection| &rejection.reasons);
    explanation.rules.extend(Requirement::ALL.iter().map(|requirement| {
        let fails = |reason: &&Reason| reason.code.requirement() == *requirement;
        let reasons: Vec<Reason> = reasons.iter().filter(fails).cloned().collect();
        RuleOutcome { rule: requirement.as_str(), passed: reasons.is_empty(), reasons }
    }));
    match &verdict {
        Ok(gold) => {
            let index = IndexFile::read(snapshot.site().vault(), Profile::Gold);
            explanation.served = index.as_ref().is_ok_and(|index| {
                snapshot.history().descends_from(&index.trust_policy_fingerprint)
                    && index.chunks.contains(&Chunk::of_page(Profile::Gold, gold))
            });
            (explanation.eligible, explanation.expires_at) = (true, Some(gold.expires_at()));
            explanation.step = (!explanation.served).then_some(Step::Build);
        }
        Err(rejection) => {
            let (advice, step) = advice(rejection, snapshot);
            (explanation.advice, explanation.step) = (Some(advice), step);
        }
    }
    Ok(explanation)
}

/// A revoked page gets no step, so that following the advice never undoes a revocation.
fn advice(rejection: &Rejection, snapshot: &VaultSnapshot) -> (&'static str, Option<Step>) {
    let sign = Some(Step::SignPage { page: rejection.page.path().clone() });
    if rejection.reasons.contains(Rule::SourceRevoked) {
        ("A source is revoked for good. Write the page from other evidence, or delete it.", None)
    } else if rejection.reasons.contains(RefusalKind::Revoked) {
        ("A reviewer revoked this page, so it is not served. Its file can be deleted.", None)
    } else if newer_text_seen(rejection, snapshot.ledger()).is_some() {
        let advice = "This machine has seen newer text signed, whose receipt is not in the vault now. \
                      Forget it only if it came from a branch that was abandoned.";
        (advice, Some(Step::ForgetPage { page: rejection.page.path().clone() }))
    } else if rejection.reasons.contains(Rule::ContradictionsUnresolved) {
        ("Read the contradiction, then sign a page that resolves it.", Some(Step::ListProposals))
    } else if rejection.is_cured_by_signing() {
        ("Read the page again before you sign it.", sign)
    } else {
        ("Fix what failed, then sign the page.", sign)
    }
}
