//! One POST of JSON, bounded in time and size.

use std::io::{ErrorKind, Read};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::Response;
use ureq::{Agent, Body};

use crate::{Error, LoopbackUrl, MAX_BODY_BYTES};

const PAYLOAD_TOO_LARGE: u16 = 413;

/// Longer timeouts are shortened to this, so that computing the deadline cannot overflow.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// How llama-server, Ollama, LM Studio and OpenAI say that an input is too long.
const OVERFLOW_SIGNS: [&str; 6] = [
    "context window",
    "exceed_context_size",
    "context size",
    "context length",
    "context_length_exceeded",
    "too large to process",
];

pub(crate) fn encode(request: &Value) -> Result<String, Error> {
    let body = request.to_string();
    if body.len() > MAX_BODY_BYTES { Err(Error::RequestLimit) } else { Ok(body) }
}

pub(crate) fn post<T: DeserializeOwned>(
    endpoint: &LoopbackUrl,
    request: &Value,
    response_limit: usize,
    timeout: Duration,
) -> Result<T, Error> {
    if timeout.is_zero() {
        return Err(Error::InvalidOptions("the timeout must be more than zero"));
    }
    let deadline = Instant::now() + timeout.min(LONGEST_TIMEOUT);
    let response = send(endpoint, &encode(request)?, deadline)?;
    let status = response.status();
    if status.is_redirection() {
        return Err(Error::Redirect);
    }
    let answer = read(response.into_body(), response_limit);
    if !status.is_success() {
        return Err(reported(status.as_u16(), &answer.unwrap_or_default()));
    }
    let answer = answer?;
    serde_json::from_slice(&answer).map_err(|_| match serde_json::from_slice::<Value>(&answer) {
        // LM Studio reports some errors with status 200.
        Ok(json) if !json["error"].is_null() => reported(status.as_u16(), &answer),
        Ok(_) => Error::MalformedEnvelope("does not have the shape of the OpenAI API"),
        Err(_) => Error::MalformedEnvelope("is not JSON"),
    })
}

fn send(endpoint: &LoopbackUrl, body: &str, deadline: Instant) -> Result<Response<Body>, Error> {
    for url in endpoint.literal_urls() {
        let agent: Agent = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(deadline.saturating_duration_since(Instant::now())))
            .build()
            .into();
        match agent.post(url).content_type("application/json").send(body).map_err(failure) {
            // A machine without IPv6 has no `::1` to try.
            Err(Error::Transport(ErrorKind::ConnectionRefused | ErrorKind::AddrNotAvailable)) => {}
            outcome => return outcome,
        }
    }
    Err(Error::Transport(ErrorKind::ConnectionRefused))
}

fn read(body: Body, limit: usize) -> Result<Vec<u8>, Error> {
    if body.content_length().is_some_and(|length| length > limit as u64) {
        return Err(Error::ResponseLimit(limit));
    }
    let mut answer = Vec::new();
    let mut reader = body.into_reader().take(limit as u64 + 1);
    reader.read_to_end(&mut answer).map_err(|error| failure(error.into()))?;
    if answer.len() > limit { Err(Error::ResponseLimit(limit)) } else { Ok(answer) }
}

fn reported(status: u16, answer: &[u8]) -> Error {
    let text = String::from_utf8_lossy(answer).to_lowercase();
    if status == PAYLOAD_TOO_LARGE || OVERFLOW_SIGNS.iter().any(|sign| text.contains(sign)) {
        Error::ContextOverflow
    } else {
        Error::Http(status)
    }
}

fn failure(error: ureq::Error) -> Error {
    match error {
        ureq::Error::Timeout(_) => Error::Timeout,
        ureq::Error::Io(error) if error.kind() == ErrorKind::TimedOut => Error::Timeout,
        ureq::Error::Io(error) => Error::Transport(error.kind()),
        ureq::Error::ConnectionFailed => Error::Transport(ErrorKind::ConnectionRefused),
        _ => Error::Transport(ErrorKind::InvalidData),
    }
}
