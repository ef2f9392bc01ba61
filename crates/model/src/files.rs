//! The files of the model, and how they are recognized.

use std::fs::File;
use std::io::{self, Read};

use ziggurat_canon::Sha256;

use crate::Error;

const TOKENIZER: &str = "tokenizer.json";
const QUANTIZED: &str = "onnx/model_quantized.onnx";
const FULL: &str = "onnx/model.onnx";
pub(crate) const PATHS: [&str; 3] = [TOKENIZER, QUANTIZED, FULL];

/// The exports that the hub has under `Xenova` and `sentence-transformers`, with the preferred
/// one first. All give practically the same vectors.
const TOKENIZERS: [Known; 2] = [
    Known {
        path: TOKENIZER,
        bytes: 711_661,
        sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    Known {
        path: TOKENIZER,
        bytes: 466_247,
        sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    },
];
const WEIGHTS: [Known; 3] = [
    Known {
        path: QUANTIZED,
        bytes: 22_972_370,
        sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
    Known {
        path: FULL,
        bytes: 90_387_606,
        sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    },
    Known {
        path: FULL,
        bytes: 90_405_214,
        sha256: "6fd5d72fe4589f189f8ebc006442dbb529bb7ce38f8082112682524616046452",
    },
];

/// The two files to download, 24 MB in all. The addresses name one revision, which never changes.
pub const DOWNLOADS: [Download; 2] = [Download { path: TOKENIZER }, Download { path: QUANTIZED }];

const REVISION_URL: &str = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9";

const POINTER_START: &[u8] = b"version https://git-lfs";

struct Known {
    path: &'static str,
    bytes: u64,
    sha256: &'static str,
}

/// One of the model's files on the hub.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Download {
    /// Where the file belongs in the model's folder.
    pub path: &'static str,
}

impl Download {
    /// Where to get it.
    pub fn url(&self) -> String {
        format!("{REVISION_URL}/{}", self.path)
    }
}

/// The model's files in memory. Each has a known hash, so no stranger's file is ever parsed.
pub struct ModelFiles {
    pub(crate) tokenizer: Vec<u8>,
    pub(crate) weights: Vec<u8>,
    weights_path: &'static str,
}

impl ModelFiles {
    /// Reads and checks `tokenizer.json`, and `onnx/model_quantized.onnx` or else `onnx/model.onnx`.
    /// `open` is given each of these paths, and opens it in the model's folder.
    ///
    /// # Errors
    ///
    /// If a file is missing or unreadable, or is not one of the model's own.
    pub fn read(open: impl Fn(&str) -> io::Result<File>) -> Result<Self, Error> {
        let tokenizer = read_known(&open, TOKENIZER, &TOKENIZERS)?;
        let weights_at = |path| read_known(&open, path, &WEIGHTS).map(|bytes| (bytes, path));
        let (weights, weights_path) = match weights_at(QUANTIZED) {
            Err(missing @ Error::Missing { .. }) => match weights_at(FULL) {
                Err(Error::Missing { .. }) => Err(missing),
                full => full,
            },
            quantized => quantized,
        }?;
        Ok(Self { tokenizer, weights, weights_path })
    }

    /// Each file's path in the folder, with its bytes.
    pub(crate) fn contents(&self) -> [(&'static str, &[u8]); 2] {
        [(TOKENIZER, &self.tokenizer), (self.weights_path, &self.weights)]
    }

    /// The paths at which weights are looked for, but for that of these weights.
    pub(crate) fn other_weights(&self) -> impl Iterator<Item = &'static str> {
        [QUANTIZED, FULL].into_iter().filter(|path| *path != self.weights_path)
    }
}

impl std::fmt::Debug for ModelFiles {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ModelFiles").field("weights", &self.weights_path).finish_non_exhaustive()
    }
}

fn read_known(
    open: impl Fn(&str) -> io::Result<File>,
    file: &'static str,
    known: &[Known],
) -> Result<Vec<u8>, Error> {
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Error::Missing { file },
        cause => Error::Unreadable { file, cause },
    };
    let opened = open(file).map_err(failed)?;
    let found = opened.metadata().map_err(failed)?.len();
    let read = |length: u64| {
        let mut bytes = Vec::with_capacity(length as usize);
        (&opened).take(length).read_to_end(&mut bytes).map(|_| bytes).map_err(failed)
    };
    let versions = || known.iter().filter(|known| known.path == file);
    let Some(version) = versions().find(|known| known.bytes == found) else {
        if read(POINTER_START.len() as u64)? == POINTER_START {
            return Err(Error::Pointer { file });
        }
        let expected = versions().next().map_or(0, |known| known.bytes);
        return Err(Error::WrongSize { file, found, expected });
    };
    let bytes = read(found)?;
    match Sha256::of(&bytes).to_string() == version.sha256 {
        true => Ok(bytes),
        false => Err(Error::WrongHash { file }),
    }
}
