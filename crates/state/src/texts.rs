use std::{
    collections::{BTreeMap, HashMap},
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

    /// Keeps the text of each page, and says whether all could be saved.
    pub fn keep<P: Sync>(
        self,
        pages: &[P],
        path_of: impl Fn(&P) -> &PagePath + Sync,
        text_of: impl Fn(&P) -> Option<String> + Sync,
    ) -> bool {
        let Some(folder) = &self.folder else { return false };
        let mut shards: HashMap<u8, Vec<&P>> = HashMap::new();
        pages.iter().for_each(|page| shards.entry(shard_of(path_of(page))).or_default().push(page));
        shards.into_par_iter().all(|(shard, pages)| {
            let mut texts = read(folder, shard);
            texts.extend(
                pages.iter().filter_map(|page| Some((path_of(page).clone(), text_of(page)?))),
            );
            postcard::to_stdvec(&texts).is_ok_and(|bytes| {
                Staged::write(folder, &bytes)
                    .and_then(|file| file.replace(&file_name(shard)))
                    .is_ok()
            })
        })
    }
}

/// Removes some of the texts that are kept in the state of one of a vault's folders.
pub(crate) fn remove_where(
    state: &Dir,
    is_gone: &dyn Fn(&PagePath, &str) -> bool,
) -> io::Result<()> {
    let Ok(folder) = state.open_dir(FOLDER) else { return Ok(()) };
    ziggurat_atomic::sweep(&folder);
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
