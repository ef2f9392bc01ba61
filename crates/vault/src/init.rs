use uuid::Uuid;
use ziggurat_atomic::Staged;
use ziggurat_receipt::Policy;

use crate::{Cause, FileError, Root, folder, layout};

const FOLDERS: [&str; 5] =
    [layout::INBOX, layout::BRONZE, layout::KNOWLEDGE, layout::DECISIONS, layout::PROPOSALS];

/// The marker comes last, so that a folder is a vault only once the rest is there.
const FILES: [(&str, &str); 7] = [
    (layout::GIT_ATTRIBUTES, include_str!("templates/gitattributes")),
    (layout::GIT_IGNORE, include_str!("templates/gitignore")),
    (layout::ADAPTERS, include_str!("templates/adapters.yaml")),
    ("config/domain.yaml", include_str!("templates/domain.yaml")),
    ("config/privacy.yaml", include_str!("templates/privacy.yaml")),
    (layout::TRUST, include_str!("templates/trust.yaml")),
    (layout::MARKER, include_str!("templates/ziggurat.yaml")),
];

/// The text that [`Root::init`] gives the file at `path`, if it makes one there.
pub fn template(path: &str) -> Option<&'static str> {
    FILES.iter().find(|(name, _)| *name == path).map(|(_, text)| *text)
}

impl Root {
    /// Creates what a vault lacks, with an empty trust policy, and returns the files it made.
    /// No existing file changes.
    ///
    /// # Errors
    ///
    /// Fails if the folder cannot be written, or one of the vault's folders is a link.
    pub fn init(&self) -> Result<Vec<&'static str>, FileError> {
        for path in FOLDERS {
            folder::create(&self.dir, path).map_err(|cause| FileError::new(path, cause))?;
        }
        ziggurat_atomic::sweep(&self.dir);
        let mut created = Vec::new();
        for (path, template) in FILES {
            match self.create_new(path, &template.replace("VAULT_ID", &Uuid::new_v4().to_string()))
            {
                Ok(()) => created.push(path),
                Err(Cause::Exists) => {}
                Err(cause) => return Err(FileError::new(path, cause)),
            }
        }
        Ok(created)
    }

    /// Like [`init`](Self::init), with this trust policy.
    ///
    /// # Errors
    ///
    /// As for `init`, or with [`Cause::Exists`] if the vault already has a policy.
    pub fn init_with_policy(&self, policy: &Policy) -> Result<Vec<&'static str>, FileError> {
        self.create_new(layout::TRUST, &policy.to_yaml())
            .map_err(|it| FileError::new(layout::TRUST, it))?;
        Ok([layout::TRUST].into_iter().chain(self.init()?).collect())
    }

    fn create_new(&self, path: &str, text: &str) -> Result<(), Cause> {
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
        let parent = folder::create(&self.dir, parent)?;
        Ok(Staged::write_public(&self.dir, text.as_bytes())?.create(&parent, name)?)
    }
}
