use ziggurat_canon::{BronzePath, PagePath};
use ziggurat_cmdline::{Advice, Diagnostic, Setting};
use ziggurat_loader::Fault;
use ziggurat_loopback::Error as Transport;
use ziggurat_silver::{DraftError, StageError};
use ziggurat_state::{Endpoint, Purpose};
use ziggurat_vault::ConfigError;

use crate::{Omission, Omitted};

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
    #[error("no model server is named for drafting")]
    NoEndpoint,
    #[error("config/adapters.yaml names the server {}, which this machine has not accepted", .0.url)]
    UnacceptedEndpoint(Endpoint),
    #[error(transparent)]
    Transport(#[from] Transport),
    #[error(transparent)]
    Stage(#[from] StageError),
    #[error(transparent)]
    Vault(#[from] Fault),
    #[error("{0} was revoked while the model worked")]
    SourceRevoked(BronzePath),
    #[error("{0} rests on a revoked source, so no model is shown its text")]
    TargetRestsOnRevokedSource(PagePath),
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
    fn advice(&self) -> Advice {
        match self {
            Self::Config(error) => error.advice(),
            Self::Search(error) => error.advice(),
            Self::Stage(error) => error.advice(),
            Self::Vault(error) => error.advice(),
            Self::Transport(error) => advice_on(error),
            Self::NoEvidence(omitted) => {
                let hint = match omitted.first().map(|it| it.reason) {
                    Some(Omission::SourceRevoked) => {
                        "a reviewer revoked that record, so no model is shown it; use other records"
                    }
                    _ => {
                        "only matching records that are labelled as free of personal data and not \
                         restricted are sent, unless you name records, of up to 32 KiB each"
                    }
                };
                Advice::new("no-evidence", hint).retry(Setting::Sources)
            }
            Self::NoEndpoint => name_a_server("invalid_endpoint"),
            Self::UnacceptedEndpoint(it) => Advice::new(
                "endpoint.unaccepted",
                "nothing was sent; if that server is yours, accept it",
            )
            .then(it.step_to_accept(Purpose::Drafting)),
            Self::SourceRevoked(_) => {
                Advice::new("source-revoked", "nothing was stored; ask again without that record")
            }
            Self::TargetRestsOnRevokedSource(_) => Advice::new(
                "source-revoked",
                "remove that source and its text from the page, or draft a new page",
            ),
        }
    }
}

fn advice_on(error: &Transport) -> Advice {
    let advise = |hint| Advice::new(error.code(), hint);
    match error {
        Transport::InvalidEndpoint(_) | Transport::Redirect => name_a_server(error.code()),
        Transport::Timeout => advise("raise the timeout").retry(Setting::Timeout),
        Transport::Truncation => {
            advise("raise the limit on the answer's tokens").retry(Setting::MaxTokens)
        }
        Transport::ContextOverflow | Transport::PromptCut(_) | Transport::RequestLimit => {
            advise("give the server a larger context, or name fewer records")
                .retry(Setting::Sources)
        }
        Transport::ReasoningOnly => advise(
            "nothing was stored; turn off the model's thinking in the server, or use another model",
        ),
        Transport::Transport(_) => advise("start the model server, or correct its URL"),
        Transport::InvalidOptions(_) => advise("correct that option"),
        _ => advise(
            "nothing was stored; check the server's log and the model's name, then try again",
        ),
    }
}

fn name_a_server(code: &'static str) -> Advice {
    let hint = "name a server on this machine, such as http://127.0.0.1:8080/v1/chat/completions";
    let example = Endpoint { url: "URL".into(), model: None };
    Advice::new(code, hint).then(example.step_to_accept(Purpose::Drafting))
}
