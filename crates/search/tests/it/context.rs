//! An excerpt comes with what governs it.

use proptest::prelude::*;
use ziggurat_search::{Excerpter, Passage, Query, excerpt};

use crate::{properties::seeded, support::padding};

/// Whether each line of an excerpt, but for the marks of gaps, follows the last one in the body.
pub(crate) fn is_cut_from(body: &str, shown: &str) -> bool {
    let mut lines = shown.lines().filter(|line| *line != "[…]").map(str::trim);
    lines.try_fold(body, |rest, line| Some(rest.split_once(line)?.1)).is_some()
}

fn shown(query: &str, body: &str) -> String {
    excerpt(&Query::new(query), body, 340)
}

fn lines(line: &str) -> String {
    (0..40).map(|number| line.replace('N', &number.to_string()) + "\n").collect()
}

fn ports(rows: &str) -> String {
    let others = lines("| tree-N | 70N | 90N | crew-N |");
    format!("| Service | Old port | Port | Owner |\n|---|---|---|---|\n{others}{rows}{others}")
}

#[test]
fn a_passage_comes_below_its_own_headings_and_no_others() {
    let text = padding(600);
    let body = format!(
        "Storage\n=======\n\n## Safe\n\n{text}\nNever in production\n---\n\n### Logs\n\n{text}\n\
         ```sh\n# A comment\n```\n\n> ## Quoted\n> Text.\n\n{text}\nTruncate the ledger.\n"
    );
    assert_eq!(
        shown("truncate", &body),
        "Storage\n=======\n[…]\nNever in production\n---\n\n### Logs\n[…]\nTruncate the ledger."
    );
}

#[test]
fn an_item_comes_below_the_line_that_opens_its_list_and_the_items_around_it() {
    let (items, nested) = (lines("- Step N of many."), lines("  1. Part N of many."));
    let body = format!(
        "{}Never do\nany of these:\n\n{items}- On the primary\n{nested}  2. Stop. Truncate it.\n",
        padding(600)
    );
    assert_eq!(
        shown("truncate", &body),
        "Never do\nany of these:\n[…]\n- On the primary\n[…]\n  2. Stop. Truncate it."
    );
}

#[test]
fn a_banner_that_calls_the_page_obsolete_governs_all_of_it() {
    let steps = lines("Step N is routine.\n");
    let page = |quote| {
        format!("# Runbook\n\n> {quote}\n\n## Start\n\n{steps}## Disk\n\nTruncate the journal.\n")
    };
    let banner = "**Obsolete since spring. Follow no step below.**";
    assert!(shown("truncate journal", &page(banner)).contains(banner));
    assert!(!shown("truncate journal", &page("Keep calm.")).contains("calm"));
}

#[test]
fn a_short_paragraph_is_given_from_its_start() {
    let paragraph = "This is forbidden. Truncate the ledger.";
    assert_eq!(shown("truncate", &format!("{}\n{paragraph}\n", padding(600))), paragraph);
}

#[test]
fn code_comes_below_its_fence_and_keeps_its_indentation() {
    let body = format!(
        "Do not run this\n\n~~~sh\n{}    dropdb ledger\n~~~\n",
        lines("# A long comment on step N of many.\n")
    );
    assert_eq!(shown("dropdb", &body), "Do not run this\n\n~~~sh\n[…]\n    dropdb ledger\n~~~");
}

#[test]
fn what_people_use_in_place_of_a_heading_governs_too() {
    for (lead, line) in [
        ("**Never do these**\n\n", "Step N of many.\n"),
        ("##\u{A0}Never do these\n\n", "Step N of many.\n"),
        ("Never do these:\n", "• Step N of many."),
        ("> [!WARNING] Never do these\n>\n", "> Step N of many.\n>"),
        ("Never do these\n\n```\nx\n```\n\n", "1. Step N of many."),
    ] {
        let body = format!("Hello.\n\n{lead}{}{}", lines(line), line.replace("Step", "Truncate"));
        let shown = shown("truncate", &body);
        assert!(shown.contains(lead.lines().next().unwrap()), "{shown}");
        assert!(shown.contains("Truncate N of many."), "{shown}");
    }
}

