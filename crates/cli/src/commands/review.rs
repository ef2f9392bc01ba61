use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;
use ziggurat_canon::text;
use ziggurat_gold::Survey;
use ziggurat_review::{Order, Queue, QueuePage, report};

use super::review_show::show;
use crate::{
    context::Context,
    failure::{Outcome, Result},
    options::one_of,
    render,
};

const TITLE_CHARS: usize = 48;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Contradictions, then low confidence, then age; or age alone
    #[arg(long, default_value = "priority", value_parser = one_of!(Order))]
    order: Order,
    /// Go on from an earlier page of the list
    #[arg(long)]
    cursor: Option<String>,
    /// List the records that nothing cites yet
    #[arg(long)]
    notes: bool,
    /// Write everything that waits as one self-contained web page
    #[arg(long, value_name = "FILE", conflicts_with_all = ["notes", "cursor"])]
    html: Option<Utf8PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show a proposal beside its evidence, or a record
    Show {
        /// The start of an ID, or a record's path
        id: String,
    },
    /// Take a proposal or a record off your queue
    Dismiss {
        /// The start of an ID, or a record's path
        id: String,
        /// Why, for your own records
        #[arg(long, default_value = "", hide_default_value = true)]
        reason: String,
        /// Put it back
        #[arg(long)]
        undo: bool,
    },
}

pub(crate) fn run(context: &Context, args: &Args) -> Result {
    let (survey, terminal) = (context.survey()?, &context.terminal);
    let queue = Queue::new(&survey)?;
    for file in survey.evidence.malformed_proposals() {
        terminal.warn(format_args!(
            "{}: {}; nothing is served until it is mended [{}]",
            file.path, file.detail, file.code
        ));
    }
    match (&args.action, &args.html) {
        (Some(Action::Show { id }), _) => {
            show(context, &survey, queue.item(&context.in_vault(id))?)?
        }
        (Some(Action::Dismiss { id, reason, undo }), _) => {
            let item = queue.item(&context.in_vault(id))?;
            if *undo {
                queue.restore(item)?
            } else {
                queue.dismiss(item, reason, context.now)?
            }
            let done = if *undo { "Restored" } else { "Dismissed" };
            terminal.result(&json!({"id": item.id(), "dismissed": !undo}), |out| {
                out.line(format_args!("{done} {}.", item.id()))
            });
        }
        (None, Some(file)) => write_report(context, &survey, file)?,
        (None, None) if args.notes => list_notes(context, &queue, args)?,
        (None, None) => list_proposals(context, &queue, args)?,
    }
    Ok(Outcome::Success)
}

fn list_proposals(context: &Context, queue: &Queue<'_>, args: &Args) -> Result<()> {
    let page = queue.proposal_page(
        args.order,
        args.cursor.as_deref(),
        context.config()?.review_queue_limit,
    )?;
    let rows = page.entries.iter().map(|entry| {
        let flags = [
            (entry.cites_agent_note, " (agent-note)"),
            (!entry.evidence_verifies, " (evidence fails)"),
        ];
        let flags: String =
            flags.into_iter().filter(|(applies, _)| *applies).map(|(_, flag)| flag).collect();
        [
            format!("{:.8}", entry.proposal_id.to_string()),
            format!("{}{flags}", entry.operation),
            entry.confidence.to_string(),
            entry.staged_at.date(),
            entry.target_path.to_string(),
            text::first_chars(entry.title, TITLE_CHARS).into(),
        ]
    });
    let header = ["ID", "OPERATION", "CONFIDENCE", "STAGED", "TARGET", "TITLE"];
    print_page(context, &page, ("proposal", &format!("--order {}", args.order)), header, rows);
    Ok(())
}

fn list_notes(context: &Context, queue: &Queue<'_>, args: &Args) -> Result<()> {
    let page = queue.note_page(args.cursor.as_deref(), context.config()?.review_queue_limit)?;
    let rows = (page.entries.iter()).map(|entry| {
        [
            entry.id.clone(),
            entry.source_kind.into(),
            entry.captured_at.date(),
            entry.source_path.to_string(),
        ]
    });
    print_page(context, &page, ("note", "--notes"), ["ID", "KIND", "CAPTURED", "RECORD"], rows);
    if page.total_count > 0 {
        context.terminal.next(draft_command(context, "--uncited --each"));
    }
    Ok(())
}

fn print_page<const N: usize>(
    context: &Context,
    page: &QueuePage<impl serde::Serialize>,
    (noun, flags): (&str, &str),
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) {
    context.terminal.result(page, |out| {
        if !page.entries.is_empty() {
            render::table(out, header, rows);
        }
        out.line(format_args!("{} waiting.", render::count(page.total_count, noun)));
    });
    if let Some(cursor) = &page.next_cursor {
        context.terminal.note(format_args!(
            "for more: {}",
            context.command(format_args!("review {flags} --cursor {cursor}"))
        ));
    }
    if !page.entries.is_empty() {
        context.terminal.next(context.command("review show ID"));
    }
}

pub(super) fn draft_command(context: &Context, from: &str) -> String {
    context.command(format_args!(
        "page {from} --reviewer {} --share internal --out ~/drafts",
        context.reviewer()
    ))
}

fn write_report(context: &Context, survey: &Survey, file: &Utf8Path) -> Result<()> {
    let (folder, name) = context.output_file(file)?;
    let written = folder.write(&name, report::html(survey, context.now)?.as_bytes())?;
    context.terminal.result(&json!({"file": written}), |out| out.line(&written));
    Ok(())
}
