//! Each question, with its commands written for a terminal inside the vault.

use ziggurat_canon::{Finding, Timestamp};
use ziggurat_cmdline::CommandLine;
use ziggurat_gold::{Survey, VaultSnapshot};
use ziggurat_state::Site;

use crate::{Error, Explanation, Status, Trace, check_with};

fn commands(snapshot: &VaultSnapshot) -> CommandLine {
    CommandLine::default().for_reviewer(snapshot.ledger().policy().sole_reviewer())
}

/// [`Status::of`], for a terminal inside the vault.
///
/// # Errors
///
/// As for `Status::of`.
pub fn status(survey: &Survey, now: Timestamp) -> Result<Status, Error> {
    Status::of(survey, &commands(&survey.evidence), now)
}

/// [`Explanation::of`], for a terminal inside the vault.
///
/// # Errors
///
/// As for `Explanation::of`.
pub fn explain(snapshot: &VaultSnapshot, path: &str, now: Timestamp) -> Result<Explanation, Error> {
    Explanation::of(snapshot, path, &commands(snapshot), now)
}

/// [`Trace::of`], for a terminal inside the vault.
///
/// # Errors
///
/// As for `Trace::of`.
pub fn trace(survey: &Survey, typed: &str, now: Timestamp) -> Result<Trace, Error> {
    Trace::of(survey, typed, &commands(&survey.evidence), now)
}

/// [`check_with`], for a terminal inside the vault.
pub fn check(site: &Site, now: Timestamp) -> Vec<Finding> {
    check_with(site, &CommandLine::default(), now)
}
