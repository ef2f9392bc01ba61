use std::collections::HashMap;

use rayon::{iter::Either, prelude::*};
use rustc_hash::FxHashMap;
use ziggurat_canon::{BronzePath, RecordFaultKind, Sha256};
use ziggurat_vault::Tree;

use crate::{Record, RecordFault};

/// Small tasks keep every core busy to the end.
const FILES_PER_TASK: usize = 128;

/// Every record in a vault, verified in one parallel pass that keeps no body.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    records: Vec<Record>,
    /// The place of each record.
    places: FxHashMap<BronzePath, usize>,
    rejected: Vec<RecordFault>,
    newest_imports: HashMap<Sha256, usize>,
    /// How many parts each imported document has now.
    parts: HashMap<Sha256, usize>,
}

impl Catalog {
    /// Verifies each of the listed files with `verify`.
    pub fn of(
        tree: Tree,
        verify: impl Fn(&BronzePath) -> Result<Record, RecordFault> + Sync,
    ) -> Self {
        let (records, mut rejected): (Vec<Record>, Vec<RecordFault>) =
            tree.files.par_iter().with_max_len(FILES_PER_TASK).partition_map(|path| {
                let parsed = BronzePath::try_from(path)
                    .map_err(|rule| RecordFault::new(path, RecordFaultKind::PathInvalid, rule));
                parsed.and_then(|path| verify(&path)).map_or_else(Either::Right, Either::Left)
            });
        rejected.extend(tree.refused.into_iter().map(RecordFault::from));

        let mut imports: Vec<_> = (records.iter().enumerate())
            .filter_map(|(index, record)| Some((record.captured_at(), record.import()?, index)))
            .collect();
        // The header's own time only breaks ties within one ingest, as anyone can write a header.
        imports.sort_by_key(|(captured_at, mark, index)| (*captured_at, mark.imported_at, *index));
        let parts: HashMap<_, _> =
            imports.iter().map(|(_, it, _)| (it.document, it.parts)).collect();
        let newest_imports = (imports.into_iter())
            .filter(|(_, mark, _)| parts.get(&mark.document) >= Some(&mark.part))
            .map(|(_, mark, index)| (mark.identity, index))
            .collect();
        let places = records.iter().map(|record| record.path().clone()).zip(0..).collect();
        Self { records, places, rejected, newest_imports, parts }
    }

    /// The records that verify, by path.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The files that do not.
    pub fn rejected(&self) -> &[RecordFault] {
        &self.rejected
    }

    /// The record at a path, if it verifies.
    pub fn get(&self, path: &BronzePath) -> Option<&Record> {
        self.places.get(path).map(|at| &self.records[*at])
    }

    /// Like [`get`](Self::get), for a path as a page or a proposal spells it.
    pub fn cited(&self, path: &str) -> Option<&Record> {
        self.get(&path.parse().ok()?)
    }

    /// The records that a person may mean by a path, or by the start of a hash or of a file name.
    pub fn matching(&self, typed: &str) -> Vec<&Record> {
        if let Some(exact) = typed.parse().ok().and_then(|path| self.get(&path)) {
            return vec![exact];
        }
        let matches = |record: &&Record| {
            let (path, sha256) = (record.path(), record.sha256().to_string());
            [path.as_str(), path.name(), &sha256].iter().any(|name| name.starts_with(typed))
        };
        self.records.iter().filter(|_| !typed.is_empty()).filter(matches).collect()
    }

    /// How many parts a document had at its latest import.
    pub fn parts_of(&self, document: &Sha256) -> Option<usize> {
        self.parts.get(document).copied()
    }

    /// The latest record of one part of an imported document, if it still has that part.
    pub fn newest_import(&self, identity: &Sha256) -> Option<&Record> {
        self.newest_imports.get(identity).map(|at| &self.records[*at])
    }

    /// A later import of the same document with other text, if there is one.
    pub fn newer_import(&self, record: &Record) -> Option<&Record> {
        let mark = record.import()?;
        let differs =
            |newest: &&Record| newest.import().is_some_and(|it| it.text_sha256 != mark.text_sha256);
        self.newest_import(&mark.identity).filter(differs)
    }
}
