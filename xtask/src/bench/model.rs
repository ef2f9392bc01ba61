//! The embedded model, for the figures that need it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use ziggurat_testkit::{Program, Vault};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// Also measure with the embedded model in this folder, laid out as on the model hub
    #[arg(long, global = true, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Keep the model's vectors in this folder, which spares the next run minutes of embedding
    #[arg(long, global = true, value_name = "DIR", requires = "model")]
    vectors: Option<PathBuf>,
}

impl Args {
    pub(super) fn folder(&self) -> Option<&Path> {
        self.model.as_deref()
    }

    /// Adds the model and embeds the vault, which `name` tells apart from the others. Returns
    /// `false` if no model was given.
    pub(super) fn embed(&self, vault: &Vault, program: &Program, name: &str) -> Result<bool> {
        let Some(model) = &self.model else { return Ok(false) };
        eprintln!("embedding {name}");
        program.json(&["build"]);
        program.json(&["model", "add", &std::path::absolute(model)?.to_string_lossy()]);
        let mut caches = Vec::new();
        for entry in fs::read_dir(vault.outside("cache/vaults"))? {
            caches.push(entry?.path().join("vectors-gold"));
        }
        let kept = self.vectors.iter().map(|folder| folder.join(name));
        let pairs: Vec<(PathBuf, PathBuf)> = kept.zip(caches).collect();
        pairs
            .iter()
            .filter(|(kept, _)| kept.exists())
            .try_for_each(|(kept, cache)| copy(kept, cache))?;
        let notice = &program.json(&["build"])["notice"];
        ensure!(notice.is_null(), "{notice}");
        pairs.iter().try_for_each(|(kept, cache)| copy(cache, kept))?;
        Ok(true)
    }
}

/// Makes the files of vectors in `to` the same as those in `from`.
fn copy(from: &Path, to: &Path) -> Result<()> {
    let vectors_in = |folder: &Path| -> Result<Vec<PathBuf>> {
        let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
        Ok(paths.filter(|path| path.extension().is_some_and(|it| it == "vectors")).collect())
    };
    fs::create_dir_all(to)?;
    vectors_in(to)?.iter().try_for_each(fs::remove_file)?;
    for file in vectors_in(from)? {
        fs::copy(&file, to.join(file.strip_prefix(from)?))?;
    }
    Ok(())
}
