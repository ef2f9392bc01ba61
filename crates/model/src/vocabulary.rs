//! The pieces of words that the model knows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Error;

/// Searched by halves, since filling a hash table would take longer than a prompt's lookups do.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Vocabulary {
    /// All pieces in order, with nothing between them. One that continues a word begins with `##`.
    text: String,
    pieces: Vec<Piece>,
}

#[derive(Serialize, Deserialize)]
struct Piece {
    start: u32,
    length: u16,
    token: u16,
}

#[derive(Deserialize)]
struct TokenizerFile {
    model: WordPiece,
}

#[derive(Deserialize)]
struct WordPiece {
    vocab: BTreeMap<String, u16>,
}

impl Vocabulary {
    /// Reads a `tokenizer.json`.
    pub(crate) fn parse(json: &[u8]) -> Result<Self, Error> {
        let file: TokenizerFile = serde_json::from_slice(json).map_err(Error::run)?;
        let mut all = Self::default();
        for (piece, token) in file.model.vocab {
            all.pieces.push(Piece {
                start: all.text.len() as u32,
                length: piece.len() as u16,
                token,
            });
            all.text += &piece;
        }
        Ok(all)
    }

    pub(crate) fn token(&self, wanted: &str) -> Option<u16> {
        let text = |piece: &Piece| {
            self.text.as_bytes().get(piece.start as usize..)?.get(..piece.length.into())
        };
        let place = self.pieces.binary_search_by_key(&Some(wanted.as_bytes()), text).ok()?;
        Some(self.pieces[place].token)
    }
}
