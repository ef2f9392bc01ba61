use serde::Serialize;
use ziggurat::{
    BronzePath, InboxPath, Pii, Sensitivity, Sha256, Step,
    ingest::{self, CaptureStatus, Ingester, Labels, SourceKind, SourceOrigin},
};

use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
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
    /// How widely the text may be shared [default: restricted]
    #[arg(long, value_parser = one_of!(Sensitivity), ignore_case = true)]
    sensitivity: Option<Sensitivity>,
    /// Whether the text holds personal data [default: unknown]
    #[arg(long, value_parser = one_of!(Pii), ignore_case = true)]
    pii: Option<Pii>,
    /// The kind of source; files under inbox/agent/ are always agent-note
    #[arg(long, default_value = "article")]
    kind: SourceKind,
    /// Where the text came from
    #[arg(long, value_name = "URL")]
    origin: Option<SourceOrigin>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Row {
    Done { status: CaptureStatus, source_path: BronzePath, sha256: Sha256, file: String },
    Waiting { status: &'static str, file: String },
    Failed { status: &'static str, file: String, error: Failure },
}

pub(crate) fn run(context: &Context, args: Args) -> Result {
    let file: Option<InboxPath> =
        args.file.map(|typed| context.vault.parse_path(&typed)).transpose()?;
    let mut labels = Labels::default().with_privacy(args.sensitivity, args.pii);
    (labels.kind, labels.origin) = (args.kind, args.origin);
    let mut ingester = context.vault.ingest(labels)?.keep_files(args.keep);
    let Some(file) = file else { return all(context, ingester) };

    let captured = ingester.file(&file)?;
    context.terminal.result(&captured, |out| print(out, captured.status, &captured.source_path));
    Ok(Outcome::Success)
}

fn all(context: &Context, mut ingester: Ingester) -> Result {
    let terminal = &context.terminal;
    let progress = terminal.progress("capturing {wide_bar} {pos}/{len}");
    let ingested = ingester.all(&|done, total| {
        progress.set_length(total as u64);
        progress.set_position(done as u64);
    })?;
    drop(progress);

    let rows: Vec<Row> = ingested.files.into_iter().map(|(file, it)| Row::of(file, it)).collect();
    let captured = rows.iter().filter(|row| matches!(row, Row::Done { .. })).count();
    let failures = rows.iter().filter(|row| matches!(row, Row::Failed { .. })).count();
    terminal.result(&rows, |out| {
        for row in &rows {
            match row {
                Row::Done { status, source_path, .. } => print(out, *status, source_path),
                Row::Waiting { file, .. } => {
                    terminal.note(format_args!(
                        "{file} is still being written, and stays in the inbox"
                    ));
                }
                Row::Failed { error, .. } => terminal.fail(error),
            }
        }
        let captured = render::count(captured, "file");
        match failures {
            0 => out.line(format_args!("Captured {captured}.")),
            _ => out.styled(&[(
                BAD,
                &format_args!("Captured {captured}; {failures} failed and stay in the inbox."),
            )]),
        }
    });
    if ingested.other_files > 0 {
        let others = render::count(ingested.other_files, "other file");
        terminal.note(format_args!("passed over {others} that `ziggurat import` may convert"));
    }
    if captured > 0 {
        terminal.suggest(&Step::Triage);
    }
    Ok(Outcome::of(failures == 0))
}

impl Row {
    fn of(file: String, outcome: ingest::CaptureOutcome) -> Self {
        match outcome {
            ingest::CaptureOutcome::Captured(it) => Self::Done {
                status: it.status,
                source_path: it.source_path,
                sha256: it.sha256,
                file,
            },
            ingest::CaptureOutcome::BeingWritten => Self::Waiting { status: "being-written", file },
            ingest::CaptureOutcome::Failed(error) => {
                Self::Failed { status: "failed", file, error: error.into() }
            }
        }
    }
}

fn print(out: Stream, status: CaptureStatus, record: &BronzePath) {
    out.labelled(
        if status == CaptureStatus::Created { GOOD } else { FAINT },
        status.as_str(),
        record,
    );
}
