use crate::{context::Context, failure::Result};

/// Runs `build` now and after each change, until the process is stopped.
pub(super) fn run(context: &Context, build: impl Fn() -> Result<()>) -> Result {
    let mut watcher = context.vault.watch()?;
    loop {
        if let Err(failure) = build() {
            context.terminal.fail(&failure);
        }
        watcher.wait();
    }
}
