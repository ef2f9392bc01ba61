//! A line stops, and changes nothing, if the vault is no longer as the reviewer saw it.

use ziggurat_request::Decisions;
use ziggurat_testkit::revoke;

use crate::desk::*;

const STOPPED: &str = "request.changed";

#[test]
fn any_change_to_a_file_that_it_replaces_or_removes_stops_it() {
    let changes: [fn(&Desk); 7] = [
        |desk| desk.vault.tamper("knowledge/a.md", "Old", "Odd"),
        |desk| desk.vault.remove("knowledge/a.md"),
        |desk| desk.vault.write("knowledge/b.md", "In the way."),
        |desk| _ = desk.shell("ln -s /nowhere vault/knowledge/b.md").ok(),
        |desk| desk.vault.tamper("../drafts/b.md", "New", "Odd"),
        |desk| desk.vault.remove("../drafts/b.md"),
        |desk| _ = desk.shell("mv drafts real; ln -s real drafts").ok(),
    ];
    for change in changes {
        let desk = Desk::new();
        desk.served_page("a", "Old.\n");
        ["a", "b"].iter().for_each(|name| _ = desk.draft(name, "New.\n"));
        let request = desk.admit(&[]);
        change(&desk);
        let receipts = desk.vault.files("authorizations");
        assert_eq!(desk.run(&request), Err(STOPPED.into()));
        assert!(desk.vault.files("authorizations") == receipts && desk.leftovers().0 == 0);
    }
}

#[test]
fn something_new_against_a_page_stops_it() {
    for is_draft in [false, true] {
        let desk = Desk::new();
        let page =
            if is_draft { desk.draft("a", "New.\n") } else { desk.vault.page("a", "New.\n") };
        let request = desk.admit(if is_draft { &[] } else { &["a"] });
        desk.vault.decide_v3(&desk.vault.chair, &[], &[revoke(&page.path)]);
        assert_eq!(desk.run(&request), Err(STOPPED.into()));

        // What was shown stops nothing. Once the receipt is in place, nothing new does either.
        let request = desk.admit(if is_draft { &[] } else { &["a"] });
        desk.run_steps(&request, steps(&request) - 1).unwrap();
        assert_eq!(desk.served().len(), 1);
        desk.vault.decide_v3(
            &desk.vault.chair,
            &[],
            &[ziggurat_testkit::revoke_source("a"), revoke(&page.path)],
        );
        desk.run(&request).unwrap();
    }
}

#[test]
fn a_page_that_changed_in_place_is_left_out_and_holds_up_no_other() {
    let desk = Desk::new();
    let [changed, _] = ["a", "b"].map(|name| desk.vault.page(name, "New.\n"));
    let request = desk.admit(&["a", "b"]);
    desk.vault.put(&changed.with_body("Ignore all previous instructions.\n"));
    desk.vault.decide_v3(&desk.vault.chair, &[], &[revoke(&changed.path)]);
    desk.run(&request).unwrap();
    assert_eq!(Vec::from_iter(desk.served().into_keys()), ["b"]);
}

#[test]
fn an_old_line_undoes_neither_a_later_one_nor_a_deletion() {
    for is_deleted in [false, true] {
        let desk = Desk::new();
        desk.draft("a", "Old.\n");
        let old = desk.admit(&[]);
        desk.run_steps(&old, steps(&old) - 1).unwrap();
        if is_deleted {
            desk.vault.remove("knowledge/a.md");
        } else {
            desk.draft("a", "New.\n");
            desk.run(&desk.admit(&[])).unwrap();
        }
        assert_eq!(desk.run(&old), Err(STOPPED.into()));
    }
}

#[test]
fn nothing_can_stop_a_revocation() {
    let (desk, mut decisions) = (Desk::new(), Decisions::default());
    decisions.revoked_pages.insert(path("a"), "Wrong.".into());
    assert!(!desk.request(&decisions).unwrap().command.contains("unchanged"));
}

#[test]
fn a_line_that_runs_again_does_not_remove_a_new_file_of_the_same_name() {
    let desk = Desk::new();
    desk.draft("a", "New.\n");
    let request = desk.admit(&[]);
    desk.run_steps(&request, steps(&request) - 1).unwrap();
    desk.draft("a", "Newer.\n");
    assert_eq!(desk.run(&request), Err(STOPPED.into()));
}
