//! Released forms of what the other modules now do. The crate `ziggurat-review` exports them.
#![allow(deprecated, missing_docs, clippy::missing_errors_doc)]

use camino::Utf8PathBuf;
use ziggurat_canon::{Shell, Timestamp, json};
use ziggurat_cmdline::CommandLine;
use ziggurat_gold::{GoldPage, PageText, Rejection, Survey, Trust, VaultSnapshot};
use ziggurat_receipt::{Ledger, TrustedKey, v2::Receipt};
use ziggurat_state::Site;
use ziggurat_vault::{Cause, FileError, layout};

use crate::{
    Checked, FileChanges, Move, ReceiptCheck, RequestError, Revocation, SeenFile, SigningTool,
    Standing, Unsigned, line::Line,
};

/// The line that signs a receipt, moves it and its drafts into the vault, and builds.
#[deprecated(note = "its line replaces pages unseen; use `Request::save`, whose line checks them")]
#[derive(Clone, Debug)]
pub struct SigningLine {
    /// The shell to quote for.
    pub shell: Shell,
    /// What signs.
    pub tool: SigningTool,
    /// Files to move into `knowledge/`.
    pub drafts: Vec<Utf8PathBuf>,
    /// The program and arguments that build this vault.
    pub build: Vec<String>,
}

impl SigningLine {
    /// Saves the receipt outside the vault under a fresh name. Returns its path, and the line.
    ///
    /// # Errors
    ///
    /// As for [`Request::save`](crate::Request::save).
    pub fn save(
        &self,
        site: &Site,
        receipt: &Receipt,
    ) -> Result<(Utf8PathBuf, String), RequestError> {
        let mut changes = FileChanges::default();
        for path in &self.drafts {
            let to = format!("{}/{}", layout::KNOWLEDGE, path.file_name().unwrap_or_default());
            let to = to.parse().map_err(|_| FileError::new(path, Cause::BadName))?;
            let from = SeenFile { path: path.clone(), sha256: None };
            changes.moves.push(Move { from, to, replaces: None });
        }
        let Receipt { reviewer_id, decided_at, .. } = receipt;
        let receipt =
            Unsigned { text: &json::pretty(receipt), reviewer_id, decided_at: *decided_at };
        let build = self.build.iter().map(|word| self.shell.quote(word));
        let call = (self.shell != Shell::Posix).then(|| "&".to_owned());
        let build = call.into_iter().chain(build).collect::<Vec<_>>().join(" ");
        let line = Line::start(site, receipt, &changes, &self.tool, &CommandLine::new(self.shell))?;
        line.finish(&changes, build).map(|request| (request.file, request.command))
    }
}

#[deprecated(note = "use `Standing::of`")]
pub fn standing(
    verdict: Result<&GoldPage, &Rejection>,
    snapshot: &VaultSnapshot,
    (key, was_served): (Option<&TrustedKey>, bool),
    now: Timestamp,
) -> Standing {
    Standing::of(verdict, snapshot, key, was_served, now)
}

#[deprecated(note = "use `ReceiptCheck`")]
pub fn check(
    receipt: &Receipt,
    survey: &Survey,
    (drafts, allow_hidden): (&[PageText], bool),
    now: Timestamp,
) -> Checked {
    ReceiptCheck { survey, drafts, allow_hidden }.run(receipt, now)
}

#[deprecated(note = "use `Revocation::receipt`")]
pub fn revoking(
    (site, ledger): (&Site, &Ledger),
    key: &TrustedKey,
    revocation: &Revocation,
    now: Timestamp,
) -> Result<Receipt, RequestError> {
    revocation.receipt(site, ledger, key, now)
}

impl Revocation {
    #[deprecated(note = "use `add_records`")]
    pub fn add_sources(
        &mut self,
        site: &Site,
        (trust, survey): (Option<&Trust>, Option<&Survey>),
        typed: &[String],
    ) -> Result<(), RequestError> {
        self.add_records(site, trust, survey, typed).map_err(|_| RequestError::NoSource)
    }
}
