//! The specification of drafts and proposals.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here fails a test")]
#![allow(clippy::disallowed_methods, reason = "tests change the vault behind its handles")]

mod drafts;
mod materializer;
mod staging;
mod stored;
mod support;
