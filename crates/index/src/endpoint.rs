//! An embeddings server on this machine, which may be slow, hung, or unable to read a text.

use std::{
    error::Error as StdError,
    sync::mpsc::{self, Receiver, TryRecvError},
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use ziggurat_canon::Timestamp;
use ziggurat_loopback::{Error, LoopbackUrl};
use ziggurat_search::Embedder;

/// How long a request stays open. A server may have to load its model first.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a search waits, before it goes on by words.
const QUERY_WAIT: Duration = Duration::from_secs(2);
/// How long a slow server is left alone, so that not every search waits for it.
const REST_MILLISECONDS: i64 = 10_000;
/// A server that is only loading a model answers other requests this quickly.
const SIGN_OF_LIFE_WAIT: Duration = Duration::from_millis(300);
/// A refused text that is shorter than this is not halved again.
const MIN_PIECE_BYTES: usize = 64;

type Answer = Result<Vec<Vec<f32>>, Error>;

#[derive(Clone)]
pub(crate) struct Server {
    pub(crate) endpoint: LoopbackUrl,
    pub(crate) model: String,
}

/// Asks a server for the vectors of queries, without letting it hold up a search.
#[derive(Default)]
pub(crate) struct Queries {
    late: Mutex<Option<LateAnswer>>,
}

struct LateAnswer {
    answer: Receiver<Answer>,
    try_again_at: Timestamp,
}

impl Server {
    /// Nothing here can count the server's tokens, and a table or a list of hashes has many. So a
    /// text that the server refuses is embedded in halves, and costs no other text its vector.
    fn embed_all(&self, texts: &[&str]) -> Answer {
        match self.ask(texts) {
            Err(error) if self.blames_a_text(&error) => {
                texts.iter().map(|text| self.embed_in_pieces(text)?.ok_or(error.clone())).collect()
            }
            answer => answer,
        }
    }

    /// The sum of the vectors of the pieces that the server accepts, if it accepts any.
    fn embed_in_pieces(&self, text: &str) -> Result<Option<Vec<f32>>, Error> {
        match self.ask(&[text]) {
            Ok(mut vectors) => return Ok(vectors.pop()),
            Err(Error::ContextOverflow | Error::Http(_)) if text.len() < MIN_PIECE_BYTES => {
                return Ok(None);
            }
            Err(Error::ContextOverflow | Error::Http(_)) => {}
            Err(error) => return Err(error),
        }
        let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 2));
        let halves = [self.embed_in_pieces(first)?, self.embed_in_pieces(second)?];
        let add = |a: Vec<f32>, b: Vec<f32>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        Ok(halves.into_iter().flatten().reduce(add))
    }

    /// Servers word an overflow in many ways, so any refusal counts if a plain word is accepted.
    fn blames_a_text(&self, error: &Error) -> bool {
        matches!(error, Error::ContextOverflow | Error::Http(_)) && self.ask(&["word"]).is_ok()
    }

    fn ask(&self, texts: &[&str]) -> Answer {
        ziggurat_loopback::embed(&self.endpoint, &self.model, texts, REQUEST_TIMEOUT)
    }

    /// Asks for a model that the server does not have, which it can refuse without loading any.
    fn is_alive(&self) -> bool {
        let answer = ziggurat_loopback::embed(&self.endpoint, "none", &["word"], SIGN_OF_LIFE_WAIT);
        answer != Err(Error::Timeout)
    }
}

impl Embedder for Server {
    fn model(&self) -> &str {
        &self.model
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Box<dyn StdError + Send + Sync>> {
        Ok(self.embed_all(texts)?)
    }
}

impl Queries {
    /// Ollama stops loading its model when the client hangs up. So a request that takes too long
    /// for this search stays open on its thread, and a later search finds the model loaded.
    pub(crate) fn embed(&self, server: &Server, texts: &[&str], now: Timestamp) -> Answer {
        let is_resting = |late: &LateAnswer| {
            now < late.try_again_at && late.answer.try_recv() == Err(TryRecvError::Empty)
        };
        if self.late.lock().as_ref().is_some_and(is_resting) {
            return Err(Error::Timeout);
        }
        let (sender, answer) = mpsc::channel();
        let (server, texts) =
            (server.clone(), Vec::from_iter(texts.iter().map(|it| it.to_string())));
        let ask = move || {
            let _ =
                sender.send(server.embed_all(&Vec::from_iter(texts.iter().map(String::as_str))));
        };
        thread::Builder::new().spawn(ask).map_err(|error| Error::Transport(error.kind()))?;
        answer.recv_timeout(QUERY_WAIT).unwrap_or_else(|_| {
            let try_again_at = now.plus_milliseconds(REST_MILLISECONDS);
            *self.late.lock() = Some(LateAnswer { answer, try_again_at });
            Err(Error::Timeout)
        })
    }

    /// Waits for a late answer, unless the server hangs. `waiting` is called before the wait.
    pub(crate) fn finish(&self, server: &Server, waiting: &dyn Fn()) {
        let late = self.late.lock().take();
        if let Some(late) = late.filter(|_| server.is_alive()) {
            waiting();
            let _ = late.answer.recv_timeout(REQUEST_TIMEOUT);
        }
    }
}

/// Checks that a URL could be a model server's: plain HTTP, on loopback.
///
/// # Errors
///
/// Gives the rule that it breaks.
pub fn check_endpoint(url: &str) -> Result<(), Error> {
    url.parse::<LoopbackUrl>().map(drop)
}
