//! Finds a reviewer's key on this machine. Only public halves are read.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{Limit, Timestamp};
use ziggurat_receipt::{Policy, PublicKey};

use crate::files;

/// The public key that `file` is, or that lies beside it.
pub(crate) fn public_half(file: &Utf8Path) -> Option<PublicKey> {
    let beside = [format!("{file}.pub").into(), file.with_extension("pub.pem")];
    let names = if file.extension() == Some("pub") { &[file.into()][..] } else { &beside };
    let read = |name: &Utf8PathBuf| {
        PublicKey::parse(&files::read_text(name, Limit::KEY_MATERIAL).ok()?).ok()
    };
    names.iter().find_map(read)
}

/// Each private key file in `~/.ssh`, with the public key in the `.pub` file beside it.
pub(crate) fn in_ssh_folder() -> Vec<(Utf8PathBuf, PublicKey)> {
    let files = files::home().and_then(|home| files::files_in(&home.join(".ssh")).ok());
    let public_files = files.into_iter().flatten().filter(|file| file.extension() == Some("pub"));
    public_files
        .filter_map(|file| Some((file.with_extension(""), public_half(&file)?)))
        .filter(|(private, _)| private.is_file())
        .collect()
}

/// The reviewer whose key is in `~/.ssh`, if only one has a key there.
pub(crate) fn sole_local_reviewer(policy: &Policy, now: Timestamp) -> Option<&str> {
    let local = in_ssh_folder();
    let mut reviewers = (policy.keys().iter())
        .filter(|key| !key.is_retired(now))
        .filter(|key| local.iter().any(|(_, public)| *public == key.public_key))
        .map(|key| key.reviewer_id.as_str());
    reviewers.next().filter(|first| reviewers.all(|other| other == *first))
}
