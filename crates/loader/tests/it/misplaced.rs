//! A receipt that lies where nothing reads it may be a revocation, so it is reported.

use ziggurat_testkit::Vault;

use crate::support::*;

#[test]
fn each_file_that_may_be_a_receipt_and_is_not_read_is_reported_and_no_other() {
    let (reported, harmless) = (
        [
            "a.json",
            "b.JSON",
            "decisions/lone.json.sig",
            "decisions/deep/c.json",
            "decisions/d.json.txt",
            "decisions/e.JSON",
            "old/f.authorization.json",
            "waiting/x/g.json",
            "h.json.md",
        ],
        [
            "a.json.sig",
            "decisions/d.json.txt.sig",
            "decisions/i.json",
            "decisions/j.json.old",
            "k.md.authorization.json",
            "waiting/x/l.json.md",
            "waiting/x/l.json.md.sig",
            "h.json.md.sig",
            "README.md",
        ],
    );
    let vault = Vault::new();
    reported
        .iter()
        .chain(&harmless)
        .for_each(|it| vault.write(&format!("authorizations/{it}"), "{}"));
    let survey = survey(&vault);
    let misplaced = findings(&survey).into_iter().filter(|it| it.1 == "authorization.misplaced");
    let mut expected = reported.map(|it| format!("authorizations/{it}"));
    expected.sort();
    assert_eq!(Vec::from_iter(misplaced.map(|it| it.0)), expected);
}

#[cfg(unix)]
#[test]
fn a_link_that_may_hide_receipts_is_reported_once() {
    let vault = Vault::new();
    vault.write("authorizations/decisions/README.md", "");
    for name in ["more", "decisions/a.json"] {
        std::os::unix::fs::symlink("/nowhere", vault.root.join("authorizations").join(name))
            .unwrap();
    }
    let expected = [
        ("authorizations/decisions/a.json", "authorization.receipt-unreadable"),
        ("authorizations/more", "file.link"),
    ];
    assert_eq!(findings(&survey(&vault)), expected);
}
