use std::path::{Component, Path};

use proptest::prelude::*;
use ziggurat_canon::{BronzePath, InboxPath, PagePath, VaultPath, slug};

use crate::support::*;

fn page(name: &str) -> Option<PagePath> {
    format!("knowledge/{name}.md").parse().ok()
}

#[test]
fn a_vault_path_is_relative_and_plain() {
    for path in
        ["", "/etc", "a/", "a//b", "./a", "a/../b", "a\\b", "C:/a", "c:a", "a\0", "a\n", "a\u{85}"]
    {
        assert!(path.parse::<VaultPath>().is_err(), "{path:?}");
    }
    for path in ["a", "inbox/Ünï côde.md", ".ziggurat/a..b", &"a".repeat(1024)] {
        assert_eq!(path.parse::<VaultPath>().unwrap().as_str(), path);
    }
    assert!("a".repeat(1025).parse::<VaultPath>().is_err());
}

#[test]
fn only_control_characters_and_the_backslash_are_refused_within_a_name() {
    for character in '\0'..='\u{200}' {
        let is_refused = format!("aa{character}a").parse::<VaultPath>().is_err();
        assert_eq!(is_refused, character.is_control() || character == '\\', "{character:?}");
    }
}

#[test]
fn a_page_has_a_name_that_every_system_can_hold() {
    for name in ["a", "0", "a.b_c-d", "console", "com10", "a.con"] {
        assert!(page(name).is_some(), "{name}");
    }
    for name in ["", "A", "-a", ".a", "a.", "a b", "a/b", "é", "con", "nul.txt", "com1", "lpt9"] {
        assert!(page(name).is_none(), "{name}");
    }
    let longest = page(&"a".repeat(233)).unwrap();
    assert_eq!(longest.receipt_v1().name().len(), 255);
    assert!(page(&"a".repeat(234)).is_none());
}

#[test]
fn each_kind_of_path_keeps_to_its_folder() {
    let kinds = |path: &str| {
        [
            path.parse::<PagePath>().is_ok(),
            path.parse::<BronzePath>().is_ok(),
            path.parse::<InboxPath>().is_ok(),
        ]
    };
    assert_eq!(kinds("knowledge/a.md"), [true, false, false]);
    assert_eq!(kinds("bronze/article/a.md"), [false, true, false]);
    assert_eq!(kinds("inbox/agent/a.txt"), [false, false, true]);
    for path in [
        "knowledge/a.MD",
        "bronze/a.txt",
        "bronze/.a.md",
        "bronze/../knowledge/a.md",
        "inbox/../a",
        "inboxes/a",
    ] {
        assert_eq!(kinds(path), [false; 3], "{path}");
    }
}

#[test]
fn a_slug_stays_readable() {
    let slugs = ["  Crème Brûlée!", "Полив", "???", "CON"].map(slug);
    assert_eq!(slugs, ["creme-brulee", "poliv", "note", "con-note"]);
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn g8_no_vault_path_names_anything_outside_the_vault(
        text in made_of(&["a", "b", "/", ".", "..", "\\", ":", "\0", " "]),
    ) {
        if let Ok(path) = text.parse::<VaultPath>() {
            let parts: Vec<_> = Path::new(path.as_str()).components().collect();
            prop_assert!(parts.iter().all(|part| matches!(part, Component::Normal(_))));
            prop_assert_eq!(parts.len(), text.split(['/', '\\']).count());
        }
    }

    #[test]
    fn any_text_has_a_short_slug_that_names_a_page_and_is_its_own_slug(text in any_text(), times in 1..9_usize) {
        let name = slug(&text.repeat(times));
        prop_assert!(name.len() <= 60 && page(&name).is_some(), "{name}");
        prop_assert_eq!(slug(&name), name);
    }
}
