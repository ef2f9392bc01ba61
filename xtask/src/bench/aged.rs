//! Vaults with a long past, in both kinds of receipt.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;
use ziggurat_testkit::{ReceiptV3, Vault, seconds_ago, settle};

use super::{
    hook, measure,
    report::Report,
    workload::{Words, Workload},
};

const AGED_PAGES: usize = 2_000;
const ADMITS_PER_PAGE: usize = 8;
const RENEWED_PAGES: usize = 20;
/// Receipts are a second apart, from this many seconds ago.
const FIRST_RECEIPT_AGE: i64 = 20_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Receipts {
    V2,
    V3,
}

/// A vault to which receipts are added one after another.
pub(super) struct History {
    pub(super) workload: Workload,
    receipts: Receipts,
    /// The decision that admits each page.
    admits: Vec<Value>,
    written: i64,
    /// The hash of the last version 3 receipt.
    head: Option<String>,
}

pub(super) fn run(binary: &Path, report: &mut Report) -> Result<()> {
    for (receipts, name) in [(Receipts::V2, "v2"), (Receipts::V3, "v3")] {
        eprintln!("measuring aged vaults with {name} receipts");
        let figures = |pages| {
            let mut history = History::aged(binary, receipts, pages, ADMITS_PER_PAGE)?;
            anyhow::Ok((hook::time(&history.workload)?, history.query_after_a_receipt()?))
        };
        let (aged, tenth) = (figures(AGED_PAGES)?, figures(AGED_PAGES / 10)?);
        let of_tenth = |figure| ("a tenth", Some(figure));
        report.at_most(&format!("Aged, {name}: `hook`, ms"), aged.0, of_tenth(tenth.0), 2.0);
        report.figure(&format!("Aged, {name}: weighing the whole history, ms"), aged.1);

        let search = |renewals| History::renewed(binary, receipts, renewals)?.search();
        let row = format!("730 renewals a page, {name}: a search, ms");
        report.at_most(&row, search(730)?, ("73 renewals", Some(search(73)?)), 10.0);
    }
    Ok(())
}

impl History {
    /// Each page is admitted `rounds` times, by receipts of one decision each. A build follows
    /// each round, so that the state folder remembers every decision.
    pub(super) fn aged(
        binary: &Path,
        receipts: Receipts,
        pages: usize,
        rounds: usize,
    ) -> Result<Self> {
        let mut history = Self::new(binary, receipts, pages);
        for _ in 0..rounds {
            history.admits.clone().chunks(1).for_each(|admit| history.decide(admit));
            settle();
            measure::build(&history.workload)?;
        }
        Ok(history)
    }

    pub(super) fn decide(&mut self, decisions: &[Value]) {
        let (vault, time) = (&self.workload.vault, seconds_ago(FIRST_RECEIPT_AGE - self.written));
        self.written += 1;
        if self.receipts == Receipts::V2 {
            vault.decide(&vault.chair, &time, decisions);
            return;
        }
        let follows = Vec::from_iter(self.head.as_deref());
        let receipt = ReceiptV3::new(&vault.id, &vault.chair, &time, &follows, decisions);
        vault.put_v3(&receipt);
        self.head = Some(receipt.hash);
    }

    /// Each receipt renews every page.
    fn renewed(binary: &Path, receipts: Receipts, renewals: usize) -> Result<Self> {
        let mut history = Self::new(binary, receipts, RENEWED_PAGES);
        let admits = history.admits.clone();
        (0..renewals).for_each(|_| history.decide(&admits));
        settle();
        measure::build(&history.workload).map(|_| history)
    }

    fn new(binary: &Path, receipts: Receipts, pages: usize) -> Self {
        let (vault, mut words) = (Vault::new(), Words::new(0));
        if receipts == Receipts::V3 {
            vault.trust_with_history(&[&vault.chair]);
        }
        let (admits, queries) =
            (0..pages).map(|number| words.unsigned_page(&vault, number)).unzip();
        Self {
            workload: Workload::new(binary, vault, queries),
            receipts,
            admits,
            written: 0,
            head: None,
        }
    }

    /// The median time of a search in a running server.
    fn search(&self) -> Result<f64> {
        settle();
        let mut client = self.workload.program.serve(&["mcp"]);
        measure::median_of(101, |run| search_time(&mut client, &self.workload.queries[run].1))
    }

    /// A new process after a receipt and before any build, which has no checkpoint to use.
    fn query_after_a_receipt(&mut self) -> Result<f64> {
        measure::median_of(3, |run| {
            self.decide(&[self.admits[run].clone()]);
            settle();
            let query = ["query", "-q", &self.workload.queries[run].1];
            Ok(measure::timed(|| self.workload.program.run(&query).ok()).0)
        })
    }
}

fn search_time(client: &mut ziggurat_testkit::Client, query: &str) -> Result<f64> {
    let hits = client.search(query).map_err(|code| anyhow!(code))?;
    ensure!(hits[0].is_object(), "a search found nothing");
    Ok(measure::milliseconds(client.round_trip))
}
