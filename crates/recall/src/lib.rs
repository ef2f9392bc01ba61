//! Chooses the signed text that an agent is given without asking for it.
//!
//! At the start of a conversation that is the `always` pages and the titles of the others. For a
//! prompt, an error or some files, it is at most three passages. All of it comes from a
//! [`GoldReader`](ziggurat_index::GoldReader), so it is verified for that call, and it stands in a
//! frame that a page cannot close. A [`Conversation`] keeps anything from being given twice.
//!
//! ```
//! use ziggurat_recall::{Notice, Recall};
//!
//! let recall = Recall::of_notice(Notice::Unavailable { code: "index.missing" });
//! assert!(recall.pages.is_empty() && recall.text.contains("unavailable"));
//! ```

mod catch_up;
mod client_tags;
mod conversation;
mod files;
mod frame;
mod given;
mod hook;
mod notice;
mod occasion;
mod opening;
mod passages;
mod recall;
mod saved;
mod stale;

pub use catch_up::catch_up;
pub use conversation::Conversation;
pub use given::{Given, GivenText, Why};
pub use hook::{RecallHook, answer_failure, last_conversation};
pub use notice::Notice;
pub use recall::{Extent, GivenPage, Recall, Request};
pub use stale::{StaleQuote, report_changed_code, stale_quotes, stale_sentence};
