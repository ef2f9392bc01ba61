use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;
use ziggurat_bronze::Record;
use ziggurat_canon::{Limit, Sensitivity, Shell, hidden};
use ziggurat_gold::Survey;
use ziggurat_review::{Approval, Drafter, PageDraft, Queue};
use ziggurat_silver::Operation;

use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
    render,
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("from").required(true))]
pub(crate) struct Args {
    /// Draft the page that this proposal suggests; the start of its ID will do
    #[arg(long, group = "from", value_name = "ID")]
    proposal: Option<String>,
    /// Draft from these records, by path or by the start of their hash
    #[arg(long, group = "from", value_name = "PATH", num_args = 1..)]
    source: Vec<String>,
    /// Draft from the records that nothing cites yet
    #[arg(long, group = "from")]
    uncited: bool,
    /// Draft one page for each record
    #[arg(long, conflicts_with = "proposal")]
    each: bool,
    /// Add the contradiction to the page's resolved_proposals
    #[arg(long, conflicts_with_all = ["source", "uncited"])]
    resolve: bool,
    /// Write the drafts into this folder, instead of printing one
    #[arg(long, value_name = "DIR")]
    out: Option<Utf8PathBuf>,
    /// Replace drafts in that folder even if they differ
    #[arg(long, requires = "out")]
    force: bool,
    /// With --share: your word that the page is reviewed and free of personal data
    #[arg(long, requires = "share", value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    reviewer: Option<String>,
    /// With --reviewer: your word that it is fit for cloud models, at this sensitivity
    #[arg(long, requires = "reviewer", value_parser = ["public", "internal"])]
    share: Option<String>,
}

pub(crate) fn run(context: &Context, args: &Args) -> Result {
    let (survey, terminal) = (context.survey()?, &context.terminal);
    let approval =
        args.reviewer.clone().zip(args.share.as_ref()).map(|(reviewer_id, share)| Approval {
            reviewer_id,
            sensitivity: share.parse().unwrap_or(Sensitivity::Restricted),
            at: context.now,
        });
    let page_type = context.config()?.page_types.into_iter().next().unwrap_or("concept".into());
    let drafts = draft(context, args, &survey, &Drafter::new(&survey, page_type, approval))?;
    let failures: Vec<&Failure> = drafts.iter().filter_map(|draft| draft.as_ref().err()).collect();
    let drafts: Vec<&PageDraft> = drafts.iter().flatten().collect();

    if args.reviewer.is_none() && !drafts.is_empty() {
        terminal.note("a draft has the most private settings: edit it, or add --reviewer and --share, before you sign");
    }
    match (&args.out, &drafts[..], &failures[..]) {
        (_, [], [first, ..]) => return Err((*first).clone()),
        (Some(folder), ..) => write(context, args, folder, &drafts, &failures)?,
        (None, [only], []) => print(context, only),
        (None, ..) => return Err(Failure::usage("several drafts need a folder: add --out DIR")),
    }
    Ok(Outcome::of(failures.is_empty()))
}

fn draft(
    context: &Context,
    args: &Args,
    survey: &Survey,
    drafter: &Drafter<'_>,
) -> Result<Vec<Result<PageDraft>>> {
    let queue = Queue::new(survey)?;
    if let Some(id) = &args.proposal {
        let proposal = queue.proposal(id)?;
        let draft = drafter.from_proposal(proposal, args.resolve)?;
        draft.warnings.iter().for_each(|warning| context.terminal.warn(warning));
        if proposal.summary.operation == Operation::Contradict && !args.resolve {
            context
                .terminal
                .note("the page stays out until it resolves this contradiction; --resolve adds it");
        }
        return Ok(vec![Ok(draft)]);
    }
    let named = args.source.iter().map(|typed| Ok(queue.record(&context.in_vault(typed))?));
    let records: Vec<&Record> =
        if args.uncited { queue.notes() } else { named.collect::<Result<_>>()? };
    if records.is_empty() && args.out.is_none() {
        return Err(Failure::new(
            "page.nothing",
            "every record is already cited",
            "capture more with `ziggurat ingest`",
        ));
    }
    let groups = records.chunks(if args.each { 1 } else { records.len().max(1) });
    let named_failure = |records: &[&Record], failure: Failure| match records {
        [only] => Failure { message: format!("{}: {}", only.path(), failure.message), ..failure },
        _ => failure,
    };
    Ok(groups
        .map(|records| {
            drafter.from_records(records).map_err(|error| named_failure(records, error.into()))
        })
        .collect())
}

fn print(context: &Context, draft: &PageDraft) {
    context.terminal.result(draft, |_| context.terminal.file(&draft.text));
    if hidden::find(&draft.text).next().is_some() {
        context
            .terminal
            .warn("invisible characters are spelled out above; --out writes them as they are");
    }
    context.terminal.note(format_args!("this page is meant for {}", draft.target_path));
}

fn write(
    context: &Context,
    args: &Args,
    folder: &Utf8Path,
    drafts: &[&PageDraft],
    failures: &[&Failure],
) -> Result<()> {
    let (folder, terminal) = (context.root.output_folder(folder)?, &context.terminal);
    let is_edited = |draft: &PageDraft| match folder.read(draft.target_path.name(), Limit::PAGE) {
        Ok(file) => !draft.is_unedited_in(&file),
        Err(error) => !error.is_missing(),
    };
    if let Some(edited) = drafts.iter().find(|draft| !args.force && is_edited(draft)) {
        let message =
            format!("{} holds another draft", folder.path().join(edited.target_path.name()));
        return Err(Failure::new(
            "page.exists",
            message,
            "sign it or move it away, or replace it with --force",
        ));
    }
    let written = drafts
        .iter()
        .map(|draft| Ok(folder.write(draft.target_path.name(), draft.text.as_bytes())?));
    let written: Vec<Utf8PathBuf> = written.collect::<Result<_>>()?;

    let from = Shell::NATIVE.quote(if let [only] = &written[..] {
        only.as_str()
    } else {
        folder.path().as_str()
    });
    let reviewer =
        args.reviewer.as_ref().map_or_else(|| context.reviewer(), |id| Shell::NATIVE.quote(id));
    let next = (!written.is_empty())
        .then(|| context.command(format_args!("request --reviewer {reviewer} --from {from}")));
    let warnings: Vec<_> = drafts.iter().flat_map(|draft| &draft.warnings).collect();
    terminal.result(
        &json!({"written": written, "failed": failures, "warnings": warnings, "next": next}),
        |out| {
            failures.iter().for_each(|failure| terminal.fail(failure));
            written.iter().for_each(|file| out.line(file));
        },
    );
    terminal.note(format_args!("wrote {}", render::count(written.len(), "draft")));
    next.iter().for_each(|command| terminal.next(command));
    Ok(())
}
