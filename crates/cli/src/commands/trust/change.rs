//! The commands that prepare a signed change of policy.

use camino::Utf8PathBuf;
use clap::builder::NonEmptyStringValueParser;
use serde_json::json;
use ziggurat::{Sha256, Step, policy, request::PolicyEdit, request::Signing};

use crate::{
    commands::{
        request::{KeyArgs, show},
        signer,
    },
    context::Context,
    failure::{Failure, Result},
    options, render,
    terminal::BAD,
};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Prepare a change that adds a key
    Add {
        /// A `.pub` file, or a PEM public key
        #[arg(value_name = "KEY.pub")]
        file: Utf8PathBuf,
        /// The person that the new key belongs to
        #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
        reviewer: String,
        /// The new key's ID [default: the reviewer and the start of the key]
        #[arg(long, value_name = "K", value_parser = NonEmptyStringValueParser::new())]
        key_id: Option<String>,
        #[command(flatten)]
        signer: SignerArgs,
    },
    /// Prepare a change that retires a key; what it has signed so far goes on counting
    Retire {
        /// The key's ID in the policy
        key_id: String,
        /// Keep none of its admits; its revocations and replacements still hold
        #[arg(long)]
        stolen: bool,
        /// Undo this withdrawal of the stolen key, as the thief's; may be repeated
        #[arg(long, value_name = "HASH", requires = "stolen", value_parser = options::hash)]
        disown: Vec<Sha256>,
        /// Keep this withdrawal, as is done anyway
        #[arg(long, hide = true, requires = "stolen", conflicts_with = "disown")]
        #[arg(value_parser = options::hash)]
        keep: Vec<Sha256>,
        #[command(flatten)]
        signer: SignerArgs,
    },
    /// Prepare a change of one setting, such as `threshold 2` or `history true`
    Set {
        /// history, threshold, max_verification_age_days, min_receipt_version or require_user_presence
        name: String,
        /// Its new value
        value: String,
        #[command(flatten)]
        signer: SignerArgs,
    },
    /// Prepare a change that stops requiring a receipt which is lost for good
    Waive {
        /// The hash that the error `history.incomplete` names
        #[arg(value_parser = options::hash)]
        hash: Sha256,
        #[command(flatten)]
        signer: SignerArgs,
    },
}

#[derive(clap::Args)]
pub(crate) struct SignerArgs {
    /// The reviewer who will sign [default: the only one, or the one with a key in ~/.ssh]
    #[arg(long = "as", value_name = "ID")]
    signer: Option<String>,
    #[command(flatten)]
    key: KeyArgs,
    /// Ask no questions
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn run(context: &Context, command: &Command) -> Result {
    let (vault, terminal) = (&context.vault, &context.terminal);
    let (Command::Add { signer, .. }
    | Command::Retire { signer, .. }
    | Command::Set { signer, .. }
    | Command::Waive { signer, .. }) = command;
    let reviewer = signer.signer.clone().or_else(|| vault.reviewer());
    let reviewer = reviewer.ok_or_else(|| Failure::usage("say who will sign, with --as ID"))?;
    let asks = !signer.yes && terminal.can_ask();

    let change = match command {
        Command::Add { file, reviewer, key_id, .. } => {
            PolicyEdit::AddKey(policy::read_key(file, Some(reviewer), key_id.as_deref())?.into())
        }
        Command::Retire { key_id, stolen: false, .. } => vault.planned_retirement(key_id)?,
        Command::Retire { key_id, disown, .. } => retire_stolen(context, key_id, disown)?,
        Command::Set { name, value, .. } => vault.setting(name, value)?,
        Command::Waive { hash, .. } => PolicyEdit::Waive(*hash),
    };
    let pending = vault.request_change(&signer.key.signing(reviewer)?, change)?;
    show::change(terminal.err, &pending);
    if asks && !terminal.confirm("Prepare this change?") {
        return Err(show::declined());
    }
    show::line(terminal, "To sign the change, run:", &pending.save()?, json!(pending))
}

/// On a terminal, offers the upgrade to history in place of a job that `error` refused for lack of
/// it. Otherwise the error stands, and its hint names the upgrade.
pub(crate) fn offer_upgrade(
    context: &Context,
    signing: &Signing,
    error: ziggurat::Error,
) -> Result {
    let (vault, terminal) = (&context.vault, &context.terminal);
    if error.next_step() != Some(&Step::TurnOnHistory) || !terminal.can_ask() || terminal.json {
        return Err(error.into());
    }
    let pending = vault.request_change(signing, vault.setting("history", "true")?)?;
    terminal.note(&error);
    show::change(terminal.err, &pending);
    terminal
        .err
        .line("Pull every reviewer's work first: pages that they signed and you lack go out.");
    if !terminal.confirm("Upgrade the vault now?") {
        return Err(error.into());
    }
    terminal.note("once the upgrade is signed, run this command again");
    show::line(terminal, &signer::heading("sign the upgrade"), &pending.save()?, json!(pending))
}

fn retire_stolen(context: &Context, key_id: &str, disowned: &[Sha256]) -> Result<PolicyEdit> {
    let (change, withdrawals) = context.vault.stolen_retirement(key_id, disowned)?;
    let err = context.terminal.err;
    for it in withdrawals {
        render::heading(err, format_args!("{}, dated {}", it.file, it.decided_at));
        it.takes_away.iter().for_each(|line| err.line(format_args!("  {line}")));
        match it.is_kept {
            true => err.line(format_args!("  kept (if it is the thief's: --disown {})", it.hash)),
            false => err.styled(&[(BAD, &"  disowned")]),
        }
    }
    Ok(change)
}
