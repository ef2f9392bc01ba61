use std::collections::HashMap;

use rayon::prelude::*;
use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_gold::{GoldPage, Monitor, Survey};
use ziggurat_search::{DocId, Document};
use ziggurat_state::{Site, VerifiedTexts};
use ziggurat_vault::{Depth, IndexWriter};

use crate::{Chunk, Error, IndexFile, Profile, Ranking, chunks_of};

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
    /// Why search by meaning, though configured, could not be brought up to date.
    pub notice: Option<String>,
}

/// Applies the rules to the whole vault and replaces the three indexes. If it fails, they stay.
///
/// `embedding` is told how many passages are embedded, and of how many.
pub fn build(
    site: &Site,
    writer: &IndexWriter,
    now: Timestamp,
    embedding: &dyn Fn(usize, usize),
) -> Result<Built, Error> {
    // Otherwise a slow build could replace the indexes of one that began after it.
    let _turn = site.take_turn("build");
    let site = &site.reopen()?.with_saved_memo();
    let mut monitor = Monitor::default();
    let evidence = monitor.refresh(site, Depth::Files)?;
    evidence.require_valid_proposals()?;
    let survey = Survey::take(evidence, now);
    monitor.remember(site, survey.pages().filter_map(|(.., authorization)| authorization))?;

    let pages: HashMap<DocId, &GoldPage> = survey
        .gold
        .iter()
        .map(|gold| (*Chunk::of_page(Profile::Gold, gold).id.as_bytes(), gold))
        .collect();
    let wanted: Vec<DocId> = pages.keys().copied().collect();
    let fetch = |id: &DocId| {
        let text = GoldPage::clone(pages.get(id)?).text(site.vault())?;
        Some(Document { title: text.title().into(), body: text.body().into() })
    };

    let policy = survey.evidence.policy_fingerprint();
    let index_of = |&profile: &Profile| {
        let index = IndexFile::new(profile, policy, chunks_of(&survey, profile));
        ((index.chunks.len(), index.corpus_fingerprint), (profile.as_str(), index.to_bytes()))
    };
    let (words, (sizes, files)): (_, (Vec<_>, Vec<_>)) = rayon::join(
        || Ranking::open(site, Profile::Gold.as_str(), &wanted, &fetch).map(drop),
        || {
            keep_verified_texts(site, &survey.gold);
            site.memo().save(site);
            // Gold takes its place last, as a running server watches that one.
            [Profile::Evidence, Profile::Review, Profile::Gold].par_iter().map(index_of).unzip()
        },
    );
    words?;
    let notice = Ranking::embed(site, Profile::Gold.as_str(), &wanted, &fetch, embedding);
    writer.replace(&files)?;
    site.remove_orphaned_caches();

    let [(evidence_chunks, _), (review_chunks, _), (gold_chunks, corpus_fingerprint)] =
        [0, 1, 2].map(|at| sizes[at]);
    Ok(Built { survey, gold_chunks, review_chunks, evidence_chunks, corpus_fingerprint, notice })
}

/// Keeps each newly admitted text, for the diff that its next reviewer is shown.
fn keep_verified_texts(site: &Site, gold: &[GoldPage]) {
    let kept = |gold: &GoldPage| Sha256::of_parts([b"text kept", gold.page().digest().as_ref()]);
    let new: Vec<&GoldPage> =
        gold.iter().filter(|gold| !site.memo().has_passed(kept(gold))).collect();
    let text_of = |gold: &&GoldPage| {
        let text = GoldPage::clone(gold).text(site.vault())?;
        Some(gold.page().fields().above(text.body()))
    };
    if !new.is_empty() && VerifiedTexts::open(site).keep(&new, |gold| gold.page().path(), text_of) {
        new.iter().for_each(|gold| site.memo().pass(kept(gold)));
    }
}
