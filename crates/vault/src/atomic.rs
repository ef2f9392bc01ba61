//! The old path of what is now the crate `ziggurat-atomic`, which documents each item.
#![allow(deprecated, missing_docs, clippy::missing_errors_doc)]

use std::io;

use cap_std::fs::Dir;

#[derive(Debug)]
pub struct Staged<'a>(ziggurat_atomic::Staged<'a>);

impl<'a> Staged<'a> {
    pub fn write(folder: &'a Dir, bytes: &[u8]) -> io::Result<Self> {
        ziggurat_atomic::Staged::write(folder, bytes).map(Self)
    }

    pub fn create(self, folder: &Dir, name: &str) -> io::Result<()> {
        self.0.create(folder, name)
    }

    pub fn replace(self, name: &str) -> io::Result<()> {
        self.0.replace(name)
    }

    pub fn replace_durably(self, name: &str) -> io::Result<()> {
        self.0.replace_durably(name)
    }
}

pub fn sweep(folder: &Dir) {
    ziggurat_atomic::sweep(folder);
}
