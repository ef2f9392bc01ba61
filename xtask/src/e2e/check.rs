//! Finds the checks. Each script describes itself, so adding a check means adding one file.
//!
//! A script in `xtask/scripts/e2e` is a check if it has a `__main__` block. It may also have:
//!
//! ```python
//! NEEDS = ("shared", "tmux")  # Tools besides Python; see `Tool`.
//! ON_REQUEST = True           # Runs only when it is named.
//! ```

use std::fs;

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;

use super::Tool;

#[derive(Clone, Debug)]
pub(super) struct Check {
    pub(super) name: String,
    /// The first line of the script's docstring.
    pub(super) summary: String,
    pub(super) needs: Vec<Tool>,
    pub(super) is_on_request: bool,
}

impl Check {
    /// Every check, sorted by name.
    pub(super) fn all() -> Result<Vec<Self>> {
        let mut checks = Vec::new();
        for entry in fs::read_dir(super::scripts().join("e2e"))? {
            let entry = entry?;
            if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".py") {
                let script = fs::read_to_string(entry.path())?;
                checks.extend(Self::parse(name, &script).with_context(|| format!("{name}.py"))?);
            }
        }
        checks.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(checks)
    }

    fn parse(name: &str, script: &str) -> Result<Option<Self>> {
        if !script.contains("\nif __name__ == \"__main__\":") {
            return Ok(None);
        }
        let listed = script.split_once("\nNEEDS = (").and_then(|(_, rest)| rest.split_once(')'));
        let quoted = listed.map_or("", |(inside, _)| inside).split('"').skip(1).step_by(2);
        let tool = |name| Tool::from_str(name, true).map_err(|_| anyhow!("unknown tool `{name}`"));
        Ok(Some(Self {
            name: name.into(),
            summary: script.lines().next().unwrap_or_default().trim_matches('"').into(),
            needs: quoted.map(tool).collect::<Result<_>>()?,
            is_on_request: script.contains("\nON_REQUEST = True"),
        }))
    }

    pub(super) fn needs_shared(&self) -> bool {
        self.needs.iter().any(|tool| matches!(tool, Tool::Shared | Tool::Model))
    }
}

#[test]
fn a_script_says_what_it_needs() {
    let main = "\nif __name__ == \"__main__\":\n    main()\n";
    let script = format!("\"\"\"Tries it.\"\"\"\nNEEDS = (\"tmux\", \"llamaserver\"){main}");
    let check = Check::parse("sample", &script).unwrap().unwrap();
    assert_eq!((&*check.summary, check.needs), ("Tries it.", vec![Tool::Tmux, Tool::LlamaServer]));
    assert!(Check::parse("sample", &format!("\nNEEDS = (\"typo\",){main}")).is_err());
    assert!(Check::parse("support", "def helper(): ...").unwrap().is_none());
    assert!(Check::all().unwrap().iter().any(|check| check.name == "lint"));
}
