use std::{convert::Infallible, sync::Arc};

use rayon::{iter::Either, prelude::*};
use ziggurat_bronze::{Catalog, Record};
use ziggurat_canon::{Finding, PagePath, Pii, Sha256, Timestamp};
use ziggurat_receipt::{Authorization, RefusalKind, Source};
use ziggurat_silver::Summary;
use ziggurat_state::Site;
use ziggurat_vault::layout;

use crate::{GoldPage, Page, Rejection, Rule, VaultSnapshot, admit, misplaced};

/// Small tasks keep every core busy to the end.
const PAGES_PER_TASK: usize = 32;

/// The verdict on everything in a vault, at one moment.
#[derive(Debug)]
#[non_exhaustive]
pub struct Survey {
    /// What the pages were checked against.
    pub evidence: VaultSnapshot,
    /// All of Bronze.
    pub catalog: Arc<Catalog>,
    /// The pages that are in, by path.
    pub gold: Vec<GoldPage>,
    /// The pages that are out, by path.
    pub rejected: Vec<Rejection>,
    /// The valid proposals, by ID.
    pub proposals: Vec<CheckedProposal>,
    /// Every file that does not parse or verify, by path.
    pub findings: Vec<Finding>,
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
    pub fn new(summary: Arc<Summary>, evidence: &VaultSnapshot) -> Self {
        Self {
            evidence: summary.verify_evidence(evidence.site(), |path| evidence.record(path).ok()),
            summary,
        }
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

/// How many signed pages time has shut out, and how many it soon will.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Expiry {
    /// The pages that are out because nobody renewed them.
    pub expired: usize,
    /// The pages that are served, and will expire within [`Survey::NEAR_EXPIRY_DAYS`].
    pub expiring_soon: usize,
}

impl Survey {
    /// How many days ahead of a page's expiry people are warned.
    pub const NEAR_EXPIRY_DAYS: u32 = 14;

    /// Counts the pages that need renewing.
    pub fn expiry(&self, now: Timestamp) -> Expiry {
        let soon = now.plus_days(Self::NEAR_EXPIRY_DAYS.into());
        let is_expired = |it: &&Rejection| {
            it.authorization.is_some() && it.reasons.contains(Rule::LastVerifiedStale)
        };
        Expiry {
            expired: self.rejected.iter().filter(is_expired).count(),
            expiring_soon: self.gold.iter().filter(|gold| gold.stale_at() <= soon).count(),
        }
    }

    /// Verifies every record, page and proposal. A bad file becomes a finding, and stops nothing.
    pub fn take(evidence: VaultSnapshot, now: Timestamp) -> Self {
        let site = evidence.site().clone();
        let Ok(survey) = Self::take_with::<Infallible>(&site, || Ok(evidence), now);
        survey
    }

    /// Like [`take`](Self::take), and starts on the pages while `snapshot` is still being taken.
    /// That must be a snapshot of `site`.
    ///
    /// # Errors
    ///
    /// Fails if `snapshot` does.
    pub fn take_with<E: Send>(
        site: &Site,
        snapshot: impl FnOnce() -> Result<VaultSnapshot, E> + Send,
        now: Timestamp,
    ) -> Result<Self, E> {
        let snapshot = || {
            // Checking quotes reads the cited records. Doing it first lets the catalog reuse those reads.
            snapshot()
                .inspect(|it| it.proposals().par_iter().for_each(|it| _ = it.quotes_hold(site)))
        };
        let list = || site.vault().markdown_below(layout::BRONZE);
        // The steps that one thread must do alone come first, while there is work for the others.
        let ((records, evidence), (pages, mut findings)) =
            rayon::join(|| rayon::join(list, snapshot), || load_pages(site));
        let mut evidence = evidence?;
        let (catalog, misplaced) = rayon::join(
            || Arc::new(Catalog::verify(site, records)),
            || misplaced::find(site.vault()),
        );
        evidence.catalog = Some(catalog.clone());

        let judge = |page| match admit(page, &evidence, now) {
            Ok(gold) => Either::Left(gold),
            Err(rejection) => Either::Right(*rejection),
        };
        let check = |summary: &Arc<Summary>| CheckedProposal::new(summary.clone(), &evidence);
        let ((gold, rejected), proposals): (_, Vec<_>) = rayon::join(
            || pages.into_par_iter().with_max_len(PAGES_PER_TASK).partition_map(judge),
            || evidence.proposals().par_iter().map(check).collect(),
        );

        findings.extend(catalog.rejected().iter().cloned().map(Finding::from));
        findings.extend(
            proposals.iter().filter_map(|proposal| proposal.evidence.as_ref().err().cloned()),
        );
        findings.extend_from_slice(evidence.malformed_proposals());
        findings.extend(evidence.rejected_receipts().iter().map(Finding::from));
        findings.extend(evidence.ledger().future_receipts(now).map(|file| {
            let detail =
                "this receipt is dated in the future. Its revocations apply now; its approvals apply from that date";
            Finding::new(file, RefusalKind::DecidedAtFuture.as_str(), detail)
        }));
        findings.extend(misplaced);
        findings.sort();
        Ok(Self { evidence, catalog, gold, rejected, proposals, findings })
    }

    /// Every page that parses, in or out, with its verified sources and its authorization.
    pub fn pages(&self) -> impl Iterator<Item = (&Page, &[Source], Option<&Authorization>)> {
        let gold = self.gold.iter().map(|it| (it.page(), it.lineage(), Some(it.authorization())));
        gold.chain(
            self.rejected.iter().map(|it| (&it.page, &*it.lineage, it.authorization.as_ref())),
        )
    }

    /// The pages, in or out, that cite a record with this body.
    pub fn resting_on(&self, body_sha256: &Sha256) -> impl Iterator<Item = &PagePath> {
        let cites =
            |lineage: &[Source]| lineage.iter().any(|source| source.body_sha256 == *body_sha256);
        self.pages().filter(move |(_, lineage, _)| cites(lineage)).map(|(page, ..)| page.path())
    }

    /// The verdict on the page at a path, if one parses there.
    pub fn verdict(&self, path: &PagePath) -> Option<Result<&GoldPage, &Rejection>> {
        let gold = self.gold.binary_search_by(|gold| gold.page().path().cmp(path));
        let rejected =
            || self.rejected.binary_search_by(|rejection| rejection.page.path().cmp(path));
        gold.map(|at| Ok(&self.gold[at]))
            .or_else(|_| rejected().map(|at| Err(&self.rejected[at])))
            .ok()
    }
}

fn load_pages(site: &Site) -> (Vec<Page>, Vec<Finding>) {
    let tree = site.vault().markdown_below(layout::KNOWLEDGE);
    let (pages, mut findings): (_, Vec<_>) =
        tree.files.par_iter().with_max_len(PAGES_PER_TASK).partition_map(|path| {
            let parsed = PagePath::try_from(path)
                .map_err(|rule| Finding::new(path, "page.path-invalid", rule));
            parsed.and_then(|path| Page::load(site, &path)).map_or_else(Either::Right, Either::Left)
        });
    findings.extend(tree.refused.into_iter().map(Finding::from));
    (pages, findings)
}
