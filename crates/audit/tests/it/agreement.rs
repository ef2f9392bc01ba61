//! `status`, `explain`, `trace` and `check` tell the same story as the admission rules.

use proptest::prelude::*;
use ziggurat_audit::{Explanation, Status, Trace, check};
use ziggurat_canon::Timestamp;
use ziggurat_cmdline::Step;
use ziggurat_loader::{Survey, VaultSnapshot};
use ziggurat_testkit::{Page, Vault, days_ago, revoke, seconds_ago};

use crate::{seeded, site};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Trouble {
    Private,
    Expired,
    Unsigned,
    Edited,
    SourceChanged,
    Contradicted,
    Revoked,
}

fn page_with(vault: &Vault, troubles: &[Trouble]) -> Page {
    use Trouble::*;
    let has = |trouble| troubles.contains(&trouble);
    let source = vault.record("rota", "The rota.\n");
    let age = days_ago(if has(Expired) { 100 } else { 1 });
    let page = Page::new("watering", "Water.\n", &[&source])
        .with("pii", if has(Private) { "true" } else { "false" })
        .with("reviewed_at", &*age)
        .with("last_verified", &*age);
    if has(Unsigned) {
        vault.put(&page)
    } else {
        vault.put_signed(&page)
    }
    has(Edited).then(|| vault.put(&page.with_body("Edited.\n")));
    has(Contradicted)
        .then(|| vault.proposal("contradict", &page.path, &vault.record("tip", "No.\n"), "No."));
    has(SourceChanged).then(|| vault.tamper(&source, "The rota", "A change"));
    has(Revoked).then(|| vault.decide(&vault.chair, &seconds_ago(60), &[revoke(&page.path)]));
    page
}

fn troubles() -> impl Strategy<Value = Vec<Trouble>> {
    use Trouble::*;
    let all = vec![Private, Expired, Unsigned, Edited, SourceChanged, Contradicted, Revoked];
    prop::sample::subsequence(all, 0..=3)
}

fn survey(vault: &Vault) -> (Survey, Timestamp) {
    let now = seconds_ago(0).parse().unwrap();
    (Survey::take(VaultSnapshot::take(&site(vault)).unwrap(), now), now)
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_reason_that_keeps_a_page_out_is_explained_traced_and_listed(troubles in troubles()) {
        let vault = Vault::new();
        let (page, (survey, now)) = (page_with(&vault, &troubles), survey(&vault));
        let reasons = survey.rejected.first().map(|it| it.reasons.clone()).unwrap_or_default();
        prop_assert_eq!(reasons.is_empty(), troubles.is_empty());

        let explained = Explanation::of(&survey.snapshot, &page.path, &Default::default(), now).unwrap();
        let listed: Vec<_> = explained.rules.iter().flat_map(|rule| &rule.reasons).collect();
        prop_assert!(listed.len() == reasons.len() && reasons.iter().all(|it| listed.contains(&it)));
        let traced = Trace::of(&survey, &page.path, &Default::default(), now).unwrap();
        prop_assert!(matches!(traced, Trace::Page(it) if it.reasons == reasons.codes()));
        let attention = Status::of(&survey, &Default::default(), now).unwrap().attention;
        prop_assert_eq!(attention.iter().any(|it| it.paths.contains(&page.path)), !troubles.is_empty());
    }

    #[test]
    fn no_step_signs_a_revoked_page(mut troubles in troubles()) {
        troubles.push(Trouble::Revoked);
        let vault = Vault::new();
        let (page, (survey, now)) = (page_with(&vault, &troubles), survey(&vault));
        let steps = Status::of(&survey, &Default::default(), now).unwrap().attention.into_iter().map(|it| it.step);
        for step in steps.chain(Explanation::of(&survey.snapshot, &page.path, &Default::default(), now).unwrap().step) {
            prop_assert!(!matches!(step, Step::SignPage { .. } | Step::SignPending | Step::Renew { .. }), "{:?}", step);
        }
    }

    #[test]
    fn check_reports_a_page_that_should_be_served_and_is_not_and_changes_nothing(troubles in troubles()) {
        let vault = Vault::new();
        let page = page_with(&vault, &troubles);
        let (before, has) = (vault.files(""), |trouble| troubles.contains(&trouble));
        let was_tampered_with = has(Trouble::SourceChanged) || has(Trouble::Edited) && !has(Trouble::Unsigned);
        let should_be_served = !troubles.is_empty() && !has(Trouble::Private);

        let findings = check(&site(&vault), &Default::default(), seconds_ago(0).parse().unwrap());
        let is_reported = findings.iter().any(|finding| finding.path == page.path);
        prop_assert_eq!(is_reported, !has(Trouble::Revoked) && (should_be_served || was_tampered_with));
        prop_assert_eq!(vault.files(""), before);
    }
}
