//! Runs the embedding model all-MiniLM-L6-v2 inside the process, in pure Rust.
//!
//! [`ModelFiles`] reads the model from a folder that is laid out as on the model hub, and accepts
//! only files with known hashes. [`MiniLm`] turns texts into vectors. Nothing is downloaded.
//!
//! ```
//! use ziggurat_model::{Error, MiniLm, ModelFiles};
//!
//! fn closeness(folder: &std::path::Path, a: &str, b: &str) -> Result<f32, Error> {
//!     let files = ModelFiles::read(|path| std::fs::File::open(folder.join(path)))?;
//!     let vectors = MiniLm::new(files)?.embed(&[a, b])?;
//!     Ok(vectors[0].iter().zip(&vectors[1]).map(|(a, b)| a * b).sum())
//! }
//! ```

mod cores;
mod error;
mod files;
mod layer;
mod lazy;
mod linear;
mod network;
mod onnx;
mod prepared;
mod shape;
mod store;
mod tokenizer;
mod vocabulary;

pub use error::Error;
pub use files::{DOWNLOADS, Download, ModelFiles};
pub use lazy::LazyModel;
pub use network::MiniLm;
pub use store::ModelStore;

/// The model's name on the model hub.
pub const NAME: &str = "all-MiniLM-L6-v2";
