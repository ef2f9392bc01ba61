use proptest::prelude::*;
use ziggurat_inspect::{LineChange, diff, diff_in_full};

proptest! {
    #![proptest_config(crate::cases(256))]

    #[test]
    fn a_full_diff_gives_back_both_texts(old in "([abc]\n){0,30}", new in "([abc]\n){0,30}") {
        let lines = diff_in_full(&old, &new);
        let without = |change| lines.iter().filter(move |it| it.change != change).map(|it| format!("{}\n", it.text));
        prop_assert_eq!(without(LineChange::Added).collect::<String>(), old);
        prop_assert_eq!(without(LineChange::Removed).collect::<String>(), new);
    }

    #[test]
    fn a_diff_accounts_for_every_line_that_came_or_went(
        old in "([abc]\n){0,30}",
        new in "([abc]\n){0,30}",
    ) {
        let lines = diff(&old, &new);
        prop_assert_eq!(lines.is_empty(), old == new);
        for word in ["a", "b", "c"] {
            let count = |change| lines.iter().filter(|it| it.change == change && it.text == word).count();
            prop_assert_eq!(
                old.matches(word).count() + count(LineChange::Added),
                new.matches(word).count() + count(LineChange::Removed)
            );
        }
    }
}
