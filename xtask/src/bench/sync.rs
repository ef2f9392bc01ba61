//! Sync, against a bare repository in a folder, so that no network hides its own cost.

use std::{net::TcpListener, path::Path, thread, time::Duration};

use anyhow::{Result, ensure};
use ziggurat_testkit::{Output, Program, Vault, settle};

use super::{hook, measure, report::Report, workload::Workload};

const RUNS: usize = 11;

pub(super) fn run(binary: &Path, report: &mut Report) -> Result<()> {
    let (due, not_due) = hook_while_the_remote_hangs(binary)?;
    report.at_most(
        "`hook` when a sync is due and hangs, ms",
        due,
        ("none due", Some(not_due)),
        1.5,
    );
    let (ours, git) = nothing_new(binary, report)?;
    report.at_most("10,000 pages: `sync` with nothing new, ms", ours, ("Git", Some(git)), 2.0);
    let (many, few) = (reviewer(binary, 200)?, reviewer(binary, 20)?);
    report.at_most("A reviewer's `sync` with 200 machines, ms", many, ("with 20", Some(few)), 10.0);
    Ok(())
}

fn shell(program: &Program, script: &str) -> String {
    Output::of(program.other("sh").args(["-ec", script])).ok().stdout
}

/// Gives a vault a remote, and returns the arguments with which a teammate joins it.
fn found(vault: &Vault, program: &Program, flags: &[&str]) -> Vec<String> {
    shell(program, "git init -q --bare -b main ../remote.git");
    let remote = vault.outside("remote.git").display().to_string();
    let synced = program.json(&[&["sync", "--remote", &remote], flags].concat());
    synced["join"].as_str().unwrap_or_default().split(' ').skip(1).map(String::from).collect()
}

fn join(binary: &Path, line: &[String]) -> (Vault, Program) {
    let vault = Vault::empty("vault");
    let program = Program::new(binary, &vault);
    let flags = [".", "--manual", "--no-connect"];
    program.json(&Vec::from_iter(line.iter().map(String::as_str).chain(flags)));
    (vault, program)
}

/// The two are measured in turn. Each sync that is due really starts, and is then cut off.
fn hook_while_the_remote_hangs(binary: &Path) -> Result<(f64, f64)> {
    let (workload, silent) = (Workload::standard(binary, 1_000), TcpListener::bind("127.0.0.1:0")?);
    found(&workload.vault, &workload.program, &[]);
    let settings = format!("[url \"git://{}/\"]\ninsteadOf = /\n", silent.local_addr()?);
    workload.vault.write("../home/.gitconfig", settings);
    settle();
    let (project, mut not_due) = (workload.vault.outside("project"), Vec::new());
    let due = measure::median_of(3 * RUNS, |run| {
        let (time, _) = hook::answer(&workload, &project, run, &[("ZIGGURAT_SYNC_SECONDS", "0")])?;
        let hanging = silent.accept()?;
        not_due.push(hook::answer(&workload, &project, run, &[])?.0);
        drop(hanging);
        thread::sleep(Duration::from_millis(100));
        Ok(time)
    })?;
    Ok((due, measure::median_of(not_due.len(), |run| Ok(not_due[run]))?))
}

/// On the reviewer's machine, which has the most to look at. Git works in a plain clone.
fn nothing_new(binary: &Path, report: &mut Report) -> Result<(f64, f64)> {
    let Workload { vault, program, .. } = &Workload::standard(binary, 10_000);
    let (time, line) = measure::timed(|| found(vault, program, &["--manual"]));
    report.figure("10,000 pages: the first `sync`, ms", time);
    let time = measure::timed(|| join(binary, &line)).0;
    report.figure("10,000 pages: `join`, ms", time);
    shell(program, "git clone -q ../remote.git ../clone; sleep 1; git -C ../clone status");
    program.json(&["sync"]);
    let mut git = Vec::new();
    let ours = measure::median_of(RUNS, |_| {
        git.push(measure::timed(|| shell(program, "cd ../clone; git fetch; git status")).0);
        let (time, output) = measure::timed(|| program.run(&["sync"]).ok());
        ensure!(output.stdout.starts_with("Nothing new"), "{output:?}");
        Ok(time)
    })?;
    let changed = measure::median_of(3, |run| {
        vault.signed_page(&format!("new-{run}"), "A new page.\n");
        let (time, synced) = measure::timed(|| program.json(&["sync"]));
        ensure!(synced["sent"]["pages"] == 1, "the page was not sent");
        Ok(time)
    })?;
    report.figure("10,000 pages: `sync` of one new page, ms", changed);
    Ok((ours, measure::median_of(RUNS, |run| Ok(git[run]))?))
}

/// Before each run, every machine pushes a new note.
fn reviewer(binary: &Path, machines: usize) -> Result<f64> {
    let vault = Vault::with_history();
    let program = Program::new(binary, &vault);
    let line = found(&vault, &program, &["--manual"]);
    let team = Vec::from_iter((0..machines).map(|_| join(binary, &line)));
    measure::median_of(3, |run| {
        for (number, (_, teammate)) in team.iter().enumerate() {
            teammate.json(&["note", &format!("Note {run} of machine {number}.")]);
            teammate.json(&["sync"]);
        }
        let (time, synced) = measure::timed(|| program.json(&["sync"]));
        ensure!(synced["received"]["notes"] == machines, "notes were lost");
        Ok(time)
    })
}
