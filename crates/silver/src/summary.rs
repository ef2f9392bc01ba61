use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use uuid::Uuid;
use ziggurat_bronze::Record;
use ziggurat_canon::{
    BronzePath, Confidence, Finding, Limit, PagePath, ParseError, Pii, Sha256, Timestamp,
    VaultPath, text,
};
use ziggurat_vault::{FileError, VaultReader};

use crate::{Operation, Proposal};

/// The code of a file among the proposals that is not one. It might be a contradiction.
pub const MALFORMED_CODE: &str = "silver.malformed";
/// The code of a proposal whose evidence no longer verifies.
pub(crate) const EVIDENCE_CODE: &str = "silver.evidence";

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

/// Reads a proposal in full.
///
/// # Errors
///
/// Fails if the file cannot be read, or is not a valid proposal.
pub fn read(vault: &VaultReader, path: &VaultPath) -> Result<(Summary, Proposal), Finding> {
    let contents = vault.read(path, Limit::PROPOSAL).map_err(|it| unreadable(&it))?;
    parse(path, &contents.bytes)
}

/// The finding for a file among the proposals that cannot be read.
pub fn unreadable(error: &FileError) -> Finding {
    Finding::new(&error.path, MALFORMED_CODE, format_args!("the file {}", error.cause))
}

/// Like [`read`], for the bytes of the file at `path`.
///
/// # Errors
///
/// Fails if they are not a valid proposal.
pub fn parse(path: &VaultPath, bytes: &[u8]) -> Result<(Summary, Proposal), Finding> {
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
    /// The cited records. `record_at` gives the record at a path, if it verifies.
    ///
    /// # Errors
    ///
    /// Fails if one is missing, or no longer has the hash that the proposal names.
    pub fn cited_records(
        &self,
        record_at: impl Fn(&BronzePath) -> Option<Record>,
    ) -> Result<Vec<Record>, Finding> {
        let cited = |(path, sha256): &(String, Sha256)| {
            record_at(&path.parse().ok()?).filter(|record| record.sha256() == *sha256)
        };
        let records: Option<Vec<Record>> = self.sources.iter().map(cited).collect();
        records.ok_or_else(|| self.fault("a cited record is gone or has changed"))
    }

    /// Checks that each quote is in the text that the proposal names by hash. `read_record` gives a
    /// record with its body.
    ///
    /// # Errors
    ///
    /// Fails if a quote is not there, or the proposal cannot be read.
    pub fn require_true_quotes(
        &self,
        vault: &VaultReader,
        read_record: impl Fn(&BronzePath) -> Option<(Record, String)>,
    ) -> Result<(), Finding> {
        let (summary, proposal) = read(vault, &self.path)?;
        if summary == *self && are_in_the_records(&proposal, read_record) {
            return Ok(());
        }
        Err(self.fault("a quote or the list of sources does not match the cited records"))
    }

    fn fault(&self, detail: &str) -> Finding {
        Finding::new(&self.path, EVIDENCE_CODE, detail)
    }
}

fn are_in_the_records(
    proposal: &Proposal,
    read_record: impl Fn(&BronzePath) -> Option<(Record, String)>,
) -> bool {
    let mut by_source: BTreeMap<&String, Vec<_>> = BTreeMap::new();
    proposal.citations().for_each(|it| by_source.entry(&it.source_path).or_default().push(it));
    let listed: BTreeSet<&String> = proposal.candidate.sources.iter().collect();

    by_source.keys().eq(&listed)
        && by_source.iter().all(|(path, citations)| {
            let found = path.parse().ok().and_then(|path| read_record(&path));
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
