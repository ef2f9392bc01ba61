use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use uuid::Uuid;
use ziggurat_bronze::Record;
use ziggurat_canon::{
    BronzePath, Confidence, Finding, Limit, PagePath, ParseError, Pii, Sha256, Timestamp,
    VaultPath, text,
};
use ziggurat_state::Site;
use ziggurat_vault::{Cause, FileError, Stamp, Vault};

use crate::{Operation, Proposal};

/// The code of a file among the proposals that is not one. It might be a contradiction.
pub const MALFORMED_CODE: &str = "silver.malformed";
/// The code of a proposal whose evidence no longer verifies.
pub const EVIDENCE_CODE: &str = "silver.evidence";

const MAX_TITLE_CHARS: usize = 120;

/// A valid proposal without its prose: enough to queue it, index it and check its evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The file.
    pub path: VaultPath,
    /// The ID, which is the file's name.
    pub id: Uuid,
    /// What it would do.
    pub operation: Operation,
    /// To which page.
    pub target_path: PagePath,
    /// The start of the candidate's title.
    pub title: Box<str>,
    /// How sure the model said it was.
    pub confidence: Confidence,
    /// When it was stored.
    pub staged_at: Timestamp,
    /// The hash of the file, with LF line ends.
    pub content_sha256: Sha256,
    /// The hash of the target as the model saw it.
    pub base_content_sha256: Option<Sha256>,
    /// The hash of the candidate's body, with LF line ends.
    pub body_sha256: Sha256,
    /// The cited paths, each with the body hash that is claimed for it.
    pub sources: Vec<(String, Sha256)>,
    /// What the model said of personal data in the candidate.
    pub candidate_pii: Pii,
}

/// A summary in the file cache. The type is private, so no other crate can plant one.
#[derive(Serialize, Deserialize)]
struct Parsed(Summary);

/// The file cache's name for the check of a proposal's quotes.
struct QuotesHold;

/// Reads a proposal in full.
///
/// # Errors
///
/// Fails if the file cannot be read, or is not a valid proposal.
pub fn read(vault: &Vault, path: &VaultPath) -> Result<(Summary, Proposal), Finding> {
    let contents = vault.read(path, Limit::PROPOSAL).map_err(unreadable)?;
    parse(path, &contents.bytes)
}

/// Summarizes a file among the proposals, without reading it again if it has not changed.
///
/// # Errors
///
/// The outer error means that the file could not be read; the inner one, that it is malformed.
pub fn summarize(site: &Site, path: &str) -> Result<Result<Summary, Finding>, FileError> {
    let Ok(path) = path.parse() else {
        return Ok(Err(unreadable(FileError::new(path, Cause::BadName))));
    };
    let derive = |bytes: &[u8]| parse(&path, bytes).map(|(summary, _)| Parsed(summary));
    match site.file_cache().get_or_derive(site.vault(), &path, Limit::PROPOSAL, derive) {
        Err(error) if !error.is_missing() && !error.is_io() => Ok(Err(unreadable(error))),
        learned => Ok(learned?.map(|Parsed(summary)| summary)),
    }
}

fn unreadable(error: FileError) -> Finding {
    Finding::new(&error.path, MALFORMED_CODE, format_args!("the file {}", error.cause))
}

fn parse(path: &VaultPath, bytes: &[u8]) -> Result<(Summary, Proposal), Finding> {
    let malformed =
        |error: ParseError| Finding::new(path, MALFORMED_CODE, &error).on_line(error.line());
    let text = text::markdown(bytes).map_err(malformed)?;
    let proposal = Proposal::parse(&text).map_err(malformed)?;
    if !path.stem().eq_ignore_ascii_case(&proposal.proposal_id.to_string()) {
        return Err(malformed(ParseError::schema("the file is not named after its `proposal_id`")));
    }
    let sources: BTreeSet<_> =
        proposal.citations().map(|it| (it.source_path.clone(), it.body_sha256)).collect();
    let summary = Summary {
        path: path.clone(),
        id: proposal.proposal_id,
        operation: proposal.operation,
        target_path: proposal.target_path.clone(),
        title: text::first_chars(&proposal.candidate.title, MAX_TITLE_CHARS).into(),
        confidence: proposal.confidence,
        staged_at: proposal.staged_at,
        content_sha256: Sha256::of(&*text),
        base_content_sha256: proposal.base_content_sha256,
        body_sha256: Sha256::of(&*text::with_lf_only(&proposal.candidate.body)),
        sources: sources.into_iter().collect(),
        candidate_pii: proposal.candidate.pii,
    };
    Ok((summary, proposal))
}

impl Summary {
    /// What [`summarize`] gave when the file had this stamp, if the file cache has it.
    pub fn cached(site: &Site, path: &str, stamp: Stamp) -> Option<Self> {
        site.file_cache().get(path, stamp).map(|Parsed(summary)| summary)
    }

    /// The cited records, if each still has its hash and every quote is really in it.
    ///
    /// `record_at` gives the record at a path, if it verifies.
    ///
    /// # Errors
    ///
    /// Fails if a cited record is missing or changed, or a quote is not in it.
    pub fn verify_evidence(
        &self,
        site: &Site,
        record_at: impl Fn(&BronzePath) -> Option<Record>,
    ) -> Result<Vec<Record>, Finding> {
        let fault = |detail| Finding::new(&self.path, EVIDENCE_CODE, detail);
        let cited = |(path, sha256): &(String, Sha256)| {
            record_at(&path.parse().ok()?).filter(|record| record.sha256() == *sha256)
        };
        let records: Option<Vec<Record>> = self.sources.iter().map(cited).collect();
        let records = records.ok_or_else(|| fault("a cited record is gone or has changed"))?;

        if !self.quotes_hold(site)? {
            return Err(fault("a quote or the list of sources does not match the cited records"));
        }
        Ok(records)
    }

    /// Whether each quote was found in the text that the proposal names by hash.
    ///
    /// # Errors
    ///
    /// Fails if the proposal or a record that it cites cannot be read.
    pub fn quotes_hold(&self, site: &Site) -> Result<bool, Finding> {
        // The file names its records by hash, so the answer depends only on the file's own hash.
        if site.file_cache().has_passed::<QuotesHold>(self.content_sha256) {
            return Ok(true);
        }
        let (summary, proposal) = read(site.vault(), &self.path)?;
        let hold = summary == *self && are_in_the_records(site, &proposal);
        hold.then(|| site.file_cache().pass::<QuotesHold>(self.content_sha256));
        Ok(hold)
    }
}

fn are_in_the_records(site: &Site, proposal: &Proposal) -> bool {
    let mut by_source: BTreeMap<&String, Vec<_>> = BTreeMap::new();
    proposal.citations().for_each(|it| by_source.entry(&it.source_path).or_default().push(it));
    let listed: BTreeSet<&String> = proposal.candidate.sources.iter().collect();

    by_source.keys().eq(&listed)
        && by_source.iter().all(|(path, citations)| {
            let found =
                path.parse().ok().and_then(|path| ziggurat_bronze::read_and_note(site, &path).ok());
            let Some((record, body)) = found else { return false };
            let last_cited = citations.iter().map(|it| it.line_end).max().unwrap_or(0);
            let lines: Vec<&str> = text::lines(&body).take(last_cited).collect();
            citations.iter().all(|it| {
                let cited =
                    it.line_start.checked_sub(1).and_then(|first| lines.get(first..it.line_end));
                it.body_sha256 == record.sha256()
                    && it.quote_sha256 == Sha256::of(&it.quote)
                    && cited.is_some_and(|cited| cited.iter().copied().eq(it.quote.split('\n')))
            })
        })
}
