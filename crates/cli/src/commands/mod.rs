//! One module for each command: its arguments, and what it prints.

pub(crate) mod audit;
pub(crate) mod build;
pub(crate) mod connect;
pub(crate) mod eval;
pub(crate) mod import;
pub(crate) mod ingest;
mod init;
pub(crate) mod meta;
pub(crate) mod page;
pub(crate) mod query;
pub(crate) mod refine;
pub(crate) mod request;
pub(crate) mod review;
mod review_show;
pub(crate) mod serve;
pub(crate) mod trust;
mod watch;

use crate::{
    args::{Cli, Command},
    context::Context,
    failure::Result,
    terminal::Terminal,
};

pub(crate) fn run(Cli { global, command }: Cli, terminal: &Terminal) -> Result {
    let open = || Context::open(&global, terminal);
    match command {
        Command::Init => init::run(&global, terminal),
        Command::Import(args) => import::run(&open()?, &args),
        Command::Ingest(args) => ingest::run(&open()?, args),
        Command::Refine(args) => refine::run(&open()?, args),
        Command::Review(args) => review::run(&open()?, &args),
        Command::Page(args) => page::run(&open()?, &args),
        // A broken setting elsewhere must not stand in the way of a revocation.
        Command::Request(args) => request::run(&Context::find(&global, terminal)?, &args),
        Command::Trust(command) => trust::run(&global, terminal, command),
        Command::Build(args) => build::run(&open()?, &args),
        Command::Query(args) => query::run(&open()?, args),
        Command::Status => audit::status(&open()?),
        Command::Explain(subject) => audit::explain(&open()?, &subject),
        Command::Trace(subject) => audit::trace(&open()?, &subject),
        Command::Check(args) => audit::check(&Context::find(&global, terminal)?, &args),
        Command::Eval(args) => eval::run(&open()?, &args),
        Command::Mcp(args) => serve::mcp(&Context::find(&global, terminal)?, args),
        Command::Intake(args) => serve::intake(&open()?, args),
        Command::Connect(args) => connect::run(&global, terminal, &args),
        Command::Completions(args) => meta::completions(terminal, &args),
        Command::Man => meta::man(terminal),
        Command::Convert { format } => import::convert(&format),
    }
}
