//! The specification of pages and their admission. The test kit writes and signs every file.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here fails a test")]
#![allow(clippy::disallowed_methods, reason = "tests change the vault behind its handles")]

mod dates;
mod digest;
mod lineage;
mod projects;
mod reasons;
mod rules;
mod support;

mod text;
