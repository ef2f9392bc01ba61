//! Writes and checks fixtures/receipt-v2. `UPDATE=1` rewrites the files.

use std::{collections::BTreeMap, env, fs, path::Path};

use serde_json::{Value, json};
use ziggurat_receipt::{Ledger, Policy, Source, Subject, v2};
use ziggurat_testkit::Key;

use crate::support::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/receipt-v2");

/// A policy, the receipts in the vault, and the code that shuts the page out, if any.
const CASES: [(&str, &[&str], &str); 24] = [
    ("trust", &["raw"], ""),
    ("trust", &["ssh"], ""),
    ("trust", &["untouched"], ""),
    ("presence", &["touched"], ""),
    ("threshold", &["raw", "touched"], ""),
    ("trust", &["raw", "revoke", "readmit"], ""),
    ("presence", &["untouched"], "user-presence"),
    ("presence", &["ssh"], "user-presence"),
    ("threshold", &["raw", "spare-key"], "threshold"),
    ("trust", &["raw", "revoke"], "revoked"),
    ("trust", &["raw", "other-text"], "superseded"),
    ("trust", &["other-text"], "content-mismatch"),
    ("trust", &["other-title"], "content-mismatch"),
    ("trust", &["other-evidence"], "sources-mismatch"),
    ("trust", &["retired-key"], "key-retired"),
    ("trust", &["future"], "decided-at-future"),
    ("trust", &["unknown-key"], "key-untrusted"),
    ("trust", &["other-vault"], "target-mismatch"),
    ("trust", &["other-namespace"], "signature-invalid"),
    ("trust", &["edited"], "signature-invalid"),
    ("trust", &["line-ends"], "signature-invalid"),
    ("trust", &["trailing-bytes"], "signature-encoding"),
    ("trust", &["repeated-path"], "receipt-schema-invalid"),
    ("trust", &[], "receipt-unreadable"),
];

fn text() -> Text {
    Text::new("Water the beds at sunrise.\n")
}

fn pretty(json: &Value) -> Vec<u8> {
    format!("{json:#}\n").into_bytes()
}

/// A receipt's bytes and its signature.
type Signed = (Vec<u8>, Vec<u8>);

fn receipts() -> Vec<(&'static str, Signed)> {
    let (text, chair, clerk) = (text(), chair(), Key::of("clerk"));
    let raw = |key: &Key, on, decisions: &[Value]| {
        let file = pretty(&receipt(key, day(on), decisions));
        (file.clone(), key.sign(&file))
    };
    let admit = |key: &Key, on| raw(key, on, &[text.admit()]);
    let ssh = |key: &Key, namespace, flags, trailing: &[u8]| {
        let file = admit(key, 2).0;
        let signature = [&key.ssh_signature(&file, namespace, flags)[..], trailing].concat();
        (file, Key::armor(&signature))
    };
    let (file, signature) = admit(&chair, 2);
    let changed = |from, to| String::from_utf8_lossy(&file).replace(from, to).into_bytes();
    let foreign = changed("6f1c", "7f1c");
    vec![
        ("raw", admit(&chair, 2)),
        ("ssh", ssh(&chair, "ziggurat", None, b"")),
        ("touched", ssh(&clerk, "ziggurat", Some(1), b"")),
        ("untouched", ssh(&clerk, "ziggurat", Some(0), b"")),
        ("spare-key", admit(&Key::new("chair", "chair-spare"), 2)),
        ("revoke", raw(&chair, 3, &[text.revoke()])),
        ("readmit", admit(&chair, 4)),
        ("other-text", raw(&chair, 3, &[Text::new("Water at dusk.\n").admit()])),
        ("other-title", raw(&chair, 2, &[with(text.admit(), json!({"title": "compost"}))])),
        ("other-evidence", raw(&chair, 2, &[Text::of(text.page.clone(), "Other.\n").admit()])),
        ("retired-key", admit(&Key::of("treasurer"), 2)),
        ("future", admit(&chair, 30)),
        ("unknown-key", admit(&Key::of("intruder"), 2)),
        ("other-vault", (foreign.clone(), chair.sign(&foreign))),
        ("other-namespace", ssh(&chair, "git", None, b"")),
        ("edited", (changed("01-02T", "01-09T"), signature.clone())),
        ("line-ends", (changed("\n", "\r\n"), signature)),
        ("trailing-bytes", ssh(&chair, "ziggurat", None, b"\0")),
        ("repeated-path", raw(&chair, 2, &[text.admit(), text.revoke()])),
    ]
}

