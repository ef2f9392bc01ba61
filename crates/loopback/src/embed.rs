use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use crate::{Error, LoopbackUrl, MAX_BODY_BYTES, exchange};

/// Room for 8,192 dimensions, each printed in full on an indented line.
const BYTES_PER_VECTOR: usize = 256 << 10;
const MAX_RESPONSE_BYTES: usize = 64 << 20;

/// Returns one vector for each text, in the order of `texts`: finite, and all of one length.
///
/// `timeout` bounds the whole exchange. With no texts, nothing is sent.
///
/// # Errors
///
/// [`Error::ContextOverflow`] means that a text or the batch is too long, so smaller ones may
/// succeed. Otherwise the server was unreachable, too slow, or gave no valid vectors.
pub fn embed(
    endpoint: &LoopbackUrl,
    model: &str,
    texts: &[&str],
    timeout: Duration,
) -> Result<Vec<Vec<f32>>, Error> {
    if model.trim().is_empty() {
        return Err(Error::InvalidOptions("the model's name is empty"));
    }
    if texts.is_empty() {
        return Ok(Vec::new());
    }
    let request = json!({"model": model, "input": texts, "encoding_format": "float"});
    let limit = BYTES_PER_VECTOR.saturating_mul(texts.len());
    let limit = limit.clamp(MAX_BODY_BYTES, MAX_RESPONSE_BYTES);
    let answer: Answer = exchange::post(endpoint, &request, limit, timeout)?;
    answer.into_vectors(texts.len()).map_err(Error::MalformedEnvelope)
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    index: Option<usize>,
    embedding: Vec<f32>,
}

impl Answer {
    fn into_vectors(self, count: usize) -> Result<Vec<Vec<f32>>, &'static str> {
        if self.data.len() != count {
            return Err("does not have one vector for each text");
        }
        let dimensions = self.data.first().map_or(0, |item| item.embedding.len());
        let mut vectors = vec![Vec::new(); count];
        for (place, Item { index, embedding }) in self.data.into_iter().enumerate() {
            if embedding.is_empty() || embedding.len() != dimensions {
                return Err("has empty vectors, or vectors of different lengths");
            }
            if !embedding.iter().all(|value| value.is_finite()) {
                return Err("has a vector that is not finite");
            }
            match vectors.get_mut(index.unwrap_or(place)) {
                Some(slot) if slot.is_empty() => *slot = embedding,
                _ => return Err("has an index that is repeated or out of range"),
            }
        }
        Ok(vectors)
    }
}
