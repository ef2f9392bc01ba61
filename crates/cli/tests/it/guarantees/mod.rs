//! The nine guarantees of docs/threat-model.md, each as a property of the real binary.

mod g1;
mod g2;
mod g3;
mod g4;
mod g5;
mod g6;
mod g7;
mod g8;
mod g9;
