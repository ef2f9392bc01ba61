//! The files that a pattern in a client's settings names.

use std::path::{Path, PathBuf};

use ziggurat_checkout::covers;
use ziggurat_clients::Client;

use super::{Finder, Wanted, is_package_folder};
use crate::{
    Problem,
    disk::{self, Found},
    project::without_dots,
    table::Kind,
};

/// The most patterns that the braces in one may stand for.
const MOST_CHOICES: usize = 64;

/// The patterns that `{a,b}` stands for. Nothing if one has a form that is not understood here,
/// such as `@(a|b)`, `{1..3}` or `{env:NAME}`, since it could then name any file.
pub(super) fn without_braces(pattern: &str) -> Option<Vec<String>> {
    let (mut open, mut plain) = (vec![pattern.to_owned()], Vec::new());
    while let Some(pattern) = open.pop() {
        match pattern.rsplit_once('{') {
            Some((start, rest)) => {
                let (choices, end) = rest.split_once('}').filter(|it| it.0.contains(','))?;
                open.extend(choices.split(',').map(|choice| format!("{start}{choice}{end}")));
            }
            None => plain.push(pattern),
        }
        (open.len() + plain.len() <= MOST_CHOICES).then_some(())?;
    }
    let is_unclear = |it: &String| {
        ["@(", "!(", "+(", "?(", "*("].iter().any(|sign| it.contains(sign))
            || cfg!(unix) && it.contains('\\')
    };
    (!plain.iter().any(is_unclear)).then_some(plain)
}

impl Finder<'_> {
    /// A pattern counts from the start folder, and from each above it in the repository.
    pub(super) fn want_matching(&mut self, client: Client, patterns: &[String]) {
        let project = self.project;
        for base in project.start.ancestors().filter(|it| it.starts_with(project.top())) {
            for pattern in patterns {
                self.want(
                    client,
                    without_dots(&project.home.resolve(base, pattern)),
                    Kind::Pattern,
                    base,
                );
            }
        }
    }

    /// Opens the first part of the pattern that has a wildcard. The rest is opened in its turn.
    pub(super) fn collect_pattern(&mut self, wanted: &Wanted) -> Result<(), Problem> {
        let Wanted { client, path: pattern, base, .. } = wanted;
        // The base is a real folder, whose name may have any character.
        let fixed = pattern.iter().zip(base).take_while(|(a, b)| a == b).count();
        let is_wild = |part: &std::ffi::OsStr| part.to_string_lossy().contains(['*', '?', '[']);
        let Some(place) = pattern.iter().skip(fixed).position(is_wild).map(|it| it + fixed) else {
            self.want(*client, pattern.clone(), Kind::Text, base);
            return Ok(());
        };
        let mut parts = pattern.iter();
        let folder = PathBuf::from_iter(parts.by_ref().take(place));
        let (wild, rest) = (parts.next().unwrap_or_default().to_string_lossy(), parts.as_path());
        if disk::look(&folder) != Ok(Found::Folder) {
            return Ok(());
        }
        let with_rest = |start: &Path| PathBuf::from_iter(start.iter().chain(rest));
        if wild == "**" {
            let here = if rest == "" { folder.join("*") } else { with_rest(&folder) };
            self.want(*client, here, Kind::Pattern, &folder);
        }
        for (name, kind) in disk::entries(&folder) {
            let path = folder.join(&name);
            let next = match &*wild {
                "**" if kind.is_dir() && !is_package_folder(&name) => with_rest(&path.join("**")),
                "**" => continue,
                _ if covers(&wild, &name.to_string_lossy()) => with_rest(&path),
                _ => continue,
            };
            self.spend(1)?;
            self.want(*client, next, Kind::Pattern, &path);
        }
        Ok(())
    }
}
