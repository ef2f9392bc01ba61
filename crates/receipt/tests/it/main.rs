//! The specification of trust policies and receipts. The test kit writes and signs every file.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here fails a test")]
#![allow(clippy::disallowed_methods, reason = "tests read and write fixtures")]

mod decisions;
mod histories;
mod history;
mod keys;
mod model;
mod policy;
mod signatures;
mod support;
mod thresholds;
mod v1;
mod v2;
mod vectors;
