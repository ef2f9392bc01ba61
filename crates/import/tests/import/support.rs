use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;
use ziggurat_import::{Importer, Item, SkipReason, SourceDocument};

/// One fixture of each kind that is text.
pub(crate) const TEXT_FIXTURES: [&str; 6] = [
    "notes/watering.md",
    "html/rota.html",
    "chatgpt/conversations.json",
    "claude/conversations.json",
    "mcp-memory/memory.jsonl",
    "mem0/memories.json",
];

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Imported {
    pub documents: Vec<SourceDocument>,
    pub skips: Vec<SkipReason>,
}

impl Imported {
    pub(crate) fn texts(&self) -> Vec<&str> {
        self.documents.iter().map(|document| document.text.as_str()).collect()
    }

    pub(crate) fn titles(&self) -> Vec<&str> {
        self.documents.iter().map(|document| document.title.as_str()).collect()
    }

    pub(crate) fn failures(&self) -> Vec<SkipReason> {
        self.skips.iter().filter(|reason| reason.is_failure()).cloned().collect()
    }
}

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/import").join(name)
}

pub(crate) fn fixture_text(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap()
}

pub(crate) fn fixture_json(name: &str) -> Value {
    serde_json::from_str(&fixture_text(name)).unwrap()
}

pub(crate) fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

pub(crate) fn import_with(importer: &Importer, path: &Path) -> Imported {
    let mut imported = Imported::default();
    let flow = importer.read(path, &mut |item| {
        match item {
            Item::Document(document) => imported.documents.push(document),
            Item::Skip(skip) => imported.skips.push(skip.reason),
        }
        ControlFlow::Continue(())
    });
    assert!(flow.is_continue());
    imported
}

pub(crate) fn import(path: &Path) -> Imported {
    import_with(&Importer::in_process(), path)
}

/// Imports one file by name.
pub(crate) fn import_file(name: &str, content: impl AsRef<[u8]>) -> Imported {
    import(&folder(&[(name, content)]).path().join(name))
}

pub(crate) fn import_json(export: &Value) -> Imported {
    import_file("export.json", export.to_string())
}

/// As Windows PowerShell saves it.
pub(crate) fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
