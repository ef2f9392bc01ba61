use std::collections::BTreeMap;

use ziggurat_canon::{BronzePath, RecordFaultKind, Sha256, VaultPath};
use ziggurat_receipt::{PageLedger, Refusal, v1};

/// For each path, the revoked bodies that this machine has seen there, or why that is unknown.
pub type RevokedAtPaths = Result<BTreeMap<BronzePath, Vec<Sha256>>, String>;

/// All that the rules need to know about one page, besides the page itself and the time.
///
/// It has no default, so a loader that does not supply a new fact does not compile.
#[derive(Clone, Debug)]
pub struct PageFacts<'a> {
    /// The policy, and every verified decision that bears on the page.
    pub ledger: PageLedger<'a>,
    /// The outcome for the page's version 1 receipt, if it has one.
    pub receipt_v1: Option<v1::Outcome>,
    /// The files that claim to decide on the page and do not verify. They only explain a refusal.
    pub refused_receipts: Vec<(&'a str, &'a Refusal)>,
    /// For each record that the page cites, the hash of its body or why it does not verify.
    pub records: BTreeMap<BronzePath, Result<Sha256, (RecordFaultKind, String)>>,
    /// What stood at the records' paths earlier.
    pub revoked_records: &'a RevokedAtPaths,
    /// The files of the proposals that contradict the page, resolved or not.
    pub contradictions: Vec<&'a VaultPath>,
    /// A file among the proposals that does not parse, and so might be one more.
    pub malformed_proposal: Option<&'a str>,
}
