use std::{ops::Range, path::Path, thread};

use fastrand::Rng;
use serde_json::Value;
use ziggurat_testkit::{Page, Program, Vault, seconds_ago, sha256};

const VOCABULARY: usize = 50_000;
const QUERIES: usize = 500;
/// The pages are written by this many threads. It is fixed, so every machine gets the same text.
const WRITERS: usize = 4;

/// A vault of made-up words that follow Zipf's law.
pub(super) struct Workload {
    pub(super) vault: Vault,
    pub(super) program: Program,
    pub(super) pages: usize,
    /// Each query's page, and two to six words of that page's first line.
    pub(super) queries: Vec<(String, String)>,
}

pub(super) struct Words {
    rng: Rng,
    words: Vec<String>,
    cumulative: Vec<f64>,
}

impl Workload {
    /// For each 4 KiB page: a v1 receipt, five records of 19 KiB, and a proposal.
    pub(super) fn standard(binary: &Path, pages: usize) -> Self {
        let (vault, mut words) = (Vault::new(), Words::new(0));
        let pool: Vec<String> = (0..20_000).map(|_| words.line()).collect();
        let write = |words: &mut Words, number| {
            let record = |part| {
                let text = words.text(19_000, |words| pool[words.rng.usize(..pool.len())].clone());
                vault.record(
                    &format!("source-{number}-{part}"),
                    &format!("Record {number}-{part}\n{text}"),
                )
            };
            let sources: Vec<String> = (0..5).map(record).collect();
            let cited: Vec<&str> = sources.iter().map(String::as_str).collect();
            let page =
                Page::new(&format!("page-{number}"), &words.text(4_000, Words::line), &cited);
            vault.put_signed(&page);
            vault.proposal(
                "create",
                &format!("knowledge/candidate-{number}.md"),
                cited[0],
                &words.text(1_000, Words::line),
            );
            words.query(&page)
        };
        let queries =
            in_parallel(pages, |words, numbers| numbers.map(|it| write(words, it)).collect());
        Self::new(binary, vault, queries)
    }

    /// For each 4 KiB page one small record, and a v2 receipt for each hundred.
    pub(super) fn large(binary: &Path, pages: usize) -> Self {
        let vault = Vault::new();
        let queries = in_parallel(pages / 100, |words, hundreds| {
            let write_hundred = |hundred: usize| {
                let numbers = hundred * 100..(hundred + 1) * 100;
                let (admits, queries): (Vec<_>, Vec<_>) =
                    numbers.map(|number| words.unsigned_page(&vault, number)).unzip();
                vault.decide(&vault.chair, &seconds_ago(60), &admits);
                queries
            };
            hundreds.flat_map(write_hundred).collect()
        });
        Self::new(binary, vault, queries)
    }

    pub(super) fn new(binary: &Path, vault: Vault, of_each_page: Vec<(String, String)>) -> Self {
        let (mut rng, pages) = (Rng::with_seed(2), of_each_page.len());
        let queries = (0..QUERIES).map(|_| of_each_page[rng.usize(..pages)].clone()).collect();
        // Writing the workload back to disk must not compete with what is measured.
        let _ = std::process::Command::new("sync").status();
        ziggurat_testkit::settle();
        Self { program: Program::new(binary, &vault), vault, pages, queries }
    }
}

/// Shares the numbers below `count` among the writers, and joins their results in order.
fn in_parallel<T: Send>(
    count: usize,
    write: impl Fn(&mut Words, Range<usize>) -> Vec<T> + Sync,
) -> Vec<T> {
    let (write, start) = (&write, |writer: usize| writer * count / WRITERS);
    thread::scope(|scope| {
        let spawn = |writer| {
            scope.spawn(move || {
                write(&mut Words::new(writer as u64 + 1), start(writer)..start(writer + 1))
            })
        };
        let writers: Vec<_> = (0..WRITERS).map(spawn).collect();
        writers
            .into_iter()
            .flat_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

impl Words {
    /// All have the same vocabulary. The `seed` decides what they make of it.
    pub(super) fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(1);
        let mut word = || {
            let syllables = 0..rng.usize(2..=4);
            let letters = syllables
                .flat_map(|_| [b"bdfghklmnprstvz"[rng.usize(..15)], b"aeiou"[rng.usize(..5)]]);
            letters.map(char::from).collect()
        };
        let words = (0..VOCABULARY).map(|_| word()).collect();
        let weigh = |sum: &mut f64, rank: usize| {
            *sum += 1.0 / rank as f64;
            Some(*sum)
        };
        Self {
            rng: Rng::with_seed(seed + 3),
            words,
            cumulative: (1..=VOCABULARY).scan(0.0, weigh).collect(),
        }
    }

    pub(super) fn line(&mut self) -> String {
        let mut word = || {
            let drawn = self.rng.f64() * self.cumulative[VOCABULARY - 1];
            &*self.words[self.cumulative.partition_point(|sum| *sum < drawn)]
        };
        [(); 12].map(|()| word()).join(" ") + ".\n"
    }

    /// Writes a 4 KiB page with one small record. Returns the decision to admit it, and a query.
    pub(super) fn unsigned_page(
        &mut self,
        vault: &Vault,
        number: usize,
    ) -> (Value, (String, String)) {
        let evidence = format!("Record {number}\n{}", self.line());
        let source = vault.record(&format!("source-{number}"), &evidence);
        let page = Page::new(&format!("page-{number}"), &self.text(4_000, Self::line), &[&source]);
        vault.put(&page);
        (page.admit(|_| sha256(&evidence)), self.query(&page))
    }

    fn text(&mut self, size: usize, line: impl Fn(&mut Self) -> String) -> String {
        let mut text = String::new();
        for index in 0.. {
            match index % 14 {
                _ if text.len() >= size => break,
                13 => text += &format!("\n## {}\n\n", self.words[self.rng.usize(..VOCABULARY)]),
                _ => text += &line(self),
            }
        }
        text
    }

    fn query(&mut self, page: &Page) -> (String, String) {
        let first = page.body.split('.').next().unwrap_or_default().split(' ');
        let count = self.rng.usize(2..=6);
        (page.path.clone(), self.rng.choose_multiple(first, count).join(" "))
    }
}
