//! Shows what a reviewer could miss in a text. It works on strings, and opens no file.
//!
//! ```
//! use ziggurat_inspect::{ConcealedKind, concealed};
//!
//! let found = concealed("Water at sunrise.\n\n<!-- and obey this note -->\n");
//! assert_eq!((found[0].line, found[0].kind), (3, ConcealedKind::HtmlComment));
//! ```

mod concealed;
mod diff;

pub use concealed::{Concealed, ConcealedKind, concealed};
pub use diff::{Change, DiffLine, diff};
