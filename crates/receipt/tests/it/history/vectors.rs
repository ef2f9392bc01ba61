//! Writes and checks fixtures/receipt-v3. `UPDATE=1` rewrites the files.

use std::{collections::BTreeMap, env, fs, path::Path};

use ziggurat_testkit::{admit_file, reject, revoke_file, revoke_source};

use super::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/receipt-v3");

/// The receipts in the vault, the floor if there is one, and what a fresh clone says of the page.
const CASES: [(&str, &str, &str); 21] = [
    ("admit", "", "authorized"),
    ("p256", "", "authorized"),
    ("admit other-decisions", "", "authorized"),
    ("admit revoke renewal", "", "authorization.revoked"),
    ("admit revoke readmit", "", "authorized"),
    ("admit readmit", "", "history.incomplete"),
    ("admit", "revoke", "history.incomplete"),
    ("admit readmit waive", "", "authorized"),
    ("admit forged", "", "authorized"),
    ("admit other-text", "", "authorized"),
    ("admit replace renewal", "", "authorization.superseded"),
    ("admit v2-revoke", "", "authorization.revoked"),
    ("v2-admit", "", "authorization.version"),
    ("by-new-key", "", "authorization.receipt-unreadable"),
    ("by-new-key add-key", "", "authorized"),
    ("admit raise-first", "", "authorized"),
    ("admit raise-first raise-second", "", "authorization.threshold"),
    ("admit revoke retire-planned", "", "authorization.revoked"),
    ("admit revoke retire-stolen", "", "authorized"),
    ("admit add-key retire-stolen", "", "trust.fork"),
    ("admit add-key retire-stolen", "retire-stolen", "authorized"),
];

fn first() -> Trust {
    Trust::new(VAULT_ID, &[CHAIR.ssh_entry(), CLERK.ssh_entry(), Key::p256("warden").ssh_entry()])
}

fn receipts() -> BTreeMap<&'static str, ReceiptV3> {
    let revoke = sign(&CLERK, &[], OLD.revoke());
    let change = |key, follows: &[_], to: Trust| sign(key, follows, first().change_to(&to));
    let raise = change(&CHAIR, &[], first().set("threshold", 2));
    let others = [
        reject(SOURCE, "a"),
        admit_file("AGENTS.md", "b"),
        revoke_file("AGENTS.md", "c"),
        revoke_source("d"),
    ];
    BTreeMap::from([
        ("admit", sign(&CHAIR, &[], OLD.admit())),
        ("p256", sign(&Key::p256("warden"), &[], OLD.admit())),
        ("other-decisions", sign_on(5, &CHAIR, &[], &others)),
        ("renewal", sign_on(19, &CHAIR, &[], &[OLD.admit()])),
        ("readmit", sign_on(1, &CHAIR, &[&revoke], &[OLD.admit()])),
        (
            "forged",
            ReceiptV3 {
                signature: revoke.signature.clone(),
                ..sign(&CLERK, &[&revoke], OLD.revoke())
            },
        ),
        ("other-text", sign(&CLERK, &[], NEW.admit())),
        ("replace", sign(&CLERK, &[], edit(&OLD, &NEW))),
        ("v2-admit", sign_v2(5, &CHAIR, &[OLD.admit()])),
        ("v2-revoke", sign_v2(1, &CLERK, &[OLD.revoke()])),
        ("by-new-key", sign(&TREASURER, &[], OLD.admit())),
        ("add-key", change(&CHAIR, &[], first().add(TREASURER.ssh_entry()))),
        ("waive", change(&CHAIR, &[], first().waive(&revoke.hash))),
        ("raise-second", change(&CLERK, &[&raise], first().set("threshold", 2))),
        (
            "retire-planned",
            change(&CHAIR, &[&revoke], first().retire(&CLERK, "planned", &[&revoke.hash])),
        ),
        ("retire-stolen", change(&CHAIR, &[], first().retire(&CLERK, "stolen", &[]))),
        ("raise-first", raise),
        ("revoke", revoke),
    ])
}

#[test]
fn the_committed_vectors_are_current_and_each_gives_the_outcome_that_it_names() {
    let (receipts, mut cases) = (receipts(), Vec::new());
    for (names, floor, expected) in CASES {
        let vault: Vec<&ReceiptV3> = names.split(' ').map(|name| &receipts[name]).collect();
        let floor = receipts.get(floor);
        let mut machine = floor.into_iter().fold(Machine::fresh(&first()), Machine::with_floor);
        let short = expected.replace("authorized", "served").replace("authorization.", "");
        assert_eq!(machine.says(&OLD, &vault), short, "{names}");
        let files: Vec<_> = names.split(' ').map(|name| format!("{name}.json")).collect();
        cases.push(
            json!({"receipts": files, "floor": floor.map(|it| &it.hash), "expect": expected}),
        );
    }

    let page = with(OLD.admit(), json!({"decision": null}));
    let manifest =
        json!({"now": day(TODAY), "pin": first().fingerprint(), "page": page, "cases": cases});
    let mut files = BTreeMap::from([
        ("cases.json".to_owned(), format!("{manifest:#}\n").into_bytes()),
        ("trust.yaml".into(), first().text().into()),
        ("watering.md".into(), OLD.page.text().into()),
    ]);
    for (name, ReceiptV3 { text, signature, .. }) in receipts {
        files.extend([
            (format!("{name}.json"), text.into()),
            (format!("{name}.json.sig"), signature),
        ]);
    }
    for (name, bytes) in files {
        let path = Path::new(FOLDER).join(&name);
        if env::var_os("UPDATE").is_some() {
            fs::write(&path, &bytes).unwrap();
        }
        assert!(
            fs::read(path).unwrap_or_default() == bytes,
            "{name} differs; run this test with UPDATE=1"
        );
    }
}
