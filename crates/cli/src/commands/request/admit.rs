use serde_json::json;
use ziggurat::request::Selection;

use super::{args::Args, show};
use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
    render,
};

pub(super) fn run(context: &Context, args: &Args) -> Result {
    let terminal = &context.terminal;
    let mut selection = Selection::default();
    (selection.pages, selection.drafts) = (args.named_pages(context)?, args.from.clone());
    (selection.pending, selection.expiring) = (args.pending, args.expiring);
    selection.allow_hidden = args.allow_hidden;
    let mut admission = context.vault.request_admission(&args.signing()?, &selection)?;

    for rejection in &admission.not_pending {
        terminal.note(format_args!("not pending, so name it to sign it: {rejection}"));
    }
    let passed_over: Vec<Failure> = admission.passed_over.drain(..).map(Failure::from).collect();
    for Failure { message, code, hint } in &passed_over {
        terminal.warn(format_args!("passed over: {message} [{code}]; {hint}"));
    }
    let asks = !args.yes && terminal.can_ask();
    admission.candidates.retain(|candidate| {
        show::candidate(terminal.err, candidate);
        !asks || terminal.confirm(&format!("Admit {}?", candidate.path()))
    });

    let request = admission.save()?;
    admission.key_advice().iter().for_each(|advice| terminal.note(advice));
    let pages: Vec<_> = (admission.candidates.iter())
        .map(|it| json!({"path": it.path(), "standing": it.standing, "warnings": it.warnings}))
        .collect();
    let heading = format!("To sign {} and build, run:", render::count(pages.len(), "page"));
    show::line(terminal, &heading, &request, json!({"pages": pages, "passed_over": passed_over}))
}

pub(super) fn print_v1(context: &Context, args: &Args, page: &str) -> Result {
    let page = context.vault.parse_path(page)?;
    let unsigned = context.vault.request_v1(&args.signing()?, &page, args.allow_hidden)?;
    show::candidate(context.terminal.err, &unsigned.candidate);
    context.terminal.file(&unsigned.payload);
    Ok(Outcome::Success)
}
