use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use super::{install, python, scripts};
use crate::workspace;

/// The commits whose vaults, state folders, client settings and commands must keep working.
const FIRST_RELEASE: &str = "126f5a8";
const LAST_RELEASE: &str = "5042925";

/// Something from outside that a check runs or reads. Scripts name it in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub(super) enum Tool {
    Python,
    /// The folder of outside tools and data.
    Shared,
    Node,
    /// A folder whose `node_modules` has the MCP SDKs and the conformance suite.
    NodePackages,
    /// A folder whose `node_modules` has the real clients.
    Clients,
    LlamaServer,
    /// A small chat model for llama-server.
    Model,
    /// A folder with the ONNX files of all-MiniLM-L6-v2.
    MiniLm,
    Chromium,
    Nginx,
    Wrk,
    Tmux,
    Vim,
    Sshd,
    /// Brings up loopback in a new network namespace.
    Ip,
    /// `softhsm2-util`.
    SoftHsm,
    /// The checkout's wheel, in a debug build.
    Wheel,
    /// The binary of the first release, which knows no history.
    FirstRelease,
    /// The binary of the last release.
    Released,
}

impl Tool {
    /// Where a script finds its path.
    pub(super) fn variable(self) -> String {
        format!("E2E_{self:?}").to_uppercase()
    }

    /// Its path, once it is installed. If its variable is already set, that path is used instead.
    pub(super) fn locate(self, shared: &Path) -> Result<PathBuf> {
        if let Some(given) = env::var_os(self.variable()) {
            return Ok(std::path::absolute(given)?);
        }
        match self {
            Self::Shared => Ok(shared.into()),
            Self::Python => python(&scripts().join("requirements.txt")),
            Self::Node => Ok(install::conda("node", "nodejs=22")?.join("node")),
            Self::NodePackages => install::npm(&scripts().join("e2e"), &Self::Node.locate(shared)?),
            Self::Clients => install::npm(&scripts().join("clients"), &Self::Node.locate(shared)?),
            Self::LlamaServer => {
                Ok(install::conda("llama", "llama.cpp=*=cpu*")?.join("llama-server"))
            }
            Self::Model => model(shared),
            Self::MiniLm => mini_lm(shared),
            Self::Chromium => {
                install::debian("chromium", &["chromium", "google-chrome", "chromium-browser"])
            }
            Self::Nginx => install::debian("nginx", &["nginx"]),
            Self::Wrk => install::debian("wrk", &["wrk"]),
            Self::Ip => install::debian("iproute2", &["ip"]),
            Self::Tmux => install::debian("tmux", &["tmux"]),
            Self::Vim => install::debian("vim", &["vim"]),
            Self::Sshd => install::debian("openssh-server", &["sshd"]),
            Self::SoftHsm => install::debian("softhsm2", &["softhsm2-util"]),
            Self::Wheel => wheel(shared),
            Self::FirstRelease => release(FIRST_RELEASE, 255),
            Self::Released => release(LAST_RELEASE, 254),
        }
    }
}

fn wheel(shared: &Path) -> Result<PathBuf> {
    let (python, folder) = (Tool::Python.locate(shared)?, workspace::root().join("target/wheel"));
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    let mut pip = workspace::beside_cargo(python);
    pip.args(["-m", "pip", "wheel", "--quiet", "--no-deps", "--no-build-isolation", "."]);
    pip.args(["--config-settings", "build-args=--profile=dev --compression-method=stored"]);
    workspace::output(pip.arg("--wheel-dir").arg(&folder))?;
    Ok(fs::read_dir(folder)?.next().context("pip built no wheel")??.path())
}

fn mini_lm(shared: &Path) -> Result<PathBuf> {
    const DOWNLOAD: &str = "import sys, huggingface_hub as hub; hub.snapshot_download(\
        'Xenova/all-MiniLM-L6-v2', local_dir=sys.argv[1], \
        allow_patterns=['config.json', 'tokenizer.json', 'onnx/model_quantized.onnx'])";
    install::once("minilm", DOWNLOAD, |folder| {
        let mut python = Command::new(Tool::Python.locate(shared)?);
        workspace::output(python.args(["-c", DOWNLOAD]).arg(folder))
    })
}

/// Builds a release. Each needs `codegen_units` of its own, which give its crates other file names.
/// Otherwise Cargo would take them for the checkout's or another release's, and overwrite those.
fn release(commit: &str, codegen_units: u8) -> Result<PathBuf> {
    let folder = install::once("release", &format!("{commit} {codegen_units}"), |folder| {
        let source = folder.join("source");
        let mut git = Command::new("git");
        git.args(["clone", "--quiet", "--no-checkout"]).arg(workspace::root()).arg(&source);
        workspace::output(&mut git)?;
        let checkout = ["checkout", "--quiet", commit];
        workspace::output(Command::new("git").args(checkout).current_dir(&source))?;
        // No check has a release run its model, whose runtime is slow to optimize.
        let mut apart = String::from("profile.dev.package.rten.opt-level = 0\n");
        for entry in fs::read_dir(source.join("crates"))? {
            let package = match &*entry?.file_name().to_string_lossy() {
                "ziggurat" => "ziggurat".into(),
                name => format!("ziggurat-{name}"),
            };
            apart += &format!("profile.dev.package.{package}.codegen-units = {codegen_units}\n");
        }
        fs::write(source.join("apart.toml"), apart)?;
        let mut cargo = workspace::cargo();
        cargo.args(["install", "--quiet", "--debug", "--locked", "--root"]).arg(folder);
        cargo.arg("--config").arg(source.join("apart.toml"));
        cargo.arg("--path").arg(source.join("crates/cli"));
        // Reuses the checkout's compiled dependencies, without replacing its binary.
        cargo.arg("--target-dir").arg(source.join("target"));
        workspace::output(cargo.env("CARGO_BUILD_BUILD_DIR", workspace::root().join("target")))?;
        Ok(fs::remove_dir_all(source.join("target"))?)
    })?;
    Ok(folder.join("bin").join(format!("ziggurat{}", env::consts::EXE_SUFFIX)))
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
