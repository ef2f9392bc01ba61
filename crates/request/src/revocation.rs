use std::collections::BTreeSet;

use ziggurat_bronze::Catalog;
use ziggurat_canon::{PagePath, Sha256};
use ziggurat_gold::Page;
use ziggurat_loader::{KnownDecisions, Loader, Survey};
use ziggurat_review::Erasure;
use ziggurat_vault::{VaultReader, layout};

use crate::{Decisions, RequestError, Requester, Signatory, Signing, SigningRequest};

/// What a reviewer takes back.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Revocation {
    /// Pages, which need not exist.
    pub pages: BTreeSet<PagePath>,
    /// Hashes of records' bodies.
    pub sources: BTreeSet<Sha256>,
    /// Why, for the people who read the receipt.
    pub reason: String,
    /// The pages that go out with those sources.
    pub falling: BTreeSet<PagePath>,
    /// What deserves a second look, a sentence each.
    pub warnings: Vec<String>,
}

/// A revocation to show to a reviewer before a receipt is prepared for it.
#[derive(Debug)]
pub struct PendingRevocation {
    signatory: Signatory,
    known: KnownDecisions,
    /// What would be revoked.
    pub revocation: Revocation,
}

impl Requester {
    /// Works out what revoking these pages and records would take offline. It needs only the policy.
    ///
    /// # Errors
    ///
    /// Fails if the policy cannot be read, no key fits, or a record is unknown.
    pub fn revocation(
        &self,
        signing: &Signing,
        pages: &[PagePath],
        records: &[String],
        reason: &str,
    ) -> Result<PendingRevocation, RequestError> {
        let loader = self.loader()?;
        let known = loader.known_decisions()?;
        let signatory = self.signatory(signing, known.policy())?;
        let mut revocation = Revocation::new(loader.vault(), pages.iter().cloned(), reason.into());
        revocation
            .warnings
            .extend(known.fault().map(|it| format!("Earlier decisions are unknown: {it}.")));
        if !records.is_empty() {
            revocation.add_records(&loader, &known, self.survey().ok().as_ref(), records)?;
        }
        signatory.require_signable(&revocation.decisions(), &known)?;
        Ok(PendingRevocation { signatory, known, revocation })
    }

    /// Prepares the line that revokes an erasure's records and removes its files.
    ///
    /// # Errors
    ///
    /// Fails if no file would go, or no key fits.
    pub fn erasure(
        &self,
        signing: &Signing,
        survey: &Survey,
        erasure: &Erasure,
    ) -> Result<SigningRequest, RequestError> {
        if erasure.removed.is_empty() {
            return Err(RequestError::NothingToErase);
        }
        let (known, decisions) = (
            KnownDecisions::from(&survey.snapshot),
            Decisions { erasure: erasure.clone(), ..Decisions::default() },
        );
        self.signatory(signing, known.policy())?.request(&decisions, &known)
    }
}

impl PendingRevocation {
    /// Saves the receipt.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn save(&self) -> Result<SigningRequest, RequestError> {
        self.signatory.request(&self.revocation.decisions(), &self.known)
    }
}
impl Revocation {
    fn decisions(&self) -> Decisions {
        Decisions {
            revoked_pages: self.pages.iter().map(|it| (it.clone(), self.reason.clone())).collect(),
            revoked_sources: self.sources.iter().map(|it| (*it, self.reason.clone())).collect(),
            ..Decisions::default()
        }
    }

    /// A revocation of these pages, with a warning for each that is not there.
    fn new(vault: &VaultReader, pages: impl IntoIterator<Item = PagePath>, reason: String) -> Self {
        let pages: BTreeSet<PagePath> = pages.into_iter().collect();
        let warnings = pages.iter().filter(|page| !vault.is_taken(page)).map(|page| {
            let names = vault.list(layout::KNOWLEDGE).unwrap_or_default();
            let near = names.iter().find(|entry| entry.name().starts_with(page.stem()));
            let guess =
                near.map(|entry| format!(" Did you mean {}?", entry.path)).unwrap_or_default();
            format!("There is no page at {page}. Revoking it keeps one from being put back.{guess}")
        });
        Self { warnings: warnings.collect(), pages, reason, ..Self::default() }
    }

    /// Adds records by path or hash. A path stands for the text that is there now and for any that
    /// was signed there, so that an attacker cannot protect a page by swapping the file.
    ///
    /// `survey` may be missing, so that a broken vault does not stop a revocation.
    fn add_records(
        &mut self,
        loader: &Loader,
        known: &KnownDecisions,
        survey: Option<&Survey>,
        typed: &[String],
    ) -> Result<(), RequestError> {
        let (site, catalog) = (
            loader.site(),
            survey.map_or_else(|| loader.catalog().into(), |it| it.catalog.clone()),
        );
        for typed in typed {
            let typed = &site.vault().relative_path(typed);
            let (path, present) = locate(&catalog, typed);
            let signed = path.map(|path| known.signed_hashes(path));
            let hashes: BTreeSet<Sha256> = signed.into_iter().flatten().chain(present).collect();
            let cites = |page: &&Page| page.fields().sources.iter().any(|it| Some(&**it) == path);
            let pages = survey.into_iter().flat_map(Survey::pages).map(|(page, ..)| page);
            let citing: Vec<_> = pages.filter(cites).map(|page| page.path().clone()).collect();
            match hashes.len() {
                0 if citing.is_empty() => {
                    let matches = catalog.matching(typed).len();
                    return Err(RequestError::UnknownRecord { typed: typed.clone(), matches });
                }
                0 => {
                    self.pages.extend(citing.iter().cloned());
                    self.warnings.push(format!(
                        "The hash of {typed} is unknown, so the pages that cite it are revoked instead."
                    ));
                }
                1 => {}
                _ => self.warnings.push(format!(
                    "{typed} was replaced after it was signed, so each text that it held is \
                     revoked. To revoke only one, give its hash."
                )),
            }
            let resting =
                survey.iter().flat_map(|it| hashes.iter().flat_map(|hash| it.resting_on(hash)));
            self.falling.extend(resting.cloned().chain(citing));
            self.sources.extend(hashes);
        }
        // A version 1 receipt does not sign its sources' text. Its page would come back as soon as
        // someone changed the record, so the page is revoked too.
        let has_v1 = |page: &&PagePath| site.vault().is_taken(&page.receipt_v1());
        self.pages.extend(self.falling.iter().filter(has_v1).cloned());
        Ok(())
    }
}

/// The path that is meant, unless a whole hash was typed, and the hash that is found or claimed.
fn locate<'a>(catalog: &'a Catalog, typed: &'a str) -> (Option<&'a str>, Option<Sha256>) {
    if let Ok(hash) = typed.parse() {
        return (None, Some(hash));
    }
    let damaged = catalog.rejected().iter().find(|fault| fault.path == typed);
    match (damaged, &catalog.matching(typed)[..]) {
        (Some(fault), _) => (Some(typed), fault.claimed_sha256.as_deref().copied()),
        (None, [record]) => (Some(record.path().as_str()), Some(record.sha256())),
        (None, _) => (Some(typed), None),
    }
}
