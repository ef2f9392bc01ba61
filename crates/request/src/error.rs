use ziggurat_canon::{Diagnostic, Finding, PagePath};
use ziggurat_gold::Reasons;
use ziggurat_state::StateError;
use ziggurat_vault::FileError;

/// Why no receipt was prepared.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum RequestError {
    #[error("the trust policy has no `vault_id`, which a v2 receipt must name")]
    NoVaultId,
    #[error("the trust policy has no such reviewer and key, or the key is retired")]
    NoKey,
    #[error("this reviewer has several keys: {}", .0.join(", "))]
    SeveralKeys(Vec<String>),
    #[error("the policy requires user presence, which only a hardware key can show")]
    NeedsHardwareKey,
    #[error("{}: {}", .0.path, .0.detail)]
    Unreadable(Finding),
    #[error("{page} would stay out even if signed: {}", describe(page, reasons))]
    Ineligible { page: PagePath, reasons: Reasons },
    #[error("{0} has invisible characters, which a model reads and a person does not")]
    Hidden(PagePath),
    #[error("{0} changed while the request was being prepared")]
    Changed(PagePath),
    #[error("{0} was revoked, so a folder of drafts does not bring it back")]
    Unnamed(PagePath),
    #[error("{0} is named twice")]
    Twice(PagePath),
    #[error("{0} has a decision dated in the future, which an admit made now cannot undo")]
    FutureDecision(PagePath),
    #[error("no one record has that path or hash")]
    NoSource,
    #[error(transparent)]
    Folder(#[from] FileError),
    #[error(transparent)]
    State(#[from] StateError),
}

fn describe(page: &PagePath, reasons: &Reasons) -> String {
    let blocking = reasons.iter().filter(|reason| !reason.code.is_cured_by_signing());
    let described = blocking.map(|reason| match reason.path == page.as_str() {
        true => format!("{} [{}]", reason.message, reason.code),
        false => format!("{}: {} [{}]", reason.path, reason.message, reason.code),
    });
    described.collect::<Vec<_>>().join("; ")
}

impl Diagnostic for RequestError {
    fn code(&self) -> &'static str {
        match self {
            Self::NoVaultId => "request.no-vault-id",
            Self::NoKey | Self::SeveralKeys(_) => "request.key",
            Self::NeedsHardwareKey => "authorization.user-presence",
            Self::Unreadable(finding) => finding.code,
            Self::Ineligible { .. } => "request.ineligible",
            Self::Hidden(_) => "request.hidden-text",
            Self::Changed(_) => "request.changed",
            Self::Unnamed(_) => "authorization.revoked",
            Self::Twice(_) => "request.twice",
            Self::FutureDecision(_) => "authorization.decided-at-future",
            Self::NoSource => "request.no-source",
            Self::Folder(error) => error.code(),
            Self::State(error) => error.code(),
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::NoVaultId => "`ziggurat trust show` prints the line to add",
            Self::NoKey => "`ziggurat trust show` lists the keys, and `ziggurat trust entry` prints a new entry",
            Self::SeveralKeys(_) | Self::NeedsHardwareKey => "choose a key with --key",
            Self::Unreadable(_) | Self::Ineligible { .. } => "mend the page, then ask again",
            Self::Hidden(_) => "remove them, or pass --allow-hidden to see them spelled out and sign anyway",
            Self::Changed(_) => "find out what changed it, then ask again",
            Self::Unnamed(_) => "name that draft after --from, or dismiss its note",
            Self::Twice(_) => "give each page once",
            Self::FutureDecision(_) => "check the clocks; if a stolen key made it, retire that key",
            Self::NoSource => "give the record's path, or the whole hash of its body",
            Self::Folder(error) => return error.hint(),
            Self::State(error) => return error.hint(),
        }
        .into()
    }
}
