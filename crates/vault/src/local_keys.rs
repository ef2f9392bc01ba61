//! Finds a reviewer's key on this machine. Only public halves are read.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{Limit, Timestamp};
use ziggurat_receipt::{Policy, PublicKey};

use crate::host;

/// The public key that `file` is, or that lies beside it.
pub fn public_half(file: &Utf8Path) -> Option<PublicKey> {
    let beside = [format!("{file}.pub").into(), file.with_extension("pub.pem")];
    let names = if file.extension() == Some("pub") { &[file.into()][..] } else { &beside };
    let read = |name: &Utf8PathBuf| {
        PublicKey::parse(&host::read_text(name, Limit::KEY_MATERIAL).ok()?).ok()
    };
    names.iter().find_map(read)
}

/// Each private key file in `~/.ssh`, with the public key in the `.pub` file beside it.
pub fn in_ssh_folder() -> Vec<(Utf8PathBuf, PublicKey)> {
    public_files()
        .filter_map(|file| Some((file.with_extension(""), public_half(&file)?)))
        .filter(|(private, _)| private.is_file())
        .collect()
}

/// Each public key in `~/.ssh`, even if an agent or a device holds its private half.
pub fn public_in_ssh_folder() -> Vec<PublicKey> {
    public_files().filter_map(|file| public_half(&file)).collect()
}

fn public_files() -> impl Iterator<Item = Utf8PathBuf> {
    let files = host::home().and_then(|home| host::files_in(&home.join(".ssh")).ok());
    files.into_iter().flatten().filter(|file| file.extension() == Some("pub"))
}

/// The policy's only reviewer, or else the only one with a key in `~/.ssh`.
pub fn reviewer_here(policy: &Policy, now: Timestamp) -> Option<&str> {
    policy.sole_reviewer().or_else(|| {
        let local = in_ssh_folder();
        let mut reviewers = (policy.keys().iter())
            .filter(|key| !key.is_retired(now) && local.iter().any(|(_, it)| *it == key.public_key))
            .map(|key| key.reviewer_id.as_str());
        reviewers.next().filter(|first| reviewers.all(|other| other == *first))
    })
}
