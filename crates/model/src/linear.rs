//! Multiplies by a matrix of weights in 8-bit integers, which is nearly all of the model's work.

use std::sync::OnceLock;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::{Isa, SimdOp};
use rten_tensor::Matrix;
use rten_vecmath::{MinMax, Quantize};

use crate::{
    Error,
    onnx::Export,
    prepared::{Cursor, FLOAT_BYTES, Part, put_floats},
};

/// Picks the fastest dot-product instructions that the processor has.
type Multiplier = GemmExecutor<u8, i8, i32>;

pub(crate) struct Linear<const INPUTS: usize, const OUTPUTS: usize> {
    /// A row of signed steps for each output.
    rows: Part,
    /// The same in memory, in the order that this processor reads fastest.
    packed: OnceLock<PackedBMatrix<i8>>,
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl<const INPUTS: usize, const OUTPUTS: usize> Linear<INPUTS, OUTPUTS> {
    pub(crate) const BYTES: usize = OUTPUTS * (INPUTS + 2 * FLOAT_BYTES);

    /// Several `parts` that read the same input become one matrix.
    pub(crate) fn write(
        export: &Export,
        layer: usize,
        parts: &[&str],
        bytes: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let (mut rows, mut biases) = (Vec::new(), Vec::new());
        for part in parts {
            rows.extend(export.outputs(layer, part)?);
            biases.extend(export.floats(&format!("encoder.layer.{layer}.{part}.bias"))?);
        }
        rows.iter().for_each(|row| bytes.extend(bytemuck::cast_slice(&row.steps)));
        put_floats(bytes, rows.iter().map(|row| row.scale).chain(biases));
        Ok(())
    }

    pub(crate) fn read(cursor: &mut Cursor) -> Result<Self, Error> {
        Ok(Self {
            rows: cursor.part(OUTPUTS * INPUTS),
            packed: OnceLock::new(),
            scales: cursor.floats(OUTPUTS)?,
            biases: cursor.floats(OUTPUTS)?,
        })
    }

    /// Keeps the weights in memory, so that [`apply`](Self::apply) need not read them each time.
    pub(crate) fn pack(&self) -> Result<(), Error> {
        if self.packed.get().is_none() {
            let _ = self.packed.set(Multiplier::new().prepack_b(Self::matrix(&self.rows.read()?)));
        }
        Ok(())
    }

    /// Writes `OUTPUTS` values to the start of `room` for each `INPUTS` values, and returns them.
    /// As in the ONNX file, the input is first rounded to 256 steps from its lowest to its highest.
    pub(crate) fn apply<'a>(
        &self,
        input: &[f32],
        room: &'a mut [f32],
    ) -> Result<&'a mut [f32], Error> {
        let (lowest, highest) = MinMax::new(input).dispatch();
        let (lowest, highest) = (lowest.min(0.0), highest.max(0.0));
        let scale = (highest - lowest) / f32::from(u8::MAX);
        let zero = (-lowest / scale).round_ties_even() as u8;
        let mut steps = Vec::with_capacity(input.len());
        let steps = &mut steps.spare_capacity_mut()[..input.len()];
        let steps = &*Quantize::new(input, steps, scale.recip(), zero).dispatch();

        let tokens = input.len() / INPUTS;
        let (output, zeros) = (&mut room[..tokens * OUTPUTS], vec![zero; tokens]);
        let rows;
        let weights = match self.packed.get() {
            Some(packed) => GemmInputB::Packed(packed),
            None => {
                rows = self.rows.read()?;
                GemmInputB::Unpacked(Self::matrix(&rows))
            }
        };
        let steps = GemmInputA::Unpacked(Matrix::from_data([tokens, INPUTS], steps));
        let options =
            GemmOptions { a_quant: Some(QuantParams { zero_point: &zeros }), ..<_>::default() };
        let sums = bytemuck::cast_slice_mut(output);
        Multiplier::new().gemm(sums, steps, weights, options).map_err(Error::run)?;
        Rescale { sums: output, scale, scales: &self.scales, biases: &self.biases }.dispatch();
        Ok(output)
    }

    fn matrix(rows: &[u8]) -> Matrix<'_, i8> {
        Matrix::from_data([OUTPUTS, INPUTS], bytemuck::cast_slice::<u8, i8>(rows)).transposed()
    }
}

/// Turns sums of steps into values, in place. As a [`SimdOp`], the loop is compiled for each kind
/// of processor, with its widest instructions.
struct Rescale<'a> {
    /// These hold the bits of integers at first.
    sums: &'a mut [f32],
    scale: f32,
    scales: &'a [f32],
    biases: &'a [f32],
}

impl SimdOp for Rescale<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        for token in self.sums.chunks_mut(self.scales.len()) {
            for ((sum, scale), bias) in token.iter_mut().zip(self.scales).zip(self.biases) {
                *sum = sum.to_bits().cast_signed() as f32 * (self.scale * scale) + bias;
            }
        }
    }
}
