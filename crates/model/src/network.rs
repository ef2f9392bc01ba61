//! Runs the network on the tokens of a text.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use ziggurat_canon::Sha256;

use crate::{
    Error, ModelFiles, cores,
    layer::{Layer, Norm, Room, add},
    prepared::Prepared,
    shape::{LAYERS, WIDTH},
    tokenizer::Tokenizer,
};

/// A hook embeds a prompt, and perhaps its question alone. For so few texts, reading each matrix
/// when it is needed is quicker than asking the system for the memory to keep them all.
const TEXTS_BEFORE_PACKING: usize = 2;

/// The model, loaded and ready. Threads may share it.
pub struct MiniLm {
    tokenizer: Tokenizer,
    prepared: Prepared,
    first_norm: Norm,
    layers: Vec<Layer>,
    texts_so_far: AtomicUsize,
}

impl MiniLm {
    /// Loads the model, which takes about a tenth of a second. A [`ModelStore`](crate::ModelStore)
    /// keeps most of that work for the next process.
    ///
    /// # Errors
    ///
    /// [`Error::Run`] if the files lack a part of the network.
    pub fn new(files: ModelFiles) -> Result<Self, Error> {
        Self::load(Prepared::new(Prepared::make(&files, Sha256::of(b""))?))
    }

    pub(crate) fn load(prepared: Prepared) -> Result<Self, Error> {
        Ok(Self {
            tokenizer: Tokenizer(prepared.vocabulary()?),
            first_norm: prepared.first_norm()?,
            layers: (0..LAYERS).map(|number| prepared.layer(number)).collect::<Result<_, _>>()?,
            prepared,
            texts_so_far: AtomicUsize::new(0),
        })
    }

    /// A vector of length one for each text, computed on all cores. Only the first 254 tokens of
    /// a text count.
    ///
    /// # Errors
    ///
    /// [`Error::Run`] if the arithmetic fails.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        if self.texts_so_far.fetch_add(texts.len(), Relaxed) + texts.len() > TEXTS_BEFORE_PACKING {
            self.layers.par_iter().try_for_each(Layer::pack)?;
        }
        // In a batch, the rounding to steps would make each vector depend on the other texts.
        cores::map(texts, |text| self.embed_one(text))
    }

    /// How many bytes at the start of `text` the model can read after `lead`.
    pub(crate) fn fitting_bytes(&self, lead: &str, text: &str) -> usize {
        self.tokenizer.fitting_bytes(lead, text)
    }

    fn embed_one(&self, text: &str) -> Result<Vec<f32>, Error> {
        let tokens = self.tokenizer.encode(text);
        let (mut states, mut room) =
            (self.prepared.inputs(&tokens)?, Room::for_tokens(tokens.len()));
        self.first_norm.apply(&mut states);
        self.layers.iter().try_for_each(|layer| layer.apply(&mut states, &mut room))?;

        let mut sum = vec![0.0; WIDTH];
        states.chunks(WIDTH).for_each(|state| add(&mut sum, state));
        let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
        Ok(sum.into_iter().map(|value| value / length).collect())
    }
}

impl std::fmt::Debug for MiniLm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("MiniLm").finish_non_exhaustive()
    }
}
