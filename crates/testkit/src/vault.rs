use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use tempfile::TempDir;
use uuid::Uuid;

use crate::{Key, Page, page::with_frontmatter, seconds_ago, sha256};

/// A vault in a scratch folder, with a state and a cache folder beside it.
#[derive(Debug)]
pub struct Vault {
    /// The vault.
    pub root: PathBuf,
    /// Its `vault_id`.
    pub id: String,
    /// The key of `chair`, whom the policy trusts at first.
    pub chair: Key,
    outside: PathBuf,
    _scratch: TempDir,
}

impl Default for Vault {
    fn default() -> Self {
        Self::new()
    }
}

impl Vault {
    /// A vault with a `vault_id` that trusts `chair`.
    pub fn new() -> Self {
        let vault = Self::empty("vault");
        vault.write(
            "config/ziggurat.yaml",
            "schema_version: 1\nlifecycle:\n  review_queue_limit: 20\n",
        );
        vault.trust(&[vault.chair.entry()], json!({}));
        vault
    }

    /// An empty folder with this name, for `init` or a copy of a fixture.
    pub fn empty(name: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        // On macOS the scratch folder lies behind a link.
        let outside =
            if cfg!(unix) { scratch.path().canonicalize().unwrap() } else { scratch.path().into() };
        let root = outside.join(name);
        fs::create_dir(&root).unwrap();
        Self {
            root,
            id: Uuid::new_v4().to_string(),
            chair: Key::of("chair"),
            outside,
            _scratch: scratch,
        }
    }

