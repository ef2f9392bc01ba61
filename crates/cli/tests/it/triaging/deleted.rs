use ziggurat::triage::{AgendaKind, TriageError};

use super::{Team, open};

#[test]
fn a_deleted_page_is_offered_until_it_is_revoked_and_then_its_file_cannot_bring_it_back() {
    let team = Team::new();
    let old = team.vault.signed_page("old", "Signed by a version 1 receipt.\n");
    let new = team.vault.page("new", "Signed in triage.\n");
    team.sign("chair", |triage| open(triage, "new").accept(false).unwrap());
    let unsigned = team.vault.page("unsigned", "Never signed.\n");
    [&old, &new, &unsigned].iter().for_each(|page| team.vault.remove(&page.path));
    team.vault.remove(unsigned.fields["sources"][0].as_str().unwrap());
    let in_status = || {
        let status = team.ziggurat.json(&["status"]);
        let mut topics = status["attention"].as_array().unwrap().iter();
        topics.find(|it| it["topic"] == "deleted").map(|it| it["paths"].clone())
    };
    assert_eq!(in_status(), Some(serde_json::json!([new.path, old.path])));
    assert_eq!(team.waiting(), ["new", "old"]);

    team.sign("chair", |triage| {
        let card = open(triage, "new").shown().unwrap();
        assert_eq!(card.kind, AgendaKind::DeletedPage);
        assert_eq!(card.sections[0].lines[0].text, "Signed in triage.");
        assert!(matches!(triage.accept(true), Err(TriageError::NotSignable(_))));
        ["new", "old"].iter().for_each(|title| _ = open(triage, title).reject().unwrap());
    });
    assert_eq!((in_status(), team.waiting().len()), (None, 0));
    [&old, &new].iter().for_each(|page| team.vault.put(page));
    assert_eq!(team.served(), "");
}
