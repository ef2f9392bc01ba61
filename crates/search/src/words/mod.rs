//! Search by words.
//!
//! Each document is stored as rows: its title, its headings, then its passages. One pass over the
//! rows that hold a term then scores the document and each of its passages.
//!
//! Rows are kept in segments, which never change once written. Their format lets a new process
//! answer a query after reading little more than the postings of the query's terms.

mod analyzer;
mod build;
mod contenders;
mod corpus;
mod dictionary;
mod index;
mod inverter;
mod layout;
mod merge;
mod near;
mod postings;
mod score;
mod segment;
mod sync;
mod tally;

pub use index::Index;
