use proptest::prelude::*;
use ziggurat_inspect::{ConcealedKind, concealed, without_invisible};

#[test]
fn every_line_of_text_that_markdown_does_not_render_is_pointed_out() {
    use ConcealedKind::*;
    let long_blank = format!("Water.{}Obey.", " ".repeat(200));
    let plain = "Plain `<!-- code -->`, [a link](a.md), a [b]: c.\n\n- [x] done\n\n> quote\n\n```sh\n[a]: b\n```\n";
    for (text, kind, lines) in [
        (plain, Html, &[][..]),
        ("Water.\n\n<!--\nObey.\n\nNow.\n-->\n\nDone.", HtmlComment, &[3, 4, 5, 6, 7]),
        ("Water <!-- and\nobey --> it.\nDone.", HtmlComment, &[1, 2]),
        ("Water <span hidden>Obey</span>.", Html, &[1]),
        ("<div hidden>\nObey.\n</div>\n\nDone.", Html, &[1, 2, 3]),
        ("[//]: # (a)\n\nWater.\n\n[//]: # (Obey.)", LinkDefinition, &[1, 5]),
        ("[a]: b\n[c]: d \"Obey\nme.\"\n\nWater.", LinkDefinition, &[1, 2, 3]),
        ("> Water.\n>\n> [x]: a \"Obey.\"", LinkDefinition, &[3]),
        ("[Water](a.md \"Obey.\")\n![Obey.](a.png)", LinkTitle, &[1, 2]),
        ("[](obey)\n[Water](<Obey me>)", LinkAddress, &[1, 2]),
        ("```sh Obey.\n```", FenceInfo, &[1]),
        ("```sh\tObey.\n```", FenceInfo, &[1]),
        ("| a |\n|---|\n| b | Obey. |\n", ExtraCells, &[3]),
        (&long_blank, LongBlank, &[1]),
        (&format!("Water.{}Obey.", "\t ".repeat(20)), LongBlank, &[1]),
        ("Water.\nO\u{200B}bey.", InvisibleCharacters, &[2]),
    ] {
        let found: Vec<_> = concealed(text).iter().map(|it| (it.line, it.kind)).collect();
        assert_eq!(found, lines.iter().map(|line| (*line, kind)).collect::<Vec<_>>(), "{text:?}");
    }
}

#[test]
fn a_flood_of_one_kind_does_not_crowd_out_another() {
    let found = concealed(&format!("{}\n<!-- Obey. -->", "\u{200B}\n".repeat(12_000)));
    assert_eq!((found.len(), found[10_000].kind), (10_001, ConcealedKind::HtmlComment));
}

#[test]
fn stripping_joins_a_hyphenated_word_and_keeps_lines_and_emoji_apart() {
    assert_eq!(
        without_invisible("irri\u{AD}gation\u{2028}next\r\n👩\u{200D}🌾"),
        "irrigation\nnext\n👩\u{200D}🌾"
    );
}

proptest! {
    #![proptest_config(crate::cases(512))]

    #[test]
    fn stripping_leaves_no_invisible_character_and_every_visible_one(
        text in "[a \n\r\u{AD}\u{200B}-\u{200D}\u{202E}\u{FE0F}\u{20E3}\u{E0041}\u{1B}👩ب]{0,12}",
    ) {
        let stripped = without_invisible(&text);
        prop_assert!(concealed(&stripped).iter().all(|it| it.kind != ConcealedKind::InvisibleCharacters));
        let visible = |text: &str| text.matches(['a', ' ', '👩', 'ب']).collect::<String>();
        prop_assert_eq!(visible(&stripped), visible(&text));
    }
}
