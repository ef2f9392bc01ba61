//! RefinementDraft v1 as a JSON schema, narrowed to what this one request allows.
//!
//! A server that keeps to it cannot name an unknown source, a line past the end, or an operation
//! that is not possible. The host checks all of it again.

use serde_json::{Map, Value, json};
use ziggurat_canon::{Confidence, Egress, Pii, Sensitivity, text};
use ziggurat_silver::{Operation, Reference};

const NEW_PAGE: &str = r"^knowledge/[a-z0-9][a-z0-9-]{0,59}\.md$";
/// Small models repeat an item until they run out of tokens, so they get no more citations than
/// there are lines, and no more than this.
const MAX_CITATIONS: usize = 12;

pub(crate) fn draft_schema(reference: &Reference) -> Value {
    let (operations, target_path) = match &reference.target {
        Some(target) if target.text().is_some() => {
            (&[Operation::Amend, Operation::Contradict][..], one_of(&[target.path()]))
        }
        Some(free) => (&[Operation::Create][..], one_of(&[free.path()])),
        None => (&[Operation::Create][..], json!({"type": "string", "pattern": NEW_PAGE})),
    };
    let lines: usize = reference.sources.iter().map(|it| text::lines(it.body()).count()).sum();
    let evidence = list(citation(reference), 1, lines.clamp(1, MAX_CITATIONS));
    let contradiction = object([("summary", line(300)), ("evidence", evidence.clone())]);
    // A lone source has nothing to disagree with, unless a page is there already.
    let can_disagree = reference.sources.len() > 1 || operations.contains(&Operation::Contradict);
    // The model is shown no other page, so any path that it listed would be invented.
    let no_paths = list(json!({"type": "string"}), 0, 0);
    let candidate = object([
        ("title", line(120)),
        ("type", line(40)),
        ("retrieval_eligible", json!({"type": "boolean"})),
        ("pii", one_of(Pii::ALL)),
        ("sensitivity", one_of(Sensitivity::ALL)),
        ("visibility", line(40)),
        ("egress", one_of(Egress::ALL)),
        ("body", json!({"type": "string", "minLength": 1})),
    ]);
    object([
        ("schema_version", json!({"type": "integer", "enum": [1]})),
        ("operation", one_of(operations)),
        ("target_path", target_path),
        ("candidate", candidate),
        ("evidence", evidence),
        ("contradictions", list(contradiction, 0, if can_disagree { 4 } else { 0 })),
        ("confidence", one_of(Confidence::ALL)),
        ("affected_paths", no_paths.clone()),
        ("related_paths", no_paths),
        ("unresolved_questions", list(line(300), 0, 4)),
    ])
}

fn citation(reference: &Reference) -> Value {
    let of_each = reference.named_sources().map(|(name, source)| {
        let number = json!({"type": "integer", "minimum": 1, "maximum": text::lines(source.body()).count().max(1)});
        object([("source_id", one_of(&[name])), ("line_start", number.clone()), ("line_end", number)])
    });
    match <[Value; 1]>::try_from(of_each.collect::<Vec<_>>()) {
        Ok([only]) => only,
        Err(several) => json!({"anyOf": several}),
    }
}

fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    let properties: Map<_, _> =
        fields.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    let required: Vec<&String> = properties.keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn list(items: Value, least: usize, most: usize) -> Value {
    json!({"type": "array", "items": items, "minItems": least, "maxItems": most})
}

fn line(most_chars: usize) -> Value {
    json!({"type": "string", "minLength": 1, "maxLength": most_chars})
}

fn one_of(words: &[impl serde::Serialize]) -> Value {
    json!({"type": "string", "enum": words})
}
