use std::{collections::BTreeMap, io, ops::ControlFlow, path::PathBuf, time::Duration};

use serde::Serialize;
use ziggurat_canon::InboxPath;
use ziggurat_import::{Delivery, Importer, Inbox, Item};

use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
    host, render,
    terminal::{BAD, FAINT, Stream},
};

pub(crate) const CHILD_COMMAND: &str = "convert-document";
/// How many paths are printed for a reason that is no fault.
const EXAMPLES: usize = 3;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files, folders or zips: Markdown, text, HTML, PDF, and ChatGPT, Claude, MCP or mem0 exports
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How long converting one HTML or PDF file may take
    #[arg(long, default_value_t = 120, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

#[derive(Default, Serialize)]
struct Report {
    written: Vec<InboxPath>,
    skipped: Vec<Skipped>,
}

#[derive(Serialize)]
struct Skipped {
    path: String,
    reason: String,
    failed: bool,
}

pub(crate) fn run(context: &Context, args: &Args) -> Result {
    let importer = Importer::isolated(
        host::program()?.into(),
        vec![CHILD_COMMAND.into()],
        Duration::from_secs(args.timeout),
    )
    .excluding(context.root.path().into());
    let inbox = Inbox::new(&context.site.clone().with_saved_memo(), context.root.inbox_writer());
    let mut report = Report::default();
    let progress = context.terminal.progress("{spinner} importing: {pos} so far");

    let mut stopped = None;
    let mut take = |item| {
        progress.inc(1);
        let (path, reason, failed) = match item {
            Item::Skip(skip) => (skip.path, skip.reason.to_string(), skip.reason.is_failure()),
            Item::Document(document) => match inbox.deliver(&document, host::now()) {
                Ok(Delivery::Written(path)) => {
                    report.written.push(path);
                    return ControlFlow::Continue(());
                }

                Ok(Delivery::Unchanged) => {
                    (document.origin, "already imported, and unchanged".into(), false)
                }
                // An inbox that cannot take one file will not take the next.
                Err(error) => {
                    stopped = Some(error);
                    return ControlFlow::Break(());
                }
            },
        };
        report.skipped.push(Skipped { path, reason, failed });
        ControlFlow::Continue(())
    };
    let _ = args.paths.iter().try_for_each(|path| importer.read(path, &mut take));
    drop(progress);
    if let Some(error) = stopped {
        return Err(error.into());
    }

    context.terminal.result(&report, |out| print(out, &report));
    if !report.written.is_empty() {
        context.terminal.next(context.command("ingest --all"));
    }
    Ok(Outcome::of(!report.skipped.iter().any(|skipped| skipped.failed)))
}

fn print(out: Stream, Report { written, skipped }: &Report) {
    let mut harmless: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for Skipped { path, reason, failed } in skipped {
        match failed {
            true => out.labelled(BAD, "failed", format_args!("{path}: {reason}")),
            false => harmless.entry(reason).or_default().push(path),
        }
    }
    for (reason, paths) in harmless {
        out.labelled(FAINT, "skipped", format_args!("{}: {reason}", paths.len()));
        paths.iter().take(EXAMPLES).for_each(|path| out.line(format_args!("    {path}")));
        if paths.len() > EXAMPLES {
            out.line("    … (--json lists all)");
        }
    }
    out.line(format_args!(
        "Wrote {} to inbox/import/, and skipped {}.",
        render::count(written.len(), "file"),
        skipped.len()
    ));
}

/// The child's side of a conversion.
pub(crate) fn convert(format: &str) -> Result {
    let converted = ziggurat_import::serve_conversion(format, io::stdin(), io::stdout());
    converted
        .map(|()| Outcome::Success)
        .map_err(|error| Failure::new("import.convert", error, "use `ziggurat import`"))
}
