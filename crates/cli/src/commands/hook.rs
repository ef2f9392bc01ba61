//! A client reads exit code 2 as "stop the prompt", and other failures as noise. So whatever goes
//! wrong here becomes an answer, and the exit code is 0.

use std::{
    cell::LazyCell,
    io::{self, IsTerminal, Read},
};

use ziggurat::{
    Error, Vault,
    connect::Client,
    guard::{self, GuardMode},
    hook::{Answer, EVENT_LIMIT, Event, Moment, answer_failure, begin_turn},
    sync::{Occasion, Reminder},
};

use super::{connect::client_parser, team::sync_soon};
use crate::{
    failure::{Failure, Outcome, Result},
    options::{Global, one_of},
    steps,
    terminal::Terminal,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The client whose event is on standard input
    #[arg(value_parser = client_parser(Client::has_hooks))]
    client: Client,
    /// Leave out other projects' pages [default: the project of the event's folder]
    #[arg(long, env = "ZIGGURAT_PROJECT", hide_env_values = true, value_name = "NAME")]
    project: Option<String>,
    /// Stop the prompt while an instruction file is neither signed nor approved. `strict` takes no
    /// approval for the project's files, and `warn` only tells you
    #[arg(long, value_name = "MODE", value_parser = one_of!(GuardMode))]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "stop")]
    guard: Option<GuardMode>,
}

impl Args {
    fn project(&self) -> Option<&str> {
        self.project.as_deref().filter(|name| !name.is_empty())
    }
}

pub(crate) fn run(global: &Global, terminal: &Terminal, args: &Args) -> Result {
    if io::stdin().is_terminal() {
        return Err(Failure::usage("a client runs this, with its event on standard input"));
    }
    match read_event(args.client) {
        Ok(mut event) => {
            let turn = begin_turn(&mut event, global.state_dir.clone().map(Into::into));
            let answer = turn.finish(&event, respond(global, args, &event));
            print(terminal, event.client(), event.moment(), &answer);
        }
        Err(error) => {
            let answer = complaint(&error.into(), args.guard, Moment::Prompt);
            print(terminal, args.client, Moment::Prompt, &answer);
        }
    }
    Ok(Outcome::Success)
}

/// Makes an answer of a usage error if a client is running a hook, and otherwise passes it on.
pub(crate) fn answer_or_fail(terminal: &Terminal, failure: Failure) -> Result {
    let words: Vec<_> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let named =
        words.windows(2).find(|pair| pair[0] == "hook").and_then(|pair| pair[1].parse().ok());
    let client = named.filter(|client: &Client| client.has_hooks() && !io::stdin().is_terminal());
    let Some(client) = client else { return Err(failure) };
    let guard = words.iter().find(|word| word.starts_with("--guard"));
    let only_warns = |flag: &String| flag == GuardMode::Warn.flag();
    let mode = guard.map(|flag| if only_warns(flag) { GuardMode::Warn } else { GuardMode::Stop });
    let (client, moment) =
        read_event(client).map_or((client, Moment::Prompt), |it| (it.client(), it.moment()));
    print(terminal, client, moment, &complaint(&failure, mode, moment));
    Ok(Outcome::Success)
}

fn respond(global: &Global, args: &Args, event: &Event) -> Answer {
    let state = global.state_dir.clone().map(Into::into);
    let project = args.guard.map(|_| event.folder().unwrap_or(".".into()));
    // The guard opens the vault on its own thread, within its time limit.
    let open = {
        let global = global.clone();
        move || global.find_vault(project.as_deref())
    };
    // A conversation's start waits for a sync, and so comes first.
    let is_start = event.moment() == Moment::Start && !event.is_only_for_guard();
    let vault = LazyCell::new(open.clone());
    is_start.then(|| vault.iter().for_each(|vault| sync_soon(vault, Occasion::Start)));
    let catch_up = |vault: &Vault| sync_soon(vault, Occasion::Stop);
    let guarded = args.guard.map(|mode| guard::answer(event, mode, state, open.clone(), catch_up));
    let guarded = guarded.unwrap_or_default();
    if matches!(event.moment(), Moment::ToolCall | Moment::End) || event.is_only_for_guard() {
        return guarded;
    }
    if !event.moment().is_guarded() {
        // The next prompt says what is wrong with the vault, and once is enough.
        let answer = vault.iter().flat_map(|vault| vault.recall_for_hook(event, args.project()));
        return answer.last().unwrap_or_default();
    }
    let answer = match guarded.stop {
        Some(_) => guarded,
        None => {
            let mut answer = recall(&vault, args, event);
            answer.for_person.splice(..0, guarded.for_person);
            let reminders = vault.iter().flat_map(|vault| vault.reminders(is_start));
            let line = |it: Reminder| {
                format!("Ziggurat: {}", steps::hint(&it.to_string(), it.step().as_ref()))
            };
            answer.for_person.extend(reminders.map(line));
            answer
        }
    };
    if let (true, Ok(vault), Some(folder)) = (is_start, &*vault, event.folder()) {
        (vault.report_changed_code(&folder) > 0).then(|| sync_soon(vault, Occasion::Note));
    }
    // Last, so that the sync does not take the processor from this answer.
    (!is_start).then(|| vault.iter().for_each(|vault| sync_soon(vault, Occasion::Routine)));
    answer
}

fn recall(vault: &ziggurat::Result<Vault>, args: &Args, event: &Event) -> Answer {
    let answer = vault.clone().and_then(|vault| vault.recall_for_hook(event, args.project()));
    answer.unwrap_or_else(|error| answer_failure(&error, event.client(), &steps::command_line()))
}

fn read_event(client: Client) -> std::result::Result<Event, Error> {
    let mut input = Vec::new();
    // What cannot be read is refused below, as an event that is cut short.
    let _ = io::stdin().take(EVENT_LIMIT.bytes() + 1).read_to_end(&mut input);
    // A client that cannot write the rest reports the hook as failed.
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    Ok(Event::parse(client, &input)?)
}

fn complaint(
    Failure { code, message, hint }: &Failure,
    guard: Option<GuardMode>,
    moment: Moment,
) -> Answer {
    if let Some(mode) = guard {
        return guard::cannot_check(mode, moment, &format!("{message} [{code}]; {hint}"));
    }
    let line = format!("Ziggurat gave no memory: {message} [{code}]; {hint}");
    Answer { for_person: vec![line], ..Answer::default() }
}

fn print(terminal: &Terminal, client: Client, moment: Moment, answer: &Answer) {
    let lines = answer.lines_before(client, |name| std::env::var_os(name).is_some());
    lines.iter().for_each(|line| terminal.out.line(line));
    terminal.json_result(&answer.to_json(client, moment));
    // Cursor shows a hook's message only in its log of standard error.
    if client == Client::Cursor {
        answer.for_person.iter().for_each(|line| terminal.err.line(line));
    }
}
