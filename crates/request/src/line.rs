//! The one line that signs a receipt, moves it into the vault, builds and syncs.

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use uuid::Uuid;
use ziggurat_canon::{Timestamp, json, slug};
use ziggurat_cmdline::{CommandLine, KEY_FILE_VARIABLE, Step};
use ziggurat_state::{Link, StateError};
use ziggurat_vault::layout;

use crate::{
    RequestError, Signatory, changes::FileChanges, delivery::Delivery,
    preconditions::Preconditions, shell::Writer,
};

/// The person's own program, and where it finds their key. Ziggurat runs neither.
#[derive(Clone, Debug)]
pub(crate) enum SigningTool {
    /// `ssh-keygen`, with this private key file and no SSH agent.
    SshKeygen(Utf8PathBuf),
    /// `ssh-keygen`, with the SSH agent that holds the private half of this public key.
    SshAgent(String),
    /// `openssl`, with this key file, or else the one that `ZIGGURAT_KEY_FILE` names.
    Openssl(Option<Utf8PathBuf>),
}

/// A receipt that waits in the state folder, and the line with which a person signs it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SigningRequest {
    /// The unsigned receipt.
    pub file: Utf8PathBuf,
    /// The line. If signing fails, it changes nothing. If it is stopped, it can be run again.
    pub command: String,
    /// What to tell the reviewer in case their tool cannot find the key.
    #[serde(skip)]
    pub advice: Option<String>,
}

impl SigningRequest {
    /// One line that signs this request and then the other. Its `file` is the other's.
    pub(crate) fn and_then(self, other: Self) -> Self {
        Self { command: format!("{} && {}", self.command, other.command), ..other }
    }
}

impl Signatory {
    /// Saves a receipt's exact text outside the vault, and writes the line that signs it, makes the
    /// changes and builds.
    pub(crate) fn save(
        &self,
        text: &str,
        decided_at: Timestamp,
        changes: &FileChanges,
    ) -> Result<SigningRequest, RequestError> {
        let (site, Self { tool, commands, .. }) = (&self.site.reopen()?, self);
        let id = format!("{:.12}", Uuid::new_v4().simple().to_string());
        let name = format!("{}-{}-{id}.json", decided_at.date(), slug(&self.key.reviewer_id));
        let mut delivery = Delivery::new(site, &id, commands.shell())?;
        // A page without its receipt shows up in triage, so pages go first. A new policy is
        // refused until its receipt is there, so it goes last.
        let (config, pages): (Vec<_>, Vec<_>) = changes.files.iter().partition(|it| it.is_config());
        pages.into_iter().try_for_each(|file| delivery.add_file(file))?;
        let signature = delivery.add(layout::DECISIONS, &format!("{name}.sig"), None)?;
        let file = delivery.add(layout::DECISIONS, &name, Some(text.as_bytes()))?;
        config.into_iter().try_for_each(|file| delivery.add_file(file))?;

        let mut steps = Vec::new();
        if !matches!(tool, SigningTool::Openssl(_)) {
            // ssh-keygen would keep the signature of an earlier run, which may be half written.
            steps.push(Writer(commands.shell()).remove_files(&[&signature]));
        }
        steps.push(sign(&file, tool, &delivery, commands)?);
        if let Some(needed) = Preconditions::of(changes, site.vault().path(), &name) {
            // After the signature, as the vault can change while the passphrase is typed.
            let list = delivery.keep("seen.json", &json::pretty(&needed))?.into_string();
            steps.push(commands.render(&Step::RequireUnchanged { list }));
        }
        let removed: Vec<_> = changes.removals.iter().map(|file| file.path.as_path()).collect();
        steps.extend(delivery.steps(&removed, Some(decided_at))?);
        steps.extend([commands.render(&Step::Build), delivery.last_step()]);
        if Link::load(site)?.is_some() {
            steps.push(
                commands.render(&Step::SyncSigned { reviewer: self.key.reviewer_id.clone() }),
            );
        }
        Ok(SigningRequest { file, command: steps.join(" && "), advice: self.advice.clone() })
    }
}

fn sign(
    receipt: &Utf8Path,
    tool: &SigningTool,
    delivery: &Delivery<'_>,
    commands: &CommandLine,
) -> Result<String, StateError> {
    let shell = Writer(commands.shell());
    Ok(match tool {
        SigningTool::SshKeygen(key) => shell.sign_with_file(key, receipt),
        SigningTool::SshAgent(key) => {
            shell.sign_with_agent(&delivery.keep("key.pub", key)?, receipt)
        }
        SigningTool::Openssl(Some(key)) => shell.sign_with_openssl(&shell.quote(key), receipt),
        SigningTool::Openssl(None) => {
            let key = commands.required_variable(KEY_FILE_VARIABLE, "set it to your private key");
            shell.sign_with_openssl(&key, receipt)
        }
    })
}
