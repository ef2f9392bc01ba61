use ziggurat_canon::{Limit, PagePath, Sha256, frontmatter, text};
use ziggurat_gold::{PageFields, PageText};
use ziggurat_inspect::without_invisible;
use ziggurat_vault::VaultReader;

use crate::Error;

/// The keys that editors add to a page. They are not signed, but they are a person's work.
const EDITOR_KEYS: [&str; 3] = ["tags", "aliases", "cssclasses"];

/// The whole text of a page file that parses, whether or not it is in the vault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PageFile {
    text: String,
    parsed: PageText,
}

impl PageFile {
    /// The file with this text, for a page at `path`.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a valid page.
    pub fn parse(path: PagePath, text: String) -> Result<Self, Error> {
        let parsed = PageText::parse(path, text.as_bytes());
        Ok(Self { parsed: parsed.map_err(|error| Error::InvalidPage(error.to_string()))?, text })
    }

    /// Reads a page of the vault. Returns it with the hash of the bytes that were read.
    pub(crate) fn read(vault: &VaultReader, path: &PagePath) -> Result<(Self, Sha256), Error> {
        let bytes = vault.read(path, Limit::PAGE).map_err(|it| Error::Unverified(it.into()))?.bytes;
        let text = text::decode(&bytes).map_err(|error| Error::InvalidPage(error.to_string()))?;
        Ok((Self::parse(path.clone(), text.into_owned())?, Sha256::of(&bytes)))
    }

    /// Every character of the file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What a signature would cover.
    pub fn parsed(&self) -> &PageText {
        &self.parsed
    }

    /// Where the page is, or would be.
    pub fn path(&self) -> &PagePath {
        self.parsed.page().path()
    }

    /// The signed fields.
    pub fn fields(&self) -> &PageFields {
        self.parsed.page().fields()
    }

    /// The body.
    pub fn body(&self) -> &str {
        self.parsed.body()
    }

    /// The same page with this body and with its fields changed. An editor's keys are kept.
    ///
    /// # Errors
    ///
    /// Fails if the result is not a valid page.
    pub fn with(&self, body: &str, change: impl FnOnce(&mut PageFields)) -> Result<Self, Error> {
        let mut fields = self.fields().clone();
        change(&mut fields);
        let signed = fields.above("");
        let signed = signed.strip_suffix("---\n").unwrap_or(&signed);
        Self::parse(self.path().clone(), format!("{signed}{}---\n{body}", self.unsigned_lines()))
    }

    /// The same page without invisible characters in its title and body.
    ///
    /// # Errors
    ///
    /// Fails if nothing is left of the title.
    pub fn without_invisible(&self) -> Result<Self, Error> {
        self.with(&without_invisible(self.body()), |fields| {
            fields.title = without_invisible(&fields.title).into_owned();
        })
    }

    /// The lines of the frontmatter that no signature covers: comments, and an editor's keys.
    pub fn unsigned_lines(&self) -> String {
        let text = text::with_crlf_as_lf(&self.text);
        let yaml = frontmatter::split(&text).map_or("", |split| split.yaml);
        let mut in_editor_key = false;
        let kept = yaml.split_inclusive('\n').filter(|line| {
            if line.starts_with(char::is_alphabetic) {
                let key = line.split_once(':').map_or("", |(key, _)| key.trim());
                in_editor_key = EDITOR_KEYS.contains(&key);
            }
            in_editor_key || line.starts_with('#')
        });
        kept.collect()
    }
}
