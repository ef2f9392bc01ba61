use memchr::memmem;
use rayon::prelude::*;
use ziggurat_canon::{Finding, Limit, text};
use ziggurat_vault::{Cause, VaultReader};

/// Private keys anywhere in the vault, known by their labels alone. None is parsed or repeated.
///
/// A name that cannot be opened could hide one, so it is a finding too.
pub(crate) fn find(vault: &VaultReader) -> Vec<Finding> {
    let tree = vault.walk("", |name| name == ".git", |_| true);
    let found = tree.files.par_iter().filter_map(|path| {
        let bytes = vault.read(path, Limit::RECORD).ok()?.bytes;
        let decoded = text::decode(&bytes);
        let bytes = decoded.as_ref().map_or(&*bytes, |text| text.as_bytes());
        let at = memmem::find(bytes, b"PRIVATE KEY-----")
            .or_else(|| memmem::find(bytes, b"PuTTY-User-Key-File-"))?;
        let detail = "a private key, which any agent with file tools can read: move it out, and \
                      retire it if it is a reviewer's";
        let line = memchr::memchr_iter(b'\n', &bytes[..at]).count() + 1;
        Some(Finding::new(path, "private-key", detail).on_line(Some(line)))
    });
    let unnamed = tree.refused.iter().filter(|error| error.cause == Cause::BadName);
    let unchecked = unnamed.map(|error| Finding::from(error.clone()));
    found.collect::<Vec<_>>().into_iter().chain(unchecked).collect()
}
