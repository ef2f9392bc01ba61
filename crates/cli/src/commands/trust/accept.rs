//! `trust accept`, and the first use of a vault: the two ways in which a machine gets its pin.

use serde_json::json;
use ziggurat::{
    Sha256, Vault,
    connect::{Client, User},
    endpoint::{EndpointChoice, Purpose},
    pin::OfferedPolicy,
};

use super::print_keys;
use crate::{
    commands::connect::hooks_off,
    context::Context,
    failure::{Failure, Outcome, Result},
    options, render,
    terminal::{GOOD, Stream, Terminal, WARN},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The policy's fingerprint; get it from a reviewer, and not only from the vault
    #[arg(value_parser = options::hash)]
    fingerprint: Sha256,
    /// Ask no questions
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn run(Context { vault, terminal }: &Context, args: &Args) -> Result {
    let offered = vault.offer_policy(args.fingerprint)?;
    if !terminal.json {
        terminal.err.line("This policy trusts exactly these keys. Check that you know each one:");
        print_keys(terminal.err, &offered.policy);
        print_differences(terminal.err, &offered);
    }
    if !args.yes && terminal.can_ask() && !terminal.confirm("Trust it on this machine?") {
        return Err(Failure::new(
            "trust.declined",
            "the policy was not accepted",
            "nothing changed",
        ));
    }
    vault.accept(&offered)?;

    let (mut changed, mut failed) = (Vec::new(), Vec::new());
    for (user, &client) in User::current().iter().cycle().zip(Client::ALL) {
        match vault.repin_client(user, client, offered.pin) {
            Ok(changes) => changed.extend(changes.into_iter().map(|change| (client, change))),
            Err(error) => failed.push(Failure::from(error)),
        }
    }
    let result = json!({
        "fingerprint": offered.pin,
        "reviewers": offered.policy.keys().iter().map(super::describe_key).collect::<Vec<_>>(),
        "differences": offered.differences,
        "changed": changed.iter().map(|(_, change)| change).collect::<Vec<_>>(),
        "failed": failed,
    });
    terminal.result(&result, |out| {
        out.line("This machine now trusts that policy, and its signed successors.");
        changed.iter().for_each(|(_, change)| out.labelled(GOOD, "updated", &change.file));
        failed.iter().for_each(|failure| terminal.fail(failure));
    });
    changed.dedup_by_key(|(client, _)| *client);
    for (client, _) in changed {
        match hooks_off(vault, client) {
            Some(reason) => terminal.warn(format_args!("the hooks do not run yet: {reason}")),
            None => terminal.note(format_args!("{} has it from its next start", client.title())),
        }
    }
    Ok(Outcome::of(failed.is_empty()))
}

pub(super) fn print_differences(to: Stream, offered: &OfferedPolicy) {
    if !offered.differences.is_empty() {
        render::heading(to, "Against the policy that this machine trusted last, it");
    }
    offered.differences.iter().for_each(|line| to.styled(&[(WARN, &format_args!("  {line}"))]));
}

/// Makes the vault's first use on this machine, and says what that trusts.
pub(crate) fn announce_first_use(vault: &Vault, terminal: &Terminal) {
    let Some(policy) = vault.policy().ok().filter(|_| vault.is_known_here()) else { return };
    terminal
        .note("this vault is new here. From now on, this machine trusts only these keys for it:");
    print_keys(terminal.err, &policy);
    for &purpose in Purpose::ALL {
        if let Ok(EndpointChoice::Use(endpoint)) = vault.endpoint(purpose) {
            terminal.note(format_args!("{} is sent {}", endpoint.url, purpose.what_is_sent()));
        }
    }
    terminal.err.line("");
}