fn generated() -> BTreeMap<String, Vec<u8>> {
    let reviewers = [
        chair().ssh_entry(),
        Key::new("chair", "chair-spare").entry(),
        Key::of("clerk").hardware_entry(),
        retired(&Key::of("treasurer"), 10),
    ];
    let trust = |settings| {
        pretty(
            &json!({"trust": with(json!({"vault_id": VAULT_ID, "reviewers": reviewers}), settings)}),
        )
    };
    let cases = CASES.map(|(policy, receipts, code)| {
        let receipts: Vec<_> = receipts.iter().map(|name| format!("{name}.json")).collect();
        let expect =
            if code.is_empty() { "authorized".into() } else { format!("authorization.{code}") };
        json!({"policy": format!("{policy}.yaml"), "receipts": receipts, "expect": expect})
    });
    let page = with(text().admit(), json!({"decision": null}));
    let mut files = BTreeMap::from([
        ("trust.yaml".into(), trust(json!({}))),
        ("presence.yaml".into(), trust(json!({"require_user_presence": true}))),
        ("threshold.yaml".into(), trust(json!({"threshold": 2}))),
        ("watering.md".into(), text().page.text().into_bytes()),
        (
            "cases.json".into(),
            pretty(&json!({"now": day(TODAY), "page": page, "cases": cases[..]})),
        ),
    ]);
    for (name, (file, signature)) in receipts() {
        files.extend([(format!("{name}.json"), file), (format!("{name}.json.sig"), signature)]);
    }
    files
}

/// Judges a case from its files alone, as another implementation would.
fn outcome(manifest: &Value, case: &Value, files: &BTreeMap<String, Vec<u8>>) -> Vec<&'static str> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut ledger = Ledger::new(Policy::parse(&files[&text(&case["policy"])]).unwrap());
    for name in case["receipts"].as_array().unwrap().iter().map(text) {
        match v2::verify(&files[&name], &files[&format!("{name}.sig")], ledger.policy()) {
            Ok(verified) => ledger.add(&name, &verified),
            Err(refusal) => return vec![refusal.kind().as_str()],
        }
    }
    let page = &manifest["page"];
    let (path, title) = (text(&page["target_path"]).parse().unwrap(), text(&page["title"]));
    let sources: Vec<Source> = serde_json::from_value(page["sources"].clone()).unwrap();
    let subject =
        Subject::new(&path, text(&page["content_sha256"]).parse().unwrap(), &title, &sources);
    match ledger.authorize(&subject, None, text(&manifest["now"]).parse().unwrap()) {
        Ok(_) => vec!["authorized"],
        Err(refusals) => refusals.iter().map(|refusal| refusal.kind().as_str()).collect(),
    }
}

#[test]
fn the_committed_vectors_are_current_and_each_gives_the_outcome_that_it_names() {
    let (folder, generated) = (Path::new(FOLDER), generated());
    if env::var_os("UPDATE").is_some() {
        generated.iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
    }
    for (name, bytes) in &generated {
        let committed = fs::read(folder.join(name)).unwrap_or_default();
        assert!(committed == *bytes, "{name} differs; run this test with UPDATE=1");
    }
    let manifest: Value = serde_json::from_slice(&generated["cases.json"]).unwrap();
    for case in manifest["cases"].as_array().unwrap() {
        assert_eq!(outcome(&manifest, case, &generated), [case["expect"].clone()], "{case}");
    }
}
