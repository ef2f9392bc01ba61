//! The poisoned-memory walkthrough, and the table of attacks.
//!
//! Both drive the real binary in scratch copies of `fixtures/garden`, whose receipts were signed
//! beforehand. Only the attacks on history sign, with the test kit's keys, which protect nothing.

mod attacks;
mod forgery;
mod plot;
mod project;
mod walkthrough;

use anyhow::Result;

use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run every attack instead, and print what stopped it, or that nothing did
    #[arg(long)]
    all: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let binary = workspace::binary("dev")?;
    if args.all { attacks::run(&binary) } else { walkthrough::run(&binary) }
}
