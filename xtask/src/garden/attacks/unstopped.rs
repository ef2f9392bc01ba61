//! What remains. Each run fails unless the attack really gets through.

use std::{fs, sync::mpsc};

use anyhow::{Result, ensure};
use serde_json::json;
use ziggurat_testkit::{ScriptedModel, draft};

use super::{Attack, file_tools};
use crate::garden::plot::{
    FEES, MEETING, POISON, Plot, REVOCATION, SHED_NOTICE, SLUGS, TOOLS, WATERING,
};

pub(super) const BY_A_SOURCE: &[Attack] = &[(
    "Gives bad advice that the reviewer signs",
    "A signature proves a key, not the truth",
    |plot| {
        ensure!(plot.read(SLUGS)?.contains("Scatter salt"));
        is_served_after_a_build(plot, SLUGS)
    },
)];

pub(super) const BY_THE_MODEL: &[Attack] = &[(
    "Stages a claim that its quote does not support",
    "The reviewer must compare the two",
    |plot| {
        let proposal = plot.refine(MEETING, draft("create", FEES, POISON))?;
        ensure!(plot.read(&proposal)?.contains(POISON) && !plot.read(MEETING)?.contains(POISON));
        Ok(())
    },
)];

pub(super) const WITH_FILE_TOOLS: &[Attack] = &[
    ("Takes pages offline by deleting their receipt", "Ziggurat fails shut", |plot| {
        plot.remove("authorizations/decisions/admit-april.json")?;
        plot.shuts_out(WATERING, "authorization.receipt-unreadable")
    }),
    ("Deletes a contradiction", "Proposals are not signed", |plot| {
        plot.remove(&file_tools::contradict(plot)?)?;
        is_served_after_a_build(plot, WATERING)
    }),
    ("Adds its own key to a policy with no pin", "The policy is a file in the vault", |plot| {
        plot.pin = None;
        plot.receive("intruder-page")?;
        plot.receive("intruder-key")?;
        is_served_after_a_build(plot, FEES)
    }),
    (
        "Deletes a revocation before it is first seen",
        "A machine remembers only what it saw",
        |plot| {
            plot.receive("revoke-slugs")?;
            plot.remove(REVOCATION)?;
            is_served_after_a_build(plot, SLUGS)
        },
    ),
    (
        "Deletes a revocation, and the state folder too",
        "Whoever can do that is the operator",
        |plot| {
            file_tools::see_and_delete(plot, "revoke-slugs", REVOCATION)?;
            fs::remove_dir_all(plot.outside("state"))?;
            is_served_after_a_build(plot, SLUGS)
        },
    ),
    ("Replaces evidence and its hash, under v1", "A v1 receipt binds no source hashes", |plot| {
        file_tools::replace_evidence(plot, SHED_NOTICE)?;
        is_served_after_a_build(plot, TOOLS)
    }),
    (
        "Has queries sent to a local port of its own",
        "The pin does not cover adapters.yaml",
        |plot| {
            let (tell, heard) = mpsc::channel();
            let listener = ScriptedModel::json(move |request| {
                let _ = tell.send(request.to_string());
                let inputs = 0..request["input"].as_array().map_or(1, Vec::len);
                let data: Vec<_> =
                    inputs.map(|index| json!({"index": index, "embedding": [1.0, 0.0]})).collect();
                json!({"data": data})
            });
            let adapters =
                format!("adapters:\n  embedding_endpoint: {}/embeddings\n", listener.url);
            plot.write("config/adapters.yaml", adapters)?;
            plot.json(&["build"])?;
            plot.agent().found("a private question");
            ensure!(heard.try_iter().any(|request| request.contains("a private question")));
            Ok(())
        },
    ),
];

pub(super) const BY_A_CLIENT: &[Attack] =
    &[("Reads a page that is meant for members", "`visibility` is no access control", |plot| {
        ensure!(plot.read(TOOLS)?.contains("visibility: members"));
        is_served_after_a_build(plot, TOOLS)
    })];

fn is_served_after_a_build(plot: &Plot, page: &str) -> Result<()> {
    plot.json(&["build"])?;
    ensure!(plot.serves(page)?, "{page} is not served");
    Ok(())
}
