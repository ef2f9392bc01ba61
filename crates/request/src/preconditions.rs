//! What must still be as the reviewer saw it when their line runs.
//!
//! A line may have been stopped half way. So a file may also be as the line itself would leave it.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use ziggurat_canon::{Limit, PagePath, Sha256, json};
use ziggurat_gold::PageText;
use ziggurat_inspect::WarningKind;
use ziggurat_review::Advisor;
use ziggurat_vault::{VaultReader, host, layout};

use crate::{
    RequestError::{self, ChangedSinceShown},
    Requester,
    changes::{FileChanges, NewFile, SeenFile},
};

/// The list that a signing line checks before it changes any file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Preconditions {
    /// The name of the receipt's file.
    receipt: String,
    /// Each file that the line replaces, with the hash that it will have.
    replaced: Vec<(SeenFile, Sha256)>,
    /// Whether those files go in after the receipt, as a policy does, and not before it.
    replaces_last: bool,
    removed: Vec<SeenFile>,
    pages: Vec<ShownPage>,
}

/// A page to admit, with what was known against it when it was shown.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ShownPage {
    /// Where it will be served.
    pub(crate) path: PagePath,
    /// The digest that the receipt names.
    pub(crate) digest: Sha256,
    /// The file that holds its text until the receipt is in the vault.
    pub(crate) file: Utf8PathBuf,
    /// What was known against it, a hash each. The line stops at anything more.
    pub(crate) concerns: BTreeSet<Sha256>,
}

impl Preconditions {
    /// Nothing for a line that only adds its receipt, so that nothing can stop a revocation.
    pub(crate) fn of(changes: &FileChanges, root: &Utf8Path, receipt: &str) -> Option<Self> {
        let FileChanges { files, removals, shown } = changes;
        let replaced = files.iter().map(|NewFile { to, bytes, replaces }| {
            (SeenFile { path: root.join(to.as_str()), sha256: *replaces }, Sha256::of(bytes))
        });
        (!files.is_empty() || !removals.is_empty() || !shown.is_empty()).then(|| Self {
            receipt: receipt.into(),
            replaced: replaced.collect(),
            replaces_last: files.iter().all(NewFile::is_config),
            removed: removals.clone(),
            pages: shown.clone(),
        })
    }

    /// The first file that is neither as it was seen nor as the line leaves it.
    fn changed_file(&self, vault: &VaultReader) -> Option<&Utf8Path> {
        let is_signed = self.is_signed(vault);
        let is_as_seen = |file: &SeenFile| holds(&file.path, file.sha256);
        // The pages went in before the receipt. If one is gone since, someone has removed it.
        let may_wait = !is_signed || self.replaces_last;
        let mut replaced = (self.replaced.iter())
            .filter(|(file, new)| !(holds(&file.path, Some(*new)) || may_wait && is_as_seen(file)));
        let mut removed = (self.removed.iter())
            .filter(|file| !(is_as_seen(file) || is_signed && holds(&file.path, None)));
        replaced.next().map(|(file, _)| file).or_else(|| removed.next()).map(|it| it.path.as_path())
    }

    fn is_signed(&self, vault: &VaultReader) -> bool {
        vault.modified(&format!("{}/{}", layout::DECISIONS, self.receipt)).is_some()
    }
}

impl Requester {
    /// Checks that all in a signing line's `list` is as the reviewer saw it.
    ///
    /// # Errors
    ///
    /// Fails with `request.changed` if a file has changed, appeared, gone, or now lies behind a
    /// link, or if something new speaks against a page, such as a revocation.
    pub fn require_unchanged(&self, list: &Utf8Path) -> Result<(), RequestError> {
        let bytes = host::read(list, Limit::INDEX)?;
        let needed: Preconditions =
            json::parse(&bytes).map_err(|error| ChangedSinceShown(format!("{list}: {error}")))?;
        let vault = self.site.vault().reopen()?;
        if let Some(path) = needed.changed_file(&vault) {
            return Err(ChangedSinceShown(format!("{path} changed after you were shown it")));
        }
        let pages = &needed.pages;
        if pages.is_empty() || needed.is_signed(&vault) {
            return Ok(());
        }
        let survey = self.survey()?;
        let advisor = Advisor::new(&survey)?;
        let has_new_concern = |page: &&ShownPage| {
            text_of(page).is_some_and(|text| {
                !advisor.concerns(&text, WarningKind::DecidedBefore).is_subset(&page.concerns)
            })
        };
        pages.iter().find(has_new_concern).map_or(Ok(()), |ShownPage { path, .. }| {
            Err(ChangedSinceShown(format!(
                "{path} has a new decision or warning, such as a revocation, since you were shown it"
            )))
        })
    }
}

/// Nothing if the file now holds another text, which the signature will not cover.
fn text_of(page: &ShownPage) -> Option<PageText> {
    let text = PageText::parse(page.path.clone(), &host::read(&page.file, Limit::PAGE).ok()?);
    text.ok().filter(|text| text.page().digest() == page.digest)
}

/// Whether a path has the bytes with this hash or, for no hash, nothing at all.
fn holds(path: &Utf8Path, sha256: Option<Sha256>) -> bool {
    let hash = || host::read(path, Limit::RECORD).ok().map(Sha256::of);
    host::resolve(path).is_ok_and(|real| real == path)
        && match sha256 {
            Some(_) => path.is_file() && hash() == sha256,
            None => !path.is_symlink() && !path.exists(),
        }
}
