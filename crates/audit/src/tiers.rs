use serde::Serialize;
use ziggurat_canon::VaultPath;
use ziggurat_cmdline::Diagnostic;
use ziggurat_index::Profile;
use ziggurat_loader::Survey;
use ziggurat_vault::layout;

use crate::drift::Drift;

/// One tier rule, tested on one index.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Case {
    /// The index and the rule, such as `gold.only-admitted-pages`.
    pub case_id: String,
    /// Whether it holds.
    pub passed: bool,
    /// What was found.
    pub detail: String,
}

/// Tests each of the vault's indexes against what the rules admit now.
pub fn tier_rules(survey: &Survey) -> Vec<Case> {
    Profile::ALL.iter().flat_map(|profile| cases_of(survey, *profile)).collect()
}

fn cases_of(survey: &Survey, profile: Profile) -> Vec<Case> {
    let case =
        |rule: &str, passed, detail| Case { case_id: format!("{profile}.{rule}"), passed, detail };
    let Drift { unverified, unlisted } = match Drift::of(survey, profile) {
        Ok(drift) => drift,
        Err(error) => {
            return vec![case("whole", false, format!("{error}; {}", error.advice().hint))];
        }
    };
    let none_of = |rule: &str, claim: &str, found: Vec<&VaultPath>| match found.first() {
        None => case(rule, true, claim.to_owned()),
        Some(first) => {
            case(rule, false, format!("{claim}: not so for {}, first {first}", found.len()))
        }
    };
    let (pages, others) =
        unverified.iter().partition(|path| path.folder_and_name().0 == layout::KNOWLEDGE);
    let others_claim = match profile {
        Profile::Gold => "it lists nothing but pages",
        Profile::Review => {
            "each proposal verifies, has no personal data and cites only policy-safe records"
        }
        Profile::Evidence => "each record verifies and is policy-safe",
    };
    vec![
        case(
            "whole",
            true,
            "its version, profile, tiers, IDs and fingerprints are in order".into(),
        ),
        none_of("only-admitted-pages", "each page passes every admission rule", pages),
        none_of("nothing-private", others_claim, others),
        none_of("complete", "it lists all that the rules admit", unlisted.iter().collect()),
    ]
}
