//! Making a commit from bytes, with no work tree.

use std::io::{self, BufWriter, Write};

use ziggurat_canon::{Limit, Timestamp, VaultPath};

use crate::{Error, Oid, Repository, process::Limits};

/// Holds the last commit that was made here.
const OUTGOING: &str = "refs/heads/outgoing";

/// One file of a commit: its new bytes, or nothing to remove it.
pub type Change = (VaultPath, Option<Vec<u8>>);

/// Who a commit says made it, and when.
#[derive(Clone, Copy, Debug)]
pub struct Author<'a> {
    /// Any text. What Git cannot hold in a name is left out.
    pub name: &'a str,
    /// The time.
    pub at: Timestamp,
}

impl Repository<'_> {
    /// Makes a commit of the parent's files with these changes. They are taken one at a time, so
    /// they need not fit in memory together.
    ///
    /// # Errors
    ///
    /// Fails if the parent is not here, or the disk is full.
    pub fn commit(
        &self,
        parent: Option<&Oid>,
        author: Author<'_>,
        message: &str,
        changes: impl Iterator<Item = Change> + Send,
    ) -> Result<Oid, Error> {
        let name = author.name.replace(|it: char| it.is_control() || "<>".contains(it), "");
        let seconds = author.at.unix_microseconds().max(0) / 1_000_000;
        let write = |mut to: BufWriter<_>| -> io::Result<()> {
            write!(to, "reset {OUTGOING}\ncommit {OUTGOING}\nmark :1\n")?;
            writeln!(to, "committer {name} <ziggurat@localhost> {seconds} +0000")?;
            write!(to, "data {}\n{message}\n", message.len())?;
            parent.iter().try_for_each(|parent| writeln!(to, "from {parent}"))?;
            for (path, bytes) in changes {
                // A vault path has no backslash or line end, so only quotes need escaping.
                let path = path.as_str().replace('"', "\\\"");
                let Some(bytes) = bytes else {
                    writeln!(to, "D \"{path}\"")?;
                    continue;
                };
                write!(to, "M 100644 inline \"{path}\"\ndata {}\n", bytes.len())?;
                to.write_all(&bytes).and_then(|()| to.write_all(b"\n"))?;
            }
            to.write_all(b"\nget-mark :1\ndone\n").and_then(|()| to.flush())
        };
        // With `--done`, input that is cut short makes no commit, and Git reports that.
        let arguments = ["fast-import", "--quiet", "--force", "--done"];
        let feed = |input| _ = write(BufWriter::new(input));
        let ended = self.git.run(&self.path, &arguments, &Limits::local(Limit::MESSAGE), feed)?;
        String::from_utf8_lossy(&ended.local_output()?).trim().parse()
    }
}
