//! Reading single files of a vault, with or without the file cache.

use std::{cell::LazyCell, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};
use ziggurat_bronze::{Catalog, Record, RecordFault};
use ziggurat_canon::{
    BronzePath, Finding, Limit, PagePath, ParseError, ParseErrorKind, Sha256, VaultPath,
};
use ziggurat_gold::{GoldPage, GoldText, Page, PageText};
use ziggurat_receipt::v1::SignatureMemo;
use ziggurat_state::Site;
use ziggurat_vault::{Contents, FileError, Stamp, VaultReader, layout};

use crate::cache::{FileCache, Kind};

/// A vault whose files can be loaded. Clones share what they have learned.
#[derive(Clone, Debug)]
pub struct Loader {
    site: Site,
    cache: Option<Arc<FileCache>>,
}

/// Reads a page with its body. No cache is used.
///
/// # Errors
///
/// Fails if the file cannot be read or parsed.
pub fn read_page(vault: &VaultReader, path: &PagePath) -> Result<PageText, Finding> {
    PageText::parse(path.clone(), &vault.read(path, Limit::PAGE)?.bytes)
        .map_err(|error| unparsed(path, &error))
}

/// Reads the body of an admitted page, and gives it only if it is the one that was signed.
pub fn read_gold(vault: &VaultReader, gold: GoldPage) -> Option<GoldText> {
    let file = vault.read(gold.page().path(), Limit::PAGE).ok()?;
    gold.text(&file.bytes)
}

impl Loader {
    /// Reads and verifies each file whenever it is asked for.
    pub fn plain(site: &Site) -> Self {
        Self { site: site.clone(), cache: None }
    }

    /// Reuses what was learned of each file whose stamp has not changed.
    pub fn cached(site: &Site) -> Self {
        Self { site: site.clone(), cache: Some(FileCache::load(site).into()) }
    }

    /// Like [`cached`](Self::cached), for a task that looks at most of the vault. It may keep all of the cache in
    /// memory, which is quicker.
    pub fn cached_in_memory(site: &Site) -> Self {
        let cache = FileCache::load(site).without_memory_limit();
        Self { site: site.clone(), cache: Some(cache.into()) }
    }

    /// The same loader, with a handle on the vault as it is now.
    ///
    /// # Errors
    ///
    /// Fails if the vault's folder can no longer be opened.
    pub fn reopen(&self) -> Result<Self, FileError> {
        Ok(Self { site: self.site.reopen()?, cache: self.cache.clone() })
    }

    /// The vault, with this machine's folders and pins.
    pub fn site(&self) -> &Site {
        &self.site
    }

    /// The handle that reads the vault.
    pub fn vault(&self) -> &VaultReader {
        self.site.vault()
    }

    /// A page without its body.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read or parsed.
    pub fn page(&self, path: &PagePath) -> Result<Page, Finding> {
        let parse = |bytes: &[u8]| PageText::parse(path.clone(), bytes).map(|it| it.page().clone());
        self.load(Kind::Page, path, Limit::PAGE, parse)?.map_err(|error| unparsed(path, &error))
    }

    /// A record without its body.
    ///
    /// # Errors
    ///
    /// Fails if it cannot be read or parsed, or its body does not match its hash.
    pub fn record(&self, path: &BronzePath) -> Result<Record, RecordFault> {
        let parse = |bytes: &[u8]| Record::parse(path, bytes, |_| ()).map(|it| it.0.into_facts());
        let facts = self.load(Kind::Record, path, Limit::RECORD, parse)??;
        Ok(Record::from_trusted_facts(path.clone(), facts))
    }

    /// All of Bronze.
    pub fn catalog(&self) -> Catalog {
        Catalog::of(self.vault().markdown_below(layout::BRONZE), |path| self.record(path))
    }

    /// Saves what was learned for later processes. If that fails, they are only slower.
    pub fn save_cache(&self) {
        self.cache.iter().for_each(|cache| cache.save(&self.site));
    }

    /// A record with its body, after which [`record`](Self::record) need not read the file.
    pub(crate) fn read_record(&self, path: &BronzePath) -> Option<(Record, String)> {
        let file = self.vault().read(path, Limit::RECORD).ok()?;
        let (record, body) = Record::parse(path, &file.bytes, str::to_owned).ok()?;
        self.keep(Kind::Record, path, &file, &record.clone().into_facts());
        Some((record, body))
    }

    /// What `parse` makes of a file. The outer error says that the file could not be read.
    pub(crate) fn load<T: Serialize + DeserializeOwned, E>(
        &self,
        kind: Kind,
        path: &VaultPath,
        limit: Limit,
        parse: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> Result<Result<T, E>, FileError> {
        if let Some(fact) = self.known(kind, path.as_str(), || self.vault().stamp(path.as_str())) {
            return Ok(Ok(fact));
        }
        let file = self.vault().read(path, limit)?;
        Ok(parse(&file.bytes).inspect(|fact| self.keep(kind, path, &file, fact)))
    }

    /// What was learned of a file when it had the stamp that it has now.
    pub(crate) fn known<T: DeserializeOwned>(
        &self,
        kind: Kind,
        path: &str,
        stamp: impl FnOnce() -> Option<Stamp>,
    ) -> Option<T> {
        let now = LazyCell::new(stamp);
        let found = self.cache.as_ref()?.find(&kind.key(path), |(then, _)| Some(*then) == *now);
        found.map(|(_, fact): (Stamp, T)| fact)
    }

    /// Runs a check, unless it has passed before. `inputs` is a hash of all that it depends on.
    pub(crate) fn check_once<E>(
        &self,
        kind: Kind,
        inputs: Sha256,
        check: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(cache) = &self.cache else { return check() };
        let key = kind.key(inputs);
        cache.find(&key, |()| true).map_or_else(|| check().map(|()| cache.put(key, &())), Ok)
    }

    fn keep(&self, kind: Kind, path: &VaultPath, file: &Contents, fact: &impl Serialize) {
        if let Some((cache, stamp)) = self.cache.as_ref().zip(file.stamp) {
            cache.put(kind.key(path.as_str()), &(stamp, fact));
        }
    }
}

/// The signatures that verified before. The type is private, so no caller can add one.
pub(crate) struct ValidSignatures<'a>(pub(crate) &'a Loader);

impl SignatureMemo for ValidSignatures<'_> {
    fn holds(&self, inputs: Sha256, verify: &dyn Fn() -> bool) -> bool {
        self.0.check_once(Kind::ValidSignature, inputs, || verify().then_some(()).ok_or(())).is_ok()
    }
}

fn unparsed(path: &PagePath, error: &ParseError) -> Finding {
    let code = match error.kind() {
        ParseErrorKind::MissingFrontmatter => "page.missing-frontmatter",
        ParseErrorKind::Syntax => "page.invalid-yaml",
        ParseErrorKind::Schema => "page.schema-invalid",
        ParseErrorKind::Limit => "page.too-large",
        _ => "page.not-text",
    };
    Finding::new(path, code, error).on_line(error.line())
}
