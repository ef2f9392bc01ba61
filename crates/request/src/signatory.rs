//! Which key will sign, and where the person's own tool finds it.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{Clock, Timestamp};
use ziggurat_cmdline::{CommandLine, Setting, Shell, Step};
use ziggurat_receipt::{KeyForm, Policy, TrustedKey};
use ziggurat_state::Site;
use ziggurat_vault::{host, local_keys};

use crate::{RequestError, Requester, line::SigningTool};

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

/// The holder of one key of the policy. Every line is written for one.
#[derive(Clone, Debug)]
pub struct Signatory {
    /// Their key.
    pub key: TrustedKey,
    pub(crate) advice: Option<String>,
    pub(crate) tool: SigningTool,
    pub(crate) commands: CommandLine,
    pub(crate) site: Site,
    pub(crate) clock: Clock,
}

impl Requester {
    /// Finds the key that `signing` means.
    ///
    /// # Errors
    ///
    /// Fails unless one key of the policy fits, or if its file lies inside the vault.
    pub fn signatory(&self, signing: &Signing, policy: &Policy) -> Result<Signatory, RequestError> {
        self.signatory_preferring(signing, policy, &|_| true)
    }

    /// Among a reviewer's keys, takes the one that `is_preferred`, or else the one on this machine.
    pub(crate) fn signatory_preferring(
        &self,
        signing: &Signing,
        policy: &Policy,
        is_preferred: &dyn Fn(&TrustedKey) -> bool,
    ) -> Result<Signatory, RequestError> {
        let is_file = |typed: &&String| {
            policy.keys().iter().all(|key| key.key_id != **typed) && Utf8Path::new(typed).is_file()
        };
        let typed_file = signing.key.as_ref().filter(is_file);
        let key_id = signing.key.as_ref().filter(|_| typed_file.is_none());
        let file = typed_file.map(Utf8Path::new).or(signing.key_file.as_deref());
        let file = file.map(host::resolve).transpose()?;
        file.iter().try_for_each(|file| self.require_outside(file))?;

        let public = file.as_deref().and_then(local_keys::public_half);
        let fits = |key: &TrustedKey| {
            key_id.is_none_or(|id| key.key_id == *id)
                && public.as_ref().is_none_or(|it| it.bytes() == key.public_key.bytes())
        };
        let among = |also: &dyn Fn(&TrustedKey) -> bool| {
            choose_key(policy, &signing.reviewer, |key| fits(key) && also(key), self.clock.now())
        };
        let is_here = |key: &TrustedKey| {
            local_keys::in_ssh_folder().iter().any(|(_, it)| *it == key.public_key)
        };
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
                match local_keys::in_ssh_folder().into_iter().find(|(_, it)| *it == key.public_key)
                {
                    Some((file, _)) => SigningTool::SshKeygen(file),
                    None => {
                        let asks = "no file in ~/.ssh has this key, so the line asks your SSH agent; \
                                if no agent holds the key, name its file";
                        advice = Some(
                            CommandLine::default().hint(asks, Some(&Step::Retry(Setting::KeyFile))),
                        );
                        agent()
                    }
                }
            }
        };
        Ok(Signatory {
            key,
            advice,
            tool,
            commands: self.commands_for(signing),
            site: self.site.clone(),
            clock: self.clock.clone(),
        })
    }

    fn require_outside(&self, key_file: &Utf8Path) -> Result<(), RequestError> {
        match key_file.starts_with(self.site.vault().path()) {
            false => Ok(()),
            true if key_file.exists() => Err(RequestError::KeyInVault),
            true => Err(RequestError::NoKeyFile(key_file.into())),
        }
    }

    /// The line's build must use the same folders and pins, even if they were set for this job alone.
    fn commands_for(&self, signing: &Signing) -> CommandLine {
        let mut commands = CommandLine::new(signing.shell)
            .in_vault(self.site.vault().path())
            .with_pins(self.site.pins())
            .with_floors(self.site.floors());
        if let Some(program) = &signing.program {
            commands = commands.with_program(program);
        }
        self.variables
            .iter()
            .fold(commands, |it, (name, folder)| it.with_variable(name, folder.as_str()))
    }
}

impl Signatory {
    /// Checks that their signature could admit new text.
    ///
    /// # Errors
    ///
    /// Fails if the vault has no history, or needs a hardware key and theirs is none.
    pub fn require_can_admit(&self, policy: &Policy) -> Result<(), RequestError> {
        require_history(policy).and_then(|()| self.require_presence(policy))
    }

    pub(crate) fn require_presence(&self, policy: &Policy) -> Result<(), RequestError> {
        let is_hardware = matches!(self.key.public_key.form(), KeyForm::Hardware { .. });
        (is_hardware || !policy.require_user_presence())
            .then_some(())
            .ok_or(RequestError::NeedsHardwareKey)
    }
}

pub(crate) fn require_history(policy: &Policy) -> Result<(), RequestError> {
    policy.has_history().then_some(()).ok_or(RequestError::NeedsHistory)
}

/// The reviewer's one key that is in use and that `fits`.
fn choose_key<'p>(
    policy: &'p Policy,
    reviewer_id: &str,
    fits: impl Fn(&TrustedKey) -> bool,
    now: Timestamp,
) -> Result<&'p TrustedKey, RequestError> {
    let usable =
        |key: &&TrustedKey| key.reviewer_id == reviewer_id && !key.is_retired(now) && fits(key);
    match policy.keys().iter().filter(usable).collect::<Vec<_>>()[..] {
        [] => Err(RequestError::NoKey),
        [only] => Ok(only),
        ref several => {
            Err(RequestError::SeveralKeys(several.iter().map(|key| key.key_id.clone()).collect()))
        }
    }
}
