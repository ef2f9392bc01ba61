//! Knowing that a sync has nothing to do, without looking at every file.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ziggurat_canon::{Sha256, json};
use ziggurat_git::Refs;
use ziggurat_vault::{IndexWriter, Stamp, layout};

use crate::{
    Error,
    syncer::Run,
    waiting::{self, SENT, Sent},
};

pub(crate) const SETTLED: &str = "settled";

/// What the last sync that left nothing undone started from.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Settled {
    /// The vault's folders. A new one changes the stamp of its parent.
    pub(crate) folders: Vec<String>,
    pub(crate) fingerprint: Option<Sha256>,
}

impl Run<'_> {
    /// A hash of all that a sync depends on, or nothing if a file changed a moment ago.
    ///
    /// All that can be sent is a new file, and so changes a folder's stamp. Pages and settings are
    /// also edited in place, which a person should hear of.
    pub(crate) fn fingerprint(
        &self,
        folders: &[String],
        refs: &Refs,
    ) -> Result<Option<Sha256>, Error> {
        let vault = self.syncer.site.vault().reopen()?;
        let mut paths = folders.to_vec();
        for folder in [layout::KNOWLEDGE, layout::CONFIG] {
            paths.extend(vault.list(folder)?.into_iter().map(|entry| entry.path));
        }
        let stamp = |path: &String| vault.stamp(if path.is_empty() { "." } else { path });
        let stamps: Option<Vec<Stamp>> = paths.par_iter().map(stamp).collect();
        let files = stamps.map(|all| all.into_iter().fold(Stamp::MISSING, Stamp::and));

        let matters = |name: &&String| {
            **name == self.link.branch || self.is_reviewer && !waiting::is_own_ref(name, &self.link)
        };
        let refs = Vec::from_iter(
            refs.commits.keys().filter(matters).map(|it| (it, refs.commits[it].as_str())),
        );
        let has_index = IndexWriter::path("gold").is_some_and(|path| vault.is_taken(&path));
        let (link, asked) = (&self.link, waiting::asked(&self.folder)?);
        let settings =
            (&link.remote, &link.name, link.sends, self.is_reviewer, env!("CARGO_PKG_VERSION"));
        let all = |files| json::compact(&(files, refs, has_index, settings, asked, &self.counts));
        Ok(files.map(all).map(Sha256::of))
    }

    pub(crate) fn is_own_ref_in_place(&self, refs: &Refs) -> bool {
        let now = self.syncer.clock.now();
        !self.link.sends || self.folder.kept::<Sent>(SENT).is_in_place(&self.link, refs, now)
    }
}
