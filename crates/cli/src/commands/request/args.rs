use camino::Utf8PathBuf;
use ziggurat::{PagePath, Shell, files, request::Signing};

use crate::{context::Context, failure::Result, options::one_of};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub(crate) struct Args {
    /// The pages to admit, or to revoke
    #[arg(value_name = "PAGE", group = "what")]
    pages: Vec<String>,
    /// Who will sign
    #[arg(long, value_name = "ID", required_unless_present_any = ["check", "v1"])]
    reviewer: Option<String>,
    #[command(flatten)]
    key: KeyArgs,
    /// Admit these drafts, or those in these folders; the printed line moves them in
    #[arg(long, value_name = "DRAFT", num_args = 1.., group = "what")]
    pub(super) from: Vec<Utf8PathBuf>,
    /// Sign the pages that are new, and the texts and policy changes that await your co-signature
    #[arg(long, group = "what")]
    pub(super) pending: bool,
    /// Renew the pages that have expired, or will within so many days
    #[arg(long, value_name = "DAYS", group = "what")]
    pub(super) expiring: Option<u32>,
    /// Admit the unsigned instruction files that a client would load in these folders, or just
    /// these files
    #[arg(long, value_name = "PATH", num_args = 1.., group = "what")]
    #[arg(conflicts_with_all = ["pages", "from", "pending", "expiring", "source", "v1", "check"])]
    pub(super) files: Vec<Utf8PathBuf>,
    /// Revoke the pages, sources or files instead
    #[arg(long, group = "refusal", requires = "reason", conflicts_with_all = ["from", "pending", "expiring"])]
    pub(super) revoke: bool,
    /// Reject these notes or proposals, for every reviewer
    #[arg(long, value_name = "ID", num_args = 1.., groups = ["what", "refusal"], requires = "reason")]
    #[arg(conflicts_with_all = ["pages", "from", "pending", "expiring", "files", "source", "v1", "check"])]
    pub(super) reject: Vec<String>,
    /// Why they are revoked or rejected
    #[arg(long, requires = "refusal", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(super) reason: Option<String>,
    /// Revoke this record, and with it every page that cites it; may be repeated
    #[arg(long, value_name = "PATH", requires = "revoke", group = "what")]
    pub(super) source: Vec<String>,
    /// Ask no questions
    #[arg(long, short)]
    pub(super) yes: bool,
    /// Accept pages with invisible characters
    #[arg(long)]
    pub(super) allow_hidden: bool,
    /// Print the bytes that a version 1 receipt of this page signs, for another signer
    #[arg(long, value_name = "PAGE", group = "what", conflicts_with_all = ["pages", "from", "pending", "expiring", "revoke"])]
    pub(super) v1: Option<String>,
    /// Show what an unsigned receipt would do to this clone; exit 1 on a mismatch
    #[arg(long, value_name = "FILE", group = "what", conflicts_with_all = ["pages", "pending", "expiring", "revoke", "v1"])]
    pub(super) check: Option<Utf8PathBuf>,
}

/// How the printed line signs.
#[derive(clap::Args)]
pub(crate) struct KeyArgs {
    /// The key's ID in the policy, or its file, where the reviewer has several
    #[arg(long, value_name = "K")]
    key: Option<String>,
    /// The private key for the printed line, or a .pub to use your agent [default: its match in
    /// ~/.ssh, else your agent]
    #[arg(long, value_name = "FILE", env = "ZIGGURAT_KEY_FILE", hide_env_values = true)]
    key_file: Option<Utf8PathBuf>,
    /// The shell to print the line for
    #[arg(long, default_value_t = Shell::NATIVE, value_parser = one_of!(Shell))]
    shell: Shell,
}

impl Args {
    pub(super) fn named_pages(&self, context: &Context) -> Result<Vec<PagePath>> {
        self.pages.iter().map(|typed| Ok(context.vault.parse_path(typed)?)).collect()
    }

    pub(super) fn signing(&self) -> Result<Signing> {
        self.key.signing(self.reviewer.clone().unwrap_or_default())
    }
}

impl KeyArgs {
    pub(crate) fn is_given(&self) -> bool {
        self.key.is_some() || self.key_file.is_some()
    }

    pub(crate) fn signing(&self, reviewer: String) -> Result<Signing> {
        let mut signing = Signing::by(reviewer);
        (signing.key, signing.key_file) = (self.key.clone(), self.key_file.clone());
        (signing.shell, signing.program) = (self.shell, Some(files::current_program()?));
        Ok(signing)
    }
}
