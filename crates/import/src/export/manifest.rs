//! The list of zips that Claude sends in place of a large export. Its links are never followed.

use serde::Deserialize;

use super::item::Json;

#[derive(Deserialize)]
pub(crate) struct Manifest {
    data_files: Vec<Part>,
}

#[derive(Deserialize)]
struct Part {
    filename: Option<String>,
    category: Option<String>,
}

impl Manifest {
    pub(super) fn parse(json: &Json) -> Option<Self> {
        json.text.contains("\"data_files\"").then(|| json.parse().ok())?
    }

    /// The names of the zips that hold conversations. A name that leads to another folder is
    /// cut down to its last part.
    pub(crate) fn conversation_zips(&self) -> impl Iterator<Item = &str> {
        let others = ["light_metadata", "projects", "memories"];
        let parts = self.data_files.iter().filter_map(move |part| {
            let name = part.filename.as_deref()?.rsplit(['/', '\\', ':']).next()?;
            let category = part.category.as_deref().unwrap_or(name);
            (!others.iter().any(|other| category.starts_with(other))).then_some(name)
        });
        parts.filter(|name| name.ends_with(".zip"))
    }
}
