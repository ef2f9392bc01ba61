//! Installing into a scratch home, and the hooks' formats.
#![cfg(test)]
#![allow(clippy::disallowed_methods, reason = "tests write files")]

mod hooks;
mod installing;
