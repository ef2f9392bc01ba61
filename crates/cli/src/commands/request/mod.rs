mod admit;
mod args;
mod check;
mod files;
mod revoke;
pub(crate) mod show;

use camino::Utf8Path;

pub(crate) use self::args::{Args, KeyArgs};
use crate::{
    context::Context,
    failure::{Outcome, Result},
};

pub(crate) fn run(context: &Context, args: &Args) -> Result {
    match (&args.check, &args.v1) {
        (Some(file), _) => check::run(context, args, file),
        (_, Some(page)) => admit::print_v1(context, args, page),
        _ if !args.files.is_empty() => files::run(context, args),
        _ if !args.reject.is_empty() => revoke::reject(context, args),
        _ if args.revoke => revoke::run(context, args),
        _ => admit::run(context, args),
    }
}

pub(crate) fn unchanged(context: &Context, list: &Utf8Path) -> Result {
    context.vault.require_unchanged(list)?;
    Ok(Outcome::Success)
}
