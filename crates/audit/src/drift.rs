use std::collections::{BTreeSet, HashSet};

use ziggurat_canon::{Sha256, VaultPath};
use ziggurat_index::{Chunk, Error, IndexFile, Profile, chunks_of};
use ziggurat_loader::Survey;

/// How an index differs from what a build would write now.
pub(crate) struct Drift {
    /// Listed, and not admitted as listed.
    pub(crate) unverified: BTreeSet<VaultPath>,
    /// Admitted, and not listed as admitted.
    pub(crate) unlisted: BTreeSet<VaultPath>,
}

impl Drift {
    pub(crate) fn of(survey: &Survey, profile: Profile) -> Result<Self, Error> {
        let index = IndexFile::read(survey.snapshot.site().vault(), profile)?;
        if !survey.snapshot.history().descends_from(&index.trust_policy_fingerprint) {
            return Err(Error::PolicyChanged(profile));
        }
        let expected = chunks_of(survey, profile);
        Ok(Self {
            unverified: only_in(&index.chunks, &expected),
            unlisted: only_in(&expected, &index.chunks),
        })
    }
}

fn only_in(chunks: &[Chunk], others: &[Chunk]) -> BTreeSet<VaultPath> {
    let others: HashSet<Sha256> = others.iter().map(|chunk| chunk.id).collect();
    chunks
        .iter()
        .filter(|chunk| !others.contains(&chunk.id))
        .map(|chunk| chunk.path.clone())
        .collect()
}
