//! Which records the model is shown. A record that does not fit is left out, never cut.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use ziggurat_bronze::Record;
use ziggurat_canon::{BronzePath, Sha256, Timestamp};
use ziggurat_index::{Ranking, record_document};
use ziggurat_loader::Loader;
use ziggurat_receipt::Ledger;
use ziggurat_search::DocId;
use ziggurat_silver::SourceText;
use ziggurat_state::Site;

use crate::Error;

const MAX_SOURCES: usize = 12;
const MAX_SOURCE_BYTES: usize = 32 * 1024;
const MAX_TOTAL_BYTES: usize = 256 * 1024;
/// Enough matches to fill the request even if some are too large.
const MATCHES_CONSIDERED: usize = 4 * MAX_SOURCES;
const CACHE: &str = "sources";

ziggurat_canon::words! {
    /// Why a record was left out.
    #[non_exhaustive]
    pub enum Omission {
        NotFound = "not-found",
        HashUnverified = "hash-unverified",
        PrivacyPolicy = "privacy-policy",
        SourceTooLarge = "source-too-large",
        TotalSizeLimit = "total-size-limit",
        SourceCountLimit = "source-count-limit",
        SourceRevoked = "source-revoked",
    }
}

/// A record that the model was not shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Omitted {
    /// The record.
    pub source_path: String,
    /// Why.
    pub reason: Omission,
}

#[derive(Default)]
pub(crate) struct Selection {
    pub(crate) sources: Vec<SourceText>,
    pub(crate) omitted: Vec<Omitted>,
    pub(crate) notice: Option<String>,
}

impl Selection {
    /// Exactly these records, by path. Naming a record overrides its privacy labels, but no other
    /// reason to leave it out.
    pub(crate) fn named(site: &Site, ledger: &Ledger, paths: &[String]) -> Self {
        let mut selection = Self::default();
        for path in paths.iter().collect::<BTreeSet<_>>() {
            match path.parse() {
                Ok(path) => selection.offer(site, ledger, &path, |_| true),
                Err(_) => selection.omit(path, Omission::NotFound),
            }
        }
        selection
    }

    /// The best policy-safe matches, by the ranking that search uses.
    pub(crate) fn matching(
        loader: &Loader,
        ledger: &Ledger,
        query: &str,
        now: Timestamp,
    ) -> Result<Self, Error> {
        let (site, catalog) = (loader.site(), loader.catalog());
        let (revoked, usable): (Vec<&Record>, Vec<_>) =
            catalog.records().iter().partition(|record| is_revoked(ledger, record));
        let (safe, private): (Vec<&Record>, Vec<_>) =
            usable.into_iter().partition(|it| it.is_policy_safe());
        let records: HashMap<DocId, &Record> =
            safe.into_iter().map(|record| (id_of(record), record)).collect();
        let wanted: Vec<DocId> = records.keys().copied().collect();
        let fetch = |id: &DocId| {
            let (record, body) =
                ziggurat_bronze::read(site.vault(), records.get(id)?.path()).ok()?;
            (record.is_policy_safe() && id_of(&record) == *id)
                .then(|| record_document(record, body))
        };

        let unembedded = Ranking::embed(site, CACHE, &wanted, &fetch);
        let ranking = Ranking::open(site, CACHE, &wanted, &fetch)?;
        let (hits, unfused) = ranking.rank(&ranking.question(query, now), MATCHES_CONSIDERED)?;

        let mut selection = Self { notice: unembedded.or(unfused), ..Self::default() };
        for record in hits.iter().filter_map(|hit| records.get(&hit.id)) {
            selection.offer(site, ledger, record.path(), Record::is_policy_safe);
        }
        // These are in no search cache, so whether they would have matched is unknown.
        revoked.iter().for_each(|record| selection.omit(record.path(), Omission::SourceRevoked));
        private.iter().for_each(|record| selection.omit(record.path(), Omission::PrivacyPolicy));
        catalog
            .rejected()
            .iter()
            .for_each(|fault| selection.omit(&fault.path, Omission::HashUnverified));
        Ok(selection)
    }

    fn offer(
        &mut self,
        site: &Site,
        ledger: &Ledger,
        path: &BronzePath,
        allowed: fn(&Record) -> bool,
    ) {
        let sent: usize = self.sources.iter().map(|source| source.body().len()).sum();
        let reason = match SourceText::read(site.vault(), path) {
            Err(fault) if fault.is_missing => Omission::NotFound,
            Err(_) => Omission::HashUnverified,
            Ok(source) if is_revoked(ledger, source.record()) => Omission::SourceRevoked,
            Ok(source) if !allowed(source.record()) => Omission::PrivacyPolicy,
            Ok(source) if source.body().len() > MAX_SOURCE_BYTES => Omission::SourceTooLarge,
            Ok(_) if self.sources.len() == MAX_SOURCES => Omission::SourceCountLimit,
            Ok(source) if sent + source.body().len() > MAX_TOTAL_BYTES => Omission::TotalSizeLimit,
            Ok(source) => return self.sources.push(source),
        };
        self.omit(path, reason);
    }

    fn omit(&mut self, path: impl ToString, reason: Omission) {
        self.omitted.push(Omitted { source_path: path.to_string(), reason });
    }
}

pub(crate) fn is_revoked(ledger: &Ledger, record: &Record) -> bool {
    ledger.is_source_revoked(&record.sha256())
}

fn id_of(record: &Record) -> DocId {
    let [path, name] = [record.path().as_str(), record.source_id()].map(str::as_bytes);
    *Sha256::of_parts([path, name, record.sha256().as_ref()]).as_bytes()
}
