//! Which records a person means. One may be gone already, while a colleague's page still cites it.

use std::collections::{BTreeSet, HashMap};

use ziggurat_bronze::Record;
use ziggurat_canon::{BronzePath, Sha256};
use ziggurat_loader::Survey;
use ziggurat_receipt::v3::Entry;
use ziggurat_state::Erased;

use crate::{Error, Queue};

/// Records to erase, whether or not their files are there.
#[derive(Clone, Debug, Default)]
pub(super) struct Target {
    pub(super) hashes: BTreeSet<Sha256>,
    pub(super) paths: BTreeSet<String>,
}

/// What is known of the records at the paths that hold none now.
#[derive(Debug)]
pub(super) struct Gone<'a> {
    survey: &'a Survey,
    /// The hashes that receipts and proposals give for each path.
    named: HashMap<String, BTreeSet<Sha256>>,
    /// The revoked hashes, by the short form that ends a record's name.
    revoked: HashMap<String, Sha256>,
}

impl<'a> Gone<'a> {
    pub(super) fn new(survey: &'a Survey) -> Self {
        let snapshot = &survey.snapshot;
        let entries = snapshot.history().receipts().flat_map(|it| it.receipt.decisions());
        let signed = entries.flat_map(|entry| match entry {
            Entry::Admit { sources, .. } => sources,
            _ => Vec::new(),
        });
        let signed = signed.map(|source| (source.path.to_string(), source.body_sha256));
        let proposed = survey.proposals.iter().flat_map(|it| it.summary.sources.iter().cloned());
        let mut named: HashMap<_, BTreeSet<_>> = HashMap::new();
        for (path, hash) in
            signed.chain(proposed).filter(|(it, _)| survey.catalog.cited(it).is_none())
        {
            named.entry(path).or_default().insert(hash);
        }
        let revoked =
            snapshot.ledger().revoked_sources().iter().map(|it| (it.short(), *it)).collect();
        Self { survey, named, revoked }
    }

    /// The hash of the record at a path or, if there is none, the hashes that it is known to have had.
    pub(super) fn hashes_at(&self, path: &str) -> BTreeSet<Sha256> {
        if let Some(record) = self.survey.catalog.cited(path) {
            return [record.sha256()].into();
        }
        let in_name = path.split(['-', '.']).filter_map(|piece| self.revoked.get(piece));
        self.named.get(path).into_iter().flatten().chain(in_name).copied().collect()
    }

    /// The record with this path, or whose hash or file name starts with `typed`.
    pub(super) fn target(&self, typed: &str) -> Result<Target, Error> {
        let mut target = Target::default();
        match Queue::new(self.survey)?.record(typed) {
            Ok(record) => target.hashes.insert(record.sha256()),
            Err(Error::NotFound(_) | Error::Unverified(_))
                if typed.parse::<BronzePath>().is_ok() =>
            {
                let damaged = self.survey.catalog.rejected().iter().find(|it| it.path == typed);
                target.hashes.extend(damaged.and_then(|it| it.claimed_sha256.as_deref()));
                target.hashes.extend(self.hashes_at(typed));
                // Anyone can write such a claim, so it must not condemn a record that is whole.
                let whole = self.survey.catalog.records().iter().map(Record::sha256);
                for hash in whole.filter(|it| !self.revoked.contains_key(&it.short())) {
                    target.hashes.remove(&hash);
                }
                target.paths.insert(typed.into())
            }
            Err(Error::NotFound(_)) if !typed.is_empty() => {
                let known = self.revoked.values().chain(self.named.values().flatten());
                let found: BTreeSet<_> =
                    known.filter(|it| it.to_string().starts_with(typed)).collect();
                target.hashes.insert(*Error::only(found.into_iter().collect(), "record")?)
            }
            Err(error) => return Err(error),
        };
        // An earlier erasure has the hashes of the text, which a later copy still shares.
        for earlier in Erased::all(self.survey.snapshot.history()) {
            if !earlier.sources.is_disjoint(&target.hashes) {
                target.hashes.extend(earlier.sources);
            }
        }
        Ok(target)
    }
}

/// The paths of erased records that are back in the vault, or that a page or proposal still cites.
pub fn unfinished_erasures(survey: &Survey) -> BTreeSet<String> {
    let erased: BTreeSet<_> =
        Erased::all(survey.snapshot.history()).flat_map(|it| it.sources).collect();
    if erased.is_empty() {
        return BTreeSet::new();
    }
    let is_back = |record: &&Record| {
        let texts = record.import().into_iter().flat_map(|mark| mark.erasure_hashes());
        texts.chain([record.sha256()]).any(|hash| erased.contains(&hash))
    };
    let back = survey.catalog.records().iter().filter(is_back).map(|it| it.path().to_string());
    let by_pages = survey.rejected.iter().flat_map(|out| &out.page.fields().sources);
    let by_proposals = survey.proposals.iter().flat_map(|it| &it.summary.sources).map(|it| &it.0);
    let gone = Gone::new(survey);
    let cited = by_pages.chain(by_proposals).filter(|it| !gone.hashes_at(it).is_disjoint(&erased));
    back.chain(cited.cloned()).collect()
}
