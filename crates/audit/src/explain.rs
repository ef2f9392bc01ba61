use serde::Serialize;
use ziggurat_canon::{Finding, PagePath, Shell, Timestamp};
use ziggurat_gold::{Page, Reason, Rejection, Rule, VaultSnapshot, admit};
use ziggurat_index::{Chunk, IndexFile, Profile};

use crate::Error;

/// Each rule, with the start of every code that can fail it.
const RULES: [(&str, &[&str]); 13] = [
    ("it is marked reviewed", &["gold.status"]),
    ("it is retrieval-eligible", &["gold.retrieval-eligible"]),
    ("it holds no personal data", &["gold.pii"]),
    ("it is not restricted", &["gold.sensitivity"]),
    ("it may reach a cloud model", &["gold.egress"]),
    ("it names its reviewer", &["gold.reviewer-"]),
    ("it names a past review time", &["gold.reviewed-at-"]),
    ("its age is within the policy's", &["gold.last-verified-"]),
    ("it is not due for review", &["gold.review-after-"]),
    ("it has sources", &["gold.sources-"]),
    ("each source verifies and is not revoked", &["lineage."]),
    ("no contradiction is unresolved", &["gold.contradictions-", "silver."]),
    ("it is signed as it stands, and not revoked", &["authorization."]),
];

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
    /// The command to run next.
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

/// Applies every rule to the page at `path`.
pub fn explain(evidence: &VaultSnapshot, path: &str, now: Timestamp) -> Result<Explanation, Error> {
    let mut explanation = Explanation {
        path: path.into(),
        eligible: false,
        served: false,
        unparsed: None,
        rules: Vec::new(),
        expires_at: None,
        advice: None,
        next: None,
    };
    let parsed =
        path.parse::<PagePath>().map_err(|rule| Finding::new(path, "page.path-invalid", rule));
    let page = match parsed.and_then(|path| Page::load(evidence.site(), &path)) {
        Ok(page) => page,
        Err(_) if !path.parse().is_ok_and(|path| evidence.site().vault().is_taken(&path)) => {
            return Err(Error::NotFound("page"));
        }
        Err(finding) => return Ok(Explanation { unparsed: Some(finding), ..explanation }),
    };

    let verdict = admit(page, evidence, now);
    let reasons = verdict.as_ref().err().map_or(&[][..], |rejection| &rejection.reasons);
    explanation.rules.extend(RULES.map(|(rule, codes)| {
        let fails =
            |reason: &&Reason| codes.iter().any(|start| reason.code.as_str().starts_with(start));
        let reasons: Vec<Reason> = reasons.iter().filter(fails).cloned().collect();
        RuleOutcome { rule, passed: reasons.is_empty(), reasons }
    }));
    match &verdict {
        Ok(gold) => {
            let index = IndexFile::read(evidence.site().vault(), Profile::Gold);
            explanation.served = index.as_ref().is_ok_and(|index| {
                index.trust_policy_fingerprint == evidence.policy_fingerprint()
                    && index.chunks.contains(&Chunk::of_page(Profile::Gold, gold))
            });
            (explanation.eligible, explanation.expires_at) = (true, Some(gold.expires_at()));
            explanation.next = (!explanation.served).then(|| "ziggurat build".into());
        }
        Err(rejection) => {
            let (advice, next) = way_in(rejection, evidence);
            (explanation.advice, explanation.next) = (Some(advice), next);
        }
    }
    Ok(explanation)
}

fn way_in(rejection: &Rejection, evidence: &VaultSnapshot) -> (&'static str, Option<String>) {
    let reviewer =
        Shell::NATIVE.quote(evidence.ledger().policy().sole_reviewer().unwrap_or("NAME"));
    let request = format!("ziggurat request --reviewer {reviewer} {}", rejection.page.path());
    if rejection.reasons.contains(Rule::SourceRevoked) {
        ("A source is revoked for good. Write the page from other evidence, or delete it.", None)
    } else if rejection.reasons.contains(Rule::ContradictionsUnresolved) {
        (
            "Read the contradiction, then sign a page that resolves it.",
            Some("ziggurat review".into()),
        )
    } else if rejection.is_cured_by_signing() {
        ("Read the page again before you sign it.", Some(request))
    } else {
        ("Mend what failed, then sign it.", Some(request))
    }
}
