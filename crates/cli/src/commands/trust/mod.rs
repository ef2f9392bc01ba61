mod accept;
mod change;
mod endpoint;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;
use ziggurat::{
    Step,
    connect::User,
    policy::{KeyForm, Policy, PolicyEntry, TrustedKey},
};

pub(crate) use self::{
    accept::announce_first_use, change::offer_upgrade, endpoint::offer_endpoint,
};
use crate::{
    context::Context,
    failure::{Failure, Outcome, Result},
    options::Global,
    render,
    terminal::{STRONG, Stream, Terminal},
};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show the policy and its fingerprint
    Show,
    /// Trust this policy on this machine and in its clients, in place of the remembered one
    Accept(accept::Args),
    /// Let this machine use a local model server
    Endpoint(endpoint::Args),
    #[command(flatten)]
    Change(change::Command),
    /// Print the entry for a public key, to append to a config/trust.yaml that has none yet
    Entry {
        /// A `.pub` file, or a PEM public key
        file: Utf8PathBuf,
        /// The person that the key belongs to [default: the user's name]
        #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
        reviewer: Option<String>,
        /// The key's ID [default: the reviewer and the start of the key]
        #[arg(long, visible_alias = "key-id", value_name = "K", value_parser = clap::builder::NonEmptyStringValueParser::new())]
        key: Option<String>,
    },
    /// Clear what this machine remembers of the vault's decisions
    Forget(ForgetArgs),
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub(crate) struct ForgetArgs {
    /// Forget only the decisions of the key with this ID
    #[arg(long, value_name = "K")]
    key: Option<String>,
    /// Forget only that newer text of this page was signed, as on an abandoned branch
    #[arg(long, value_name = "PAGE")]
    page: Option<String>,
    /// Forget only the receipts with these hashes
    #[arg(long, value_name = "HASH", num_args = 1.., value_parser = crate::options::hash)]
    receipt: Vec<ziggurat::Sha256>,
}

pub(crate) fn run(global: &Global, terminal: &Terminal, command: Command) -> Result {
    match command {
        Command::Show => show(&Context::find(global, terminal)?),
        Command::Accept(args) => {
            // This replaces the pin, so it must not be the vault's first use.
            accept::run(&Context { vault: global.find_vault(None)?, terminal: *terminal }, &args)
        }
        Command::Endpoint(args) => endpoint::run(&Context::open(global, terminal)?, args),
        Command::Entry { file, reviewer, key } => entry(terminal, &file, reviewer, key),
        Command::Change(command) => change::run(&Context::find(global, terminal)?, &command),
        Command::Forget(args) => forget(&Context::find(global, terminal)?, args),
    }
}

