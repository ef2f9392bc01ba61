use ziggurat_canon::Diagnostic;
use ziggurat_loopback::Error as Transport;
use ziggurat_silver::{DraftError, StageError};
use ziggurat_vault::ConfigError;

use crate::Omitted;

/// Why nothing was staged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Error {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Search(#[from] ziggurat_index::Error),
    #[error("there is no record to show the model{}", describe(.0))]
    NoEvidence(Vec<Omitted>),
    #[error("config/adapters.yaml has no `model_endpoint`")]
    NoEndpoint,
    #[error(transparent)]
    Transport(#[from] Transport),
    #[error(transparent)]
    Stage(#[from] StageError),
}

impl From<DraftError> for Error {
    fn from(error: DraftError) -> Self {
        Self::Stage(error.into())
    }
}

fn describe(omitted: &[Omitted]) -> String {
    let Some(Omitted { source_path, reason }) = omitted.first() else { return String::new() };
    match omitted.len() - 1 {
        0 => format!("; {source_path} was left out ({reason})"),
        more => format!("; {source_path} was left out ({reason}), and {more} more"),
    }
}

impl Diagnostic for Error {
    fn code(&self) -> &'static str {
        match self {
            Self::Config(error) => error.code(),
            Self::Search(error) => error.code(),
            Self::NoEvidence(_) => "no-evidence",
            Self::NoEndpoint => "invalid_endpoint",
            Self::Transport(error) => error.code(),
            Self::Stage(error) => error.code(),
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Config(error) => return error.hint(),
            Self::Search(error) => return error.hint(),
            Self::Stage(error) => return error.hint(),
            Self::NoEvidence(_) => {
                "name records of up to 32 KiB with --source; without it, only matching records \
                 captured with `--pii false` and a --sensitivity are sent"
            }
            Self::NoEndpoint
            | Self::Transport(Transport::InvalidEndpoint(_) | Transport::Redirect) => {
                "set `model_endpoint` in config/adapters.yaml to a URL such as \
                 http://127.0.0.1:8080/v1/chat/completions, or give the answer with --draft"
            }
            Self::Transport(Transport::Timeout) => "allow more seconds with --timeout",
            Self::Transport(Transport::Truncation) => "allow a longer answer with --max-tokens",
            Self::Transport(Transport::ContextOverflow | Transport::RequestLimit) => {
                "send fewer records with --source, lower --max-tokens, or give the server more \
                 context (llama-server --ctx-size)"
            }
            Self::Transport(Transport::Transport(_)) => {
                "start the model server, or correct `model_endpoint`"
            }
            Self::Transport(Transport::InvalidOptions(_)) => "see `ziggurat refine --help`",
            Self::Transport(_) => {
                "nothing was stored; check the server's log and `model_name`, then try again"
            }
        }
        .into()
    }
}
