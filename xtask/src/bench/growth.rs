use std::path::Path;

use anyhow::{Result, ensure};
use ziggurat_testkit::Page;

use super::{
    Standard, hook,
    measure::{self, Figures},
    report::Report,
    workload::Workload,
};

/// Measures larger vaults, and returns the figures of each size for the plot.
pub(super) fn run(
    binary: &Path,
    standard: &Standard,
    report: &mut Report,
) -> Result<Vec<(usize, Figures)>> {
    let (base, peer) = (standard.figures, standard.peer);
    let small = measure::serving(&Workload::standard(binary, 100))?;

    let workload = Workload::standard(binary, 10_000);
    let tenfold = measure::serving(&workload)?;
    let of_base = |figure| ("at 1,000", Some(figure));
    report.at_most("10,000 pages: cold `build`, ms", tenfold.build, of_base(base.build), 12.0);
    report.at_most(
        "10,000 pages: search p95, ms",
        tenfold.search_p95,
        of_base(base.search_p95),
        3.0,
    );
    report.at_most("10,000 pages: server's memory, MiB", tenfold.memory, of_base(base.memory), 3.0);
    report.at_most(
        "10,000 pages: `build` after one change, ms",
        rebuild(&workload)?,
        ("cold", Some(tenfold.build)),
        1.0 / 6.0,
    );
    report.figure("10,000 proposals: `status`, ms", measure::command(&workload, &["status"]));
    report.figure("10,000 proposals: `review`, ms", measure::command(&workload, &["review"]));
    let among_many = ingest_one(&workload)?;
    drop(workload);
    let among_few = ingest_one(&standard.workload)?;
    report.at_most(
        "`ingest --file` at 50,000 records, ms",
        among_many,
        ("at 5,000", Some(among_few)),
        3.0,
    );

    let workload = Workload::large(binary, 100_000);
    let large = measure::serving(&workload)?;
    report.at_most(
        "100,000 pages: `hook`, ms",
        hook::time(&workload)?,
        of_base(standard.hook),
        5.0,
    );
    report.figure("100,000 pages: cold `build`, ms", large.build);
    report.figure("100,000 pages: start to first answer, ms", large.first_answer);
    report.at_most(
        "100,000 pages: search p95, ms",
        large.search_p95,
        ("qmd at 1,000", peer.map(|it| it.search_p95)),
        0.5,
    );
    report.at_most(
        "100,000 pages: server's memory, MiB",
        large.memory,
        ("limit", Some(512.0)),
        1.0,
    );
    Ok(vec![(100, small), (1_000, base), (10_000, tenfold), (100_000, large)])
}

fn rebuild(workload: &Workload) -> Result<f64> {
    measure::median_of(3, |run| {
        let (name, word) = (format!("page-{run}"), format!("zucchini{run}"));
        let page = Page::new(
            &name,
            &format!("Now about {word}.\n"),
            &[&format!("bronze/article/2026-01-02-source-{run}-0.md")],
        );
        workload.vault.put_signed(&page);
        let time = measure::build(workload)?;
        ensure!(
            workload.program.query(&word).first() == Some(&page.path),
            "the change is not served"
        );
        Ok(time)
    })
}

/// The first ingest lists Bronze once, so the median is that of daily use.
fn ingest_one(workload: &Workload) -> Result<f64> {
    measure::median_of(21, |run| {
        workload.vault.write("inbox/note.md", format!("Note {run}.\n"));
        let (time, captured) =
            measure::timed(|| workload.program.json(&["ingest", "--file", "inbox/note.md"]));
        ensure!(captured["status"] == "created", "the note was not captured");
        Ok(time)
    })
}
