//! What a model may be shown, and what its answer may become, as properties.
#![cfg(test)]

mod answers;
mod sources;

use ziggurat_testkit::seeded;
