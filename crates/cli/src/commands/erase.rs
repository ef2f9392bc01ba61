use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;
use ziggurat::erase::{Erasure, Holder};

use super::{
    request::show,
    signer::{self, SignerArgs},
};
use crate::{
    context::Context,
    failure::Result,
    render,
    terminal::{FAINT, PLAIN, Stream},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The record's path, or the start of its hash
    record: String,
    /// Look for drafts in this folder too; may be repeated
    #[arg(long, value_name = "DIR")]
    drafts: Vec<Utf8PathBuf>,
    #[command(flatten)]
    signer: SignerArgs,
}

pub(crate) fn run(context: &Context, args: &Args) -> Result {
    let (vault, terminal) = (&context.vault, &context.terminal);
    let (erasure, request) =
        vault.erase(&args.signer.signing(vault)?, &args.record, &args.drafts)?;
    if !terminal.json {
        print(terminal.err, &erasure, vault.path());
    }
    let files = render::count(erasure.removed.len(), "file");
    let heading = signer::heading(&format!("revoke it, remove {files} and build"));
    show::line(terminal, &heading, &request, json!(erasure))
}

fn print(to: Stream, erasure: &Erasure, root: &Utf8Path) {
    let list = |Holder { kind, path, .. }: &Holder| {
        let path = path.strip_prefix(root).unwrap_or(path);
        to.styled(&[(FAINT, &format_args!("  {kind:<11}")), (PLAIN, &path)]);
    };
    render::heading(to, "These files go");
    erasure.removed.iter().for_each(list);
    to.line("The next build on each machine purges the text from its state and cache folders.");

    render::heading(to, "What stays");
    erasure.staying.iter().for_each(list);
    to.line("Git's history keeps whatever was committed, and receipts keep titles and file names.");
    let kinds: String =
        erasure.secrets.iter().map(|kind| format!(" It seems to hold {kind}.")).collect();
    render::warnings(
        to,
        &[format!("Erasing does not undo a leak: any key in this record must be replaced.{kinds}")],
    );
}
