//! What needs no running server. `cargo xtask e2e guards sdks conformance` covers the rest.
#![cfg(test)]

mod access;
mod rate;
mod tool;
