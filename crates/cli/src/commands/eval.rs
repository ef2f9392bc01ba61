use camino::Utf8PathBuf;
use serde_json::json;
use ziggurat_audit::Judgements;
use ziggurat_canon::Limit;
use ziggurat_index::GoldReader;

use crate::{
    context::Context,
    failure::{Outcome, Result},
    host,
    terminal::{BAD, GOOD, STRONG},
};

const FILE_LIMIT: Limit = Limit::new(256 << 20, "a file of queries or judgements");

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
        let judgements = Judgements::parse(
            &host::read_text(queries, FILE_LIMIT)?,
            &host::read_text(qrels, FILE_LIMIT)?,
        )?;
        let _progress = context.terminal.progress("{spinner} searching");
        scores = Some(ziggurat_audit::score(
            &GoldReader::new(context.site.clone()),
            &judgements,
            context.now,
        )?);
    }
    let cases = ziggurat_audit::tier_rules(&context.survey()?);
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
