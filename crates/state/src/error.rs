use camino::Utf8PathBuf;
use ziggurat_canon::Diagnostic;

/// Why the state folder cannot be relied on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum StateError {
    #[error("the state folder {0} lies inside the vault, where the vault's writers can change it")]
    InsideVault(Utf8PathBuf),
    #[error("the state folder {path} cannot be used: {cause}")]
    Unusable { path: Utf8PathBuf, cause: String },
    #[error("the memory of earlier decisions is corrupt at {0}")]
    Corrupt(Utf8PathBuf),
    #[error("this folder's trust policy has lost or changed the `vault_id` that it had")]
    VaultIdChanged,
}

impl Diagnostic for StateError {
    fn code(&self) -> &'static str {
        match self {
            Self::InsideVault(_) => "state.inside-vault",
            Self::Unusable { .. } => "state.unusable",
            Self::Corrupt(_) => "state.corrupt",
            Self::VaultIdChanged => "state.vault-id-changed",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::InsideVault(_) => "set ZIGGURAT_STATE_DIR to a folder outside the vault",
            Self::Unusable { .. } => "make it writable and give it room, or set ZIGGURAT_STATE_DIR",
            Self::Corrupt(_) => {
                "restore it from a backup; or check that no revocation is missing from the vault, \
                 then run `ziggurat trust forget`"
            }
            Self::VaultIdChanged => {
                "restore config/trust.yaml; if this really is another vault, run `ziggurat trust forget`"
            }
        }
        .into()
    }
}
