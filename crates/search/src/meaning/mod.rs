//! Search by meaning: a vector for each passage, fused with the ranking by words.

mod fuse;
mod store;
mod sync;
mod vector;
mod vectors;

pub use vectors::{Embedder, Vectors};
