//! Findings as annotations, which GitHub shows on the lines of a pull request.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat::{Finding, files};

use crate::failure::Result;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Github,
}

/// The top of the repository, from which an annotation names its file.
pub(crate) fn checkout() -> Result<Utf8PathBuf> {
    let workspace = std::env::var("GITHUB_WORKSPACE").ok().filter(|path| !path.is_empty());
    Ok(files::resolve(workspace.unwrap_or(".".into()))?)
}

/// A workflow command, escaped so that no file name can end it or start another.
pub(crate) fn annotation(
    folder: &Utf8Path,
    Finding { path, code, line, detail, .. }: &Finding,
) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = folder.iter().chain([path.as_str()]).collect::<Vec<_>>().join("/");
    let file = data(&file).replace(':', "%3A").replace(',', "%2C");
    format!("::error file={file},line={},title={code}::{}", line.unwrap_or(1), data(detail))
}
