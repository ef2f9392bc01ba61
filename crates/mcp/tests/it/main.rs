//! What needs no process of its own. `cargo xtask e2e guards sdks conformance` covers the rest.
#![cfg(test)]

mod access;
mod mounting;
mod rate;
mod tool;
