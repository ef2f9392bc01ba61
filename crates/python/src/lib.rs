//! `ziggurat._native`. It only converts values, and lets go of the GIL while the facade works.
//!
//! `python/ziggurat/_native.pyi` has the types and the documentation that Python's users see.

mod error;
mod results;
mod threads;
mod vault;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        error::Error,
        vault::{MemoryFiles, Vault},
    };
}
