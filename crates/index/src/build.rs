use std::collections::HashMap;

use rayon::prelude::*;
use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_gold::{Gate, Gatekeeper, GoldPage, Survey};
use ziggurat_search::{DocId, Document};
use ziggurat_state::{Site, VerifiedTexts};
use ziggurat_vault::{Depth, IndexWriter};

use crate::{
    Error, GoldReader, IndexFile, Profile, Ranking, chunks_of, file,
    overview::{Contents, FolderTimes, Outlook, Part},
    ranking::never_stopping,
    table::Table,
};

/// What a build found and wrote.
#[derive(Debug)]
#[non_exhaustive]
pub struct Built {
    /// The verdict on every file.
    pub survey: Survey,
    /// The size of the gold index.
    pub gold_chunks: usize,
    /// The size of the review index.
    pub review_chunks: usize,
    /// The size of the evidence index.
    pub evidence_chunks: usize,
    /// The fingerprint of the gold index.
    pub corpus_fingerprint: Sha256,
    /// Why some passages could not be embedded, if search by meaning is on.
    pub notice: Option<String>,
}

/// One index, ready to be written.
struct Prepared {
    profile: Profile,
    chunks: usize,
    /// Nothing if the vault already has these very bytes.
    new_bytes: Option<Vec<u8>>,
}

/// Runs [`build_indexes`], and then embeds new passages if the vault names an endpoint. Search by
/// words does not wait for that. `embedding` is told how many passages are done, and of how many.
///
/// # Errors
///
/// As for `build_indexes`. If embedding fails, the result has a notice.
pub fn build(
    site: &Site,
    writer: &IndexWriter,
    now: Timestamp,
    embedding: &dyn Fn(usize, usize),
) -> Result<Built, Error> {
    let built = build_indexes(site, writer, now)?;
    let notice = GoldReader::new(site.reopen()?).embed(now, &never_stopping(embedding));
    Ok(Built { notice, ..built })
}

/// Applies the rules to the whole vault, and replaces those of the three indexes that have changed.
/// Nothing is embedded: [`GoldReader::embed`] does that.
///
/// # Errors
///
/// On a vault-wide error, or if the indexes cannot be written. They then stay as they were.
pub fn build_indexes(site: &Site, writer: &IndexWriter, now: Timestamp) -> Result<Built, Error> {
    // Otherwise a slow build could replace the indexes of one that began after it.
    let _lock = site.lock("build");
    let site = &site.reopen()?.with_whole_file_cache();
    let (times, mut gatekeeper) = (FolderTimes::of(site.vault()), Gatekeeper::default());
    let snapshot = gatekeeper.snapshot(site, Depth::Files)?;
    snapshot.require_valid_proposals()?;
    let policy = snapshot.policy_fingerprint();
    let survey = Survey::take(snapshot, now);
    let admits = survey.pages().filter_map(|(.., authorization)| authorization);
    gatekeeper.remember(&Gate::from(survey.evidence.clone()), admits)?;

    let index_of = |profile| IndexFile::new(profile, policy, chunks_of(&survey, profile));
    let gold = index_of(Profile::Gold);
    let corpus_fingerprint = gold.corpus_fingerprint;
    let save_caches = || {
        keep_verified_texts(site, &survey.gold);
        site.save_file_cache();
        gatekeeper.save_checkpoint(&survey.evidence, Some(corpus_fingerprint));
        Outlook::of(&survey, times, false, now).save(site, corpus_fingerprint);
        Contents::of(&survey, &gold.chunks).save(site, corpus_fingerprint);
    };
    let prepare_others = || {
        rayon::join(
            || prepare(site, &index_of(Profile::Evidence)),
            || prepare(site, &index_of(Profile::Review)),
        )
    };
    let ((words, gold_index), ((), (evidence_index, review_index))) = rayon::join(
        || rayon::join(|| index_words(site, &survey.gold, &gold), || prepare(site, &gold)),
        || rayon::join(save_caches, prepare_others),
    );
    words?;

    // Gold is replaced last, since a running server watches that one.
    let indexes = [evidence_index, review_index, gold_index];
    let [evidence_chunks, review_chunks, gold_chunks] = indexes.each_ref().map(|it| it.chunks);
    let changed = indexes.into_iter().filter_map(|it| Some((it.profile.as_str(), it.new_bytes?)));
    writer.replace(&changed.collect::<Vec<_>>())?;
    site.remove_orphaned_caches();
    Ok(Built {
        survey,
        gold_chunks,
        review_chunks,
        evidence_chunks,
        corpus_fingerprint,
        notice: None,
    })
}

fn prepare(site: &Site, index: &IndexFile) -> Prepared {
    let (profile, bytes) = (index.profile, index.to_bytes());
    if profile == Profile::Gold {
        Table::prepare(site, index, &bytes);
    }
    let new_bytes =
        (!file::read_bytes(site.vault(), profile).is_ok_and(|old| old == bytes)).then_some(bytes);
    Prepared { profile, chunks: index.chunks.len(), new_bytes }
}

/// `index` has one chunk for each of the `pages`, in the same order.
fn index_words(site: &Site, pages: &[GoldPage], index: &IndexFile) -> Result<(), Error> {
    let wanted: Vec<DocId> = index.chunks.iter().map(|chunk| *chunk.id.as_bytes()).collect();
    let pages: HashMap<&DocId, &GoldPage> = wanted.iter().zip(pages).collect();
    let fetch = |id: &DocId| {
        let text = GoldPage::clone(pages.get(id)?).text(site.vault())?;
        Some(Document { title: text.title().into(), body: text.body().into() })
    };
    let (name, fingerprint) = (Profile::Gold.as_str(), Some(index.corpus_fingerprint));
    Ranking::sync_words(site, name, fingerprint, &wanted, &fetch).map(drop)
}

/// Keeps each newly admitted text, for the diff that its next reviewer is shown.
fn keep_verified_texts(site: &Site, gold: &[GoldPage]) {
    struct TextKept;
    let cache = site.file_cache();
    let is_new = |gold: &&GoldPage| !cache.has_passed::<TextKept>(gold.page().digest());
    let new: Vec<&GoldPage> = gold.par_iter().filter(is_new).collect();
    let text_of = |gold: &&GoldPage| {
        let text = GoldPage::clone(gold).text(site.vault())?;
        Some(gold.page().fields().above(text.body()))
    };
    if !new.is_empty() && VerifiedTexts::open(site).keep(&new, |gold| gold.page().path(), text_of) {
        new.iter().for_each(|gold| cache.pass::<TextKept>(gold.page().digest()));
    }
}
