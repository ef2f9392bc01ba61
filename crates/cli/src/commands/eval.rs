use camino::Utf8PathBuf;
use serde_json::json;

use crate::{
    context::Context,
    failure::{Outcome, Result},
    terminal::{BAD, GOOD, STRONG},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Queries to score search with: JSON lines of `_id` and `text`
    #[arg(long, requires = "qrels", value_name = "FILE")]
    queries: Option<Utf8PathBuf>,
    /// Their judgements: lines of query ID, page name and grade
    #[arg(long, requires = "queries", value_name = "FILE")]
    qrels: Option<Utf8PathBuf>,
}

pub(crate) fn run(context: &Context, args: &Args) -> Result {
    let mut scores = None;
    if let (Some(queries), Some(qrels)) = (&args.queries, &args.qrels) {
        let _progress = context.terminal.progress("{spinner} searching");
        scores = Some(context.vault.score_search(queries, qrels)?);
    }
    let cases = context.vault.check_tier_rules()?;
    let passed = cases.iter().filter(|case| case.passed).count();
    let failed = cases.len() - passed;

    let result = json!({
        "pass": failed == 0, "cases_run": cases.len(), "passed": passed, "failed": failed,
        "findings": cases, "search": scores,
    });
    context.terminal.result(&result, |out| {
        for case in &cases {
            let (style, word) = if case.passed { (GOOD, "pass") } else { (BAD, "FAIL") };
            out.labelled(style, word, format_args!("{}: {}", case.case_id, case.detail));
        }
        out.line(format_args!("Tier rules: {passed} of {} hold.", cases.len()));
        if let Some(scores) = &scores {
            out.line(format_args!("Search, on the queries that were judged ({}):", scores.queries));
            let named = [
                ("nDCG@10", scores.ndcg_at_10),
                ("recall@10", scores.recall_at_10),
                ("recall@100", scores.recall_at_100),
                ("MRR", scores.mrr),
            ];
            named.iter().for_each(|(name, score)| {
                out.labelled(STRONG, &format!("  {name:<10}"), format_args!("{score:.4}"))
            });
            scores.notice.iter().for_each(|notice| context.terminal.warn(notice));
        }
    });
    Ok(Outcome::of(failed == 0))
}
