use proptest::prelude::*;
use ziggurat_inspect::{Change, diff};

proptest! {
    #![proptest_config(crate::cases(256))]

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
                old.matches(word).count() + count(Change::Added),
                new.matches(word).count() + count(Change::Removed)
            );
        }
    }
}
