//! Capturing a full inbox, against the least that the disk allows.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};
use ziggurat_testkit::{Program, Vault, settle};

use super::{measure, report::Report, workload::Words};
use crate::workspace;

pub(super) fn run(binary: &Path, report: &mut Report) -> Result<()> {
    eprintln!("measuring ingest");
    let ([many, copied], [few, _]) = (times(binary, 10_000)?, times(binary, 1_000)?);
    report.at_most("`ingest --all` of 10,000 notes, ms", many, ("a copy", Some(copied)), 5.0);
    report.at_most("The same, ms", many, ("of 1,000", Some(few)), 12.0);
    Ok(())
}

/// The median times of `ingest --all`, and of copying the same notes and syncing the disk once.
fn times(binary: &Path, notes: usize) -> Result<[f64; 2]> {
    // Removing a vault would keep the disk busy during the next run.
    let (mut vaults, mut ingests, mut copies) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..3 {
        let (vault, mut words) = (Vault::new(), Words::new(0));
        let names = Vec::from_iter((0..notes).map(|number| format!("note-{number}.md")));
        for name in &names {
            vault.write(&format!("inbox/{name}"), format!("{name}\n{}", words.line()));
        }
        let sync_disk = || workspace::output(Command::new("sync").arg("-f").arg(&vault.root));
        sync_disk()?;
        settle();

        let (from, to) = (vault.root.join("inbox"), vault.outside("copy"));
        let (time, copied) = measure::timed(|| {
            fs::create_dir(&to)?;
            names.iter().try_for_each(|name| fs::copy(from.join(name), to.join(name)).map(drop))?;
            sync_disk()
        });
        copies.push(copied.map(|_| time)?);
        let program = Program::new(binary, &vault);
        ingests.push(measure::timed(|| program.run(&["ingest", "--all"]).ok()).0);
        ensure!(vault.files("bronze").len() == notes, "notes were lost");
        vaults.push(vault);
    }
    Ok([ingests, copies].map(|times| measure::quantile(times, 0.5)))
}
