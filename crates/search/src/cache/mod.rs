//! Files that processes share without trusting them to stay whole.
//!
//! A cache is a set of files that never change once named, and has no manifest to fall out of step.
//! Whatever valid files are present make a usable cache, so a writer may be killed at any point.

mod sealed;
mod shelf;

pub(crate) use shelf::Shelf;
