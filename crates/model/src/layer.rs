//! One layer of BERT. Each token attends to the others, and is then worked on by itself.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use crate::{
    Error,
    linear::Linear,
    onnx::Export,
    prepared::{Cursor, FLOAT_BYTES, put_floats},
    shape::{HEADS, INNER_WIDTH, WIDTH},
};

const HEAD_WIDTH: usize = WIDTH / HEADS;
/// A token's query, key and value, side by side.
const PROJECTED_WIDTH: usize = 3 * WIDTH;
const NORM_EPSILON: f32 = 1e-12;

type Project = Linear<WIDTH, PROJECTED_WIDTH>;
type Mix = Linear<WIDTH, WIDTH>;
type Expand = Linear<WIDTH, INNER_WIDTH>;
type Contract = Linear<INNER_WIDTH, WIDTH>;

pub(crate) struct Layer {
    project: Project,
    mix: Mix,
    middle_norm: Norm,
    expand: Expand,
    contract: Contract,
    last_norm: Norm,
}

/// Memory for the steps within a layer, which all layers share.
pub(crate) struct Room {
    narrow: Vec<f32>,
    wide: Vec<f32>,
}

/// Gives each token's values a mean of zero and a variance of one, and then scales and shifts them.
pub(crate) struct Norm {
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl Layer {
    pub(crate) const BYTES: usize =
        Project::BYTES + Mix::BYTES + Expand::BYTES + Contract::BYTES + 2 * Norm::BYTES;

    pub(crate) fn write(export: &Export, layer: usize, bytes: &mut Vec<u8>) -> Result<(), Error> {
        let projections = ["attention.self.query", "attention.self.key", "attention.self.value"];
        Project::write(export, layer, &projections, bytes)?;
        Mix::write(export, layer, &["attention.output.dense"], bytes)?;
        Norm::write(export, &format!("encoder.layer.{layer}.attention.output"), bytes)?;
        Expand::write(export, layer, &["intermediate.dense"], bytes)?;
        Contract::write(export, layer, &["output.dense"], bytes)?;
        Norm::write(export, &format!("encoder.layer.{layer}.output"), bytes)
    }

    pub(crate) fn read(cursor: &mut Cursor) -> Result<Self, Error> {
        Ok(Self {
            project: Linear::read(cursor)?,
            mix: Linear::read(cursor)?,
            middle_norm: Norm::read(cursor)?,
            expand: Linear::read(cursor)?,
            contract: Linear::read(cursor)?,
            last_norm: Norm::read(cursor)?,
        })
    }

    /// Keeps the weights in memory.
    pub(crate) fn pack(&self) -> Result<(), Error> {
        self.project.pack()?;
        self.mix.pack()?;
        self.expand.pack()?;
        self.contract.pack()
    }

    /// Changes the values of a text's tokens in place.
    pub(crate) fn apply(&self, states: &mut [f32], room: &mut Room) -> Result<(), Error> {
        let Room { narrow, wide } = room;
        attend(self.project.apply(states, wide)?, narrow)?;
        add(states, self.mix.apply(narrow, wide)?);
        self.middle_norm.apply(states);

        let expanded = self.expand.apply(states, wide)?;
        Gelu {}.map_mut(expanded);
        add(states, self.contract.apply(expanded, narrow)?);
        self.last_norm.apply(states);
        Ok(())
    }
}

impl Room {
    pub(crate) fn for_tokens(count: usize) -> Self {
        Self { narrow: vec![0.0; count * WIDTH], wide: vec![0.0; count * INNER_WIDTH] }
    }
}

impl Norm {
    pub(crate) const BYTES: usize = 2 * WIDTH * FLOAT_BYTES;

    pub(crate) fn write(export: &Export, part: &str, bytes: &mut Vec<u8>) -> Result<(), Error> {
        for name in ["weight", "bias"] {
            put_floats(bytes, export.floats(&format!("{part}.LayerNorm.{name}"))?);
        }
        Ok(())
    }

    pub(crate) fn read(cursor: &mut Cursor) -> Result<Self, Error> {
        Ok(Self { scales: cursor.floats(WIDTH)?, biases: cursor.floats(WIDTH)? })
    }

    pub(crate) fn apply(&self, states: &mut [f32]) {
        for state in states.chunks_exact_mut(WIDTH) {
            let mean = Sum::new(state).dispatch() / WIDTH as f32;
            let variance = SumSquareSub::new(state, mean).dispatch() / WIDTH as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + NORM_EPSILON).sqrt().recip(),
                element_scale: Some(&self.scales),
                bias: 0.0,
                element_bias: Some(&self.biases),
            };
            Normalize::new_mut(state, options).dispatch();
        }
    }
}

/// For each head, each token gets the mean of all values, weighted by how their keys fit its query.
fn attend(projected: &[f32], attended: &mut [f32]) -> Result<(), Error> {
    let tokens = projected.len() / PROJECTED_WIDTH;
    let multiplier = GemmExecutor::<f32>::new();
    let multiply = |product: &mut [f32], a: Matrix<'_>, b: Matrix<'_>, alpha| {
        let options = GemmOptions { alpha, ..GemmOptions::default() };
        let (a, b) = (GemmInputA::Unpacked(a), GemmInputB::Unpacked(b));
        multiplier.gemm(product, a, b, options).map_err(Error::run)
    };
    let all = Matrix::from_data([tokens, PROJECTED_WIDTH], projected);
    let (mut weights, mut means) = (vec![0.0; tokens * tokens], vec![0.0; tokens * HEAD_WIDTH]);
    for start in (0..WIDTH).step_by(HEAD_WIDTH) {
        let [queries, keys, values] = [0, 1, 2].map(|part| {
            let start = part * WIDTH + start;
            all.slice((.., start..start + HEAD_WIDTH))
        });
        multiply(&mut weights, queries, keys.transposed(), (HEAD_WIDTH as f32).sqrt().recip())?;
        for row in weights.chunks_mut(tokens) {
            Softmax::new_mut(row).dispatch();
        }
        multiply(&mut means, Matrix::from_data([tokens, tokens], &weights[..]), values, 1.0)?;
        for (token, mean) in attended.chunks_mut(WIDTH).zip(means.chunks(HEAD_WIDTH)) {
            token[start..start + HEAD_WIDTH].copy_from_slice(mean);
        }
    }
    Ok(())
}

pub(crate) fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_takes_each_heads_values_from_the_token_whose_key_fits_its_query() {
        let mut projected = vec![0.0; 2 * PROJECTED_WIDTH];
        let (first, second) = projected.split_at_mut(PROJECTED_WIDTH);
        first[2 * WIDTH..].fill(1.0);
        second[2 * WIDTH..].fill(3.0);
        // In the second head alone, the first token asks for what the second has.
        (first[HEAD_WIDTH], second[WIDTH + HEAD_WIDTH]) = (100.0, 100.0);

        let mut attended = vec![0.0; 2 * WIDTH];
        attend(&projected, &mut attended).unwrap();
        let mut expected = vec![2.0; 2 * WIDTH];
        expected[HEAD_WIDTH..2 * HEAD_WIDTH].fill(3.0);
        assert_eq!(attended, expected);
    }
}
