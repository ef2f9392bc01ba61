use std::{convert::Infallible, sync::Arc};

use rayon::{iter::Either, prelude::*};
use ziggurat_bronze::Catalog;
use ziggurat_canon::{Finding, PagePath, Sha256, Timestamp};
use ziggurat_gold::{GoldPage, Page, Rejection, Rule};
use ziggurat_receipt::{Authorization, RefusalKind, Source};
use ziggurat_silver::Summary;
use ziggurat_state::Site;
use ziggurat_vault::layout;

use crate::{
    CheckedProposal, Fault, Loader, VaultSnapshot, misplaced, proposals::require_true_quotes,
};

/// Small tasks keep every core busy to the end.
const PAGES_PER_TASK: usize = 32;

/// The verdict on everything in a vault, at one moment.
#[derive(Debug)]
#[non_exhaustive]
pub struct Survey {
    /// What the pages were checked against.
    pub snapshot: VaultSnapshot,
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

    /// Surveys the vault as it is now, with the help of the file cache.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error.
    pub fn of(site: &Site, now: Timestamp) -> Result<Self, Fault> {
        let loader = Loader::cached_in_memory(&site.reopen()?);
        Self::take_with(&loader, || loader.snapshot(), now)
    }

    /// Verifies every record, page and proposal. A bad file becomes a finding, and stops nothing.
    pub fn take(snapshot: VaultSnapshot, now: Timestamp) -> Self {
        let loader = snapshot.loader().clone();
        let Ok(survey) = Self::take_with::<Infallible>(&loader, || Ok(snapshot), now);
        survey
    }

    /// Like [`take`](Self::take), and starts on the pages while the snapshot is still being taken.
    /// That must come from `loader`.
    ///
    /// # Errors
    ///
    /// Fails if `take_snapshot` does.
    pub fn take_with<E: Send>(
        loader: &Loader,
        take_snapshot: impl FnOnce() -> Result<VaultSnapshot, E> + Send,
        now: Timestamp,
    ) -> Result<Self, E> {
        let take_snapshot = || {
            // Checking quotes reads the cited records. Doing it first lets the catalog reuse those reads.
            let check = |it: &Arc<Summary>| _ = require_true_quotes(loader, it);
            take_snapshot().inspect(|it| it.proposals().par_iter().for_each(check))
        };
        let list = || loader.vault().markdown_below(layout::BRONZE);
        // The steps that one thread must do alone come first, while there is work for the others.
        let ((records, snapshot), (pages, mut findings)) =
            rayon::join(|| rayon::join(list, take_snapshot), || load_pages(loader));
        let mut snapshot = snapshot?;
        let (catalog, misplaced) = rayon::join(
            || Arc::new(Catalog::of(records, |path| loader.record(path))),
            || misplaced::find(loader.vault()),
        );
        snapshot.finder.catalog = Some(catalog.clone());

        let judge = |page| match snapshot.admit(&page, now) {
            Ok(gold) => Either::Left(gold),
            Err(rejection) => Either::Right(*rejection),
        };
        let check = |summary: &Arc<Summary>| CheckedProposal::new(summary.clone(), &snapshot);
        let ((gold, rejected), proposals): (_, Vec<_>) = rayon::join(
            || pages.into_par_iter().with_max_len(PAGES_PER_TASK).partition_map(judge),
            || snapshot.proposals().par_iter().map(check).collect(),
        );

        findings.extend(catalog.rejected().iter().cloned().map(Finding::from));
        findings.extend(
            proposals.iter().filter_map(|proposal| proposal.evidence.as_ref().err().cloned()),
        );
        findings.extend_from_slice(snapshot.malformed_proposals());
        findings.extend(snapshot.rejected_receipts().iter().map(Finding::from));
        findings.extend(snapshot.ledger().future_receipts(now).map(|file| {
            let detail =
                "this receipt is dated in the future. Its revocations apply now; its approvals apply from that date";
            Finding::new(file, RefusalKind::DecidedAtFuture.as_str(), detail)
        }));
        findings.extend(misplaced);
        findings.sort();
        Ok(Self { snapshot, catalog, gold, rejected, proposals, findings })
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

fn load_pages(loader: &Loader) -> (Vec<Page>, Vec<Finding>) {
    let tree = loader.vault().markdown_below(layout::KNOWLEDGE);
    let (pages, mut findings): (_, Vec<_>) =
        tree.files.par_iter().with_max_len(PAGES_PER_TASK).partition_map(|path| {
            let parsed = PagePath::try_from(path)
                .map_err(|rule| Finding::new(path, "page.path-invalid", rule));
            parsed.and_then(|path| loader.page(&path)).map_or_else(Either::Right, Either::Left)
        });
    findings.extend(tree.refused.into_iter().map(Finding::from));
    (pages, findings)
}
