//! What a build does about records that were erased.

use std::collections::{BTreeSet, HashSet};

use ziggurat_canon::{BronzePath, PagePath};
use ziggurat_gold::{PageText, Survey};

use crate::Result;

/// Purges the state and cache folders of each record that was revoked and is gone from the vault,
/// unless that was done before. Says whether it purged, after which the caches must be built again.
pub(crate) fn purge_erased(survey: &Survey) -> Result<bool> {
    let (site, vault) = (survey.evidence.site(), survey.evidence.site().vault());
    let mut erased: BTreeSet<_> = survey.evidence.ledger().revoked_sources().copied().collect();
    if !erased.is_empty() {
        let present: HashSet<_> = survey.catalog.records().iter().map(|it| it.sha256()).collect();
        erased.retain(|hash| !present.contains(hash));
    }
    let is_missing =
        |source: &String| source.parse().is_ok_and(|it: BronzePath| !vault.is_taken(&it));
    let is_gone = |page: &PagePath, last_text: &str| {
        let last = PageText::parse(page.clone(), last_text.as_bytes());
        !vault.is_taken(page)
            || last.is_ok_and(|it| it.page().fields().sources.iter().any(is_missing))
    };
    // Another build must not write a cache from the old files meanwhile.
    let _lock = (!erased.is_empty()).then(|| site.lock("build"));
    Ok(site.purge(&erased, &is_gone)?)
}
