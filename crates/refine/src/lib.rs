//! Picks the evidence, builds a model's request, and reads its answer.
//!
//! The model gets numbered lines and no tools. Whatever it returns is only a
//! [`Draft`](ziggurat_silver::Draft), which [`ziggurat_silver::stage_draft`] checks and stores.
//!
//! ```
//! use ziggurat_refine::read_answer;
//! use ziggurat_silver::DraftErrorKind;
//!
//! // Thinking and a code fence are unwrapped. What is inside must still be a draft.
//! let answer = "<think>Let me see.</think>\n```json\n{\"status\": \"reviewed\"}\n```";
//! assert_eq!(read_answer(answer).unwrap_err().kind(), DraftErrorKind::DraftSchema);
//! ```

mod answer;
mod error;
mod request;
mod schema;
mod sources;

pub use answer::read_answer;
pub use error::Error;
pub use request::{DEFAULT_MAX_TOKENS, DEFAULT_TIMEOUT, Job, Task};
pub use sources::{Omission, Omitted};
