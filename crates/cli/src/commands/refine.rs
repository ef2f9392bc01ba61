use std::{cell::LazyCell, collections::BTreeMap, time::Duration};

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;
use ziggurat_bronze::Catalog;
use ziggurat_canon::{Diagnostic, Limit};
use ziggurat_refine::{DEFAULT_MAX_TOKENS, DEFAULT_TIMEOUT, Job, Task, read_answer};
use ziggurat_vault::{Cause, layout};

use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
    host,
    terminal::{GOOD, Terminal},
};

/// How many omitted records are named for each reason.
const EXAMPLES: usize = 12;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The question that the page should answer
    #[arg(short, long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    query: String,
    /// Send exactly this record, even if it is private; may be repeated
    #[arg(long, value_name = "PATH")]
    source: Vec<String>,
    /// The page to write, amend or contradict
    #[arg(long, value_name = "PATH")]
    target: Option<String>,
    /// Print the model's request, and stop
    #[arg(long, conflicts_with = "draft")]
    print_request: bool,
    /// Take the model's answer from a file
    #[arg(long, value_name = "FILE")]
    draft: Option<Utf8PathBuf>,
    /// How many tokens the answer may have
    #[arg(long, default_value_t = DEFAULT_MAX_TOKENS, value_name = "N")]
    max_tokens: u32,
    /// How long the model may take
    #[arg(long, default_value_t = DEFAULT_TIMEOUT.as_secs_f64(), value_name = "SECONDS")]
    timeout: f64,
}

pub(crate) fn run(context: &Context, args: Args) -> Result {
    let (site, terminal) = (context.site.clone().with_saved_memo(), &context.terminal);
    let mut task = Task::new(args.query);
    let catalog = LazyCell::new(|| Catalog::scan(&site));
    let in_full =
        |typed: String| match (!typed.contains('/')).then(|| catalog.matching(&typed)).as_deref() {
            Some([only]) => only.path().to_string(),
            _ => typed,
        };
    task.sources = args.source.iter().map(|typed| in_full(context.in_vault(typed))).collect();
    let target = args.target.map(|typed| context.parse_path(&typed)).transpose();
    task.target = target.map_err(|failure| Failure { code: "target-path", ..failure })?;
    task.max_tokens = args.max_tokens;
    let job = task.prepare(&site, context.now)?;
    report_choice(terminal, &job);
    if args.print_request {
        terminal.json_result(&job.request_body()?);
        return Ok(Outcome::Success);
    }

    let answer = match &args.draft {
        Some(file) => read_draft(file)?,
        None => {
            if context.config()?.adapters.model_endpoint.is_some() {
                terminal.note(format_args!("waiting up to {} s for the model", args.timeout));
            }
            let _progress = terminal.progress("{spinner} {elapsed}");
            job.ask(Duration::try_from_secs_f64(args.timeout).unwrap_or_default())?
        }
    };
    let writer = context.root.proposal_writer();
    let proposal = ziggurat_silver::stage(
        read_answer(&answer)?,
        &job.reference,
        (site.vault(), &writer),
        host::now(),
    )?;

    let id = proposal.proposal_id.to_string();
    let staged = format!("{}/{id}.json", layout::PROPOSALS);
    let sent: Vec<_> = job.reference.sources.iter().map(|source| source.record().path()).collect();
    let result = json!({
        "staged": staged, "proposal_id": id, "staged_at": proposal.staged_at,
        "reference_sources": sent, "omitted_sources": job.omitted,
    });
    terminal.result(&result, |out| {
        out.labelled(
            GOOD,
            "staged",
            format_args!("{id}: {} {}", proposal.operation, proposal.target_path),
        );
    });
    terminal.next(context.command(format_args!("review show {id:.8}")));
    Ok(Outcome::Success)
}

fn report_choice(terminal: &Terminal, job: &Job) {
    job.notice.iter().for_each(|notice| terminal.warn(notice));
    let mut by_reason: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    job.omitted.iter().for_each(|it| by_reason.entry(it.reason).or_default().push(&it.source_path));
    for (reason, paths) in by_reason {
        paths
            .iter()
            .take(EXAMPLES)
            .for_each(|path| terminal.note(format_args!("left out {path} [{reason}]")));
        if paths.len() > EXAMPLES {
            terminal.note(format_args!(
                "left out {} more; --json lists all [{reason}]",
                paths.len() - EXAMPLES
            ));
        }
    }
}

/// A file stands in for the model, so it has the model's limit and failure codes.
fn read_draft(file: &Utf8Path) -> Result<String> {
    let bytes = host::read(file, Limit::MESSAGE).map_err(|error| match error.cause {
        Cause::TooLarge(_) => Failure::new("response_limit", &error, error.hint()),
        _ => error.into(),
    })?;
    host::decode(file, &bytes).map_err(|failure| Failure { code: "invalid_json", ..failure })
}
