//! The specification of requests. A real shell runs each line, with the real `ssh-keygen`.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here fails a test")]
#![allow(
    clippy::disallowed_methods,
    reason = "tests run a shell, and change files behind its back"
)]

mod desk;
mod line;
mod receipts;
mod shells;
mod stale;
