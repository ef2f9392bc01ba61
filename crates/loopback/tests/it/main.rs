//! The client against servers that the tests open on loopback.
#![allow(clippy::unwrap_used)]

mod chat;
mod embed;
mod hostile;
mod mock;
