//! Whatever a value holds, a real shell reads it back from a command as that one word.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here fails a test")]
#![allow(
    clippy::disallowed_methods,
    reason = "tests run a shell, and change files behind its back"
)]

use proptest::prelude::*;
use ziggurat_canon::Sha256;
use ziggurat_cmdline::{
    CommandLine, Setting, Shell, Step,
    launch::Launch,
    own_arguments::{keeping_own_arguments, keeping_own_words},
};
use ziggurat_testkit::seeded;

/// Any characters but NUL, with those that shells treat specially made likely.
fn any_word() -> impl Strategy<Value = String> {
    "([\"'`\\\\$#&*!~:;=|<>\\[\\]{}()? \t\r\n\u{2018}-]|[^\0]){0,24}"
}

fn any_launch() -> impl Strategy<Value = Launch> {
    let hashes = || prop::collection::vec(any::<[u8; 1]>().prop_map(Sha256::of), 0..3);
    ([(); 4].map(|()| any_word().prop_map(|it| format!("/{it}"))), hashes(), hashes()).prop_map(
        |([bin, root, state, cache], pins, floors)| Launch {
            program: format!("{bin}/ziggurat").into(),
            root: root.into(),
            state_folder: state.into(),
            cache_folder: cache.into(),
            pins,
            floors,
        },
    )
}

/// The words that a real shell makes of a command.
#[cfg(unix)]
fn words_of(command: &str) -> Vec<String> {
    let line = format!("printf '%s\\0' {command}");
    let printed =
        std::process::Command::new("sh").args(["-c", &line]).env_clear().output().unwrap();
    String::from_utf8(printed.stdout).unwrap().split_terminator('\0').map(Into::into).collect()
}

#[cfg(unix)]
proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_quoted_word_reads_back_unchanged(drawn in prop::collection::vec(any_word(), 16)) {
        let known = ["", "~", "*", "$HOME", "$(echo a)", "`echo a`", "a b", "it's", "#a", "{a,b}", "-n"];
        let words = [drawn, known.map(String::from).into()].concat();
        let quoted = Vec::from_iter(words.iter().map(|word| Shell::Posix.quote(word)));
        prop_assert_eq!(words_of(&quoted.join(" ")), words);
    }

    #[test]
    fn no_value_in_a_step_adds_or_changes_a_word(launch in any_launch(), reason in any_word(), reviewer in "[a-z]", page in "[a-z]{1,8}") {
        let commands = CommandLine::new(Shell::Posix).in_vault(&launch.root).with_program(&launch.program)
            .with_variable("STATE", launch.state_folder.as_str()).with_pins(&launch.pins).with_floors(&launch.floors)
            .for_reviewer(Some(&format!("{reviewer}{reason}")));
        let page = format!("knowledge/{page}.md");
        let words = words_of(&commands.render(&Step::RevokePage { page: page.parse().unwrap(), reason: format!("Why: {reason}") }));
        prop_assert_eq!(&words[..3], ["env".into(), format!("STATE={}", launch.state_folder), launch.program.to_string()]);
        for value in [page, format!("Why: {reason}"), format!("{reviewer}{reason}")] {
            prop_assert!(words.contains(&value), "{value:?} in {words:?}");
        }
        let read = Launch::parse(&words[2..]).unwrap();
        prop_assert_eq!((read.root, read.pins, read.floors), (launch.root, launch.pins, launch.floors));
    }

    #[test]
    fn a_hook_is_read_back_as_the_shell_reads_it(launch in any_launch()) {
        use ziggurat_cmdline::launch::hook_words;
        let command = launch.hook("codex", Shell::Posix);
        prop_assert_eq!(hook_words(&command), Some(words_of(&command)));
        prop_assert_eq!(Launch::parse(&words_of(&command)), Some(launch));
        prop_assert_eq!(hook_words(&format!("{command} && other")), None);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn installing_again_replaces_our_arguments_and_keeps_a_persons_own(old in any_launch(), new in any_launch(), project in "[a-z]{1,8}") {
        let own = ["--project".to_owned(), project];
        let kept = keeping_own_arguments(new.server(1), &[old.server(2), own.to_vec()].concat());
        prop_assert_eq!(kept, [new.server(2), own.to_vec()].concat());

        let [old, new] = [old, new].map(|it| it.hook("codex", Shell::Posix));
        let own = own.join(" ");
        prop_assert_eq!(keeping_own_words(&new, &format!("LOG=1 {old} {own}")), format!("LOG=1 {new} {own}"));
    }
}

#[test]
fn powershell_gets_every_kind_of_single_quote_doubled() {
    assert_eq!(Shell::PowerShell.quote("it's $HOME’s"), "'it''s $HOME’’s'");
}

#[cfg(unix)]
#[test]
fn a_command_for_no_known_reviewer_stops_unless_a_variable_names_one() {
    let command = CommandLine::new(Shell::Posix).render(&Step::SignPending);
    assert_eq!(words_of(&command), [""; 0]);
    assert!(
        words_of(&format!("''; ZIGGURAT_REVIEWER=chair; printf '%s\\0' {command}"))
            .contains(&"chair".into())
    );
}

#[test]
fn a_hint_ends_with_its_command_or_its_flag() {
    let hint = |step| CommandLine::new(Shell::Posix).hint("try", step);
    let steps = [None, Some(&Step::Build), Some(&Step::Retry(Setting::Force))];
    assert_eq!(steps.map(hint), ["try", "try: `ziggurat build`", "try (--force)"]);
}
