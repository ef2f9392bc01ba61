//! The folders of a vault, and which files in them are ignored.

/// Files that wait to be captured.
pub const INBOX: &str = "inbox";
/// Notes from agents that wait to be captured.
pub const AGENT_INBOX: &str = "inbox/agent";
/// Instruction files that wait to be captured.
pub const FILES_INBOX: &str = "inbox/files";
/// Where imports wait.
pub const IMPORT_INBOX: &str = "inbox/import";
/// The folders of the inbox that Ziggurat fills, with files that are whole from the start.
pub const OWN_INBOXES: [&str; 3] = [AGENT_INBOX, FILES_INBOX, IMPORT_INBOX];
/// Evidence.
pub const BRONZE: &str = "bronze";
/// Pages, written by people.
pub const KNOWLEDGE: &str = "knowledge";
/// Version 1 receipts.
pub const AUTHORIZATIONS: &str = "authorizations";
/// Receipts of version 2 and 3.
pub const DECISIONS: &str = "authorizations/decisions";
/// New texts of pages that still lack a co-signature, in one subfolder for each receipt.
pub const WAITING: &str = "authorizations/waiting";
/// The indexes.
pub const DERIVED: &str = ".ziggurat";
/// Staged drafts.
pub const PROPOSALS: &str = ".ziggurat/proposals";
/// Configuration.
pub const CONFIG: &str = "config";
/// The trust policy.
pub const TRUST: &str = "config/trust.yaml";
/// The local model servers that the vault suggests.
pub const ADAPTERS: &str = "config/adapters.yaml";
/// Git's settings for the vault's files.
pub const GIT_ATTRIBUTES: &str = ".gitattributes";
/// The files that Git leaves out.
pub const GIT_IGNORE: &str = ".gitignore";
/// The file whose presence makes a folder a vault.
pub const MARKER: &str = "config/ziggurat.yaml";

/// Whether a name is a dotfile, or what an editor leaves beside the real file.
pub fn is_leftover(name: &str) -> bool {
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with('~')
        || name.starts_with('#') && name.ends_with('#')
}

/// Whether a name has a Markdown extension, in any letter case.
pub fn is_markdown(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")
}
