//! Cache files that several processes share, and that may be damaged at any time.
//!
//! A file appears whole or not at all, and every read is checked against checksums. Any set of
//! valid files makes a usable cache, so a writer may be killed at any point. The checksums catch
//! accidents only: whoever can write the folder can forge a file.

mod payload;
mod shelf;

pub use payload::{Format, StoredPayload};
pub use shelf::Shelf;
