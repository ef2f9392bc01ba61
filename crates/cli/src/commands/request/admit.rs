use serde_json::json;
use ziggurat::{
    Step,
    request::{Candidate, PendingChange, Selection},
    review::lines_with_masks,
    sync::Usage,
};

use super::{args::Args, show};
use crate::{
    commands::trust::offer_upgrade,
    context::Context,
    failure::{Failure, Outcome, Result},
    render, steps,
    terminal::Terminal,
};

pub(super) fn run(context: &Context, args: &Args) -> Result {
    let terminal = &context.terminal;
    let mut selection = Selection::default();
    (selection.pages, selection.drafts) = (args.named_pages(context)?, args.from.clone());
    (selection.pending, selection.expiring) = (args.pending, args.expiring);
    selection.allow_hidden = args.allow_hidden;
    let signing = args.signing()?;
    let mut admission = match context.vault.request_admission(&signing, &selection) {
        Err(error) if !args.yes => return offer_upgrade(context, &signing, error),
        admission => admission?,
    };

    for rejection in &admission.not_pending {
        terminal.note(format_args!("not pending, so name it to sign it: {rejection}"));
    }
    let passed_over: Vec<Failure> = admission.passed_over.drain(..).map(Failure::from).collect();
    for Failure { message, code, hint } in &passed_over {
        terminal.warn(format_args!("passed over: {message} [{code}]; {hint}"));
    }
    let names_pages = !selection.pages.is_empty() || !selection.drafts.is_empty();
    if names_pages && admission.candidates.is_empty() && !admission.changes.is_empty() {
        terminal
            .warn("only the change of policy is offered; ask for the pages again once it holds");
    }
    let asks = !args.yes && terminal.can_ask();
    // A page that the reviewer named, or whose text has a warning, is always shown in full.
    let is_routine = |it: &Candidate| {
        it.is_unchanged() && !it.has_risky_text && !selection.pages.contains(it.path())
    };
    let routine: Vec<&Candidate> =
        admission.candidates.iter().filter(|it| is_routine(it)).collect();
    let renews = !routine.is_empty() && {
        show::renewals(terminal.err, &routine, &context.vault.usage(Usage::LONGEST));
        !asks || terminal.confirm(&format!("Renew {}?", render::count(routine.len(), "page")))
    };
    let (total, mut number, mut has_quit) = (admission.candidates.len() - routine.len(), 0, false);
    if asks && total > 1 {
        terminal.note("answer q to stop asking, and sign the pages admitted so far");
    }
    admission.candidates.retain(|candidate| {
        if is_routine(candidate) {
            return renews;
        }
        if has_quit {
            return false;
        }
        let unusual = asks.then(|| context.vault.unusual_fields(candidate)).flatten();
        show::candidate(terminal.err, candidate, unusual.as_deref());
        number += 1;
        let question = format!("({number}/{total}) Admit {}?", candidate.path());
        let answer = if asks {
            show::ask_to_admit(
                terminal,
                &question,
                &lines_with_masks(&candidate.text().signed_text()),
            )
        } else {
            Some(true)
        };
        has_quit = answer.is_none();
        answer == Some(true)
    });
    admission.changes.retain(|_| !has_quit);
    choose_change(terminal, &mut admission.changes, asks);

    let request = admission.save()?;
    let pages: Vec<_> = (admission.candidates.iter())
        .map(|it| json!({
            "path": it.path(), "standing": it.standing, "warnings": it.warnings, "waits": it.will_wait(),
            "title": it.text().page().fields().title, "last_signed_at": it.signers.first().map(|it| it.decided_at),
        }))
        .collect();
    let what = match (render::count(pages.len(), "page"), admission.changes.first()) {
        (pages, None) => pages,
        (_, Some(_)) if pages.is_empty() => "the change".into(),
        (pages, Some(_)) => format!("{pages} and the change"),
    };
    let details =
        json!({"pages": pages, "passed_over": passed_over, "policy": admission.changes.first()});
    show::line(terminal, &format!("To sign {what} and build, run:"), &request, details)
}

/// Leaves at most one change, since signing two would fork the policy.
fn choose_change(terminal: &Terminal, changes: &mut Vec<PendingChange>, asks: bool) {
    let is_only_one = changes.len() == 1;
    let chosen = changes.iter().position(|change| {
        show::change(terminal.err, change);
        if asks { terminal.confirm("Co-sign this change?") } else { is_only_one }
    });
    if !asks && changes.len() > 1 {
        terminal.warn(
            "several changes of policy wait, so none was taken; choose one on a terminal, or run \
             the same `ziggurat trust` command that proposed it",
        );
    }
    *changes = Vec::from_iter(chosen.map(|at| changes.swap_remove(at)));
}

pub(super) fn print_v1(context: &Context, args: &Args, page: &str) -> Result {
    let page = context.vault.parse_path(page)?;
    let unsigned = context.vault.request_v1(&args.signing()?, &page, args.allow_hidden)?;
    show::candidate(context.terminal.err, &unsigned.candidate, None);
    if !context.vault.policy()?.has_history() {
        let upgrade = steps::render(&Step::TurnOnHistory);
        context.terminal.warn(format_args!("this vault has no history yet; to upgrade: {upgrade}"));
    }
    context.terminal.file(&unsigned.payload);
    Ok(Outcome::Success)
}
