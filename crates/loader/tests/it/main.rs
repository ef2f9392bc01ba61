//! The specification of the facts that pages are judged by. The test kit writes and signs every file.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here fails a test")]
#![allow(clippy::disallowed_methods, reason = "tests change the vault behind its handles")]

// Only Unix has the stamps that a checkpoint rests on.
#[cfg(unix)]
mod agreement;
mod decisions;
mod editors;
mod known;
mod memory;
mod misplaced;
mod monitor;
mod pins;
#[path = "../../../gold/tests/it/support.rs"]
mod support;
mod survey;
