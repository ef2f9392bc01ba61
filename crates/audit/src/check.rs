use ziggurat_canon::{Diagnostic, Finding, Limit, Timestamp, text};
use ziggurat_gold::{Code, Fault, Reason, Rejection, Rule, Survey, VaultSnapshot};
use ziggurat_index::{Error, Profile};
use ziggurat_receipt::RefusalKind;
use ziggurat_state::Site;
use ziggurat_vault::{ConfigError, Vault, layout};

use crate::{drift::Drift, private_keys};

/// The rules by which a page itself asks not to be served.
const BY_CHOICE: [Rule; 5] =
    [Rule::Status, Rule::RetrievalEligible, Rule::Pii, Rule::Sensitivity, Rule::Egress];

/// Verifies every file with no cache, and looks for private keys.
///
/// A page that is out on purpose, as a draft, a private page or a revoked one, is no finding.
pub fn check(site: &Site, now: Timestamp) -> Vec<Finding> {
    let site = site.clone().without_caches();
    let mut findings = private_keys::find(site.vault());
    findings.extend(site.vault().config().err().map(|error| of_config(&error)));
    match VaultSnapshot::take(&site) {
        Ok(evidence) => {
            let survey = Survey::take(evidence, now);
            findings.extend(
                survey.rejected.iter().flat_map(|rejection| of_page(rejection, site.vault())),
            );
            // While a proposal is malformed no page is admitted, and every index would differ.
            if survey.evidence.malformed_proposals().is_empty() {
                findings
                    .extend(Profile::ALL.iter().flat_map(|profile| of_index(&survey, *profile)));
            }
            findings.extend(survey.findings);
        }
        Err(Fault::Config(error)) => findings.push(of_config(&error)),
        Err(Fault::File(error)) => findings.push(error.into()),
        Err(Fault::MalformedProposal(finding)) => findings.push(finding),
        Err(fault) => findings.push(advised(layout::TRUST, &fault)),
    }
    findings.sort();
    findings.dedup();
    findings
}

fn advised(path: &str, error: &impl Diagnostic) -> Finding {
    Finding::new(path, error.code(), format_args!("{error}; {}", error.hint()))
}

fn of_config(error: &ConfigError) -> Finding {
    advised(error.path(), error).on_line(error.line())
}

fn of_page(Rejection { page, reasons, .. }: &Rejection, vault: &Vault) -> Vec<Finding> {
    let revoked = reasons.contains(RefusalKind::Revoked) || reasons.contains(Rule::SourceRevoked);
    let by_choice = BY_CHOICE.iter().any(|rule| reasons.contains(*rule));
    let is_finding = |reason: &&Reason| match reason.code {
        Code::Rule(Rule::ProposalMalformed) => false,
        _ if revoked => false,
        Code::Rule(_) | Code::Authorization(RefusalKind::ReceiptUnreadable) => !by_choice,
        _ => true,
    };
    let bytes =
        vault.read(page.path(), Limit::PAGE).map(|contents| contents.bytes).unwrap_or_default();
    let file = text::markdown(&bytes).unwrap_or_default();
    let line_of = |field: &str| {
        file.lines().position(|line| line.split(':').next() == Some(field)).map(|at| at + 1)
    };

    let finding = |reason: &Reason| {
        let elsewhere = if reason.path == page.path().as_str() {
            String::new()
        } else {
            format!("{}: ", reason.path)
        };
        Finding::new(page.path(), reason.code.as_str(), elsewhere + &reason.message)
            .on_line(reason.field.and_then(line_of))
    };
    reasons.iter().filter(is_finding).map(finding).collect()
}

/// A fresh clone has no index, and one that only lacks new files grants nothing. Neither counts.
fn of_index(survey: &Survey, profile: Profile) -> Option<Finding> {
    let path = format!("{}/{profile}-index.json", layout::DERIVED);
    match Drift::of(survey, profile) {
        Err(Error::Missing(_)) => None,
        Err(error) => Some(advised(&path, &error)),
        Ok(drift) => drift.unverified.first().map(|first| {
            let count = drift.unverified.len();
            let detail = format!("it lists what does not verify ({count} in all, first {first}); run `ziggurat build`");
            Finding::new(path, "index.stale", detail)
        }),
    }
}
