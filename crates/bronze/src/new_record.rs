//! The name and the text of a record that is about to be made.

use ziggurat_canon::{BronzePath, InboxPath, Sha256, Timestamp, slug, yaml::quote};
use ziggurat_vault::{Cause, FileError, layout};

use crate::{AGENT_NOTE, Labels};

pub(crate) struct New<'a> {
    pub(crate) file: &'a InboxPath,
    pub(crate) labels: &'a Labels,
    pub(crate) now: Timestamp,
    pub(crate) sha256: Sha256,
}

impl New<'_> {
    fn kind(&self) -> &str {
        // In any letter case, as a file system may ignore it.
        let from_agent =
            self.file.as_str().to_lowercase().starts_with(&format!("{}/", layout::AGENT_INBOX));
        if from_agent { AGENT_NOTE } else { &self.labels.kind.0 }
    }

    /// The hash keeps two bodies from competing for one name, also across clones of the vault.
    pub(crate) fn path(&self, attempt: u32) -> Result<BronzePath, FileError> {
        let (kind, date, name, hash) =
            (self.kind(), self.now.date(), slug(self.file.stem()), self.sha256.short());
        let again = if attempt == 1 { String::new() } else { format!("-{attempt}") };
        let path = format!("{}/{kind}/{date}-{name}-{hash}{again}.md", layout::BRONZE);
        path.parse().map_err(|_| FileError::new(path, Cause::BadName))
    }

    pub(crate) fn record(&self, body: &str) -> String {
        let Self { now, sha256, labels: Labels { origin, sensitivity, pii, .. }, .. } = self;
        let (id, kind) = (quote(self.file.stem()), self.kind());
        let origin =
            origin.as_ref().map(|url| format!("origin: {}\n", quote(&url.0))).unwrap_or_default();
        format!(
            "---\nschema_version: 1\nsource_id: {id}\nsource_kind: {kind}\ncaptured_at: \"{now}\"\n\
             sha256: \"{sha256}\"\n{origin}sensitivity: {sensitivity}\npii: \"{pii}\"\n---\n{body}"
        )
    }
}