fn show(Context { vault, terminal }: &Context) -> Result {
    let unaccepted = vault.unaccepted_policy();
    let (policy, heads) = match &unaccepted {
        Some(offered) => (offered.policy.clone(), Vec::new()),
        None => (vault.policy()?, vault.heads()?),
    };
    let fault = vault.load_decisions().err().map(Failure::from);
    let result = json!({
        "fingerprint": policy.fingerprint(), "vault_id": policy.vault_id(), "threshold": policy.threshold(),
        "max_verification_age_days": policy.max_verification_age_days(),
        "min_receipt_version": policy.min_receipt_version(), "require_user_presence": policy.require_user_presence(),
        "reviewers": policy.keys().iter().map(describe_key).collect::<Vec<_>>(),
        "history": policy.has_history(), "generation": policy.generation(), "heads": heads,
        "waived": policy.waived().collect::<Vec<_>>(), "accepted": unaccepted.is_none(), "fault": fault,
    });
    terminal.result(&result, |out| {
        out.labelled(STRONG, "fingerprint:", policy.fingerprint());
        for (name, value) in policy.settings() {
            if policy.has_history() || name != "generation" {
                out.labelled(STRONG, &format!("{name}:"), value.unwrap_or("none".into()));
            }
        }
        heads.iter().for_each(|head| out.labelled(STRONG, "head:", head));
        policy.waived().for_each(|hash| out.labelled(STRONG, "waived:", hash));
        out.line("");
        print_keys(out, &policy);
        unaccepted.iter().for_each(|offered| accept::print_differences(out, offered));
    });
    let accept = Step::AcceptPolicy { fingerprint: policy.fingerprint() };
    if unaccepted.as_ref().is_some_and(|it| it.is_older) {
        terminal.warn(
            "this machine refuses that policy, as it has trusted a newer one. Pull the vault, or \
             restore config/trust.yaml",
        );
    } else if unaccepted.is_some() {
        terminal.warn(
            "this machine refuses that policy, as no signed change leads to it. If the reviewers \
             did not make it, restore config/trust.yaml. Only if they confirm its fingerprint:",
        );
        terminal.suggest(&accept);
    } else if let Some(Failure { message, code, hint }) = fault {
        terminal.warn(format_args!("{message} [{code}]; {hint}"));
    } else if User::current().is_ok_and(|it| vault.connections(&it).iter().any(|it| !it.pin_holds))
    {
        terminal.warn("a connected client is not pinned to this policy. If you know each key:");
        terminal.suggest(&accept);
    }
    Ok(Outcome::Success)
}

fn describe_key(key: &TrustedKey) -> serde_json::Value {
    json!({
        "reviewer_id": key.reviewer_id, "key_id": key.key_id, "retired_at": key.retired_at,
        "retired": key.is_retired_by_change(), "stolen": key.is_stolen(),
        "key_fingerprint": key.public_key.fingerprint(), "ssh_public_key": key.public_key.to_openssh(),
    })
}

pub(super) fn print_keys(to: Stream, policy: &Policy) {
    if policy.keys().is_empty() {
        return to.line("No reviewer is trusted, so nothing is served.");
    }
    let rows = policy.keys().iter().map(|key| {
        let device = if matches!(key.public_key.form(), KeyForm::Hardware { .. }) {
            " (hardware)"
        } else {
            ""
        };
        let retired = match key.retired_at {
            _ if key.is_stolen() => "as stolen".into(),
            _ if key.is_retired_by_change() => "yes".into(),
            at => at.map(|at| at.to_string()).unwrap_or_default(),
        };
        [
            key.reviewer_id.clone(),
            key.key_id.clone(),
            key.public_key.fingerprint() + device,
            retired,
        ]
    });
    render::table(to, ["REVIEWER", "KEY", "FINGERPRINT", "RETIRED"], rows);
}

fn entry(
    terminal: &Terminal,
    file: &Utf8Path,
    reviewer: Option<String>,
    key_id: Option<String>,
) -> Result {
    let entry = PolicyEntry::from(ziggurat::policy::read_key(
        file,
        reviewer.as_deref(),
        key_id.as_deref(),
    )?);
    terminal.result(&entry, |out| entry.to_yaml().lines().for_each(|line| out.line(line)));
    Ok(Outcome::Success)
}

fn forget(context: &Context, ForgetArgs { key: key_id, page, receipt }: ForgetArgs) -> Result {
    let vault = &context.vault;
    let done = if let Some(key_id) = &key_id {
        format!("{} by {key_id}", render::count(vault.forget_decisions_of(key_id)?, "decision"))
    } else if let Some(page) = page {
        let page = vault.parse_path(&page)?;
        format!("{} of {page}", render::count(vault.forget_newer_text(&page)?, "newer text"))
    } else if !receipt.is_empty() {
        render::count(vault.forget_receipts(&receipt)?, "receipt")
    } else {
        vault.forget_decisions().map(|()| "every decision in this vault".into())?
    };
    context.terminal.result(&json!({"forgotten": true, "key_id": key_id}), |out| {
        out.line(format_args!("Forgot {done}."))
    });
    context.terminal.note("receipts that are still in the vault apply as before");
    Ok(Outcome::Success)
}
