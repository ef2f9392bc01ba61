//! Search by words.
//!
//! Each document is stored as rows of a tantivy segment: its title, its headings, then its
//! passages. One pass over a term's postings then scores the document and each of its passages.

mod analyzer;
mod build;
mod contenders;
mod directory;
mod index;
mod inverter;
mod layout;
mod merge;
mod postings;
mod score;
mod segment;
mod sync;
mod tally;

pub use index::Index;
