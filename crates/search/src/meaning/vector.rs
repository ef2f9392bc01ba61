//! A direction, kept in one byte for each dimension.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Error;

/// Far more than any model has, and few enough that a dot product fits an `i32`.
const MAX_DIMENSIONS: usize = 1 << 16;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Vector {
    steps: Arc<[i8]>,
    /// Scales `steps` to length one.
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
        let steps: Arc<[i8]> =
            values.iter().map(|value| (value / largest * 127.0).round() as i8).collect();
        Ok(Self { scale: (dot(&steps, &steps) as f32).sqrt().recip(), steps })
    }

    pub(super) fn dimensions(&self) -> usize {
        self.steps.len()
    }

    /// Whether [`Self::new`] could have made this.
    pub(super) fn is_sound(&self) -> bool {
        (1..=MAX_DIMENSIONS).contains(&self.dimensions()) && (0.0..=1.0).contains(&self.scale)
    }

    pub(super) fn cosine(&self, other: &Self) -> f32 {
        dot(&self.steps, &other.steps) as f32 * self.scale * other.scale
    }
}

fn dot(a: &[i8], b: &[i8]) -> i32 {
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}
