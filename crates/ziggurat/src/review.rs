//! What waits for a reviewer: listing it, reading it, dismissing it, and the report.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_audit::WebReport;
pub use ziggurat_bronze::AGENT_NOTE;
use ziggurat_canon::Finding;
use ziggurat_clients::User;
pub use ziggurat_inspect::{
    Concealed, DiffLine, LineChange, Warning, WarningKind, lines_with_masks, masked, masked_lines,
};
use ziggurat_loader::Survey;
use ziggurat_review::{Advisor, Queue};
pub use ziggurat_review::{
    NoteEntry, NoteView, NumberedLine, Offer, Order, ProposalEntry, ProposalView, QueuePage,
    QuoteView, Shown, View,
};
use ziggurat_vault::OutputKind;

use crate::{Result, Vault};

/// The queue of a vault, as it was when [`Vault::review`] looked.
#[derive(Debug)]
pub struct Review {
    vault: Vault,
    survey: Survey,
}

impl Vault {
    /// Looks at what waits for a reviewer.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, as [`survey`](Self::survey) does.
    pub fn review(&self) -> Result<Review> {
        Ok(Review { vault: self.clone(), survey: self.survey()? })
    }
}

impl Review {
    /// The proposal files that are not valid. While there is one, no page is served.
    pub fn damaged_proposals(&self) -> &[Finding] {
        self.survey.snapshot.malformed_proposals()
    }

    /// One page of the proposals that wait, from the start or from a cursor.
    ///
    /// # Errors
    ///
    /// Fails with `review.cursor` if the cursor comes from another list or order.
    pub fn proposals(
        &self,
        order: Order,
        cursor: Option<&str>,
    ) -> Result<QueuePage<ProposalEntry<'_>>> {
        Ok(self.queue()?.proposal_page(order, cursor, self.vault.config()?.review_queue_limit)?)
    }

    /// One page of the notes that wait, from the start or from a cursor.
    ///
    /// # Errors
    ///
    /// Fails with `review.cursor` if the cursor comes from another list.
    pub fn notes(&self, cursor: Option<&str>) -> Result<QueuePage<NoteEntry<'_>>> {
        Ok(self.queue()?.note_page(cursor, self.vault.config()?.review_queue_limit)?)
    }

    /// The proposal or record with this path, or whose ID starts like this.
    ///
    /// # Errors
    ///
    /// Fails with `review.not-found` or `review.ambiguous`, or if the file cannot be read.
    pub fn show(&self, id: &str) -> Result<Shown<'_>> {
        Ok(Advisor::new(&self.survey)?.show(id)?)
    }

    /// Takes items off this machine's queue, and returns their whole IDs.
    ///
    /// # Errors
    ///
    /// Fails, and dismisses none, if an ID names no single item or names a contradiction.
    pub fn dismiss(&self, ids: &[impl AsRef<str>], reason: &str) -> Result<Vec<String>> {
        Ok(self.queue()?.dismiss(ids, reason, self.vault.now())?)
    }

    /// Puts dismissed items back, and returns their whole IDs.
    ///
    /// # Errors
    ///
    /// Fails, and restores none, if an ID names no single item.
    pub fn restore(&self, ids: &[impl AsRef<str>]) -> Result<Vec<String>> {
        Ok(self.queue()?.restore(ids)?)
    }

    /// Writes the vault's status and all that waits as one web page, and returns its path. Only
    /// this user can read the file, as it quotes private records.
    ///
    /// # Errors
    ///
    /// Fails with `output.reserved` for a file in one of a vault's own folders, and with
    /// `output.foreign` if anything but an earlier report is at the path.
    pub fn write_report(&self, file: &Utf8Path, order: Order) -> Result<Utf8PathBuf> {
        let (folder, name) = self.vault.output_file(file)?;
        Ok(folder.write(OutputKind::Report, &name, self.report(order)?.as_bytes())?)
    }

    /// The web page that [`write_report`](Self::write_report) writes.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be read.
    pub fn report(&self, order: Order) -> Result<String> {
        let (vault, commands) = (&self.vault, self.vault.command_line());
        let connections = User::current().map(|user| vault.connections(&user)).unwrap_or_default();
        let problems = connections.iter().filter_map(|connection| {
            let (problem, step) = connection.problem()?;
            Some((format!("{} is connected, but {problem}.", connection.client.title()), step))
        });
        let report = WebReport {
            survey: &self.survey,
            status: vault.status_of(&self.survey, &commands)?,
            client_problems: problems.collect(),
            order,
            commands,
            reader: vault.reviewer(),
            now: vault.now(),
        };
        Ok(report.html()?)
    }

    fn queue(&self) -> Result<Queue<'_>> {
        Ok(Queue::new(&self.survey)?)
    }
}
