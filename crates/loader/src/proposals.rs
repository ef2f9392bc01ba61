//! The proposals of a vault. One that contradicts a page keeps it out.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use ziggurat_bronze::Record;
use ziggurat_canon::{Finding, Limit, PagePath, Pii, Sha256, text};
use ziggurat_silver::{MALFORMED_CODE, Operation, Summary, unreadable};
use ziggurat_vault::{Cause, FileError, Stamp, VaultReader, layout};

use crate::{Depth, Fault, Loader, VaultSnapshot, cache::Kind, folder_watch::FolderWatch};

/// Keeps the [`Proposals`] current.
#[derive(Debug)]
pub(crate) struct ProposalWatch {
    files: FolderWatch<Arc<Summary>, Malformed>,
    current: Arc<Proposals>,
}

/// The proposals, as the rules need them.
#[derive(Debug, Default)]
pub(crate) struct Proposals {
    pub(crate) all: Vec<Arc<Summary>>,
    pub(crate) contradictions: HashMap<PagePath, Vec<Arc<Summary>>>,
    pub(crate) malformed: Vec<Finding>,
}

/// A file among the proposals that is not a valid one.
#[derive(Debug)]
struct Malformed {
    finding: Finding,
    /// The hash of its text, by which a copy of a valid proposal is recognized.
    content_sha256: Option<Sha256>,
}

/// A proposal, with the result of checking its evidence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckedProposal {
    /// The proposal.
    pub summary: Arc<Summary>,
    /// The records that it cites, or why they do not match its quotes.
    pub evidence: Result<Vec<Record>, Finding>,
}

impl CheckedProposal {
    /// Checks a proposal's evidence.
    pub fn new(summary: Arc<Summary>, snapshot: &VaultSnapshot) -> Self {
        let records = summary.cited_records(|path| snapshot.record(path).ok());
        let evidence =
            records.and_then(|it| require_true_quotes(snapshot.loader(), &summary).map(|()| it));
        Self { summary, evidence }
    }

    /// Whether it may enter the review index: no personal data, and only policy-safe sources.
    pub fn is_policy_safe(&self) -> bool {
        self.summary.candidate_pii == Pii::False
            && self
                .evidence
                .as_ref()
                .is_ok_and(|records| records.iter().all(Record::is_policy_safe))
    }
}

impl Default for ProposalWatch {
    fn default() -> Self {
        Self {
            files: FolderWatch::new(layout::PROPOSALS, VaultReader::stamp),
            current: Arc::default(),
        }
    }
}

impl ProposalWatch {
    pub(crate) fn refresh(
        &mut self,
        loader: &Loader,
        depth: Depth,
    ) -> Result<Arc<Proposals>, Fault> {
        let load = |path: &str, stamp| {
            let summary = summarize(loader, path, stamp)?;
            Ok(summary.map(Arc::new).map_err(|it| Malformed::read(loader.vault(), it)))
        };
        let unread = |error: FileError| {
            let detail = format_args!("it {}", error.cause);
            Fault::MalformedProposal(Finding::new(&error.path, MALFORMED_CODE, detail))
        };
        if self.files.refresh(loader.vault(), depth, load).map_err(unread)? {
            self.current = Arc::new(self.sorted());
        }
        Ok(self.current.clone())
    }

    fn sorted(&self) -> Proposals {
        let mut proposals = Proposals::default();
        let files = || self.files.files().map(|(_, file)| file.as_ref());
        proposals.all.extend(files().flatten().cloned());
        // A sync tool's copy of a valid proposal has the wrong name, but cannot hide anything.
        let valid: HashSet<_> = proposals.all.iter().map(|it| Some(it.content_sha256)).collect();
        let malformed =
            files().filter_map(Result::err).filter(|it| !valid.contains(&it.content_sha256));
        proposals.malformed.extend(malformed.map(|it| it.finding.clone()));
        for summary in
            proposals.all.iter().filter(|summary| summary.operation == Operation::Contradict)
        {
            proposals
                .contradictions
                .entry(summary.target_path.clone())
                .or_default()
                .push(summary.clone());
        }
        proposals
    }
}

impl Malformed {
    fn read(vault: &VaultReader, finding: Finding) -> Self {
        let file =
            finding.path.parse().ok().and_then(|path| vault.read(&path, Limit::PROPOSAL).ok());
        let content_sha256 =
            file.and_then(|file| Some(Sha256::of(&*text::markdown(&file.bytes).ok()?)));
        Self { finding, content_sha256 }
    }
}

/// The outer error means that the file could not be read, and the inner one that it is malformed.
pub(crate) fn summarize(
    loader: &Loader,
    path: &str,
    stamp: Option<Stamp>,
) -> Result<Result<Summary, Finding>, FileError> {
    if let Some(known) = loader.known(Kind::Proposal, path, || stamp) {
        return Ok(Ok(known));
    }
    let loaded = path.parse().map_err(|_| FileError::new(path, Cause::BadName)).and_then(|path| {
        let parse = |bytes: &[u8]| ziggurat_silver::parse(&path, bytes).map(|it| it.0);
        loader.load(Kind::Proposal, &path, Limit::PROPOSAL, parse)
    });
    match loaded {
        Err(error) if !error.is_missing() && !error.is_io() => Ok(Err(unreadable(&error))),
        loaded => loaded,
    }
}

pub(crate) fn require_true_quotes(loader: &Loader, summary: &Summary) -> Result<(), Finding> {
    // The file names its records by hash, so the answer depends only on the file's own hash.
    loader.check_once(Kind::TrueQuotes, summary.content_sha256, || {
        summary.require_true_quotes(loader.vault(), |path| loader.read_record(path))
    })
}
