use serde::{Deserialize, Serialize};
use ziggurat_canon::{Sha256, Timestamp, frontmatter, yaml::quote};

const OPENING: &str = "---\nimported_from: ";

/// The frontmatter that `import` puts above a text to say where it came from.
///
/// It is part of the captured body, so it sets no field of the record and proves nothing. It only
/// tells which records are versions of one document.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct ImportHeader {
    /// The conversation, or the file at the path that its folder was first imported from.
    pub imported_from: String,
    /// When.
    pub imported_at: Timestamp,
    /// What to name its page after.
    pub name: String,
    /// The document's title.
    pub title: String,
    /// Which part of a split document this is, from 1.
    pub part: usize,
    /// How many parts the document then had.
    #[serde(default)]
    pub parts: usize,
    /// The folders that say what the file is about, such as `Clients/Birch`. It may be empty.
    #[serde(default)]
    pub folder: String,
    /// Whether an agent's client kept it for one person.
    #[serde(default)]
    pub personal: bool,
}

/// What is needed to order the imports of one document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ImportMark {
    /// The same for every version of one part of one document.
    pub identity: Sha256,
    /// The same for every part of one document.
    pub document: Sha256,
    /// Which part this is, from 1.
    pub part: usize,
    /// How many parts the document then had.
    pub parts: usize,
    /// The hash of the text below the header.
    pub text_sha256: Sha256,
    /// When it was imported.
    pub imported_at: Timestamp,
    /// Whether an agent's client kept it for one person.
    // It is last, so that a cached mark without it fails to parse and is read again.
    pub is_personal: bool,
}

impl ImportHeader {
    /// Splits an imported body into its header and its text.
    pub fn split(body: &str) -> Option<(Self, &str)> {
        let split = body.starts_with(OPENING).then(|| frontmatter::split(body).ok())??;
        Some((split.fields().ok()?, split.body))
    }

    /// The projects that an imported body says it is for. With none, it is for all.
    pub fn projects_in(body: &str) -> Vec<String> {
        #[derive(Deserialize)]
        struct Written {
            projects: Vec<String>,
        }
        let split = body.starts_with(OPENING).then(|| frontmatter::split(body).ok()).flatten();
        split.and_then(|it| it.fields().ok()).map_or(Vec::new(), |it: Written| it.projects)
    }

    /// The text under this header, which says that it belongs to these projects.
    pub fn above(&self, projects: &[String], text: &str) -> String {
        let projects = match &projects.iter().map(|name| quote(name)).collect::<Vec<_>>()[..] {
            [] => String::new(),
            names => format!("projects: [{}]\n", names.join(", ")),
        };
        let Self { imported_from, imported_at, name, title, part, parts, folder, personal } = self;
        let folder =
            if folder.is_empty() { String::new() } else { format!("folder: {}\n", quote(folder)) };
        let personal = if *personal { "personal: true\n" } else { "" };
        let (imported_from, name, title) = (quote(imported_from), quote(name), quote(title));
        format!(
            "{OPENING}{imported_from}\nimported_at: {imported_at}\nname: {name}\ntitle: {title}\n\
             part: {part}\nparts: {parts}\n{folder}{personal}{projects}---\n{text}"
        )
    }

    /// The mark of `text` under this header.
    pub fn mark(&self, text: &str) -> ImportMark {
        ImportMark {
            identity: Sha256::of_parts([&self.imported_from, &self.part.to_string()]),
            document: Sha256::of(&self.imported_from),
            part: self.part,
            parts: self.parts.max(self.part),
            text_sha256: Sha256::of(text),
            imported_at: self.imported_at,
            is_personal: self.personal,
        }
    }
}

impl ImportMark {
    /// The hashes by which an erasure may name this text: in any document, or only in this one.
    /// Unlike the record's own hash, they are the same at every import.
    pub fn erasure_hashes(&self) -> [Sha256; 2] {
        [self.text_sha256, Sha256::of_parts([self.identity, self.text_sha256])]
    }
}
