use serde_json::json;
use ziggurat::{Initialized, Step};

use crate::{
    failure::{Outcome, Result},
    options::Global,
    steps,
    terminal::Terminal,
};

pub(crate) fn run(global: &Global, terminal: &Terminal) -> Result {
    let nearest = || Some(global.builder().defer_checks().discover(".").ok()?.path().into());
    let folder = global.root.clone().or_else(nearest).unwrap_or(".".into());
    let Initialized { vault, created, missing_git_attribute, .. } =
        global.builder().init(folder)?;
    steps::aim_at(&vault);

    terminal.result(&json!({"root": vault.path(), "created": created}), |out| {
        match created.len() {
            0 => out.line(format_args!("The vault at {} lacks nothing.", vault.path())),
            _ => out.line(format_args!("Set up the vault at {}.", vault.path())),
        }
    });
    if let Some(line) = missing_git_attribute {
        terminal.warn(format_args!("add `{line}` to .gitattributes, or Git may break signatures"));
    }
    if vault.policy().is_ok_and(|policy| policy.keys().is_empty()) {
        terminal.note("no reviewer is trusted yet, so nothing is served");
        terminal.suggest(&Step::AddReviewer);
    }
    Ok(Outcome::Success)
}
