use std::path::PathBuf;

use camino::Utf8PathBuf;
use serde_json::{Value, json};
use uuid::Uuid;
use ziggurat_silver::{
    Draft, DraftError, Proposal, Reference, SourceText, StageError, Target, materialize,
    stage_draft,
};
use ziggurat_state::{Home, Site};
use ziggurat_testkit::Vault;
pub(crate) use ziggurat_testkit::seeded;
use ziggurat_vault::Root;

pub(crate) const NOW: &str = "2026-01-02T03:04:05.000Z";
pub(crate) const PAGE: &str = "knowledge/watering.md";
pub(crate) const ROTA: &str = "Water at sunrise.\n\nNever at noon.\n";

fn utf8(path: PathBuf) -> Utf8PathBuf {
    path.try_into().unwrap()
}

pub(crate) fn root(vault: &Vault) -> Root {
    Root::open(&utf8(vault.root.clone())).unwrap()
}

pub(crate) fn site(vault: &Vault) -> Site {
    let home = Home::new(&utf8(vault.outside("state")), &utf8(vault.outside("cache")));
    Site::new(root(vault).reader(), home)
}

/// Writes a record of each body, and reads them with whatever stands at [`PAGE`].
pub(crate) fn shown(vault: &Vault, bodies: &[&str]) -> Reference {
    let reader = root(vault).reader();
    // Names fall as numbers rise, so that sorted order is not the order shown.
    let read = |(body, name): (&&str, char)| {
        SourceText::read(&reader, &vault.record(&name.to_string(), body).parse().unwrap()).unwrap()
    };
    let sources = bodies.iter().zip(('a'..='z').rev()).map(read).collect();
    Reference { sources, target: Some(Target::read(&reader, &PAGE.parse().unwrap()).unwrap()) }
}

pub(crate) fn lines(source: usize, first: i64, last: i64) -> Value {
    json!({"source_id": format!("source-{source}"), "line_start": first, "line_end": last})
}

/// A draft with something in every list.
pub(crate) fn draft(operation: &str) -> Value {
    json!({
        "schema_version": 1, "operation": operation, "target_path": PAGE,
        "candidate": {
            "title": "Watering", "type": "concept", "retrieval_eligible": true, "pii": "false",
            "sensitivity": "internal", "visibility": "members", "egress": "local-only", "body": "Early.\r\n",
        },
        "evidence": [lines(1, 1, 2)],
        "contradictions": [{"summary": "Not at noon.", "evidence": [lines(1, 3, 3)]}],
        "confidence": "medium", "affected_paths": ["knowledge/beds.md"],
        "related_paths": ["knowledge/hose.md"], "unresolved_questions": ["And in winter?"],
    })
}

/// The same JSON with the value at `pointer` set, or removed if it is null.
pub(crate) fn set(json: &Value, pointer: &str, value: impl Into<Value>) -> Value {
    let (mut json, (parent, key)) = (json.clone(), pointer.rsplit_once('/').unwrap());
    match (json.pointer_mut(parent).unwrap(), value.into()) {
        (Value::Object(fields), Value::Null) => drop(fields.shift_remove(key)),
        (Value::Array(items), value) => items[key.parse::<usize>().unwrap()] = value,
        (fields, value) => fields[key] = value,
    }
    json
}

/// The pointer to every value at any depth, with the value.
pub(crate) fn walk(json: &Value, at: &str) -> Vec<(String, Value)> {
    let children: Vec<(String, &Value)> = match json {
        Value::Object(fields) => {
            fields.iter().map(|(key, it)| (format!("{at}/{key}"), it)).collect()
        }
        Value::Array(items) => {
            items.iter().zip(0..).map(|(it, n)| (format!("{at}/{n}"), it)).collect()
        }
        _ => Vec::new(),
    };
    let below = children.iter().flat_map(|(at, child)| walk(child, at));
    below.chain([(at.into(), json.clone())]).collect()
}

/// Every way to break the shape: a key removed or added, an empty string, an object as a list.
pub(crate) fn misshapen(json: &Value) -> Vec<Value> {
    let mut broken = Vec::new();
    for (at, value) in walk(json, "") {
        if let Value::Object(fields) = &value {
            broken.extend(fields.keys().map(|key| set(json, &format!("{at}/{key}"), ())));
            broken.push(set(json, &format!("{at}/PLANTED"), "PLANTED"));
            let listed: Value = fields.values().cloned().collect();
            broken.push(if at.is_empty() { listed } else { set(json, &at, listed) });
        } else if value.is_string() {
            broken.push(set(json, &at, ""));
        } else if at.ends_with("/evidence") {
            broken.push(set(json, &at, json!([])));
        }
    }
    broken
}

pub(crate) fn materialized(draft: &Value, reference: &Reference) -> Result<Proposal, DraftError> {
    materialize(Draft::parse(&draft.to_string())?, reference, Uuid::nil(), NOW.parse().unwrap())
}

pub(crate) fn staged(
    vault: &Vault,
    draft: &Value,
    shown: &Reference,
) -> Result<Proposal, StageError> {
    let (root, draft) = (root(vault), Draft::parse(&draft.to_string())?);
    stage_draft(draft, shown, &root.reader(), &root.proposal_writer(), NOW.parse().unwrap())
}

pub(crate) fn path_of(proposal: &Proposal) -> String {
    format!(".ziggurat/proposals/{}.json", proposal.proposal_id)
}
