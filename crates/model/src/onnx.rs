//! Finds the weights in an ONNX file. Its graph is not run: it only says which weight is which.

use rten_onnx::onnx::{DataType, GraphProto, ModelProto, TensorProto};

use crate::Error;

/// With larger steps, x86's instruction that multiplies bytes and adds them in pairs would overflow.
const LARGEST_STEP: f32 = 64.0;

pub(crate) struct Export(GraphProto);

/// One row of a matrix, whose values are `steps` times `scale`.
pub(crate) struct Row {
    pub(crate) scale: f32,
    pub(crate) steps: Vec<i8>,
}

impl Export {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let model = ModelProto::parse_buf(bytes).map_err(Error::run)?;
        model.graph.map(Self).ok_or_else(|| lacks("graph"))
    }

    pub(crate) fn floats(&self, name: &str) -> Result<Vec<f32>, Error> {
        let tensor = self.tensor(name)?;
        Ok(match &tensor.raw_data {
            Some(bytes) => crate::prepared::floats(&bytes.borrow()),
            None => tensor.float_data.clone(),
        })
    }

    /// A row for each entry of an embedding table.
    pub(crate) fn table(&self, name: &str) -> Result<Vec<Row>, Error> {
        self.rows(&format!("embeddings.{name}.weight"), Along::Rows)
    }

    /// A row for each output of the multiplication in this part of a layer.
    pub(crate) fn outputs(&self, layer: usize, part: &str) -> Result<Vec<Row>, Error> {
        let name = format!("/encoder/layer.{layer}/{}/MatMul", part.replace('.', "/"));
        let is_named = |found: &str| found.trim_end_matches("_quant") == name;
        let node = self.0.node.iter().find(|node| node.name.as_deref().is_some_and(is_named));
        let weights = node.and_then(|node| node.input.get(1)).ok_or_else(|| lacks(&name))?;
        self.rows(weights.trim_end_matches("_quantized"), Along::Columns)
    }

    /// The small export's steps are kept as they are. The full one's values are rounded to such steps.
    fn rows(&self, name: &str, along: Along) -> Result<Vec<Row>, Error> {
        let Ok(tensor) = self.tensor(&format!("{name}_quantized")) else {
            let rows = along.split(&self.floats(name)?, self.tensor(name)?);
            return Ok(rows.iter().map(|values| Row::rounded(values)).collect());
        };
        let bytes = tensor.raw_data.as_ref().ok_or_else(|| lacks(name))?.borrow();
        let zero = if tensor.data_type == Some(DataType::UINT8) { 128 } else { 0 };
        let steps: Vec<i8> = bytes.iter().map(|it| it.wrapping_sub(zero).cast_signed()).collect();
        // A table has one scale for all its rows.
        let scales = self.floats(&format!("{name}_scale"))?.into_iter().cycle();
        let rows = along.split(&steps, tensor).into_iter().zip(scales);
        Ok(rows.map(|(steps, scale)| Row { scale, steps }).collect())
    }

    fn tensor(&self, name: &str) -> Result<&TensorProto, Error> {
        let found = self.0.initializer.iter().find(|it| it.name.as_deref() == Some(name));
        found.ok_or_else(|| lacks(name))
    }
}

impl Row {
    fn rounded(values: &[f32]) -> Self {
        let largest = values.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        let scale = largest / LARGEST_STEP;
        Self { scale, steps: values.iter().map(|value| (value / scale).round() as i8).collect() }
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = f32> {
        self.steps.iter().map(|&step| f32::from(step) * self.scale)
    }
}

#[derive(Clone, Copy)]
enum Along {
    Rows,
    Columns,
}

impl Along {
    fn split<T: Copy>(self, values: &[T], tensor: &TensorProto) -> Vec<Vec<T>> {
        let width = tensor.dims.last().map_or(1, |&width| width.max(1) as usize);
        let column = |at| values.iter().skip(at).step_by(width).copied().collect();
        match self {
            Self::Rows => values.chunks(width).map(Vec::from).collect(),
            Self::Columns => (0..width).map(column).collect(),
        }
    }
}

fn lacks(name: &str) -> Error {
    Error::Run(format!("its file has no {name}"))
}
