use serde_json::json;
use ziggurat_canon::{Limit, Shell};
use ziggurat_vault::{Root, layout};

use crate::{
    failure::{Outcome, Result},
    host,
    options::Global,
    terminal::Terminal,
};

const ATTRIBUTE: &str = "authorizations/** -text";

pub(crate) fn run(global: &Global, terminal: &Terminal) -> Result {
    let here = host::resolve(".")?;
    let root = match &global.root {
        Some(path) => Root::create(path)?,
        None => Root::discover(&here).or_else(|_| Root::create(&here))?,
    };
    if !global.trust_pin.is_empty() {
        root.reader().policy(&global.trust_pin)?;
    }
    let created = root.init()?;
    terminal.result(&json!({"root": root.path(), "created": created}), |out| match created.len() {
        0 => out.line(format_args!("The vault at {} lacks nothing.", root.path())),
        _ => out.line(format_args!("Set up the vault at {}.", root.path())),
    });

    let attributes = ".gitattributes"
        .parse()
        .ok()
        .and_then(|path| root.reader().read(&path, Limit::CONFIG).ok());
    if !attributes.is_some_and(|file| String::from_utf8_lossy(&file.bytes).contains(ATTRIBUTE)) {
        terminal
            .warn(format_args!("add `{ATTRIBUTE}` to .gitattributes, or Git may break signatures"));
    }
    if created.contains(&layout::TRUST) {
        let trust = Shell::NATIVE.quote(root.path().join(layout::TRUST).as_str());
        terminal.note("no reviewer is trusted yet, so nothing is served");
        terminal.next(format_args!("ziggurat trust entry --reviewer NAME KEY.pub >> {trust}"));
    }
    Ok(Outcome::Success)
}
