//! A direction, kept in one byte for each dimension.

use std::{ops::Range, sync::Arc};

use serde::{Deserialize, Serialize, Serializer};

use crate::Error;

/// Far more than any model has, and few enough that a dot product fits an `i32`.
const MAX_DIMENSIONS: usize = 1 << 16;

/// Its steps stay in the bytes of the file that they came from. A hook reads every vector, and
/// copying each would take longer than embedding the prompt.
#[derive(Clone)]
pub(super) struct Vector {
    bytes: Arc<Vec<u8>>,
    steps: Range<usize>,
    /// Scales the steps to length one.
    scale: f32,
}

/// A vector as a file has it. Each step is a signed byte.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredVector<'a> {
    steps: &'a [u8],
    scale: f32,
}

impl Vector {
    pub(super) fn new(values: &[f32]) -> Result<Self, Error> {
        if values.len() > MAX_DIMENSIONS {
            return Err(Error::BadVector("a vector with too many dimensions"));
        }
        if !values.iter().all(|value| value.is_finite()) {
            return Err(Error::BadVector("a vector that is not finite"));
        }
        let largest = values.iter().map(|value| value.abs()).fold(0.0, f32::max);
        if largest == 0.0 {
            return Err(Error::BadVector("a vector that is empty or all zero"));
        }
        let step = |value: &f32| ((value / largest * 127.0).round() as i8).cast_unsigned();
        let steps = Vec::from_iter(values.iter().map(step));
        let scale = (dot(&steps, &steps) as f32).sqrt().recip();
        Ok(Self { bytes: Arc::new(steps), steps: 0..values.len(), scale })
    }

    /// The vector that was parsed from `bytes`, if [`Self::new`] could have made it.
    pub(super) fn within(bytes: &Arc<Vec<u8>>, stored: &StoredVector) -> Option<Self> {
        let StoredVector { steps, scale } = *stored;
        let start = bytes.element_offset(steps.first()?)?;
        let is_sound = steps.len() <= MAX_DIMENSIONS && (0.0..=1.0).contains(&scale);
        is_sound.then(|| Self { bytes: bytes.clone(), steps: start..start + steps.len(), scale })
    }

    pub(super) fn dimensions(&self) -> usize {
        self.steps.len()
    }

    pub(super) fn cosine(&self, other: &Self) -> f32 {
        dot(self.steps(), other.steps()) as f32 * self.scale * other.scale
    }

    fn steps(&self) -> &[u8] {
        &self.bytes[self.steps.clone()]
    }
}

impl Serialize for Vector {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredVector { steps: self.steps(), scale: self.scale }.serialize(serializer)
    }
}

/// The compiler turns blocks of a fixed size into a few wide instructions.
fn dot(a: &[u8], b: &[u8]) -> i32 {
    let sum = |a: &[u8], b: &[u8]| -> i32 {
        a.iter().zip(b).map(|(a, b)| i32::from(a.cast_signed()) * i32::from(b.cast_signed())).sum()
    };
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<64>(), b.as_chunks::<64>());
    a_blocks.iter().zip(b_blocks).map(|(a, b)| sum(a, b)).sum::<i32>() + sum(a_rest, b_rest)
}
