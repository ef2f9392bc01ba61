//! Stages a draft from your own model. The model points at lines, and the host quotes them.
//!
//! `cargo run -p ziggurat-silver --example materialize`
//!
//! It works in a scratch vault. Put a call of your model in the place of `scripted_model`.
#![allow(clippy::disallowed_methods, clippy::print_stdout, reason = "the caller does the I/O")]

use std::{error::Error, time::SystemTime};

use camino::Utf8Path;
use serde_json::json;
use ziggurat_bronze::{Ingest, Labels};
use ziggurat_canon::{json::pretty, text};
use ziggurat_silver::{Draft, Proposal, Reference, SourceText, stage_draft};
use ziggurat_state::{Home, Site};
use ziggurat_vault::Root;

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", pretty(&propose(scripted_model)?));
    Ok(())
}

/// Stands in for a model, which answers in the shape of docs/schemas/draft.json.
fn scripted_model(_numbered_lines: &str) -> String {
    let draft = json!({
        "schema_version": 1, "operation": "create", "target_path": "knowledge/watering.md",
        "candidate": {
            "title": "Watering", "type": "concept", "retrieval_eligible": true, "pii": "false",
            "sensitivity": "internal", "visibility": "members", "egress": "local-only",
            "body": "Water early in the day.\n",
        },
        "evidence": [{"source_id": "source-1", "line_start": 2, "line_end": 2}],
        "contradictions": [], "confidence": "high",
        "affected_paths": [], "related_paths": [], "unresolved_questions": [],
    });
    draft.to_string()
}

fn propose(model: impl Fn(&str) -> String) -> Result<Proposal, Box<dyn Error>> {
    let (scratch, now) = (tempfile::tempdir()?, SystemTime::now().into());
    let folder: &Utf8Path = scratch.path().try_into()?;
    let root = Root::create(&folder.join("vault"))?;
    let site = Site::new(root.reader(), Home::new(&folder.join("state"), &folder.join("cache")));

    let note = "inbox/rota.md".parse()?;
    root.inbox_writer().create(&note, b"# Rota\nWater at sunrise.\n")?;
    let captured =
        Ingest::new(&site, root.bronze_writer()).capture(&note, &Labels::default(), now)?;

    // Which records your model may see is your choice: see `Record::is_policy_safe`.
    let sources = vec![SourceText::read(site.vault(), &captured.source_path)?];
    let reference = Reference { sources, target: None };
    let mut prompt = String::new();
    for (name, source) in reference.named_sources() {
        let lines = text::lines(source.body()).zip(1..);
        prompt.extend(lines.map(|(line, number)| format!("{name}:{number}: {line}\n")));
    }

    let draft = Draft::parse(&model(&prompt))?;
    Ok(stage_draft(draft, &reference, site.vault(), &root.proposal_writer(), now)?)
}

#[test]
fn the_example_stages_a_quote_that_the_model_never_wrote() {
    assert_eq!(propose(scripted_model).unwrap().evidence[0].quote, "Water at sunrise.");
}
