//! Receipts and signatures that lie where nothing reads them. One of them may be a revocation.

use std::collections::HashSet;

use ziggurat_canon::Finding;
use ziggurat_vault::{VaultReader, layout};

const CODE: &str = "authorization.misplaced";

pub(crate) fn find(vault: &VaultReader) -> Vec<Finding> {
    let looks_signed = |name: &str| {
        let name = name.to_ascii_lowercase();
        name.ends_with(".sig") || name.contains(".json")
    };
    let tree = vault.walk(layout::AUTHORIZATIONS, layout::is_leftover, looks_signed);
    let present: HashSet<&str> = tree.files.iter().map(|path| path.as_str()).collect();
    let misplaced = tree.files.iter().filter_map(|path| {
        let (folder, name) = path.folder_and_name();
        // A page may have any name, and waiting texts are pages.
        if folder.starts_with(layout::WAITING) && layout::is_markdown(name) {
            return None;
        }
        let detail = match path.as_str().strip_suffix(".sig") {
            // Its receipt is judged on its own.
            Some(receipt) if present.contains(receipt) => return None,
            Some(_) => {
                "this signature has no receipt beside it. The missing receipt may be a revocation, \
                 so restore it; if there was none, delete the signature"
            }
            None if folder == layout::DECISIONS && name.ends_with(".json") => return None,
            None if folder == layout::AUTHORIZATIONS && name.ends_with(".authorization.json") => {
                return None;
            }
            // An editor's `a.json.bak` is no receipt, but a signed `a.json.txt` is.
            None if !name.to_ascii_lowercase().ends_with(".json")
                && !present.contains(&*format!("{path}.sig")) =>
            {
                return None;
            }
            None => {
                "a receipt has no effect here. Move it and its `.sig` directly into \
                 authorizations/decisions/, under a name that ends in `.json`"
            }
        };
        Some(Finding::new(path, CODE, detail))
    });
    // A link that is named like a receipt is already reported as one that cannot be read.
    let unread = tree.refused.iter().filter(|error| !looks_signed(&error.path));
    misplaced.chain(unread.cloned().map(Finding::from)).collect()
}
