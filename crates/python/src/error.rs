use pyo3::{create_exception, exceptions::PyException, prelude::*};
use ziggurat::CommandLine;

create_exception!(
    ziggurat,
    Error,
    PyException,
    "Why a job failed, with a stable `code` and a `hint`."
);

/// The exception for an error. `commands` writes its next step.
pub(crate) fn raise(py: Python<'_>, error: &ziggurat::Error, commands: &CommandLine) -> PyErr {
    raise_as(py, error.code(), &error.to_string(), &commands.hint(error.hint(), error.next_step()))
}

pub(crate) fn raise_as(py: Python<'_>, code: &str, message: &str, hint: &str) -> PyErr {
    let raised = Error::new_err(format!("{message} [{code}]; {hint}"));
    let mut fields = [("code", code), ("hint", hint)].into_iter();
    fields.try_for_each(|(key, it)| raised.value(py).setattr(key, it)).err().unwrap_or(raised)
}
