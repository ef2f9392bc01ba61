use camino::Utf8PathBuf;
use ziggurat_canon::Sha256;
use ziggurat_cmdline::{Advice, Diagnostic, Setting, Step};
use ziggurat_loader::Fault;
use ziggurat_vault::FileError;

use crate::{Client, hook::EVENT_LIMIT};

/// Why a client's settings or event could not be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Error {
    #[error("{file} was not changed, because {problem}")]
    Unusable { file: Utf8PathBuf, problem: String },
    #[error("{0} changed while it was being edited, so no file was changed")]
    ChangedMeanwhile(Utf8PathBuf),
    #[error("{cause}, and {changed} was already changed and could not be put back")]
    HalfDone { cause: FileError, changed: Utf8PathBuf },
    #[error(transparent)]
    File(#[from] FileError),
    #[error("Ziggurat has no hook for {}", .0.title())]
    NoHooks(Client),
    #[error("the hook's input is not a JSON object")]
    MalformedEvent,
    #[error("the hook's input is over {EVENT_LIMIT}")]
    EventTooLarge,
    #[error("the hook was run for an event that it does not handle in {}", .0.title())]
    UnknownEvent(Client),
    #[error("this user has no home folder")]
    NoHome,
    #[error("{} is pinned to another trust policy", client.title())]
    OtherPin { client: Client, in_force: Sha256 },
    #[error("{} is connected to another vault, {root}", client.title())]
    OtherVault { client: Client, root: Utf8PathBuf },
    #[error("your other clients are connected to {theirs}, not {this}")]
    OthersElsewhere { theirs: Utf8PathBuf, this: Utf8PathBuf },
    #[error("your clients are connected to several vaults: {0}")]
    SeveralVaults(String),
    #[error("your clients are connected to {0}, which holds no vault any more")]
    LostVault(Utf8PathBuf),
    #[error(transparent)]
    Vault(#[from] Fault),
}

impl Error {
    /// What is wrong, for a job that did not try to change the file.
    pub(crate) fn cause(&self) -> String {
        match self {
            Self::Unusable { file, problem } => format!("{file}: {problem}"),
            other => other.to_string(),
        }
    }
}

impl Diagnostic for Error {
    fn advice(&self) -> Advice {
        let name_one = |code| Advice::new(code, "name the one that you mean").retry(Setting::Root);
        let check_entry = "check the hook's entry in the client's settings, or install it again";
        match self {
            Self::NoHome => Advice::new("client.no-home", "set HOME"),
            Self::OtherPin { in_force, .. } => {
                let hint = "installing never changes a pin; check the policy's keys, and accept it";
                Advice::new("trust.pin-mismatch", hint)
                    .then(Step::AcceptPolicy { fingerprint: *in_force })
            }
            Self::OtherVault { client, .. } => {
                let hint =
                    "run this in that vault or, to change vaults, disconnect the client first";
                Advice::new("client.other-vault", hint)
                    .then(Step::Disconnect { client: client.as_str() })
            }
            Self::OthersElsewhere { .. } => name_one("client.other-vault"),
            Self::SeveralVaults(_) => name_one("vault.ambiguous"),
            Self::LostVault(_) => Advice::new(
                "vault.not-found",
                "put the vault back, or go to where it is now and connect each client again",
            ),
            Self::Vault(fault) => fault.advice(),
            Self::Unusable { .. } => Advice::new(
                "client.config-invalid",
                "fix that file and try again, or add the settings by hand",
            ),
            Self::ChangedMeanwhile(_) => {
                Advice::new("client.config-changed", "close the client, and try again")
            }
            Self::HalfDone { .. } => Advice::new(
                "client.half-done",
                "remove the cause, and run the same command again to finish",
            ),
            Self::File(error) => {
                Advice::new(error.code(), format!("no file was changed; {}", error.advice().hint))
            }
            Self::NoHooks(Client::Vscode) => Advice::new(
                "client.no-hooks",
                "connect it without hooks, and connect copilot with them: VS Code runs those too",
            ),
            Self::NoHooks(_) => Advice::new(
                "client.no-hooks",
                "connect it without hooks; its agent can still search",
            ),
            Self::EventTooLarge => Advice::new(
                "hook.too-large",
                "put long text in a file, and name the file in the prompt",
            ),
            Self::MalformedEvent => Advice::new("hook.malformed-event", check_entry),
            Self::UnknownEvent(_) => Advice::new("hook.unknown-event", check_entry),
        }
    }
}
