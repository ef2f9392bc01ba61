//! Which key will sign, and where the person's own tool finds it.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{Setting, Shell, Step};
use ziggurat_cmdline::CommandLine;
use ziggurat_gold::VaultSnapshot;
use ziggurat_receipt::{KeyForm, Policy, PolicyChange, TrustedKey};
use ziggurat_request::{Decisions, Request, SigningTool, choose_key};

use crate::{Error, Result, Vault, files, keys};

/// Who will sign, and how their line is written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signing {
    /// The reviewer's ID in the policy.
    pub reviewer: String,
    /// The key's ID in the policy, or its file, for a reviewer who has several.
    pub key: Option<String>,
    /// The private key. Without it, the line uses the key's file in `~/.ssh`, or else the SSH
    /// agent. A `.pub` file also means the agent.
    pub key_file: Option<Utf8PathBuf>,
    /// The shell that will run the line.
    pub shell: Shell,
    /// The `ziggurat` program for the line to run, if not the one on the path.
    pub program: Option<Utf8PathBuf>,
}

impl Signing {
    /// For this reviewer's only key, in this system's usual shell.
    pub fn by(reviewer: impl Into<String>) -> Self {
        let reviewer = reviewer.into();
        Self { reviewer, key: None, key_file: None, shell: Shell::NATIVE, program: None }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Signer {
    pub(crate) key: TrustedKey,
    /// What to tell the person in case their tool cannot find the key.
    pub(crate) advice: Option<String>,
    tool: SigningTool,
    commands: CommandLine,
}

impl Signer {
    pub(crate) fn choose(vault: &Vault, signing: &Signing, policy: &Policy) -> Result<Self> {
        Self::choose_preferring(vault, signing, policy, &|_| true)
    }

    /// Among a reviewer's keys, takes the one that `is_preferred`, or else the one on this machine.
    pub(crate) fn choose_preferring(
        vault: &Vault,
        signing: &Signing,
        policy: &Policy,
        is_preferred: &dyn Fn(&TrustedKey) -> bool,
    ) -> Result<Self> {
        let is_file = |typed: &&String| {
            policy.keys().iter().all(|key| key.key_id != **typed) && Utf8Path::new(typed).is_file()
        };
        let typed_file = signing.key.as_ref().filter(is_file);
        let key_id = signing.key.as_ref().filter(|_| typed_file.is_none());
        let file = typed_file.map(Utf8Path::new).or(signing.key_file.as_deref());
        let file = file.map(files::resolve).transpose()?;
        file.iter().try_for_each(|file| require_outside(vault, file))?;

        let public = file.as_deref().and_then(keys::public_half);
        let fits = |key: &TrustedKey| {
            key_id.is_none_or(|id| key.key_id == *id)
                && public.as_ref().is_none_or(|it| it.bytes() == key.public_key.bytes())
        };
        let among = |also: &dyn Fn(&TrustedKey) -> bool| {
            choose_key(policy, &signing.reviewer, |key| fits(key) && also(key), vault.now())
        };
        let is_here =
            |key: &TrustedKey| keys::in_ssh_folder().iter().any(|(_, it)| *it == key.public_key);
        let key = (among(is_preferred))
            .or_else(|_| among(&|key| is_preferred(key) && is_here(key)))
            .or_else(|_| among(&|_| true))?
            .clone();
        let mut advice = file.as_ref().filter(|file| !file.exists()).map(|file| {
            format!("there is no file at {file}, so the line will fail until the key is there")
        });
        let agent = || SigningTool::SshAgent(key.public_key.to_openssh() + "\n");
        let tool = match (public.as_ref().unwrap_or(&key.public_key).form(), file) {
            (KeyForm::Pem, file) => SigningTool::Openssl(file),
            (_, Some(file)) if file.extension() == Some("pub") => agent(),
            (_, Some(file)) => SigningTool::SshKeygen(file),
            (_, None) => {
                match keys::in_ssh_folder().into_iter().find(|(_, it)| *it == key.public_key) {
                    Some((file, _)) => SigningTool::SshKeygen(file),
                    None => {
                        let asks = "no file in ~/.ssh has this key, so the line asks your SSH agent; \
                                if no agent holds the key, name its file";
                        advice = Some(CommandLine::default().hint(asks, Some(&KEY_FILE)));
                        agent()
                    }
                }
            }
        };
        Ok(Self { key, advice, tool, commands: commands_for(vault, signing) })
    }

    /// Saves the receipt with these decisions, and writes the line that signs it.
    pub(crate) fn request(&self, vault: &Vault, decisions: &Decisions) -> Result<Request> {
        Ok(decisions.save(&self.tool, &self.commands, vault.now())?)
    }

    pub(crate) fn request_change(
        &self,
        vault: &Vault,
        snapshot: &VaultSnapshot,
        change: &PolicyChange,
    ) -> Result<Request> {
        Ok(Request::for_change(
            snapshot,
            change,
            &self.key,
            &self.tool,
            &self.commands,
            vault.now(),
        )?)
    }
}

const KEY_FILE: Step = Step::Retry(Setting::KeyFile);

fn require_outside(vault: &Vault, key_file: &Utf8Path) -> Result<()> {
    if !key_file.starts_with(vault.path()) {
        Ok(())
    } else if key_file.exists() {
        let message = "the key lies inside the vault, where any agent with file tools can read it";
        let hint = "make a new key elsewhere, and retire this one";
        Err(Error::new("request.key-in-vault", message, hint))
    } else {
        let message = format!("there is no key file at {key_file}");
        Err(Error::new("file.missing", message, "check the path").with_step(KEY_FILE))
    }
}

/// The line's build must use the same folders and pins, even if they were set for this job alone.
fn commands_for(vault: &Vault, signing: &Signing) -> CommandLine {
    let mut commands = CommandLine::new(signing.shell)
        .in_vault(vault.path())
        .with_pins(vault.pins())
        .with_floors(vault.floors());
    if let Some(program) = &signing.program {
        commands = commands.with_program(program);
    }
    let chosen = vault.folders().chosen();
    chosen.fold(commands, |commands, (name, folder)| commands.with_variable(name, folder.as_str()))
}
