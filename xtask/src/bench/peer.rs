//! qmd: a fast Markdown search server that verifies nothing, and indexes only the pages.

use std::{fs, path::Path};

use anyhow::Result;
use serde_json::{Value, json};
use ziggurat_testkit::{Client, Output};

use super::{
    measure::{self, Figures},
    workload::Workload,
};

pub(super) fn measure(launcher: &Path, workload: &Workload) -> Result<Figures> {
    eprintln!("measuring qmd");
    let (launcher, home) = (std::path::absolute(launcher)?, workload.vault.outside("qmd"));
    let qmd = |arguments: &[&str]| {
        let mut command = workload.program.other(&launcher);
        command
            .args(arguments)
            .envs(["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"].map(|name| (name, &home)));
        command
    };
    let pages = workload.vault.root.join("knowledge").display().to_string();
    let build = measure::median_of(3, |_| {
        let _ = fs::remove_dir_all(&home);
        fs::create_dir(&home)?;
        Ok(measure::timed(|| {
            Output::of(&mut qmd(&["collection", "add", &pages, "--name", "notes"])).ok()
        })
        .0)
    })?;

    let search = |client: &mut Client, query: &str| {
        let arguments =
            json!({"searches": [{"type": "lex", "query": query}], "rerank": false, "limit": 10});
        client.request("tools/call", json!({"name": "query", "arguments": arguments}))
    };
    let paths = |answer: &Value| {
        let results = answer["result"]["structuredContent"]["results"].as_array()?;
        Some(
            results.iter().filter_map(|result| result["file"].as_str().map(String::from)).collect(),
        )
    };
    measure::sessions(workload, build, || Client::start(qmd(&["mcp"])), search, paths)
}
