//! The boundary under strain: hostile vaults, races, crashes, full disks and limits.
#![allow(clippy::print_stdout, reason = "long runs report their counts")]

#[cfg(unix)]
mod capped;
#[cfg(unix)]
mod crashes;
mod frozen;
#[cfg(unix)]
mod hostile_client;
#[cfg(unix)]
mod hostile_files;
#[cfg(unix)]
mod hostile_model;
#[cfg(unix)]
mod limits;
#[cfg(unix)]
mod races;
#[cfg(unix)]
mod stateful;
mod support;
