//! The facts that both paths read from the vault whenever a page is judged.

use std::sync::{Arc, OnceLock};

use ziggurat_bronze::{Catalog, Record, RecordFault};
use ziggurat_canon::{BronzePath, Limit, VaultPath};
use ziggurat_gold::{Page, PageFacts, RevokedAtPaths};
use ziggurat_receipt::{PageLedger, Policy, Refusal, RefusalKind, v1};
use ziggurat_state::RevokedRecords;

use crate::{Loader, cache::Kind, loader::ValidSignatures};

/// The facts that take a look at every receipt and proposal. Here the two paths differ.
pub(crate) struct Decided<'a> {
    pub(crate) ledger: PageLedger<'a>,
    pub(crate) refused_receipts: Vec<(&'a str, &'a Refusal)>,
    pub(crate) contradictions: Vec<&'a VaultPath>,
    pub(crate) malformed_proposal: Option<&'a str>,
}

/// Finds the other facts, for one task or request.
#[derive(Clone, Debug)]
pub(crate) struct FactFinder {
    pub(crate) loader: Loader,
    /// Set where all of Bronze was just verified, so that no record is looked at twice.
    pub(crate) catalog: Option<Arc<Catalog>>,
    revoked_records: OnceLock<RevokedAtPaths>,
}

impl FactFinder {
    pub(crate) fn new(loader: &Loader) -> Self {
        Self { loader: loader.clone(), catalog: None, revoked_records: OnceLock::new() }
    }

    pub(crate) fn facts<'a>(&'a self, page: &Page, decided: Decided<'a>) -> PageFacts<'a> {
        let Decided { ledger, refused_receipts, contradictions, malformed_proposal } = decided;
        let hash_at = |path: BronzePath| {
            let listed = self.listed(&path).map(Record::sha256);
            let hash = listed.map_or_else(|| self.loader.record(&path).map(|it| it.sha256()), Ok);
            (path, hash.map_err(|fault| (fault.kind, fault.detail)))
        };
        let revoked_records = self.revoked_records.get_or_init(|| {
            let seen = RevokedRecords::load(self.loader.site());
            seen.map(RevokedRecords::by_path).map_err(|error| error.to_string())
        });
        PageFacts {
            ledger,
            receipt_v1: self.receipt_v1(page, ledger.policy()),
            refused_receipts,
            records: page.cited_paths().map(hash_at).collect(),
            revoked_records,
            contradictions,
            malformed_proposal,
        }
    }

    pub(crate) fn record(&self, path: &BronzePath) -> Result<Record, RecordFault> {
        self.listed(path).cloned().map_or_else(|| self.loader.record(path), Ok)
    }

    pub(crate) fn receipt_v1(&self, page: &Page, policy: &Policy) -> Option<v1::Outcome> {
        let file = page.path().receipt_v1();
        let receipt =
            match self.loader.load(Kind::ReceiptV1, &file, Limit::RECEIPT_V1, v1::Receipt::parse) {
                Ok(parsed) => parsed,
                Err(error) if error.is_missing() => return None,
                Err(error) => Err(Refusal::new(RefusalKind::ReceiptUnreadable, error.to_string())),
            };
        let verify =
            |it: v1::Receipt| it.verify(&page.subject(&[]), policy, &ValidSignatures(&self.loader));
        Some(receipt.map_err(|refusal| vec![refusal]).and_then(verify))
    }

    fn listed(&self, path: &BronzePath) -> Option<&Record> {
        self.catalog.as_ref()?.get(path)
    }
}
