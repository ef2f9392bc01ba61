use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use ziggurat_canon::{Limit, Sha256, Version, json};
use ziggurat_vault::{IndexWriter, VaultReader};

use crate::{Chunk, Error, Profile};

const USUAL_CHUNK_BYTES: usize = 400;

/// One of the three index files. The same vault gives the same bytes on every machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IndexFile {
    schema_version: Version<2>,
    /// Which index it is.
    pub profile: Profile,
    /// The policy that it was built under.
    pub trust_policy_fingerprint: Sha256,
    /// A hash of the chunks' IDs, and so of all their fields.
    pub corpus_fingerprint: Sha256,
    /// What the build admitted.
    pub chunks: Vec<Chunk>,
}

impl IndexFile {
    /// An index of these chunks.
    pub fn new(profile: Profile, trust_policy_fingerprint: Sha256, chunks: Vec<Chunk>) -> Self {
        let corpus_fingerprint = fingerprint(&chunks);
        Self {
            schema_version: Version,
            profile,
            trust_policy_fingerprint,
            corpus_fingerprint,
            chunks,
        }
    }

    /// Reads an index, and checks that it is whole. That says nothing of who wrote it.
    ///
    /// # Errors
    ///
    /// [`Error::Missing`] or [`Error::Corrupt`], or [`Error::Vault`] if the system cannot read it.
    pub fn read(vault: &VaultReader, profile: Profile) -> Result<Self, Error> {
        Self::parse(&read_bytes(vault, profile)?, profile)
    }

    /// The file's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut text = json::compact(&Self { chunks: Vec::new(), ..*self });
        text.truncate(text.len() - "]}".len());
        text.reserve(self.chunks.len() * USUAL_CHUNK_BYTES);
        for (number, chunk) in self.chunks.iter().enumerate() {
            text.extend((number > 0).then_some(','));
            write_chunk(chunk, &mut text);
        }
        (text + "]}\n").into_bytes()
    }

    pub(crate) fn parse(bytes: &[u8], profile: Profile) -> Result<Self, Error> {
        let index: Self = json::parse(bytes).map_err(|_| Error::Corrupt(profile))?;
        let mut paths = HashSet::new();
        let fits =
            |chunk: &Chunk| profile.allows(chunk.tier) && chunk.id == chunk.expected_id(profile);
        let whole = index.profile == profile
            && index.corpus_fingerprint == fingerprint(&index.chunks)
            && index.chunks.iter().all(|chunk| fits(chunk) && paths.insert(&chunk.path));
        if whole { Ok(index) } else { Err(Error::Corrupt(profile)) }
    }
}

pub(crate) fn read_bytes(vault: &VaultReader, profile: Profile) -> Result<Vec<u8>, Error> {
    let path = IndexWriter::path(profile.as_str()).ok_or(Error::Missing(profile))?;
    match vault.read(&path, Limit::INDEX) {
        Ok(contents) => Ok(contents.bytes),
        Err(error) if error.is_missing() => Err(Error::Missing(profile)),
        Err(error) if error.is_io() => Err(error.into()),
        Err(_) => Err(Error::Corrupt(profile)),
    }
}

/// Whether the profile's index file holds just these bytes.
pub(crate) fn has_bytes(vault: &VaultReader, profile: Profile, bytes: &[u8]) -> bool {
    IndexWriter::path(profile.as_str()).is_some_and(|path| vault.has_bytes(&path, bytes))
}

/// Writes what serde would. Serde looks through every hash for characters to escape, which is much
/// of the time that a build after one change takes.
fn write_chunk(chunk: &Chunk, text: &mut String) {
    let Chunk { id, tier, path, content_sha256, body_sha256, lineage_sha256 } = chunk;
    let mut digits = hex::Buffer::<32>::new();
    text.extend([r#"{"id":""#, digits.format(id.as_bytes()), r#"","tier":""#, tier.as_str()]);
    text.extend([r#"","path":"#, &json::compact(path)]);
    for (name, hash) in [
        ("content_sha256", Some(content_sha256)),
        ("body_sha256", body_sha256.as_ref()),
        ("lineage_sha256", lineage_sha256.as_ref()),
    ] {
        if let Some(hash) = hash {
            text.extend([",\"", name, "\":\"", digits.format(hash.as_bytes()), "\""]);
        }
    }
    text.push('}');
}

fn fingerprint(chunks: &[Chunk]) -> Sha256 {
    Sha256::of_parts(chunks.iter().map(|chunk| chunk.id))
}
