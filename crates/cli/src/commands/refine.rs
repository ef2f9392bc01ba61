use std::{collections::BTreeMap, time::Duration};

use camino::Utf8PathBuf;
use serde_json::json;
use ziggurat::{
    Step,
    endpoint::Purpose,
    refine::{DEFAULT_MAX_TOKENS, DEFAULT_TIMEOUT, Job, StagedProposal, Task, read_answer_file},
};

use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
    terminal::{GOOD, Terminal},
};

/// How many omitted records are named for each reason.
const EXAMPLES: usize = 12;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The question that the page should answer
    #[arg(short, long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    query: String,
    /// Send exactly this record, even if it is private, unless it is revoked; may be repeated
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
    let (vault, terminal) = (&context.vault, &context.terminal);
    let mut task = Task::new(args.query);
    let target = args.target.map(|typed| vault.parse_path(&typed)).transpose();
    task.target = target.map_err(|error| Failure { code: "target-path", ..error.into() })?;
    (task.sources, task.max_tokens) = (args.source, args.max_tokens);
    if args.draft.is_none() && !args.print_request {
        super::trust::offer_endpoint(context, Purpose::Drafting)?;
    }
    let job = vault.prepare_refinement(task)?;
    report_choice(terminal, &job);
    if args.print_request {
        terminal.json_result(&job.request_body()?);
        return Ok(Outcome::Success);
    }

    let answer = match &args.draft {
        Some(file) => read_answer_file(file)?,
        None => {
            if job.has_model() {
                terminal.note(format_args!("waiting up to {} s for the model", args.timeout));
            }
            let _progress = terminal.progress("{spinner} {elapsed}");
            job.ask(Duration::try_from_secs_f64(args.timeout).unwrap_or_default())?
        }
    };
    let StagedProposal { path: staged, proposal, .. } = vault.stage_answer(&job, &answer)?;

    let id = proposal.proposal_id.to_string();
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
    terminal.suggest(&Step::Show { id: format!("{id:.8}") });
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
