use std::{thread, time::Duration};

use ziggurat_guard::hook::{DEADLINE, within};

#[test]
fn a_check_that_panics_or_hangs_is_an_error() {
    let crashed = within::<()>(DEADLINE, || panic!()).unwrap_err();
    let hung = within::<()>(Duration::ZERO, || {
        loop {
            thread::park()
        }
    })
    .unwrap_err();
    assert_eq!(
        [crashed, hung].map(|it| it.to_string()),
        ["the check crashed", "the check took too long"]
    );
}
