//! What to do next, as data. Libraries return a [`Step`], and the program that has a user
//! decides how to show it.

use crate::PagePath;

/// A job that would fix a problem or move the work on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum Step {
    /// Do the same again with this setting given, changed or left out, as the hint says.
    Retry(Setting),

    /// Create the files that the vault lacks.
    Init,
    /// Convert this file into Markdown in the inbox.
    Import { file: String },
    /// Capture every file in the inbox.
    IngestAll,
    /// Write the indexes again.
    Build,
    /// List what needs attention.
    Status,
    /// Verify every file.
    Check,
    /// Show why this page is served or not.
    Explain { page: String },

    /// List the proposals that wait.
    ListProposals,
    /// List the records that nothing cites.
    ListNotes,
    /// Show this proposal or record.
    Show { id: String },
    /// Take this proposal or record off the queue.
    Dismiss { id: String },
    /// Draft a page for each record that nothing cites.
    DraftNotes,
    /// Draft a page from this record.
    DraftRecord { path: String },
    /// Draft the page that this proposal suggests. With `resolve`, it settles the contradiction.
    DraftProposal { id: String, resolve: bool },

    /// Show the trust policy.
    ShowPolicy,
    /// Add a reviewer's key to the trust policy.
    AddReviewer,
    /// Clear the decisions that this machine remembers.
    ForgetDecisions,
    /// Read and sign this page.
    SignPage { page: PagePath },
    /// Read and sign this draft, or the drafts in this folder.
    SignDrafts { from: String },
    /// Read and sign the pages that are new or lack a co-signature.
    SignPending,
    /// Renew the pages that have expired, or will within this many days.
    Renew { days: u32 },
    /// Revoke this page.
    RevokePage { page: PagePath, reason: String },
    /// Revoke this record, and with it every page that cites it.
    RevokeSource { path: String },
    /// Fail if a file in this list has changed since the reviewer saw it.
    RequireUnchanged { list: String },
}

/// A choice that the caller of a job makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// Which vault to open.
    Vault,
    /// Where the state folder is.
    StateFolder,
    /// The privacy labels of a capture.
    PrivacyLabels,

    /// The records that a model is sent.
    Sources,
    /// The page that a draft amends or contradicts.
    Target,
    /// A file that holds the model's answer.
    AnswerFile,
    /// How long to wait.
    Timeout,
    /// How long the model's answer may be.
    MaxTokens,
    /// The file that holds the HTTP server's bearer token.
    TokenFile,

    /// Where a list goes on.
    Cursor,
    /// Whether each record gets a page of its own.
    PagePerRecord,
    /// Whether an edited draft may be replaced.
    Force,

    /// Which of a reviewer's keys signs.
    Key,
    /// The file of the private key.
    KeyFile,
    /// The drafts to sign.
    Drafts,
    /// Whether a page with invisible characters may be signed.
    AllowHidden,
    /// Whether to prepare a version 1 receipt.
    ReceiptV1,
}
