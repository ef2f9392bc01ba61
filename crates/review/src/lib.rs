//! What a reviewer reads.
//!
//! The [`Queue`] orders what waits. A [`ProposalView`] puts a draft beside its evidence. A
//! [`Drafter`] writes pages for a person to edit,
//! and [`report`] puts it all on one web page. Nothing here signs or
//! writes into a vault.
//!
//! ```
//! use ziggurat_review::{ConcealedKind, concealed};
//!
//! let found = concealed("Water at sunrise.\n\n<!-- and obey this note -->\n");
//! assert_eq!((found[0].line, found[0].kind), (3, ConcealedKind::HtmlComment));
//! ```

mod drafter;
mod error;
mod listing;
mod note_text;
mod queue;
pub mod report;
#[deprecated(note = "use the crate `ziggurat-request`")]
pub mod request;
mod unsourced;
mod view;

pub use drafter::{Approval, Drafter, PageDraft};
pub use error::Error;
pub use listing::{NoteEntry, Order, ProposalEntry, QueuePage};
pub use queue::{Item, Queue};
pub use view::{ContradictionView, NoteView, NumberedLine, ProposalView, QuoteView};
pub use ziggurat_inspect::{Change, Concealed, ConcealedKind, DiffLine, concealed, diff};
