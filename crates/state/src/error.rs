use camino::Utf8PathBuf;
use ziggurat_cmdline::{Advice, Diagnostic, Setting, Step};

/// Why the state folder cannot be relied on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum StateError {
    #[error("the state folder {0} lies inside the vault, where the vault's writers can change it")]
    InsideVault(Utf8PathBuf),
    #[error("the state folder {path} cannot be used: {cause}")]
    Unusable { path: Utf8PathBuf, cause: String },
    #[error("{0}, a file of remembered decisions, is damaged")]
    Corrupt(Utf8PathBuf),
    #[error("this folder's trust policy has lost or changed the `vault_id` that it had")]
    VaultIdChanged,
    #[error("{0}, which says what this machine has accepted, is damaged")]
    Damaged(Utf8PathBuf),
    #[error("the trust policy has no key in use, so there is nothing to pin")]
    NothingToPin,
}

impl Diagnostic for StateError {
    fn advice(&self) -> Advice {
        let move_it = |code, hint| Advice::new(code, hint).retry(Setting::StateFolder);
        match self {
            Self::NothingToPin => {
                Advice::new("trust.empty", "add a reviewer first").then(Step::AddReviewer)
            }
            Self::InsideVault(_) => {
                move_it("state.inside-vault", "choose a folder outside the vault")
            }
            Self::Unusable { cause, .. } if cause == ziggurat_atomic::NO_HARD_LINKS => {
                move_it("state.unusable", "choose a folder on a file system that has them")
            }
            Self::Unusable { .. } => {
                move_it("state.unusable", "make it writable and give it room, or choose another")
            }
            Self::Corrupt(_) => {
                let hint = "restore it from a backup; or check that no revocation is missing from \
                            the vault, and then clear the remembered decisions";
                Advice::new("state.corrupt", hint).then(Step::ForgetDecisions)
            }
            Self::Damaged(_) => {
                let hint = "restore it from a backup; or delete it, and check the keys that are then trusted";
                Advice::new("state.corrupt", hint).then(Step::ShowPolicy)
            }
            Self::VaultIdChanged => {
                let hint = "restore config/trust.yaml; if this really is another vault, clear the \
                            remembered decisions";
                Advice::new("state.vault-id-changed", hint).then(Step::ForgetDecisions)
            }
        }
    }
}
