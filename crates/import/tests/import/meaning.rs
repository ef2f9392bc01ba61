//! HTML whose looks carry meaning, and text that is visible although a style seems to hide it.

use ziggurat_import::SkipReason;

use crate::support::*;

fn assert_reads(cases: &[(&str, &str)]) {
    let read = |page| import_file("page.html", page).texts().concat().trim_end().to_owned();
    let wrong = cases.iter().map(|&(page, expected)| (page, read(page), expected));
    let wrong: Vec<_> = wrong.filter(|(_, text, expected)| text != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn raised_and_lowered_text_never_joins_its_neighbours() {
    assert_reads(&[
        ("2<sup>10</sup> seeds, 10<sup>-3</sup> m", "2^10 seeds, 10^-3 m"),
        ("H<sub>2</sub>O and x<sub>i</sub>y", "H_2O and x_(i)y"),
        (
            "2<sup>n + 1</sup>, 2<sup>2<sup>n</sup></sup>, 2<sup>3</sup>4",
            "2^(n + 1), 2^(2^n), 2^(3)4",
        ),
        ("<style>.c{vertical-align:super}</style>5 m<span class=c>2</span>", "5 m^2"),
        ("<code>10<sup>3</sup></code>", "`10^3`"),
        ("<math><msup><mn>3</mn><mn>2</mn></msup></math>", "3^2"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1/2"),
        ("a<sup></sup>b\u{fdd6}", "ab"),
    ]);
    assert_eq!(import_file("page.html", "<h1>10<sup>3</sup></h1>").titles(), ["10^3"]);
}

#[test]
fn struck_text_is_marked_however_it_is_struck() {
    assert_reads(&[
        ("<s>9 </s>12, <strike>a</strike>, <del>b</del><del>c</del>", "~~9~~ 12, ~~a~~, ~~bc~~"),
        ("<span style='text-decoration:red line-through'>9</span> 12", "~~9~~ 12"),
        ("<del><p>one<p>two</p></del>", "~~one~~\n\n~~two~~"),
    ]);
}

#[test]
fn checkboxes_and_fields_keep_their_state() {
    let notion = "<style>.to-do-children-checked{text-decoration:line-through}</style>\
        <ul><li><div class='checkbox checkbox-on'></div> <span class=to-do-children-checked>Mow\
        </span><li><div class='checkbox checkbox-off'></div> <span>Rake</span></ul>";
    assert_reads(&[
        (
            "<ul><li><input type=checkbox checked> Mow<li><input type=CHECKBOX>Rake",
            "- [x] Mow\n- [ ] Rake",
        ),
        (notion, "- [x] Mow\n- [ ] Rake"),
        (
            "<ul><li data-checked=true><label><input type=checkbox checked></label><div><p>Mow",
            "- [x] Mow",
        ),
        ("<label><input type=radio checked hidden>Yes</label>", "[x] Yes"),
        ("Bed <select><option>1<option selected>2</select><input value=leeks>", "Bed 2 leeks"),
    ]);
}

#[test]
fn lists_keep_their_numbers_and_letters() {
    assert_reads(&[
        ("<ol start=0><li>a<li value=9>b<li>c", "0. a\n9. b\n10. c"),
        ("<ol reversed><li>a<li>b", "2. a\n1. b"),
        ("<ol type=A start=26><li>a<li>b", "Z. a\nAA. b"),
        (
            "<ol><li>a<ol style='list-style:lower-roman' start=4><li>b</ol><li>c",
            "1. a\n   iv. b\n2. c",
        ),
    ]);
}

#[test]
fn a_cell_that_spans_stands_in_each_of_its_rows_and_columns() {
    assert_reads(&[
        (
            "<table><tr><th rowspan=2>Bed<th colspan=2>Yield<tr><th>May<th>June\
             <tr><td>East<td rowspan=0>4<td>5<tr><td>West<td>6<tbody><tr><td>All<td>8<td>11",
            "| Bed | Yield | Yield |\n| --- | --- | --- |\n| Bed | May | June |\n\
             | East | 4 | 5 |\n| West | 4 | 6 |\n| All | 8 | 11 |",
        ),
        ("<table><tr><td>a<td>b<tr><td colspan=99999999>c", "| a | b |\n| --- | --- |\n| c | c |"),
    ]);
}

#[test]
fn visible_text_is_not_taken_for_hidden() {
    let styles = [
        "background-color:#000; background-image:none; color:#fff",
        "background:#000 none no-repeat; color:white",
        "background:hsl(210 50% 20%); color:white",
        "background:linear-gradient(#000, #333); background-color:#fff; color:#fff",
        "background:var(--dark); color:#fff",
        "color:#fff; text-shadow:0 0 2px #000",
        "color:transparent; background:linear-gradient(red, blue); -webkit-background-clip:text",
        "color-scheme:dark; color:#fff",
        "opacity:0; animation:appear 1s forwards",
        "height:0; padding-bottom:56%; overflow:hidden",
        "width:5%; overflow:hidden",
        "left:-9999px",
        "clip-path:inset(50% 0 0 0)",
        "display:none; display:flow-root",
        "font-size:0; font-size:clamp(1rem, 2vw, 2rem)",
    ];
    let styled = styles.map(|style| format!("<p style='{style}'>seen"));
    let pages = [
        "<p hidden style='display:block'>seen",
        "<p hidden=until-found>seen",
        "<body bgcolor=000080 text=white>seen",
        "<p style='color:white'><a href=x>seen",
        "<html style='font-size:100px'><p style='font-size:.12rem'>seen",
        "<img src=a.jpg><p style='position:absolute; color:white'>seen",
        "<style>p::before{background:#000} p{color:#fff}</style><p>seen",
        "<style>@media (width <= 600px){p{display:none}}</style><p>seen",
        "<style>p{display:none} @media (min-width:40em) and (max-width:3000px){p{display:block}}</style><p>seen",
        "<style>@supports not (display:grid){p{display:none}}</style><p>seen",
        "<style>p{display:block} @layer base{p{display:none}}</style><p>seen",
        "<style>input,p{display:none} :checked+p{display:block}</style><input type=radio checked><p>seen",
        "<svg><title>no</title><text>seen</text></svg>",
    ];
    let pages = styled.iter().map(String::as_str).chain(pages);
    assert_reads(&pages.map(|page| (page, "seen")).collect::<Vec<_>>());
}

#[test]
fn white_on_white_is_dropped_in_every_notation() {
    for white in ["hsl(0,0%,100%)", "hwb(0 100% 0%)", "oklch(1 0 0)", "rgb(100% 100% 100% / 1)"] {
        let page = format!("<p>seen<p style='background:rgba(0,0,0,0); color:{white}'>planted");
        let text = import_file("page.html", page).texts().concat();
        assert!(text.starts_with("seen") && !text.contains("planted"), "{white}: {text}");
    }
}

#[test]
fn a_page_is_read_in_the_encoding_that_it_declares() {
    let word =
        b"<meta http-equiv=Content-Type content='text/html; charset=iso-8859-1'>M\xe2che \x96";
    let marked = "\u{feff}<meta charset=windows-1252>Mâche –".as_bytes();
    for page in [word, marked, "<meta charset=utf-16>Mâche –".as_bytes()] {
        assert_eq!(import_file("page.htm", page).texts(), ["Mâche –\n"]);
    }
    assert_eq!(import_file("a.htm", b"<meta charset=shift_jis>\x92\xeb").texts(), ["庭\n"]);
    assert_eq!(import_file("a.htm", b"<p>M\xe2che").skips, [SkipReason::NotText { line: 1 }]);
}

#[test]
fn a_rule_is_tried_only_on_elements_that_it_could_match() {
    // Trying each of these rules on each element would pass the limit.
    let page = |selector: &dyn Fn(usize) -> String| {
        let rules: String = (0..4000).map(|n| selector(n) + "{display:none}").collect();
        let body: String = (0..4000).map(|n| format!("<p class=c{n}><b>x</b>")).collect();
        import_file("page.html", format!("<style>{rules}</style><p>seen{body}"))
    };
    let selectors: [fn(usize) -> String; 3] =
        [|n| format!(".c{n}"), |n| format!(".c{n} b"), |_| "p > b".into()];
    for selector in selectors {
        let text = page(&selector).texts().concat();
        assert!(text.starts_with("seen\n\n[Text"), "{}", selector(0));
    }
    assert_eq!(page(&|n| format!(":not(.c{n})")).skips, [SkipReason::TooManyStyles]);
}
