//! The commands of a team, and the syncs that other commands start.

pub(crate) mod join;
pub(crate) mod notes;
pub(crate) mod sync;
pub(crate) mod usage;

use std::io::{self, IsTerminal};

use ziggurat::{
    Vault, files,
    sync::{Attendance, Occasion, Settings},
};

use crate::terminal::Terminal;

/// The choices that `join` and `sync` share. Each is kept until it is given again.
#[derive(clap::Args)]
#[command(next_help_heading = "How this machine syncs")]
pub(crate) struct SettingsArgs {
    /// The name on your notes and counts [default: Git's user.name]
    #[arg(long, value_parser = name)]
    name: Option<String>,
    /// Never sync in the background
    #[arg(long, conflicts_with = "automatic")]
    manual: bool,
    /// Sync in the background, as at first
    #[arg(long)]
    automatic: bool,
    /// Keep back how often your agents were given each page
    #[arg(long, conflicts_with = "counts")]
    no_counts: bool,
    /// Send those counts, as at first
    #[arg(long)]
    counts: bool,
    /// Never push, as on a replica with a read-only key; undo it with --receive-only=false
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    receive_only: Option<bool>,
    /// Withhold all pages after this long with no sync, such as 30d, or `never` [default: 14d]
    #[arg(long, value_name = "TIME", value_parser = limit)]
    withhold_after: Option<WithholdAfter>,
}

#[derive(Clone, Copy)]
struct WithholdAfter(Option<ziggurat::sync::Period>);

impl SettingsArgs {
    fn settings(&self) -> Settings {
        let either = |yes: bool, no: bool| (yes || no).then_some(yes);
        let mut settings = Settings::default();
        settings.name.clone_from(&self.name);
        settings.reviewer =
            std::env::var(ziggurat::REVIEWER_VARIABLE).ok().filter(|it| !it.is_empty());
        settings.in_background = either(self.automatic, self.manual);
        settings.shares_counts = either(self.counts, self.no_counts);
        settings.sends = self.receive_only.map(|it| !it);
        settings.withhold_after = self.withhold_after.map(|it| it.0);
        settings
    }
}

/// Starts a sync in the background, if the vault syncs and this occasion calls for one.
pub(crate) fn sync_soon(vault: &Vault, occasion: Occasion) {
    sync_starter(vault)(occasion);
}

/// The same for a server. It finds its own file now, since an upgrade may replace that later.
pub(crate) fn sync_starter(vault: &Vault) -> impl Fn(Occasion) + Send + Sync + use<> {
    let (vault, program) = (vault.clone(), files::current_program());
    move |occasion| {
        program.iter().for_each(|it| vault.background(it.clone()).sync(occasion, vault.now()))
    }
}

fn attendance(terminal: &Terminal) -> Attendance {
    if terminal.can_ask() && io::stderr().is_terminal() {
        Attendance::Terminal
    } else {
        Attendance::Script
    }
}

/// Tells a person who starts to sync what the others will see.
fn say_what_is_shared(vault: &Vault, terminal: &Terminal) {
    let Some(link) = vault.link().filter(|it| it.sends) else { return };
    terminal.note(format_args!(
        "your notes go to the reviewers under the name {} (`ziggurat sync --name` changes it). Whoever \
         can read the repository can read a waiting note, and its host may keep it afterwards",
        link.name
    ));
    if link.shares_counts {
        terminal.note(
            "the team sees counts of the pages that your agents are given, by day and with no \
             prompt. To keep them back: `ziggurat sync --no-counts`",
        );
    }
}

fn name(typed: &str) -> Result<String, &'static str> {
    let is_valid =
        (1..=100).contains(&typed.trim().chars().count()) && !typed.contains(char::is_control);
    is_valid.then(|| typed.trim().into()).ok_or("expected one line of up to 100 characters")
}

fn limit(typed: &str) -> Result<WithholdAfter, String> {
    match typed.parse::<ziggurat::sync::Period>() {
        _ if typed.eq_ignore_ascii_case("never") => Ok(WithholdAfter(None)),
        Ok(period) if period.0 == 0 => {
            Err("that would withhold every page; to turn it off, say `never`".into())
        }
        parsed => parsed.map(|it| WithholdAfter(Some(it))).map_err(|error| error.to_string()),
    }
}
