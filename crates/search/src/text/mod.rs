//! How text is cut and folded. Documents and queries go through the same functions.

pub(crate) mod filler;
pub(crate) mod fold;
pub(crate) mod identifier;
pub(crate) mod passages;
pub(crate) mod script;
pub(crate) mod term;
pub(crate) mod units;
