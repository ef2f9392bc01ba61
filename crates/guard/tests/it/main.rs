//! Finds a client's files in real folders, through the public API.

#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

#[cfg(unix)]
mod bad_input;
#[cfg(unix)]
mod deadline;
mod finding;
mod hashing;
mod plugins;
mod skills;
mod support;
