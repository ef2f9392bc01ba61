//! `ziggurat triage`: the screen. What each key decides is up to the library.

mod app;
mod draw;
mod keys;
mod rows;
mod text_pane;
mod tty;

use serde_json::json;
use ziggurat::{
    Sensitivity, Step,
    erase::Holder,
    sync::Orders,
    triage::{Finished, Plan, Sitting},
};

use self::{
    app::{App, Exit},
    tty::Tty,
};
use super::{
    request::show,
    signer::{self, SignerArgs},
    team::sync::sync_or_warn,
    trust::offer_upgrade,
};
use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
    options::Global,
    render, steps,
    terminal::Terminal,
};

/// What the caller's shell runs after a failure, so that its `eval` fails too.
const FAILING_LINE: &str = "false";

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    signer: SignerArgs,
    /// How widely the pages that you accept may be shared
    #[arg(long, default_value = "internal", value_parser = ["public", "internal"])]
    share: String,
}

pub(crate) fn run(global: &Global, terminal: &Terminal, args: &Args) -> Result {
    let outcome = triage(global, terminal, args);
    if !matches!(outcome, Ok(Outcome::Success)) && !terminal.json {
        terminal.out.line(FAILING_LINE);
    }
    outcome
}

/// For a command line that did not parse, but that asked for triage.
pub(crate) fn fail_the_callers_eval(terminal: &Terminal) {
    if std::env::args_os().any(|word| word == "triage") && !terminal.json {
        terminal.out.line(FAILING_LINE);
    }
}

fn triage(global: &Global, terminal: &Terminal, args: &Args) -> Result {
    let context = Context::open(global, terminal)?;
    let mut tty = Tty::open().ok_or_else(no_terminal)?;
    let (vault, share) = (&context.vault, args.share.parse().unwrap_or(Sensitivity::Internal));
    let mut orders = Orders::default();
    orders.as_reviewer = args.signer.is_given();
    let is_behind = !sync_or_warn(vault, terminal, &orders, "you may not see all that waits");
    let signing = args.signer.signing(vault)?;
    let sitting = match vault.triage(&signing, share) {
        Ok(sitting) => sitting,
        Err(error) => return offer_upgrade(&context, &signing, error),
    };
    let name = vault.path().file_name().unwrap_or("vault");
    let mut has_confirmed = false;
    let finished = run_screen(&mut tty, &sitting, name, is_behind, &mut has_confirmed);
    drop(tty);
    if has_confirmed {
        sync_or_warn(vault, terminal, &orders, "what you confirmed has not reached the team");
    }
    for (file, error) in sitting.uncaptured() {
        terminal.warn(format_args!("{file} stays in the inbox: {error}"));
    }
    let Some((plan, finished)) = finished? else {
        terminal.note("stopped; your answers are kept for next time");
        return Ok(Outcome::Reported);
    };
    print(terminal, &plan, &finished)?;
    Ok(Outcome::Success)
}

/// Gives nothing if the reviewer stops. If the vault has changed under an answer, it starts over.
fn run_screen(
    tty: &mut Tty,
    sitting: &Sitting,
    name: &str,
    is_behind: bool,
    has_confirmed: &mut bool,
) -> Result<Option<(Plan, Finished)>> {
    let mut notice = (!sitting.uncaptured().is_empty()).then(|| {
        let files = render::count(sitting.uncaptured().len(), "inbox file");
        format!("{files} could not be captured. You will see why when you finish.")
    });
    notice =
        notice.or(is_behind.then(|| "The sync failed, so more may wait than you see here.".into()));
    let mut copy = None;
    loop {
        let survey = sitting.survey()?;
        let mut app = App::new(sitting, sitting.open(&survey)?, name, notice);
        copy.take().into_iter().for_each(|note| app.triage.go_to_note(note));
        let exit = app.run(tty);
        *has_confirmed |= app.has_confirmed;
        let plan = match exit.map_err(terminal_failed)? {
            Exit::Confirmed(plan) => plan,
            Exit::Stopped => return Ok(None),
            Exit::Redacted(note) => {
                copy = Some(note);
                notice = Some(
                    "This is the redacted copy. The original is rejected, and is not published."
                        .into(),
                );
                continue;
            }
        };
        match sitting.finish(&plan)? {
            Some(finished) => return Ok(Some((*plan, finished))),
            None => {
                notice = Some("The vault changed meanwhile. What changed is asked again.".into())
            }
        }
    }
}

fn print(terminal: &Terminal, plan: &Plan, finished: &Finished) -> Result<()> {
    for (page, reason) in &plan.held_back {
        terminal.warn(format_args!("{page} is not signed yet: {reason}"));
    }
    for record in plan.only_rejected().filter(|rejected| rejected.is_sensitive) {
        let erase = erase_command(record.path.as_str());
        terminal.warn(format_args!(
            "a secret or personal data stays in the vault until you erase its note: {erase}"
        ));
    }
    for Holder { path, reason, .. } in &finished.other_matches {
        terminal.warn(format_args!("{path} stays, so look at it: it {reason}"));
    }
    for erase in finished.unfinished_erasures.iter().map(|record| erase_command(record)) {
        terminal
            .warn(format_args!("an erased note is back, or is still cited; to finish: {erase}"));
    }
    for file in &finished.unfinished_edits {
        terminal.warn(format_args!("an unfinished edit is kept until you delete it: {file}"));
    }
    let Some(request) = &finished.request else {
        terminal.note("nothing to sign");
        terminal.result(&json!({"file": null, "command": null}), |_| {});
        return Ok(());
    };
    let heading = signer::heading("sign your decisions and build");
    show::line(terminal, &heading, request, json!({})).map(drop)
}

fn erase_command(record: &str) -> String {
    let erase = steps::render(&Step::Erase { path: record.into() });
    if cfg!(windows) { erase } else { format!("eval \"$({erase})\"") }
}

fn no_terminal() -> Failure {
    let scripted = [
        Step::IngestAll,
        Step::ListNotes,
        Step::DraftNotes,
        Step::SignDrafts { from: "DIR".into() },
    ];
    // For someone who is no reviewer, each of a reviewer's steps reads "ask a reviewer".
    let (commands, triage) = (scripted.iter().map(steps::render), steps::render(&Step::Triage));
    let scripted = Vec::from_iter(commands.filter(|it| *it != triage).map(|it| format!("`{it}`")));
    let scripted = scripted.join(", ");
    Failure {
        hint: format!("a script uses {scripted}"),
        ..Failure::usage("triage needs a terminal")
    }
}

fn terminal_failed(error: std::io::Error) -> Failure {
    let hint = "your answers are kept, so start again";
    Failure::new("triage.terminal", format!("the terminal failed: {error}"), hint)
}
