//! The model in a form that needs no parsing, and of which a text needs only a part.
//!
//! A hook is a new process for each prompt, and cannot afford to hash and parse 23 MB. Half of
//! that is the table of tokens, of which a prompt uses a few rows. So each part has a fixed place:
//!
//! 1. For each token, a scale and its steps.
//! 2. For each position, its values.
//! 3. The first norm, and the layers, as [`Layer::read`] takes them.
//! 4. The vocabulary.
//! 5. A label, which tells what files all this was made from.

use std::{borrow::Cow, ops::Range, sync::Arc};

use ziggurat_canon::Sha256;
use ziggurat_search::cache::StoredPayload;

use crate::{
    Error, ModelFiles,
    layer::{Layer, Norm},
    onnx::{Export, Row},
    shape::{LAYERS, MAX_TOKENS, VOCABULARY_SIZE, WIDTH},
    vocabulary::Vocabulary,
};

pub(crate) const FLOAT_BYTES: usize = size_of::<f32>();
const TOKEN_BYTES: usize = FLOAT_BYTES + WIDTH;
const POSITIONS_START: usize = VOCABULARY_SIZE * TOKEN_BYTES;
const NORM_START: usize = POSITIONS_START + MAX_TOKENS * WIDTH * FLOAT_BYTES;
const LAYERS_START: usize = NORM_START + Norm::BYTES;
const VOCABULARY_START: usize = LAYERS_START + LAYERS * Layer::BYTES;
const LABEL_BYTES: usize = 32;

pub(crate) struct Prepared(Arc<StoredPayload>);

/// Takes one part after another.
pub(crate) struct Cursor {
    payload: Arc<StoredPayload>,
    at: usize,
}

/// Bytes that are read when they are needed.
pub(crate) struct Part {
    payload: Arc<StoredPayload>,
    range: Range<usize>,
}

impl Prepared {
    /// The bytes of the prepared form.
    pub(crate) fn make(files: &ModelFiles, label: Sha256) -> Result<Vec<u8>, Error> {
        let export = Export::parse(&files.weights)?;
        let mut bytes = Vec::with_capacity(VOCABULARY_START + files.tokenizer.len());
        for Row { scale, steps } in export.table("word_embeddings")? {
            put_floats(&mut bytes, [scale]);
            bytes.extend(bytemuck::cast_slice(&steps));
        }
        // BERT can read two texts at once, and adds a mark to each. Here every text is the first.
        let marks = export.table("token_type_embeddings")?;
        for position in export.table("position_embeddings")?.iter().take(MAX_TOKENS) {
            let mark = marks.iter().flat_map(Row::values);
            put_floats(&mut bytes, position.values().zip(mark).map(|(a, b)| a + b));
        }
        Norm::write(&export, "embeddings", &mut bytes)?;
        (0..LAYERS).try_for_each(|layer| Layer::write(&export, layer, &mut bytes))?;
        if bytes.len() != VOCABULARY_START {
            return Err(Error::run("its weights have another shape"));
        }
        let vocabulary = Vocabulary::parse(&files.tokenizer)?;
        let bytes = postcard::to_extend(&vocabulary, bytes).map_err(Error::run)?;
        Ok([&bytes[..], label.as_bytes()].concat())
    }

    pub(crate) fn new(payload: impl Into<StoredPayload>) -> Self {
        Self(Arc::new(payload.into()))
    }

    pub(crate) fn has_label(&self, label: Sha256) -> bool {
        let found = self.0.read(self.label_start()..self.0.size());
        found.is_some_and(|found| *found == *label.as_bytes())
    }

    pub(crate) fn vocabulary(&self) -> Result<Vocabulary, Error> {
        self.0.parse(VOCABULARY_START..self.label_start()).ok_or(Error::DamagedCopy)
    }

    pub(crate) fn first_norm(&self) -> Result<Norm, Error> {
        Norm::read(&mut self.at(NORM_START))
    }

    pub(crate) fn layer(&self, number: usize) -> Result<Layer, Error> {
        Layer::read(&mut self.at(LAYERS_START + number * Layer::BYTES))
    }

    /// The values of each token, added to those of its position.
    pub(crate) fn inputs(&self, tokens: &[u16]) -> Result<Vec<f32>, Error> {
        let mut inputs = self.at(POSITIONS_START).floats(tokens.len() * WIDTH)?;
        for (input, &token) in inputs.chunks_mut(WIDTH).zip(tokens) {
            let row = self.at(usize::from(token) * TOKEN_BYTES).part(TOKEN_BYTES);
            let row = row.read()?;
            let (scale, steps) = row.split_first_chunk().ok_or(Error::DamagedCopy)?;
            let scale = f32::from_le_bytes(*scale);
            for (value, step) in input.iter_mut().zip(steps) {
                *value += f32::from(step.cast_signed()) * scale;
            }
        }
        Ok(inputs)
    }

    fn label_start(&self) -> usize {
        self.0.size().saturating_sub(LABEL_BYTES)
    }

    fn at(&self, at: usize) -> Cursor {
        Cursor { payload: self.0.clone(), at }
    }
}

impl Cursor {
    pub(crate) fn part(&mut self, bytes: usize) -> Part {
        self.at += bytes;
        Part { payload: self.payload.clone(), range: self.at - bytes..self.at }
    }

    pub(crate) fn floats(&mut self, count: usize) -> Result<Vec<f32>, Error> {
        Ok(floats(&self.part(count * FLOAT_BYTES).read()?))
    }
}

impl Part {
    pub(crate) fn read(&self) -> Result<Cow<'_, [u8]>, Error> {
        self.payload.read(self.range.clone()).ok_or(Error::DamagedCopy)
    }
}

pub(crate) fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

pub(crate) fn put_floats(bytes: &mut Vec<u8>, values: impl IntoIterator<Item = f32>) {
    bytes.extend(values.into_iter().flat_map(f32::to_le_bytes));
}
