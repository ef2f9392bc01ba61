//! Runs the network on the tokens of a text.

use std::num::NonZero;
use std::sync::Arc;

use rayon::prelude::*;
use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value, op_registry};

use crate::tokenizer::Tokenizer;
use crate::{Error, ModelFiles};

const DIMENSIONS: usize = 384;

/// The model, loaded and ready. Threads may share it.
pub struct MiniLm {
    tokenizer: Tokenizer,
    network: Model,
    threads: Arc<ThreadPool>,
}

impl MiniLm {
    /// Loads the model, which takes some tens of milliseconds.
    ///
    /// # Errors
    ///
    /// [`Error::Run`] if the runtime cannot load the network on this machine.
    pub fn new(ModelFiles { tokenizer, weights, .. }: ModelFiles) -> Result<Self, Error> {
        // Naming the operators keeps the code of all others out of the binary.
        #[rustfmt::skip]
        let operators = op_registry!(
            Add, Cast, Concat, ConstantOfShape, DequantizeLinear, Div, DynamicQuantizeLinear, Equal,
            Erf, Expand, Gather, MatMul, MatMulInteger, Mul, Pow, ReduceMean, Reshape, Shape, Slice,
            Softmax, Sqrt, Sub, Transpose, Unsqueeze, Where
        );
        // Packing the weights once, not for each text, saves a quarter of the time.
        let load = || ModelOptions::with_ops(operators).prepack_weights(true).load(weights);
        let (network, tokenizer) = std::thread::scope(|scope| {
            let parsing = scope.spawn(|| Tokenizer::parse(&tokenizer));
            (load(), parsing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Ok(Self {
            tokenizer: tokenizer?,
            network: network.map_err(Error::run)?,
            threads: Arc::new(ThreadPool::with_num_threads(cores)),
        })
    }

    /// A vector of length one for each text, computed on all cores. Only the first 254 tokens of
    /// a text count.
    ///
    /// # Errors
    ///
    /// [`Error::Run`] if the runtime fails.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        // In a batch, quantization would make each vector depend on the other texts.
        self.threads.run(|| texts.par_iter().map(|text| self.embed_one(text)).collect())
    }

    /// How many bytes at the start of `text` the model can read after `lead`.
    pub(crate) fn fitting_bytes(&self, lead: &str, text: &str) -> usize {
        self.tokenizer.fitting_bytes(lead, text)
    }

    fn embed_one(&self, text: &str) -> Result<Vec<f32>, Error> {
        let tokens = self.tokenizer.encode(text);
        let count = tokens.len();
        let node = |name| self.network.node_id(name).map_err(Error::run);
        let input = |name, values: Vec<i32>| {
            Ok::<_, Error>((
                node(name)?,
                Value::from_shape([1, count], values).map_err(Error::run)?.into(),
            ))
        };
        let inputs = vec![
            input("input_ids", tokens)?,
            input("attention_mask", vec![1; count])?,
            input("token_type_ids", vec![0; count])?,
        ];
        let options = RunOptions::default().with_thread_pool(Some(self.threads.clone()));
        let outputs = self.network.run_n(inputs, [node("last_hidden_state")?], Some(options));
        let [states] = outputs.map_err(Error::run)?;
        let (_, states) = states.into_shape_vec::<f32, 3>().map_err(Error::run)?;

        let mut sum = vec![0.0; DIMENSIONS];
        for state in states.chunks(DIMENSIONS) {
            sum.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
        }
        let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
        Ok(sum.into_iter().map(|value| value / length).collect())
    }
}

impl std::fmt::Debug for MiniLm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("MiniLm").finish_non_exhaustive()
    }
}
