//! The files that a pattern in a client's settings names.

use std::path::{Path, PathBuf};

use ziggurat_checkout::covers;

use super::{Finder, Wanted, is_package_folder};
use crate::{
    Problem,
    disk::{self, Found},
    table::Kind,
};

impl Finder<'_> {
    /// Opens the first part of the pattern that has a wildcard. The rest is opened in its turn.
    pub(super) fn collect_pattern(&mut self, wanted: &Wanted) -> Result<(), Problem> {
        let Wanted { client, path: pattern, base, .. } = wanted;
        // The base is a real folder, whose name may have any character.
        let fixed = pattern.iter().zip(base).take_while(|(a, b)| a == b).count();
        let is_wild =
            |part: &std::ffi::OsStr| part.to_string_lossy().contains(['*', '?', '[', '{']);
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
        // A choice in braces is taken as a `*`, which matches more.
        let braces = wild.split_once('{').map(|(start, rest)| (start, rest.rsplit('}').next()));
        let wild = braces.map_or(wild.to_string(), |(start, end)| {
            format!("{start}*{}", end.unwrap_or_default())
        });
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
