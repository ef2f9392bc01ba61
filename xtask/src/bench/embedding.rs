//! Embedding pages, against ONNX Runtime with the same file and the same texts.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::json;
use ziggurat_testkit::{Program, Vault};

use super::{collection::Collection, measure, report::Report};
use crate::{e2e, workspace};

const PAGES: usize = 1_000;
const WORDS: usize = 90;

pub(super) fn run(binary: &Path, model: &Path, report: &mut Report) -> Result<()> {
    eprintln!("measuring embedding");
    let (model, scripts) = (std::path::absolute(model)?, workspace::root().join("xtask/scripts"));
    let python = e2e::python(&scripts.join("requirements.txt"))?;
    let vault = Vault::new();
    vault.write("../texts.json", json!(write_pages(&vault)?).to_string());
    let program = Program::new(binary, &vault);
    program.json(&["build"]);
    program.json(&["model", "add", &model.to_string_lossy()]);
    let cache = fs::read_dir(vault.outside("cache/vaults"))?.next().context("no cache")??.path();

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..3 {
        let (time, built) = measure::timed(|| program.json(&["build"]));
        ensure!(built["notice"].is_null(), "{}", built["notice"]);
        fs::remove_dir_all(cache.join("vectors-gold"))?;
        ours.push(time);

        let mut peer = Command::new(&python);
        peer.arg("-B").arg(scripts.join("time_onnx_runtime.py"));
        peer.arg(&model).arg(vault.outside("texts.json"));
        theirs.push(workspace::output(&mut peer)?.trim().parse()?);
    }
    let [ours, theirs] = [ours, theirs].map(|times| measure::quantile(times, 0.5));
    report.at_most("Embedding 1,000 pages, ms", ours, ("ONNX Runtime", Some(theirs)), 1.0);
    Ok(())
}

/// Returns the texts that a build embeds: each page under its title, and each title alone. The
/// words are real ones, since a made-up word is cut into several tokens.
fn write_pages(vault: &Vault) -> Result<Vec<String>> {
    let notes = Collection::prompts(&workspace::root().join("fixtures/recall"))?.documents;
    let words: Vec<&str> = notes.iter().flat_map(|note| note.text.split_whitespace()).collect();
    let (mut rng, mut texts) = (Rng::with_seed(1), Vec::new());
    for number in 0..PAGES {
        let title = format!("{} {number}", notes[number % notes.len()].title);
        let body = words[rng.usize(..words.len() - WORDS)..][..WORDS].join(" ");
        vault.put_signed(&vault.page(&format!("page-{number}"), &body).with("title", &*title));
        texts.extend([format!("{title}\n{body}"), title]);
    }
    Ok(texts)
}
