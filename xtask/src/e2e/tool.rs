use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};

use super::{install, python, scripts};
use crate::workspace;

/// Something from outside that a check runs or reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tool {
    Python,
    Node,
    NodePackages,
    LlamaServer,
    Model,
    Chromium,
    Nginx,
    Wrk,
}

impl Tool {
    /// Where a script finds its path.
    pub(super) fn variable(self) -> String {
        format!("E2E_{self:?}").to_uppercase()
    }

    /// Its path, once it is installed.
    pub(super) fn locate(self, shared: &Path) -> Result<PathBuf> {
        match self {
            Self::Python => python(&scripts().join("requirements.txt")),
            Self::Node => Ok(install::conda("node", "nodejs=22")?.join("node")),
            Self::NodePackages => install::npm(&scripts().join("e2e"), &Self::Node.locate(shared)?),
            Self::LlamaServer => {
                Ok(install::conda("llama", "llama.cpp=*=cpu*")?.join("llama-server"))
            }
            Self::Model => model(shared),
            Self::Chromium => install::debian("chromium", &["google-chrome", "chromium-browser"]),
            Self::Nginx => install::debian("nginx", &[]),
            Self::Wrk => install::debian("wrk", &[]),
        }
    }
}

fn model(shared: &Path) -> Result<PathBuf> {
    const FILE: &str = "SmolLM2-135M-Instruct-Q8_0.gguf";
    let converter = shared.join("tools/smollm_gguf.py");
    let folder = install::once("model", &fs::read_to_string(&converter)?, |folder| {
        fs::create_dir(folder)?;
        let full = folder.join("full.gguf");
        workspace::output(Command::new(Tool::Python.locate(shared)?).arg(&converter).arg(&full))?;
        // On a CPU, eight-bit weights answer faster.
        let quantize = Tool::LlamaServer.locate(shared)?.with_file_name("llama-quantize");
        let ended =
            Command::new(quantize).arg(&full).arg(folder.join(FILE)).arg("Q8_0").output()?;
        ensure!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
        Ok(fs::remove_file(full)?)
    })?;
    Ok(folder.join(FILE))
}
