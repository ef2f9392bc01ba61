use ziggurat_canon::{Finding, Limit, Timestamp, text};
use ziggurat_cmdline::{CommandLine, Diagnostic, Step};
use ziggurat_gold::{Code, Reason, Rejection, Rule};
use ziggurat_index::{Error, Profile};
use ziggurat_loader::{Fault, Survey, VaultSnapshot};
use ziggurat_receipt::{HistoryError, RefusalKind};
use ziggurat_state::Site;
use ziggurat_vault::{ConfigError, VaultReader, layout};

use crate::{
    drift::Drift,
    history::{forks, gone_withdrawals, late_withdrawals, undone_revocations},
    private_keys,
};

/// Verifies every file with no cache, and looks for private keys.
///
/// A page that is out on purpose, as a draft, a private page or a revoked one, is no finding.
/// `commands` writes the advice in each finding.
pub fn check(site: &Site, commands: &CommandLine, now: Timestamp) -> Vec<Finding> {
    let mut findings = private_keys::find(site.vault());
    findings.extend(site.vault().config().err().map(|error| of_config(&error, commands)));
    match VaultSnapshot::take(site) {
        Ok(snapshot) => {
            let survey = Survey::take(snapshot, now);
            findings.extend(
                survey.rejected.iter().flat_map(|rejection| of_page(rejection, site.vault())),
            );
            // While a proposal is malformed no page is admitted, and every index would differ.
            if survey.snapshot.malformed_proposals().is_empty() {
                findings.extend(
                    Profile::ALL.iter().flat_map(|profile| of_index(&survey, *profile, commands)),
                );
            }
            let history = survey.snapshot.history();
            findings.extend(
                [
                    forks(history),
                    gone_withdrawals(history),
                    late_withdrawals(history),
                    undone_revocations(&survey),
                ]
                .concat(),
            );
            findings.extend(survey.findings);
        }
        Err(Fault::Config(error)) => findings.push(of_config(&error, commands)),
        Err(Fault::File(error)) => findings.push(error.into()),
        Err(Fault::MalformedProposal(finding)) => findings.push(finding),
        Err(Fault::History(error)) => {
            let path = match &error {
                HistoryError::MissingReceipt { needed_by, .. } => needed_by,
                HistoryError::BelowFloor { .. } => layout::DECISIONS,
                _ => layout::TRUST,
            };
            findings.push(advised(path, &error, commands));
        }
        Err(fault) => findings.push(advised(layout::TRUST, &fault, commands)),
    }
    findings.sort();
    findings.dedup();
    findings
}

fn advised(path: &str, error: &impl Diagnostic, commands: &CommandLine) -> Finding {
    let hint = commands.hint(&error.advice().hint, error.advice().step.as_ref());
    Finding::new(path, error.code(), format_args!("{error}; {hint}"))
}

fn of_config(error: &ConfigError, commands: &CommandLine) -> Finding {
    advised(error.path(), error, commands).on_line(error.line())
}

fn of_page(rejection: &Rejection, vault: &VaultReader) -> Vec<Finding> {
    let Rejection { page, reasons, .. } = rejection;
    let by_choice = reasons.iter().any(|it| it.code.requirement().is_authors_choice());
    let is_finding = |reason: &&Reason| match reason.code {
        Code::Rule(Rule::ProposalMalformed) => false,
        _ if rejection.is_revoked() => false,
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

/// A missing index is no finding, as a fresh clone has none. Nor is one that only lacks new
/// files, as it serves nothing that it should not.
fn of_index(survey: &Survey, profile: Profile, commands: &CommandLine) -> Option<Finding> {
    let path = format!("{}/{profile}-index.json", layout::DERIVED);
    match Drift::of(survey, profile) {
        Err(Error::Missing(_)) => None,
        Err(error) => Some(advised(&path, &error, commands)),
        Ok(drift) => drift.unverified.first().map(|first| {
            let count = drift.unverified.len();
            let hint = commands.hint("build it again", Some(&Step::Build));
            let detail =
                format!("it lists {first}, which does not verify ({count} in all); {hint}");
            Finding::new(path, "index.stale", detail)
        }),
    }
}
