use camino::Utf8PathBuf;
use serde_json::json;
use ziggurat::{
    Sha256, Vault,
    connect::{Client, Parts, User},
    files,
    sync::{Invitation, Orders, Remote},
};

use super::{SettingsArgs, attendance, say_what_is_shared, sync};
use crate::{
    commands::{connect::hooks_off, trust::print_keys},
    failure::{Failure, Outcome, Result},
    options::Global,
    render, steps,
    terminal::{GOOD, Terminal},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The team's Git repository
    #[arg(value_name = "URL")]
    remote: String,
    /// Where to keep the vault [default: a folder in your home, named after the repository]
    #[arg(value_name = "DIR")]
    folder: Option<Utf8PathBuf>,
    /// Leave the settings of your agents' clients alone
    #[arg(long)]
    no_connect: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub(crate) fn run(global: &Global, terminal: &Terminal, args: &Args) -> Result {
    let remote = Remote::parse(&args.remote)?;
    let folder =
        args.folder.clone().or(global.root.clone()).unwrap_or_else(|| usual_folder(&remote));
    let invitation = global.builder().invitation(remote, folder, attendance(terminal))?;
    let pins = pins(global, terminal, &invitation)?;
    let vault = &invitation.accept(&pins, &args.settings.settings())?;
    steps::aim_at(vault);
    let synced = sync::sync(vault, terminal, &Orders::default())?;
    let served = vault.survey()?.gold.len();

    let user = User::current().ok().filter(|_| !args.no_connect);
    let (mut connected, mut failures) = (Vec::new(), Vec::new());
    for (user, client) in
        user.iter().flat_map(|user| user.clients().into_iter().map(move |it| (user, it)))
    {
        match connect(vault, user, client) {
            Ok(()) => connected.push(client),
            Err(failure) => failures.push((client, failure)),
        }
    }
    let failed = Vec::from_iter(
        failures.iter().map(|(client, error)| json!({"client": client, "error": error})),
    );
    let result =
        json!({"root": vault.path(), "served": served, "connected": connected, "failed": failed});
    terminal.result(&sync::described(vault, &synced, result), |out| {
        out.line(format_args!(
            "Joined, with {} in {}.",
            render::count(served, "page"),
            vault.path()
        ));
        connected.iter().for_each(|client| out.labelled(GOOD, "connected", client.title()));
    });
    for (client, Failure { code, message, hint }) in &failures {
        terminal
            .warn(format_args!("{} is not connected: {message} [{code}]; {hint}", client.title()));
    }
    for reason in connected.iter().filter_map(|client| hooks_off(vault, *client)) {
        terminal.warn(format_args!("the hooks do not run yet: {reason}"));
    }
    if user.is_some() && connected.is_empty() && failures.is_empty() {
        terminal.warn("no agent's client was found; once you have one, run this command again");
    }
    say_what_is_shared(vault, terminal);
    #[cfg(feature = "model")]
    if vault.folders().model_store().in_use().is_ok_and(|it| it.is_none()) {
        let offer = "with a 24 MB model, pages are also found by meaning; to add it";
        terminal
            .note(ziggurat::CommandLine::default().hint(offer, Some(&ziggurat::Step::AddModel)));
    }
    sync::conclude(vault, terminal, &synced).map(|_| Outcome::of(failures.is_empty()))
}

/// Not in the working folder, which is often a project: the guard refuses a vault in there.
fn usual_folder(remote: &Remote) -> Utf8PathBuf {
    let name =
        Some(remote.name()).filter(|it| it.starts_with(|it: char| it.is_ascii_alphanumeric()));
    Utf8PathBuf::from("~").join(name.unwrap_or("memory"))
}

/// The pins that were given, or else the remote's own, if a person accepts its keys.
fn pins(global: &Global, terminal: &Terminal, invitation: &Invitation) -> Result<Vec<Sha256>> {
    let policy = invitation.policy()?;
    if !global.trust_pin.is_empty() {
        return Ok(global.trust_pin.clone());
    }
    if !terminal.json {
        terminal.err.line(
            "This vault trusts exactly these keys, and anyone who can push could have chosen them:",
        );
        print_keys(terminal.err, &policy);
    }
    if terminal.can_ask() && terminal.confirm("Has a reviewer confirmed these keys to you?") {
        return Ok(vec![policy.fingerprint()]);
    }
    let hint = "nothing was joined; ask a reviewer for the whole line, which has --trust-pin";
    Err(Failure::new("trust.declined", "nobody has confirmed the vault's keys", hint))
}

fn connect(vault: &Vault, user: &User, client: Client) -> Result<()> {
    let mut parts = Parts::default();
    (parts.intake, parts.hooks) = (true, client.has_hooks());
    Ok(vault.install_client(user, client, parts, files::lasting_program()?).map(drop)?)
}
