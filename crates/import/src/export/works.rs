//! The documents that an assistant writes and edits beside a conversation: artifacts and canvases.

use std::collections::HashMap;

use crate::document::first_title;
use crate::fence::backticks_around;

/// One document, as its edits have left it so far.
#[derive(Default)]
pub(super) struct Work {
    pub title: String,
    /// `None` for prose.
    pub language: Option<String>,
    pub text: String,
    /// The new text of each edit whose place could not be found.
    pub unplaced_edits: Vec<String>,
}

/// A conversation's documents, in the order in which they began.
#[derive(Default)]
pub(super) struct Works {
    all: Vec<Work>,
    places: HashMap<String, usize>,
}

impl Works {
    /// The document with this ID, which is empty if it is new.
    pub(super) fn open(&mut self, id: &str) -> &mut Work {
        let place = *self.places.entry(id.to_owned()).or_insert(self.all.len());
        if place == self.all.len() {
            self.all.push(Work::default());
        }
        &mut self.all[place]
    }

    pub(super) fn contains(&self, id: &str) -> bool {
        self.places.contains_key(id)
    }

    /// A section for each document, headed by what the service calls one.
    pub(super) fn sections(&self, kind: &str) -> String {
        self.all.iter().map(|work| work.section(kind)).collect()
    }
}

impl Work {
    pub(super) fn rewrite(&mut self, text: &str) {
        text.clone_into(&mut self.text);
        self.unplaced_edits.clear();
    }

    fn section(&self, kind: &str) -> String {
        let text = self.text.trim_start_matches(['\r', '\n']).trim_end();
        if text.is_empty() && self.unplaced_edits.is_empty() {
            return String::new();
        }
        let mut section = format!("\n## {kind}: {}\n\n", first_title([self.title.as_str()]));
        match &self.language {
            Some(language) => {
                let fence = backticks_around(text, 3);
                let language = language.replace(|c: char| !c.is_ascii_alphanumeric(), "");
                section.push_str(&format!("{fence}{language}\n{text}\n{fence}\n"));
            }
            None => section.extend([text, "\n"]),
        }
        for edit in &self.unplaced_edits {
            section.push_str("\n[A later edit could not be placed in this text. It wrote:]\n\n");
            section.extend([edit.trim(), "\n"]);
        }
        section
    }
}
