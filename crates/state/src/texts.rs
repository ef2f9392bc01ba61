use std::{
    collections::{BTreeMap, HashMap, HashSet},
    io,
};

use cap_std::fs::Dir;
use rayon::prelude::*;
use ziggurat_atomic::Staged;
use ziggurat_canon::{PagePath, Sha256};

use crate::{Site, home};

const FOLDER: &str = "texts";
/// The texts are spread over this many files: few, so that a first build is quick, but enough
/// that one edit rewrites little.
const SHARDS: u8 = 32;
/// Lists the digests of texts that are known to be kept. It is removed before any text changes.
const DIGESTS: &str = "digests";

type Shard = BTreeMap<PagePath, String>;

/// The last verified text of each page, which a reviewer's diff starts from.
///
/// These texts are never served. If some are lost or damaged, only their diffs are missing.
#[derive(Debug)]
pub struct VerifiedTexts {
    folder: Option<Dir>,
    loaded: HashMap<u8, Shard>,
}

impl VerifiedTexts {
    /// Opens this vault's texts.
    pub fn open(site: &Site) -> Self {
        let folder = site.own_path(FOLDER).ok().and_then(|path| home::create(&path).ok());
        Self { folder, loaded: HashMap::new() }
    }

    /// The page as it was when it was last admitted here.
    pub fn get(&mut self, path: &PagePath) -> Option<&str> {
        let (folder, shard) = (self.folder.as_ref()?, shard_of(path));
        self.loaded
            .entry(shard)
            .or_insert_with(|| read(folder, shard))
            .get(path)
            .map(String::as_str)
    }

    /// Keeps the text of each page that has changed, and says whether all could be saved. A page's
    /// digest must cover its path and its text.
    pub fn keep<P: Sync>(
        self,
        pages: &[P],
        path_of: impl Fn(&P) -> &PagePath + Sync,
        digest_of: impl Fn(&P) -> Sha256,
        text_of: impl Fn(&P) -> Option<String> + Sync,
    ) -> bool {
        let Some(folder) = &self.folder else { return false };
        let listed = folder.read(DIGESTS).unwrap_or_default();
        let kept: HashSet<Sha256> = listed.as_chunks().0.iter().map(|it| (*it).into()).collect();
        let changed = Vec::from_iter(pages.iter().filter(|page| !kept.contains(&digest_of(page))));
        if changed.is_empty() {
            return true;
        }
        let list = |unread: HashSet<&PagePath>| {
            let kept = pages.iter().filter(|page| !unread.contains(path_of(page)));
            let digests = Vec::from_iter(kept.flat_map(|page| *digest_of(page).as_bytes()));
            Staged::write(folder, &digests)?.replace(DIGESTS)
        };
        write(folder, changed.into_iter(), &path_of, text_of).and_then(list).is_ok()
    }
}

/// Returns the pages whose text could not be read.
fn write<'a, P: Sync + 'a>(
    folder: &Dir,
    pages: impl Iterator<Item = &'a P>,
    path_of: impl Fn(&P) -> &PagePath + Sync,
    text_of: impl Fn(&P) -> Option<String> + Sync,
) -> io::Result<HashSet<&'a PagePath>> {
    forget_digests(folder)?;
    let mut shards: HashMap<u8, Vec<&P>> = HashMap::new();
    pages.for_each(|page| shards.entry(shard_of(path_of(page))).or_default().push(page));
    let write_shard = |(shard, pages): (u8, Vec<&'a P>)| {
        let (mut texts, mut unread) = (read(folder, shard), Vec::new());
        for page in pages {
            match text_of(page) {
                Some(text) => drop(texts.insert(path_of(page).clone(), text)),
                None => unread.push(path_of(page)),
            }
        }
        let bytes = postcard::to_stdvec(&texts).map_err(io::Error::other)?;
        Staged::write(folder, &bytes)?.replace(&file_name(shard)).map(|()| unread)
    };
    let unread: io::Result<Vec<_>> = shards.into_par_iter().map(write_shard).collect();
    Ok(unread?.into_iter().flatten().collect())
}

fn forget_digests(folder: &Dir) -> io::Result<()> {
    if folder.exists(DIGESTS) { folder.remove_file(DIGESTS) } else { Ok(()) }
}

/// Removes some of the texts that are kept in the state of one of a vault's folders.
pub(crate) fn remove_where(
    state: &Dir,
    is_gone: &dyn Fn(&PagePath, &str) -> bool,
) -> io::Result<()> {
    let Ok(folder) = state.open_dir(FOLDER) else { return Ok(()) };
    ziggurat_atomic::sweep(&folder);
    forget_digests(&folder)?;
    // A damaged file reads as empty, and is written again too, as it may hold the text.
    for shard in (0..SHARDS).filter(|shard| folder.exists(file_name(*shard))) {
        let mut texts = read(&folder, shard);
        texts.retain(|page, text| !is_gone(page, text));
        let bytes = postcard::to_stdvec(&texts).map_err(io::Error::other)?;
        Staged::write(&folder, &bytes)?.replace_durably(&file_name(shard))?;
    }
    Ok(())
}

fn shard_of(path: &PagePath) -> u8 {
    Sha256::of(path.as_str()).as_bytes()[0] % SHARDS
}

fn file_name(shard: u8) -> String {
    format!("v1-{shard:02}")
}

fn read(folder: &Dir, shard: u8) -> Shard {
    let bytes = folder.read(file_name(shard)).unwrap_or_default();
    postcard::from_bytes(&bytes).unwrap_or_default()
}
