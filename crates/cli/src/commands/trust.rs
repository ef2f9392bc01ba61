use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;
use ziggurat::policy::{self, KeyForm, Policy, PolicyEntry, TrustedKey};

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
    /// Print the entry for a public key, to append to config/trust.yaml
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
    Forget {
        /// Forget only the decisions of the key with this ID
        #[arg(long, value_name = "K")]
        key: Option<String>,
    },
}

pub(crate) fn run(global: &Global, terminal: &Terminal, command: Command) -> Result {
    match command {
        Command::Show => show(&Context::find(global, terminal)?),
        Command::Entry { file, reviewer, key } => entry(terminal, &file, reviewer, key),
        Command::Forget { key } => forget(&Context::find(global, terminal)?, key),
    }
}

fn show(context: &Context) -> Result {
    let policy = context.vault.policy()?;
    let fault = context.vault.load_decisions().err().map(Failure::from);
    let line_to_add = policy::missing_vault_id(&policy);
    let describe = |key: &TrustedKey| {
        json!({
            "reviewer_id": key.reviewer_id, "key_id": key.key_id, "retired_at": key.retired_at,
            "key_fingerprint": key.public_key.fingerprint(), "ssh_public_key": key.public_key.to_openssh(),
        })
    };
    let result = json!({
        "fingerprint": policy.fingerprint(), "vault_id": policy.vault_id(), "threshold": policy.threshold(),
        "max_verification_age_days": policy.max_verification_age_days(),
        "min_receipt_version": policy.min_receipt_version(), "require_user_presence": policy.require_user_presence(),
        "reviewers": policy.keys().iter().map(describe).collect::<Vec<_>>(),
        "line_to_add": line_to_add, "fault": fault,
    });
    context.terminal.result(&result, |out| {
        for setting in ["fingerprint", "vault_id", "threshold", "max_verification_age_days", "min_receipt_version", "require_user_presence"] {
            out.labelled(STRONG, &format!("{setting}:"), result[setting].to_string().trim_matches('"').replace("null", "none"));
        }
        out.line("");
        print_keys(out, &policy);
        if let Some(line) = &line_to_add {
            out.line("");
            out.line("Without a vault_id, this vault has no v2 receipts, no revocations and no memory of");
            out.line("replaced pages. Add this line below `trust:` in config/trust.yaml, then build:");
            out.line(line);
        }
    });
    fault.iter().for_each(|it| {
        context.terminal.warn(format_args!("{} [{}]; {}", it.message, it.code, it.hint))
    });
    Ok(Outcome::Success)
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
        let retired = key.retired_at.map(|at| at.to_string()).unwrap_or_default();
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
    let entry = PolicyEntry::read(file, reviewer.as_deref(), key_id.as_deref())?;
    terminal.result(&entry, |out| entry.to_yaml().lines().for_each(|line| out.line(line)));
    Ok(Outcome::Success)
}

fn forget(context: &Context, key_id: Option<String>) -> Result {
    let done = match &key_id {
        None => context.vault.forget_decisions().map(|()| "every decision in this vault".into())?,
        Some(key_id) => {
            let forgotten = context.vault.forget_decisions_of(key_id)?;
            format!("{} by {key_id}", render::count(forgotten, "decision"))
        }
    };
    context.terminal.result(&json!({"forgotten": true, "key_id": key_id}), |out| {
        out.line(format_args!("Forgot {done}."))
    });
    context.terminal.note("receipts that are still in the vault apply as before");
    Ok(Outcome::Success)
}