    /// A path beside the vault, such as `state` or `cache`.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.outside.join(name)
    }

    /// Writes the trust policy. A setting of null removes it, `vault_id` included.
    pub fn trust(&self, reviewers: &[Value], settings: Value) {
        let policy = merged(json!({"vault_id": self.id, "reviewers": reviewers}), settings);
        self.write("config/trust.yaml", format!("trust: {policy:#}\n"));
    }

    /// Writes a policy-safe record, and returns its path.
    pub fn record(&self, name: &str, body: &str) -> String {
        self.record_with(name, body, json!({}))
    }

    /// Writes a record with some fields changed, and returns its path.
    pub fn record_with(&self, name: &str, body: &str, changes: Value) -> String {
        let fields = json!({
            "schema_version": 1, "source_id": name, "source_kind": "article",
            "captured_at": "2026-01-02T03:04:05.000Z", "sha256": sha256(body), "sensitivity": "public", "pii": "false",
        });
        let path = format!("bronze/article/2026-01-02-{name}.md");
        self.write(&path, with_frontmatter(merged(fields, changes).as_object().unwrap(), body));
        path
    }

    /// Writes an unsigned page, and a record of its own for it to cite.
    pub fn page(&self, name: &str, body: &str) -> Page {
        let page = Page::new(name, body, &[&self.record(name, &format!("Evidence for {name}.\n"))]);
        self.put(&page);
        page
    }

    /// Like [`page`](Self::page), with a version 1 receipt.
    pub fn signed_page(&self, name: &str, body: &str) -> Page {
        let page = self.page(name, body);
        self.put_signed(&page);
        page
    }

    /// Writes a page's file.
    pub fn put(&self, page: &Page) {
        self.write(&page.path, page.text());
    }

    /// Writes a page's file, and `chair`'s version 1 receipt.
    pub fn put_signed(&self, page: &Page) {
        self.put(page);
        self.write(&page.receipt_v1_path(), page.receipt_v1(&self.chair).to_string());
    }

    /// The decision that admits a page, with its sources as they are now.
    pub fn admit(&self, page: &Page) -> Value {
        page.admit(|source| sha256(self.body_of(source)))
    }

    /// The text of an unsigned version 2 receipt.
    pub fn receipt(&self, key: &Key, decided_at: &str, decisions: &[Value]) -> String {
        let receipt = json!({
            "domain": "ziggurat-authorization-receipt-v2", "vault_id": self.id, "reviewer_id": key.reviewer_id,
            "key_id": key.key_id, "decided_at": decided_at, "decisions": decisions,
        });
        format!("{receipt:#}\n")
    }

    /// Writes a version 2 receipt with a raw signature, and returns its path.
    pub fn decide(&self, key: &Key, decided_at: &str, decisions: &[Value]) -> String {
        let receipt = self.receipt(key, decided_at, decisions);
        self.put_receipt(&receipt, &key.sign(receipt.as_bytes()))
    }

    /// Writes a version 2 receipt with any signature, and returns its path.
    pub fn put_receipt(&self, receipt: &str, signature: &[u8]) -> String {
        let path = format!("authorizations/decisions/{}.json", Uuid::new_v4());
        self.write(&path, receipt);
        self.write(&format!("{path}.sig"), signature);
        path
    }

    /// Stages a proposal that cites the first line of `source`, and returns its ID.
    pub fn proposal(&self, operation: &str, target_path: &str, source: &str, body: &str) -> String {
        let (id, evidence) = (Uuid::new_v4().to_string(), self.body_of(source));
        let quote = evidence.split('\n').next().unwrap();
        let cited = json!([{
            "source_path": source, "body_sha256": sha256(&evidence), "line_start": 1, "line_end": 1,
            "quote": quote, "quote_sha256": sha256(quote),
        }]);
        let disagreements = (operation == "contradict")
            .then(|| json!({"summary": "The source disagrees.", "evidence": cited}));
        let mut proposal = json!({
            "schema_version": 2, "operation": operation, "target_path": target_path,
            "candidate": {
                "schema_version": 1, "title": "A draft", "type": "concept", "sources": [source], "confidence": "low",
                "retrieval_eligible": true, "pii": "false", "sensitivity": "public", "visibility": "shared",
                "egress": "approved-cloud", "body": body,
            },
            "evidence": cited, "contradictions": disagreements.as_slice(), "confidence": "low",
            "affected_paths": [], "related_paths": [], "unresolved_questions": [],
            "proposal_id": id, "staged_at": seconds_ago(60), "state": "staged",
        });
        if operation != "create" {
            let base = fs::read_to_string(self.root.join(target_path)).unwrap_or_default();
            proposal["base_content_sha256"] =
                sha256(base.replace("\r\n", "\n").replace('\r', "\n")).into();
        }
        self.write(&format!(".ziggurat/proposals/{id}.json"), proposal.to_string());
        id
    }

    /// Writes any file in place, making its folder first.
    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, bytes).unwrap();
        // Without /proc, a file of the inbox is taken for finished only once it has lain there a while.
        if path.starts_with("inbox/") {
            let earlier = std::time::SystemTime::now() - std::time::Duration::from_secs(120);
            fs::File::options().write(true).open(file).unwrap().set_modified(earlier).unwrap();
        }
    }

    /// Replaces text in a file, in place, and puts its modification time back.
    pub fn tamper(&self, path: &str, from: &str, to: &str) {
        let (file, text) = (self.root.join(path), self.read(path));
        assert!(text.contains(from), "{path} lacks {from:?}");
        let modified = fs::metadata(&file).unwrap().modified().unwrap();
        fs::write(&file, text.replacen(from, to, 1)).unwrap();
        fs::File::options().write(true).open(&file).unwrap().set_modified(modified).unwrap();
    }

    /// Reads a file.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// What follows a file's frontmatter.
    pub fn body_of(&self, path: &str) -> String {
        self.read(path).split_once("\n---\n").unwrap().1.into()
    }

    /// Removes a file.
    pub fn remove(&self, path: &str) {
        fs::remove_file(self.root.join(path)).unwrap();
    }

    /// Removes a receipt and its signature.
    pub fn remove_receipt(&self, path: &str) {
        self.remove(path);
        self.remove(&format!("{path}.sig"));
    }

    /// Whether a path exists.
    pub fn exists(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    /// Every regular file at any depth below a folder, by its path from the top of the vault.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten() {
            let path =
                Path::new(folder).join(entry.file_name()).to_string_lossy().replace('\\', "/");
            match entry.file_type().unwrap() {
                kind if kind.is_dir() => files.extend(self.files(&path)),
                kind if kind.is_file() => {
                    files.extend(fs::read(entry.path()).ok().map(|bytes| (path, bytes)))
                }
                _ => {}
            }
        }
        files
    }
}

fn merged(mut base: Value, changes: Value) -> Value {
    let fields = base.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    base
}
