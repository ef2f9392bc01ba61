//! Turns remotes into the names of projects.

use std::path::Path;

use gix_config::File;
use gix_url::Scheme;

pub(crate) fn project_names(settings: &File, main_checkout: &Path) -> Vec<String> {
    let mut remotes = values_by_subsection(settings, "remote", "url");
    if remotes.is_empty() {
        let mut parts = main_checkout.iter().rev().filter_map(|part| part.to_str());
        let folder = parts.find(|part| *part != ".bare").map(without_ends);
        return folder.filter(|name| !name.is_empty()).map(Into::into).into_iter().collect();
    }
    remotes.sort_by_key(|(remote, _)| remote != "origin");
    let rewrites = values_by_subsection(settings, "url", "insteadOf");
    let mut names = Vec::new();
    for (_, url) in remotes {
        let name = name_of(&rewritten(url, &rewrites), main_checkout);
        names.extend(name.filter(|name| !names.contains(name)));
    }
    names
}

/// Each `[section "subsection"] key = value`, as its subsection and its value.
fn values_by_subsection(settings: &File, section: &str, key: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for section in settings.sections_by_name(section).into_iter().flatten() {
        let Some(name) = section.header().subsection_name() else { continue };
        found.extend(section.values(key).iter().map(|it| (name.to_string(), it.to_string())));
    }
    found
}

/// Applies `insteadOf`. As in Git, the first of the longest matches wins.
fn rewritten(url: String, rewrites: &[(String, String)]) -> String {
    let matches = rewrites.iter().filter_map(|(new, old)| Some((new, url.strip_prefix(old)?)));
    let best = matches.min_by_key(|(_, rest)| rest.len());
    best.map(|(new, rest)| format!("{new}{rest}")).unwrap_or(url)
}

fn name_of(url: &str, main_checkout: &Path) -> Option<String> {
    let is_helper = |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
    let url = match url.split_once("::").filter(|(helper, _)| is_helper(helper)) {
        // What follows is a command, and no address.
        Some(("ext", _)) => return None,
        Some((_, address)) => address,
        None => url,
    };
    let url = gix_url::parse(url).ok()?;
    let path = url.path.to_string();
    let name = if url.scheme == Scheme::File {
        let folder = main_checkout.join(&path);
        ziggurat_vault::host::real_path(&folder).ok().unwrap_or(folder).to_str()?.replace('\\', "/")
    } else if path.contains('@') {
        // A password with a `/` or `:` in it was taken for the host and the path.
        return None;
    } else {
        let path = path.split(['?', '#']).next()?.trim_start_matches('/');
        format!("{}/{path}", url.host().unwrap_or_default().to_lowercase())
    };
    let is_plain = |name: &&str| !name.is_empty() && !name.contains(char::is_control);
    Some(without_ends(&name)).filter(is_plain).map(Into::into)
}

fn without_ends(name: &str) -> &str {
    let name = name.trim_matches('/');
    name.strip_suffix(".git").unwrap_or(name).trim_end_matches('/')
}
