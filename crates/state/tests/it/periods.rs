use ziggurat_state::Period;

#[test]
fn a_period_is_read_as_people_type_it_and_shown_in_its_largest_unit() {
    for (typed, shown) in [
        ("30d", "30 days"),
        ("30", "30 days"),
        (" 2 Weeks", "14 days"),
        ("25h", "1 day"),
        ("90m", "1 hour"),
        ("1s", "1 second"),
    ] {
        assert_eq!(typed.parse::<Period>().unwrap().to_string(), shown);
    }
    for typed in ["", "d", "-1d", "1.5d", "3 months", "99999999999999999w"] {
        assert!(typed.parse::<Period>().is_err(), "{typed}");
    }
}
