use serde::Serialize;
use uuid::Uuid;
use ziggurat_canon::{PagePath, Sha256, Timestamp};
use ziggurat_cmdline::{CommandLine, Step};
use ziggurat_gold::{GoldPage, Rejection};
use ziggurat_loader::{CheckedProposal, Survey};
use ziggurat_receipt::{PageWithdrawal, Signer};
use ziggurat_silver::Operation;

use crate::{Error, history::undone_revocation};

/// What leads to a page, or from a source.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Trace {
    /// From a page to its signers and evidence.
    Page(PageTrace),
    /// From a source to all that rests on it.
    Source(SourceTrace),
}

/// Who signed a page, and on which evidence.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PageTrace {
    /// The page.
    pub path: PagePath,
    /// Its digest.
    pub content_sha256: Sha256,
    /// The codes that keep it out. There are none if it is admitted.
    pub reasons: Vec<&'static str>,
    /// The admits that count.
    pub signers: Vec<Signer>,
    /// The receipt of each signer.
    pub receipts: Vec<String>,
    /// Each revocation of the page, and each replacement of its text under history.
    pub withdrawals: Vec<PageWithdrawal>,
    /// In a vault without history, how an admit undid another reviewer's revocation.
    pub undone_revocation: Option<String>,
    /// Its sources.
    pub sources: Vec<TracedSource>,
    /// The proposals that target it.
    pub proposals: Vec<ProposalTrace>,
}

/// A source, as far as it verifies.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TracedSource {
    /// The record.
    pub path: String,
    /// The hash of its body, if it verifies.
    pub sha256: Option<Sha256>,
    /// Its kind.
    pub source_kind: Option<String>,
    /// When it was captured.
    pub captured_at: Option<Timestamp>,
    /// Whether a reviewer revoked it.
    pub revoked: bool,
}

/// All that rests on a source, or on another record with the same body.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SourceTrace {
    /// The source.
    #[serde(flatten)]
    pub source: TracedSource,
    /// The pages.
    pub pages: Vec<PageTrace>,
    /// The proposals.
    pub proposals: Vec<ProposalTrace>,
    /// The command that shuts out all the pages in one step.
    pub revoke: String,
}

/// A proposal that has to do with what is traced.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProposalTrace {
    /// Its ID.
    pub proposal_id: Uuid,
    /// What it would do.
    pub operation: Operation,
    /// To which page.
    pub target_path: PagePath,
}

impl Trace {
    /// Traces a page by its path, or a record by its path or the start of its hash or name.
    ///
    /// # Errors
    ///
    /// Fails if nothing matches, or several records do.
    pub fn of(
        survey: &Survey,
        typed: &str,
        commands: &CommandLine,
        now: Timestamp,
    ) -> Result<Self, Error> {
        if let Some(verdict) = typed.parse().ok().and_then(|path| survey.verdict(&path)) {
            return Ok(Trace::Page(trace_page(survey, verdict, now)));
        }
        let source = match survey.catalog.matching(typed)[..] {
            [record] => traced(survey, record.path().as_str()),
            _ => traced(survey, typed),
        };
        // A record that is damaged or gone is still named by what rested on it.
        let is_it = |path: &str, sha256: Option<Sha256>| {
            path == source.path || sha256.is_some() && sha256 == source.sha256
        };
        let citing = survey.pages().filter(|(page, lineage, _)| {
            page.fields().sources.contains(&source.path)
                || lineage.iter().any(|it| is_it("", Some(it.body_sha256)))
        });
        let pages: Vec<_> = citing
            .filter_map(|(page, ..)| survey.verdict(page.path()))
            .map(|it| trace_page(survey, it, now))
            .collect();
        let proposals = proposals(survey, |it| {
            it.summary.sources.iter().any(|(path, hash)| is_it(path, Some(*hash)))
        });
        if source.sha256.is_none() && pages.is_empty() && proposals.is_empty() {
            return Err(Error::NotFound("page or record"));
        }

        let revoke = commands.render(&Step::RevokeSource { path: source.path.clone() });
        Ok(Trace::Source(SourceTrace { source, pages, proposals, revoke }))
    }
}

fn trace_page(
    survey: &Survey,
    verdict: Result<&GoldPage, &Rejection>,
    now: Timestamp,
) -> PageTrace {
    let (page, lineage, reasons) = match verdict {
        Ok(gold) => (gold.page(), gold.lineage(), Vec::new()),
        Err(rejection) => (&rejection.page, &*rejection.lineage, rejection.reasons.codes()),
    };
    let signers = survey.snapshot.signers(page, lineage, now);
    PageTrace {
        path: page.path().clone(),
        content_sha256: page.digest(),
        reasons,
        receipts: signers.iter().map(|signer| signer.file.clone()).collect(),
        signers,
        withdrawals: survey.snapshot.ledger().page_withdrawals(page.path()),
        undone_revocation: verdict
            .ok()
            .and_then(|_| undone_revocation(page.path(), survey.snapshot.ledger())),
        sources: page.fields().sources.iter().map(|path| traced(survey, path)).collect(),
        proposals: proposals(survey, |proposal| proposal.summary.target_path == *page.path()),
    }
}

fn traced(survey: &Survey, path: &str) -> TracedSource {
    let record = survey.catalog.cited(path);
    TracedSource {
        path: path.into(),
        sha256: record.map(|record| record.sha256()),
        source_kind: record.map(|record| record.kind().into()),
        captured_at: record.map(|record| record.captured_at()),
        revoked: record
            .is_some_and(|record| survey.snapshot.ledger().is_source_revoked(&record.sha256())),
    }
}

fn proposals(survey: &Survey, wanted: impl Fn(&CheckedProposal) -> bool) -> Vec<ProposalTrace> {
    let summaries =
        survey.proposals.iter().filter(|proposal| wanted(proposal)).map(|it| &it.summary);
    summaries
        .map(|it| ProposalTrace {
            proposal_id: it.id,
            operation: it.operation,
            target_path: it.target_path.clone(),
        })
        .collect()
}
