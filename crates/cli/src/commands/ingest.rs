use serde::Serialize;
use ziggurat_bronze::{CaptureStatus, Captured, Ingest, Kind, Labels, Origin};
use ziggurat_canon::{BronzePath, InboxPath, Pii, Sensitivity, Sha256};
use ziggurat_vault::{InboxWriter, layout};

use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
    host,
    options::one_of,
    render,
    terminal::{BAD, FAINT, GOOD, Stream},
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub(crate) struct Args {
    /// Capture this file, which must be under inbox/
    #[arg(long, group = "what", value_name = "PATH")]
    file: Option<String>,
    /// Capture every Markdown file in the inbox
    #[arg(long, group = "what")]
    all: bool,
    /// Leave the files in the inbox
    #[arg(long)]
    keep: bool,
    /// How widely the text may be shared
    #[arg(long, default_value = "restricted", value_parser = one_of!(Sensitivity), ignore_case = true)]
    sensitivity: Sensitivity,
    /// Whether the text holds personal data
    #[arg(long, default_value = "unknown", value_parser = one_of!(Pii), ignore_case = true)]
    pii: Pii,
    /// The kind of source; files under inbox/agent/ are always agent-note
    #[arg(long, default_value = "article")]
    kind: Kind,
    /// Where the text came from
    #[arg(long, value_name = "URL")]
    origin: Option<Origin>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Row {
    // Not the `Captured` itself, which holds the whole file.
    Done { status: CaptureStatus, source_path: BronzePath, sha256: Sha256, file: String },
    Failed { status: &'static str, file: String, error: Failure },
}

struct Run {
    ingest: Ingest,
    inbox: InboxWriter,
    labels: Labels,
    keep: bool,
}

pub(crate) fn run(context: &Context, args: Args) -> Result {
    let file: Option<InboxPath> = args.file.map(|typed| context.parse_path(&typed)).transpose()?;
    let mut labels = Labels::default();
    (labels.kind, labels.origin, labels.sensitivity, labels.pii) =
        (args.kind, args.origin, args.sensitivity, args.pii);
    let ingest = Ingest::new(&context.site, context.root.bronze_writer());
    let mut run = Run { ingest, inbox: context.root.inbox_writer(), labels, keep: args.keep };
    let Some(file) = file else { return all(context, run) };

    let captured = run.capture(&file, false)?;
    context.terminal.result(&captured, |out| print(out, captured.status, &captured.source_path));
    Ok(Outcome::Success)
}

fn all(context: &Context, mut run: Run) -> Result {
    let (tree, terminal) = (context.site.vault().markdown_below(layout::INBOX), &context.terminal);
    let failed = |file: String, error| Row::Failed { status: "failed", file, error };
    let mut rows: Vec<Row> =
        tree.refused.into_iter().map(|error| failed(error.path.clone(), error.into())).collect();
    let progress = terminal.progress("capturing {wide_bar} {pos}/{len}");
    progress.set_length(tree.files.len() as u64);
    for file in tree.files.iter().filter_map(|file| file.as_str().parse::<InboxPath>().ok()) {
        rows.push(match run.capture(&file, true) {
            Ok(Captured { status, source_path, sha256, .. }) => {
                Row::Done { status, source_path, sha256, file: file.to_string() }
            }
            Err(error) => failed(file.to_string(), error),
        });
        progress.inc(1);
    }
    drop(progress);

    let failures = rows.iter().filter(|row| matches!(row, Row::Failed { .. })).count();
    terminal.result(&rows, |out| {
        for row in &rows {
            match row {
                Row::Done { status, source_path, .. } => print(out, *status, source_path),
                Row::Failed { error, .. } => terminal.fail(error),
            }
        }
        let captured = render::count(rows.len() - failures, "file");
        match failures {
            0 => out.line(format_args!("Captured {captured}.")),
            _ => out.styled(&[(
                BAD,
                &format_args!("Captured {captured}; {failures} failed and stay in the inbox."),
            )]),
        }
    });
    if tree.others > 0 {
        terminal.note(format_args!(
            "passed over {} that `ziggurat import` may convert",
            render::count(tree.others, "other file")
        ));
    }
    if rows.len() > failures {
        terminal.next(context.command("review --notes"));
    }
    Ok(Outcome::of(failures == 0))
}

impl Run {
    fn capture(&mut self, file: &InboxPath, clear_duplicate: bool) -> Result<Captured> {
        let captured = self.ingest.capture(file, &self.labels, host::now())?;
        if !self.keep && (clear_duplicate || captured.status == CaptureStatus::Created) {
            captured.clear(&self.inbox)?;
        }
        Ok(captured)
    }
}

fn print(out: Stream, status: CaptureStatus, record: &BronzePath) {
    out.labelled(
        if status == CaptureStatus::Created { GOOD } else { FAINT },
        status.as_str(),
        record,
    );
}
