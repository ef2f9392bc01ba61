//! Reading the files of a commit.

use std::{
    fmt,
    io::{BufRead, BufReader, Read, Write},
    process::{ChildStdin, ChildStdout},
    str::FromStr,
};

use ziggurat_canon::Limit;

use crate::{
    Error, Repository,
    process::{Limits, Running},
};

/// The name of a commit or a blob. It is only hexadecimal digits, so it is safe as an argument.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Oid(Box<str>);

/// One entry of a commit. Whoever pushed it chose all of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TreeFile {
    /// Its path, which may be any text.
    pub path: String,
    /// Its blob.
    pub oid: Oid,
    /// Its size in bytes, or nothing for a link or a submodule.
    pub size: Option<u64>,
}

/// Reads blobs one after another, through one process.
#[derive(Debug)]
pub struct Blobs {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    _running: Running,
}

impl Oid {
    /// Its digits.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Oid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_valid =
            matches!(text.len(), 40 | 64) && text.bytes().all(|it| it.is_ascii_hexdigit());
        is_valid.then(|| Self(text.into())).ok_or_else(unexpected)
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Repository<'_> {
    /// Whether this commit was fetched, or made here.
    pub fn has(&self, commit: &Oid) -> bool {
        let arguments = ["cat-file", "-e", commit.as_str()];
        self.run(&arguments, &Limits::local(Limit::MESSAGE)).is_ok_and(|it| it.is_success)
    }

    /// Every file of a commit that was fetched.
    ///
    /// # Errors
    ///
    /// Fails if the commit is not here, or its list is over the limit.
    pub fn files(&self, commit: &Oid, list: Limit) -> Result<Vec<TreeFile>, Error> {
        let arguments = ["ls-tree", "-r", "-l", "-z", commit.as_str()];
        let output = self.run(&arguments, &Limits::local(list))?.local_output()?;
        let parse = |entry: &[u8]| {
            let entry = String::from_utf8_lossy(entry);
            let (facts, path) = entry.split_once('\t')?;
            let [mode, _, oid, size] = facts.split_whitespace().collect::<Vec<_>>()[..] else {
                return None;
            };
            let size = size.parse().ok().filter(|_| mode.starts_with("100"));
            Some(TreeFile { path: path.into(), oid: oid.parse().ok()?, size })
        };
        let entries = output.split(|byte| *byte == 0).filter(|entry| !entry.is_empty());
        entries.map(|entry| parse(entry).ok_or_else(unexpected)).collect()
    }

    /// A reader of the blobs that are here.
    ///
    /// # Errors
    ///
    /// Fails if Git cannot be started.
    pub fn blobs(&self) -> Result<Blobs, Error> {
        let mut running = self.git.start(&self.path, &["cat-file", "--batch"])?;
        // Nobody reads its errors, so it must not wait to write them.
        running.0.stderr = None;
        let (input, output) =
            running.0.stdin.take().zip(running.0.stdout.take()).ok_or_else(unexpected)?;
        Ok(Blobs { input, output: BufReader::new(output), _running: running })
    }
}

impl Blobs {
    /// The bytes of a regular file. Any other entry, or one over the limit, is not read.
    ///
    /// # Errors
    ///
    /// Fails if the repository is damaged.
    pub fn read(&mut self, file: &TreeFile, limit: Limit) -> Result<Option<Vec<u8>>, Error> {
        let Some(size) = file.size.filter(|size| *size <= limit.bytes()) else { return Ok(None) };
        self.input.write_all(format!("{}\n", file.oid).as_bytes())?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        if header != format!("{} blob {size}\n", file.oid) {
            return Err(unexpected());
        }
        // A line end follows the bytes.
        let mut bytes = vec![0; size as usize + 1];
        self.output.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(Some(bytes))
    }
}

pub(crate) fn unexpected() -> Error {
    Error::Local("its output was not as expected".into())
}
