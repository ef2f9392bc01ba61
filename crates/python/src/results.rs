//! What the jobs return, as plain values.

use pyo3::prelude::*;
use ziggurat::{CommandLine, GoldText, sync::OwnNote};

/// Makes a class whose fields can only be read, and which prints them.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* }) => {
        $(#[$doc])*
        #[pyclass(frozen, get_all, eq, module = "ziggurat")]
        #[derive(PartialEq)]
        pub(crate) struct $name { $($field: $type),* }

        #[pymethods]
        impl $name {
            fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
                let shown = |field| Ok(format!("{field}={}", this.getattr(field)?.repr()?));
                let fields: PyResult<Vec<_>> = [$(stringify!($field)),*].map(shown).into_iter().collect();
                Ok(format!("{}({})", stringify!($name), fields?.join(", ")))
            }
        }
    };
}

record! {
    /// A signed page that matched, with the passage that did.
    Hit { path: String, title: String, excerpt: String, score: f32 }
}
record! {
    /// A signed page.
    Page { path: String, title: String, text: String }
}
record! {
    /// What an agent should be given, and what a person should be told.
    Recall { text: String, pages: Vec<String>, notices: Vec<String> }
}
record! {
    /// What became of a note.
    Note { title: String, status: &'static str, reason: Option<String>, page: Option<String> }
}

impl From<ziggurat::Hit> for Hit {
    fn from(ziggurat::Hit { path, heading, excerpt, score, .. }: ziggurat::Hit) -> Self {
        Self { path: path.to_string(), title: heading, excerpt, score }
    }
}

impl From<GoldText> for Page {
    fn from(page: GoldText) -> Self {
        let path = page.gold().page().path().to_string();
        Self { path, title: page.title().into(), text: page.body().into() }
    }
}

impl Recall {
    pub(crate) fn new(recall: ziggurat::recall::Recall, commands: &CommandLine) -> Self {
        Self {
            pages: recall.pages_with_text().map(Into::into).collect(),
            notices: recall.notices.iter().map(|notice| notice.describe(commands)).collect(),
            text: recall.text,
        }
    }
}

impl From<OwnNote> for Note {
    fn from(OwnNote { title, status, reason, page, .. }: OwnNote) -> Self {
        Self { title, status: status.as_str(), reason, page: page.map(|it| it.to_string()) }
    }
}
