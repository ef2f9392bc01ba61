//! The plain path and the checkpoint always agree.

mod checkpoints;
mod costs;
mod machines;
mod reader;
