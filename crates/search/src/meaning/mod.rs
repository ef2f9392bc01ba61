//! Search by meaning: a vector for each passage, fused with the ranking by words.

mod comparison;
mod fuse;
mod known_model;
mod store;
mod sync;
mod vector;
mod vectors;

pub use comparison::Comparison;
pub use vectors::{Embedder, Vectors};
