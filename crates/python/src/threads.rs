//! Keeps a forked process from waiting for ever.
//!
//! A request may start worker threads. A fork has none of them, and would still give them work.

use std::{
    process,
    sync::atomic::{AtomicU32, Ordering},
};

use pyo3::prelude::*;

use crate::error::raise_as;

/// The process that made the first request, or 0.
static FIRST_USER: AtomicU32 = AtomicU32::new(0);

/// Runs a request without the GIL.
pub(crate) fn request<T: Send>(py: Python<'_>, job: impl FnOnce() -> T + Send) -> PyResult<T> {
    let this = process::id();
    match FIRST_USER.compare_exchange(0, this, Ordering::SeqCst, Ordering::SeqCst) {
        Err(other) if other != this => Err(raise_as(
            py,
            "python.forked",
            "this process is a fork of one that has already made requests to a vault",
            "make the first request after the fork, or start workers with `spawn`",
        )),
        _ => Ok(py.detach(job)),
    }
}

/// Runs a job without the GIL, on threads that end with it. So a program may fork afterwards.
pub(crate) fn before_any_fork<T: Send>(
    py: Python<'_>,
    job: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new().build().map_err(std::io::Error::other)?;
    Ok(py.detach(move || pool.install(job)))
}
