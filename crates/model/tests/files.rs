//! A file that is not the model's own is refused, with its cause.
#![allow(clippy::disallowed_methods, clippy::unwrap_used, reason = "the test is the caller")]

use std::fs::{self, File};

use ziggurat_model::{Error, ModelFiles};

fn refusal(tokenizer: Option<&[u8]>) -> Error {
    let folder = tempfile::tempdir().unwrap();
    tokenizer.inspect(|bytes| fs::write(folder.path().join("tokenizer.json"), bytes).unwrap());
    ModelFiles::read(|path| File::open(folder.path().join(path))).unwrap_err()
}

#[test]
fn a_missing_cut_or_wrong_file_is_named_with_its_cause() {
    let file = "tokenizer.json";
    assert_eq!(refusal(None), Error::Missing { file });
    assert_eq!(refusal(Some(b"{")), Error::WrongSize { file, found: 1, expected: 711_661 });
    assert_eq!(refusal(Some(&vec![b' '; 711_661])), Error::WrongHash { file });
    let pointer = b"version https://git-lfs.github.com/spec/v1\n";
    assert_eq!(refusal(Some(pointer)), Error::Pointer { file });
}
