use proptest::prelude::*;
use ziggurat_canon::Sha256;

use crate::support::*;

const OF_ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

#[test]
fn a_hash_is_written_and_read_as_lower_case_hex_only() {
    assert_eq!(Sha256::of("abc").to_string(), OF_ABC);
    assert_eq!(OF_ABC.parse(), Ok(Sha256::of("abc")));
    let (longer, prefixed) = (format!("{OF_ABC}00"), format!("0x{OF_ABC}"));
    for text in [OF_ABC.to_uppercase(), OF_ABC[1..].into(), longer, prefixed, "é".repeat(32)] {
        assert!(text.parse::<Sha256>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn two_sequences_never_run_together(
        sequences in prop::array::uniform2(prop::collection::vec(prop::sample::select(&["", "a", "aa", "\0"][..]), 0..4)),
    ) {
        let [first, second] = &sequences;
        prop_assert_eq!(Sha256::of_parts(first) == Sha256::of_parts(second), first == second);
    }
}
