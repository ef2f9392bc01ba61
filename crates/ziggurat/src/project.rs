//! Which project a folder belongs to. Git's files are read directly, as Ziggurat runs no program.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::Limit;

use crate::files;

/// The name of the project that `folder` is in: that of its Git remote's repository, or else that
/// of its top folder. A worktree gives the same name as its main checkout.
///
/// Whoever made the folder chose this name, so it may select pages but is never shown to a model.
pub fn project_of(folder: &Utf8Path) -> Option<String> {
    let folder = files::resolve(folder).ok()?;
    let checkout = folder.ancestors().find_map(|top| Some((top, git_folder(top)?)));
    let Some((top, git)) = checkout else { return folder.file_name().map(Into::into) };

    let main =
        read(&git.join("commondir")).and_then(|path| files::resolve(git.join(path.trim())).ok());
    let config = read(&main.as_ref().unwrap_or(&git).join("config")).unwrap_or_default();
    repository_name(remote_url(&config).unwrap_or(main.as_deref().unwrap_or(top).as_str()))
}

/// In a worktree or a submodule, `.git` is a file that says where the folder is.
fn git_folder(top: &Utf8Path) -> Option<Utf8PathBuf> {
    let git = top.join(".git");
    if git.is_dir() {
        return Some(git);
    }
    Some(top.join(read(&git)?.strip_prefix("gitdir:")?.trim()))
}

/// The URL of `origin`, or else of the first remote.
fn remote_url(config: &str) -> Option<&str> {
    let (mut section, mut first) = ("", None);
    for line in config.lines().map(str::trim) {
        if line.starts_with('[') {
            section = line;
        } else if let Some((key, value)) = line.split_once('=')
            && key.trim().eq_ignore_ascii_case("url")
            && section.starts_with("[remote ")
        {
            let url = value.trim().trim_matches('"');
            if section.starts_with("[remote \"origin\"]") {
                return Some(url);
            }
            first = first.or(Some(url));
        }
    }
    first
}

/// The last part of a URL or a path, without `.git`. A part such as `.git` or `.bare` is skipped.
fn repository_name(location: &str) -> Option<String> {
    let name =
        location.rsplit(['/', '\\', ':']).find(|part| !matches!(*part, "" | ".git" | ".bare"))?;
    Some(name.strip_suffix(".git").unwrap_or(name).into())
}

fn read(file: &Utf8Path) -> Option<String> {
    // Opening a pipe of this name would wait forever.
    file.is_file().then(|| files::read_text(file, Limit::MESSAGE).ok())?
}