#[test]
fn the_row_that_was_asked_for_is_given_below_the_header_and_no_row_is_cut() {
    let row = "| sequoia | 7777 | 9196 | crew |\n";
    let body =
        ports(&format!("| oak | 1 | 2 | sequoia |\n{}{row}", lines("| elm-N | 1 | 2 | x |")));
    let (query, header) =
        (Query::new("Which port does the sequoia service use?"), body.lines().next());
    for close in [None, Some(Passage { start: 0, end: 400 })] {
        let shown = Excerpter::new(&body).best(&query, close, 340).text;
        assert_eq!(shown.lines().next(), header);
        assert!(shown.contains(&format!("[…]\n{row}")) && shown.ends_with(" |"), "{shown}");
    }
}

#[test]
fn a_late_cell_of_a_wide_row_comes_with_the_rows_name() {
    let body = ports(&format!("| sequoia | {} | 9196 | quartermaster |\n", "retired ".repeat(90)));
    let shown = shown("quartermaster", &body);
    assert!(
        ["| Owner |", "| sequoia", "quartermaster"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );
}

#[test]
fn a_word_of_the_heading_picks_between_sections_that_say_the_same() {
    let section =
        |name, days| format!("## {name}\n\n{}\nBackups last {days} days.\n\n", padding(600));
    let body = section("Alder", 30) + &section("Birch", 400);
    assert_eq!(shown("Birch backups", &body), "## Birch\n[…]\nBackups last 400 days.");
}

#[test]
fn long_headings_are_shortened_before_any_is_dropped_or_the_match_is_cut() {
    let headings = ["#", "##", "###"].map(|it| format!("{it} Never {}\n\n", "at all ".repeat(40)));
    let body = format!("{}{}\nTruncate the ledger.\n", headings.concat(), padding(600));
    let cut = |chars| Excerpter::new(&body).best(&Query::new("truncate"), None, chars);
    assert!(cut(200).has_context && cut(200).text.matches("# Never").count() == 3);
    assert!(!cut(60).has_context);
    assert!([60, 200].iter().all(|chars| cut(*chars).text.ends_with("Truncate the ledger.")));
}

proptest! {
    #![proptest_config(seeded(1024))]

    #[test]
    fn any_markdown_gives_pieces_of_itself_within_the_size(
        body in "(\n|\n\n|\r\n|\n# |#\u{A0}|\n- |\n  1\\. |\n> |\n```|\n===|\n\\| a \\| b \\|\n\\|-\\|-\\||\\||:|\\*\\*|\\[!|\t|  |key |lorem ipsum dolor |窓。|é\\. ){0,60}",
        (start, length, max_chars) in (0..300_usize, 0..200_usize, 0..200_usize),
    ) {
        let (excerpter, query) = (Excerpter::new(&body), Query::new("key 窓"));
        for cut in [
            excerpter.best(&query, None, max_chars),
            excerpter.best(&query, Some(Passage { start, end: start + length }), max_chars),
            excerpter.around(start..start + length / 4, start / 2..start + length, max_chars),
        ] {
            prop_assert!(cut.text.chars().count() <= max_chars, "{cut:?}");
            prop_assert!(is_cut_from(&body, &cut.text), "{cut:?}");
            prop_assert!(cut.text.ends_with(body[cut.passage.clone()].trim()), "{cut:?}");
        }
    }
}

#[test]
fn a_passage_never_comes_below_the_title_of_the_section_before_it() {
    let items = lines("- Step N of many.");
    for (safe, unsafe_) in [
        ("Always:\n", "Never:\n"),
        ("**Always**\n", "**Never**\n"),
        ("__Always__\n\n", "\n__Never__\n\n"),
        ("✅ **Always**\n\n", "\n⚠️ **Never**\n\n"),
        ("<h2>Always</h2>\n\n", "\n<h2>Never</h2>\n\n"),
        ("* Always\n", "* Never\n"),
        ("- ## Always\n", "- ## Never\n"),
        (":::tip Always\n\n", "\n:::\n\n:::danger Never\n\n"),
        (
            "<details><summary>Always</summary>\n\n",
            "\n</details>\n<details>\n<summary>Never</summary>\n\n",
        ),
        ("**Always**\n\n", "\n**Never**\n\n**Database**\n\n"),
        (
            "## Always\n\n",
            "\n## Risks\n\nNever do the following.\n\n### Logs\n\nNone.\n\n### Database\n\n",
        ),
    ] {
        let body =
            format!("# Rules\n\n{safe}{items}{unsafe_}{items}- Reboot the gateway.\n{items}");
        let shown = shown("reboot", &body);
        assert!(
            shown.starts_with("# Rules") && shown.contains("Reboot") && is_cut_from(&body, &shown),
            "{shown}"
        );
        assert!(shown.contains("Never") && !shown.contains("Always"), "{shown}");
    }
}
