//! The commands that answer questions about a vault.

mod check;
mod explain;
mod status;
mod trace;

pub(crate) use self::{
    check::{CheckArgs, check},
    explain::explain,
    status::status,
    trace::trace,
};

#[derive(clap::Args)]
pub(crate) struct Subject {
    /// A path in the vault
    path: String,
}
