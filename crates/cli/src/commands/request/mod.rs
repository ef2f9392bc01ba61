mod admit;
mod check;
mod revoke;
mod signer;

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{Limit, PagePath};
use ziggurat_gold::PageText;
use ziggurat_request::Candidate;
use ziggurat_vault::layout;

use crate::{
    context::Context,
    failure::{Failure, Result},
    host,
    options::one_of,
    render,
    terminal::{PLAIN, STRONG, Stream, WARN},
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub(crate) struct Args {
    /// The pages to admit, or to revoke
    #[arg(value_name = "PAGE", group = "what")]
    pages: Vec<String>,
    /// Who will sign
    #[arg(long, value_name = "ID", required_unless_present_any = ["check", "v1"])]
    reviewer: Option<String>,
    /// The key's ID in the policy, or its file, where the reviewer has several
    #[arg(long, value_name = "K")]
    key: Option<String>,
    /// The private key for the printed line [default: its match in ~/.ssh, else your agent]
    #[arg(long, value_name = "FILE", env = "ZIGGURAT_KEY_FILE", hide_env_values = true)]
    key_file: Option<Utf8PathBuf>,
    /// Admit these drafts, or those in these folders; the printed line moves them in
    #[arg(long, value_name = "DRAFT", num_args = 1.., group = "what")]
    from: Vec<Utf8PathBuf>,
    /// Admit the pages that are new or await your co-signature
    #[arg(long, group = "what")]
    pending: bool,
    /// Renew the pages that have expired, or will within so many days
    #[arg(long, value_name = "DAYS", group = "what")]
    expiring: Option<u32>,
    /// Revoke the pages and sources instead
    #[arg(long, requires = "reason", conflicts_with_all = ["from", "pending", "expiring"])]
    revoke: bool,
    /// Why they are revoked
    #[arg(long, requires = "revoke", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    reason: Option<String>,
    /// Revoke this record, and with it every page that cites it; may be repeated
    #[arg(long, value_name = "PATH", requires = "revoke", group = "what")]
    source: Vec<String>,
    /// Ask no questions
    #[arg(long, short)]
    yes: bool,
    /// Accept pages with invisible characters
    #[arg(long)]
    allow_hidden: bool,
    /// Print the bytes that a version 1 receipt of this page signs, for another signer
    #[arg(long, value_name = "PAGE", group = "what", conflicts_with_all = ["pages", "from", "pending", "expiring", "revoke"])]
    v1: Option<String>,
    /// Show what an unsigned receipt would do to this clone; exit 1 on a mismatch
    #[arg(long, value_name = "FILE", group = "what", conflicts_with_all = ["pages", "pending", "expiring", "revoke", "v1"])]
    check: Option<Utf8PathBuf>,
    /// The shell to print the line for
    #[arg(long, default_value_t = ziggurat_canon::Shell::NATIVE, value_parser = one_of!(ziggurat_canon::Shell))]
    shell: ziggurat_canon::Shell,
}

/// A page that is not in the vault yet.
struct Draft {
    file: Utf8PathBuf,
    text: PageText,
    /// False if only its folder was given.
    is_named: bool,
}

pub(crate) fn run(context: &Context, args: &Args) -> Result {
    match (&args.check, &args.v1) {
        (Some(file), _) => check::run(context, args, file),
        (_, Some(page)) => admit::print_v1(context, args, page),
        _ if args.revoke => revoke::run(context, args),
        _ => admit::run(context, args),
    }
}

impl Args {
    fn named_pages(&self, context: &Context) -> Result<Vec<PagePath>> {
        self.pages.iter().map(|typed| context.parse_path(typed)).collect()
    }

    fn drafts(&self) -> Result<Vec<Draft>> {
        let mut files = Vec::new();
        for path in &self.from {
            let is_page = |file: &Utf8PathBuf| {
                file.file_name()
                    .is_some_and(|it| layout::is_markdown(it) && !layout::is_leftover(it))
            };
            match path.is_dir() {
                true => files.extend(host::files_in(path)?.into_iter().filter(is_page)),
                false => files.push(path.clone()),
            }
        }
        files
            .iter()
            .map(|file| read_draft(&host::resolve(file)?, self.from.contains(file)))
            .collect()
    }
}

fn read_draft(file: &Utf8Path, is_named: bool) -> Result<Draft> {
    let invalid = |code, cause: String, hint| Failure::new(code, format!("{file}: {cause}"), hint);
    let path = format!("{}/{}", layout::KNOWLEDGE, file.file_name().unwrap_or_default()).parse();
    let path =
        path.map_err(|rule| invalid("page.path-invalid", format!("{rule}"), "rename the draft"))?;
    if file.exists() && !file.is_file() {
        return Err(ziggurat_vault::FileError::new(file, ziggurat_vault::Cause::NotRegular).into());
    }
    let text = PageText::parse(path, &host::read(file, Limit::PAGE)?);
    let text =
        text.map_err(|error| invalid("page.schema-invalid", error.to_string(), "mend the draft"))?;
    Ok(Draft { file: file.into(), text, is_named })
}

/// Shows the very text that was hashed, then what changed in it.
fn show(to: Stream, candidate: &Candidate) {
    to.line("");
    to.styled(&[
        (STRONG, candidate.path()),
        (PLAIN, &" "),
        (WARN, &format_args!("({})", candidate.standing)),
    ]);
    render::listing(to, &candidate.text().signed_text(), &candidate.concealed);
    if let Some(diff) = &candidate.diff {
        to.styled(&[(STRONG, &"Against the last verified text")]);
        render::diff(to, diff);
    }
    render::warnings(to, &candidate.warnings);
}
