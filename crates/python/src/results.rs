//! Makes the dataclasses of `ziggurat._results`.

use pyo3::{call::PyCallArgs, prelude::*};
use ziggurat::{CommandLine, GoldText, Hit, recall::Recall, sync::OwnNote};

type Made<'py> = PyResult<Bound<'py, PyAny>>;

pub(crate) fn hit(py: Python<'_>, Hit { path, heading, excerpt, score, .. }: Hit) -> Made<'_> {
    make(py, "Hit", (path.as_str(), heading, excerpt, score))
}

pub(crate) fn page(py: Python<'_>, page: GoldText) -> Made<'_> {
    make(py, "Page", (page.gold().page().path().as_str(), page.title(), page.body()))
}

pub(crate) fn recall<'py>(py: Python<'py>, recall: &Recall, commands: &CommandLine) -> Made<'py> {
    let notices = Vec::from_iter(recall.notices.iter().map(|notice| notice.describe(commands)));
    make(py, "Recall", (&recall.text, Vec::from_iter(recall.pages_with_text()), notices))
}

pub(crate) fn note(
    py: Python<'_>,
    OwnNote { title, status, reason, page, .. }: OwnNote,
) -> Made<'_> {
    make(py, "Note", (title, status.as_str(), reason, page.map(|it| it.to_string())))
}

fn make<'py>(py: Python<'py>, class: &str, fields: impl PyCallArgs<'py>) -> Made<'py> {
    py.import("ziggurat._results")?.getattr(class)?.call1(fields)
}
