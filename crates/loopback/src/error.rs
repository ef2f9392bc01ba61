use std::io;

/// Why an exchange failed. No variant holds text from the server.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The URL is not plain `http` on loopback.
    #[error("the endpoint {0}")]
    InvalidEndpoint(&'static str),
    /// An option of the request cannot be sent.
    #[error("{0}")]
    InvalidOptions(&'static str),
    /// The request is over [`MAX_BODY_BYTES`](crate::MAX_BODY_BYTES).
    #[error("the request to the model is over 1 MiB")]
    RequestLimit,
    /// The connection failed, or the server did not speak HTTP.
    #[error("the connection to the model server failed: {0}")]
    Transport(io::ErrorKind),
    /// The whole answer had not arrived by the deadline.
    #[error("the model server did not answer in time")]
    Timeout,
    /// The server answered with a 3xx status.
    #[error("the model server answered with a redirect, which is never followed")]
    Redirect,
    /// The server reported an error, with this status.
    #[error("the model server reported an error (HTTP {0})")]
    Http(u16),
    /// The server said that the input is too long for the model.
    #[error("the request does not fit the model's context")]
    ContextOverflow,
    /// The server cut the prompt to fit, and the model read only this many tokens of it.
    #[error("the model server cut the request to {0} tokens, so the model did not see most of it")]
    PromptCut(usize),
    /// The answer is longer than this many bytes.
    #[error("the model server's answer is over {0} bytes")]
    ResponseLimit(usize),
    /// The answer does not have the shape of the API.
    #[error("the model server's answer {0}")]
    MalformedEnvelope(&'static str),
    /// The model declined, or a filter stopped it.
    #[error("the model refused to answer")]
    Refusal,
    /// The answer was cut at the token limit.
    #[error("the model's answer was cut off at the token limit")]
    Truncation,
    /// The model gave its reasoning, and no answer.
    #[error("the model gave its reasoning, but no answer after it")]
    ReasoningOnly,
    /// The model asked to call a tool, though it was offered none.
    #[error("the model asked to call a tool")]
    ToolCalls,
}

impl Error {
    /// A stable name for the failure, for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::InvalidEndpoint(_) => "invalid_endpoint",
            Self::InvalidOptions(_) => "invalid_options",
            Self::RequestLimit => "request_limit",
            Self::Transport(_) => "transport_error",
            Self::Timeout => "timeout",
            Self::Redirect => "redirect",
            Self::Http(_) => "http_error",
            Self::ContextOverflow | Self::PromptCut(_) => "context_overflow",
            Self::ResponseLimit(_) => "response_limit",
            Self::MalformedEnvelope(_) => "malformed_envelope",
            Self::Refusal => "refusal",
            Self::Truncation => "truncation",
            Self::ReasoningOnly => "reasoning_only",
            Self::ToolCalls => "tool_calls",
        }
    }
}
