//! Writes and checks docs/schemas. `UPDATE=1` rewrites the files.

use std::{env, fs, path::Path};

use serde_json::{Map, Value, json};
use ziggurat_canon::{Confidence, Egress, PageStatus, Pii, Sensitivity};
use ziggurat_index::{Profile, Tier};
use ziggurat_silver::Operation;

/// An object with these keys and no other. A key that ends in `?` may be absent.
fn object(keys: Value) -> Value {
    let keys = keys.as_object().unwrap();
    let required: Vec<&String> = keys.keys().filter(|key| !key.ends_with('?')).collect();
    let properties: Map<_, _> = keys
        .iter()
        .map(|(key, schema)| (key.trim_end_matches('?').into(), schema.clone()))
        .collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn joined(mut first: Value, second: Value) -> Value {
    first.as_object_mut().unwrap().extend(second.as_object().unwrap().clone());
    first
}

fn list(items: Value, least: usize) -> Value {
    json!({"type": "array", "items": items, "minItems": least})
}

fn or_blank(schema: Value) -> Value {
    json!({"anyOf": [schema, {"type": "null"}]})
}

fn matching(pattern: &str) -> Value {
    json!({"type": "string", "pattern": pattern})
}

fn formatted(format: &str) -> Value {
    json!({"type": "string", "format": format})
}

fn string() -> Value {
    json!({"type": "string"})
}

fn text() -> Value {
    json!({"type": "string", "minLength": 1})
}

fn count() -> Value {
    json!({"type": "integer", "minimum": 1})
}

fn hash() -> Value {
    matching("^[0-9a-f]{64}$")
}

fn page_path() -> Value {
    matching(r"^knowledge/[a-z0-9][a-z0-9._-]*\.md$")
}

fn record_path() -> Value {
    matching(r"^bronze/.+\.md$")
}

fn page_time() -> Value {
    matching(r"^\d{4}-\d{2}-\d{2}([Tt ].+)?$")
}

/// In YAML, `true` and `false` may stand with or without quotes.
fn yaml_words(words: &[&str]) -> Value {
    json!({"enum": words.iter().map(|word| json!(word)).chain([json!(true), json!(false)]).collect::<Value>()})
}

fn record() -> Value {
    object(json!({
        "schema_version": {"const": 1}, "source_id": string(), "source_kind": string(),
        "captured_at": formatted("date-time"), "sha256": hash(), "origin?": formatted("iri"),
        "sensitivity": {"enum": Sensitivity::ALL}, "pii": yaml_words(&["true", "false", "unknown"]),
    }))
}

fn page() -> Value {
    object(json!({
        "schema_version": {"const": 1}, "title": text(), "type": text(),
        "sources?": or_blank(list(record_path(), 0)), "confidence": {"enum": Confidence::ALL},
        "status": {"enum": PageStatus::ALL}, "retrieval_eligible": yaml_words(&["true", "false"]),
        "pii": yaml_words(&["true", "false", "unknown"]), "sensitivity": {"enum": Sensitivity::ALL},
        "visibility": text(), "egress?": or_blank(json!({"enum": Egress::ALL})),
        "reviewed_by?": or_blank(string()), "reviewed_at?": or_blank(page_time()),
        "last_verified?": or_blank(page_time()), "review_after?": or_blank(page_time()),
        "resolved_proposals?": or_blank(list(string(), 0)), "tags?": true, "aliases?": true, "cssclasses?": true,
    }))
}

/// What a draft and a proposal share, with what each adds.
fn silver(version: u8, citation: Value, in_candidate: Value, at_the_top: Value) -> Value {
    let candidate = json!({
        "title": text(), "type": text(), "retrieval_eligible": {"type": "boolean"}, "pii": {"enum": Pii::ALL},
        "sensitivity": {"enum": Sensitivity::ALL}, "visibility": text(), "egress": {"enum": Egress::ALL}, "body": text(),
    });
    let evidence = list(object(citation), 1);
    let shared = json!({
        "schema_version": {"const": version}, "operation": {"enum": Operation::ALL}, "target_path": page_path(),
        "candidate": object(joined(candidate, in_candidate)), "evidence": evidence,
        "contradictions": list(object(json!({"summary": text(), "evidence": evidence})), 0),
        "confidence": {"enum": Confidence::ALL}, "affected_paths": list(text(), 0),
        "related_paths": list(text(), 0), "unresolved_questions": list(text(), 0),
    });
    let contradict_needs_one = json!({
        "if": {"properties": {"operation": {"const": "contradict"}}},
        "then": {"properties": {"contradictions": {"minItems": 1}}},
    });
    joined(object(joined(shared, at_the_top)), contradict_needs_one)
}

fn draft() -> Value {
    let lines = json!({"source_id": matching("^source-[1-9][0-9]*$"), "line_start": count(), "line_end": count()});
    silver(1, lines, json!({}), json!({}))
}

fn proposal() -> Value {
    let citation = json!({
        "source_path": record_path(), "body_sha256": hash(), "line_start": count(), "line_end": count(),
        "quote": string(), "quote_sha256": hash(),
    });
    let in_candidate = json!({"schema_version": {"const": 1}, "sources": list(record_path(), 1), "confidence": {"enum": Confidence::ALL}});
    let stamp = json!({
        "base_content_sha256?": hash(), "proposal_id": formatted("uuid"),
        "staged_at": formatted("date-time"), "state": {"const": "staged"},
    });
    let create_or_base = json!({"oneOf": [{"properties": {"operation": {"const": "create"}}}, {"required": ["base_content_sha256"]}]});
    joined(silver(2, citation, in_candidate, stamp), create_or_base)
}

fn receipt_v1() -> Value {
    object(json!({
        "schema_version": {"const": 1}, "decision": {"const": "admit"}, "target_path": page_path(),
        "content_sha256": hash(), "reviewer_id": text(), "reviewed_at": page_time(), "key_id": text(),
        "algorithm": {"const": "ed25519"}, "signature": matching("^[A-Za-z0-9+/]{85}[AQgw]==$"),
    }))
}

/// What receipts of version 2 and 3 share, with what version 3 adds.
fn receipt(version: u8, in_admit: Value, decisions: Vec<Value>, at_the_top: Value) -> Value {
    let sources = list(object(json!({"path": record_path(), "body_sha256": hash()})), 0);
    let admit = json!({"decision": {"const": "admit"}, "target_path": page_path(), "title": string(), "content_sha256": hash(), "sources": sources});
    let shared = [
        joined(admit, in_admit),
        json!({"decision": {"const": "revoke"}, "target_path": page_path(), "reason": string()}),
        json!({"decision": {"const": "revoke-source"}, "body_sha256": hash(), "reason": string()}),
    ];
    let decisions: Value = shared.into_iter().chain(decisions).map(object).collect();
    let keys = json!({
        "domain": {"const": format!("ziggurat-authorization-receipt-v{version}")}, "vault_id": formatted("uuid"),
        "reviewer_id": text(), "key_id": text(), "decided_at": formatted("date-time"),
        "decisions": list(json!({"oneOf": decisions}), 0),
    });
    object(joined(keys, at_the_top))
}

fn receipt_v2() -> Value {
    receipt(2, json!({}), Vec::new(), json!({}))
}

fn receipt_v3() -> Value {
    let policy = json!({"$ref": "#/$defs/policy"});
    let decisions = vec![
        json!({"decision": {"const": "reject"}, "path": text(), "sha256": hash(), "reason": string()}),
        json!({"decision": {"const": "admit-file"}, "path": text(), "content_sha256": hash()}),
        json!({"decision": {"const": "revoke-file"}, "path": text(), "content_sha256": hash(), "reason": string()}),
        json!({"decision": {"const": "policy"}, "from": policy, "to": policy, "keeps?": list(hash(), 0)}),
    ];
    let in_full = object(json!({
        "vault_id?": formatted("uuid"), "history": {"type": "boolean"}, "generation?": {"type": "integer", "minimum": 0},
        "threshold": count(), "max_verification_age_days": count(), "min_receipt_version": {"enum": [1, 2, 3]},
        "require_user_presence": {"type": "boolean"}, "earlier_receipts?": hash(), "waived?": list(hash(), 0),
        "reviewers": reviewers(),
    }));
    let follows = json!({"follows": joined(list(hash(), 0), json!({"maxItems": 100_000}))});
    let receipt = receipt(3, json!({"replaces?": list(hash(), 0)}), decisions, follows);
    joined(receipt, json!({"$defs": {"policy": in_full}}))
}

fn reviewers() -> Value {
    let entry = object(json!({
        "reviewer_id": text(), "key_id": text(), "algorithm": {"enum": ["ed25519", "ecdsa-sha2-nistp256"]},
        "public_key_pem?": text(), "ssh_public_key?": text(), "retired_at?": formatted("date-time"),
        "retired?": {"enum": ["planned", "stolen"]}, "kept_receipts?": hash(),
    }));
    let rules = json!({
        "oneOf": [{"required": ["public_key_pem"]}, {"required": ["ssh_public_key"]}],
        "dependentRequired": {"retired": ["kept_receipts"], "kept_receipts": ["retired"]},
    });
    list(joined(entry, rules), 0)
}

fn trust() -> Value {
    object(json!({"trust": object(json!({
        "reviewers?": or_blank(reviewers()), "vault_id?": formatted("uuid"), "threshold?": count(),
        "max_verification_age_days?": count(), "min_receipt_version?": {"enum": [1, 2, 3]},
        "require_user_presence?": yaml_words(&["true", "false"]), "history?": yaml_words(&["true", "false"]),
        "generation?": {"type": "integer", "minimum": 0}, "earlier_receipts?": hash(), "waived?": or_blank(list(hash(), 0)),
    }))}))
}

fn index() -> Value {
    let chunk = object(json!({
        "id": hash(), "tier": {"enum": Tier::ALL}, "path": text(), "content_sha256": hash(),
        "body_sha256?": hash(), "lineage_sha256?": hash(),
    }));
    object(json!({
        "schema_version": {"const": 2}, "profile": {"enum": Profile::ALL}, "trust_policy_fingerprint": hash(),
        "corpus_fingerprint": hash(), "chunks": list(chunk, 0),
    }))
}

#[test]
fn the_committed_schemas_are_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/schemas");
    for (name, title, schema) in [
        ("record", "The frontmatter of a Bronze record", record()),
        ("page", "The frontmatter of a page", page()),
        ("draft", "A model's draft, version 1", draft()),
        ("proposal", "A stored proposal, version 2", proposal()),
        ("receipt-v1", "A receipt, version 1", receipt_v1()),
        ("receipt-v2", "A receipt, version 2", receipt_v2()),
        ("receipt-v3", "A receipt, version 3", receipt_v3()),
        ("trust", "The trust policy, config/trust.yaml", trust()),
        ("index", "An index, version 2", index()),
    ] {
        let header =
            json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title});
        let (file, generated) =
            (folder.join(format!("{name}.json")), format!("{:#}\n", joined(header, schema)));
        if env::var_os("UPDATE").is_some() {
            fs::write(&file, &generated).unwrap();
        }
        let committed = fs::read_to_string(file).unwrap_or_default();
        assert!(committed == generated, "{name}.json differs; run this test with UPDATE=1");
    }
}
