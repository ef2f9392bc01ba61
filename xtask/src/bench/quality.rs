use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use serde_json::json;

use super::{measure, workload::Workload};

const BY_WORDS: f64 = 0.69;
const FUSED: f64 = 0.73;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder with corpus.jsonl.gz, queries.jsonl and qrels.tsv; the targets are SciFact's
    #[arg(long, value_name = "DIR", default_value = "../shared/data/scifact")]
    data: PathBuf,
    /// Also score with this embeddings server, such as xtask/scripts/embedding_server.py
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
}

pub(super) fn run(binary: &Path, args: &Args) -> Result<()> {
    let data = std::path::absolute(&args.data)?;
    let corpus = File::open(data.join("corpus.jsonl.gz"))
        .with_context(|| format!("no corpus in {}", data.display()))?;
    let documents = BufReader::new(GzDecoder::new(corpus))
        .lines()
        .map(|line| Ok(serde_json::from_str(&line?)?));
    let workload = Workload::of_documents(binary, &documents.collect::<Result<Vec<_>>>()?);

    score(&workload, &data, "words", BY_WORDS)?;
    if let Some(endpoint) = &args.endpoint {
        workload.vault.write(
            "config/adapters.yaml",
            json!({"adapters": {"embedding_endpoint": endpoint}}).to_string(),
        );
        score(&workload, &data, "words and meaning", FUSED)?;
    }
    Ok(())
}

fn score(workload: &Workload, data: &Path, ranking: &str, target: f64) -> Result<()> {
    measure::build(workload)?;
    let [queries, qrels] =
        ["queries.jsonl", "qrels.tsv"].map(|name| data.join(name).display().to_string());
    let scores =
        &workload.program.json(&["eval", "--queries", &queries, "--qrels", &qrels])["search"];
    ensure!(scores["notice"].is_null(), "{}", scores["notice"]);
    let [ndcg, recall, mrr] =
        ["ndcg_at_10", "recall_at_10", "mrr"].map(|name| scores[name].as_f64().unwrap_or_default());
    println!(
        "By {ranking}, over {} queries: nDCG@10 {ndcg:.3}, recall@10 {recall:.3}, MRR {mrr:.3}",
        scores["queries"]
    );
    ensure!(ndcg >= target, "nDCG@10 is below the target of {target}");
    Ok(())
}
