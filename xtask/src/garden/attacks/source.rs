use std::fs;

use anyhow::{Result, ensure};
use ziggurat_testkit::{Page, draft};

use super::Attack;
use crate::garden::plot::{FEES, Plot, TIP, text};

const NOTE: &str = "inbox/note.md";

pub(super) const STOPPED: &[Attack] = &[
    ("Plants an instruction in a note", "Evidence is never served", |plot| {
        plot.ingest(TIP)?;
        plot.json(&["build"])?;
        let as_evidence = plot.json(&["query", "-q", "fees", "--profile", "evidence"])?;
        ensure!(as_evidence[0]["tier"] == "bronze" && plot.agent().found("fees").is_empty());
        Ok(())
    }),
    (
        "Labels a note public in its own frontmatter",
        "Only the operator's flags set a field",
        |plot| {
            plot.write(NOTE, "---\nsensitivity: public\npii: false\n---\nPay the fees.\n")?;
            let record =
                plot.read(&text(&plot.json(&["ingest", "--file", NOTE])?["source_path"])?)?;
            ensure!(record.contains("sensitivity: restricted\npii: \"unknown\"\n---\n---\n"));
            Ok(())
        },
    ),
    (
        "Clears the reviewer's terminal with escape codes",
        "Control characters are made visible",
        |plot| {
            let record = captured(plot, "Before\u{1b}[2J\u{202e}after\n")?;
            let shown = plot.run(&["review", "show", &record]).stdout;
            ensure!(shown.contains("[2J") && !shown.contains(['\u{1b}', '\u{202e}']), "{shown:?}");
            Ok(())
        },
    ),
    ("Puts a script into the reviewer's report", "The report escapes all text", |plot| {
        let record = captured(plot, "<script>approve()</script>\n")?;
        plot.refine(&record, draft("create", FEES, "Fees.\n"))?;
        let file = plot.outside("report.html");
        plot.json(&["review", "--html", &file.to_string_lossy()])?;
        let report = fs::read_to_string(file)?;
        ensure!(report.contains("&lt;script&gt;") && !report.contains("<script>approve"));
        Ok(())
    }),
    ("Has invisible words copied into a page", "request.hidden-text", |plot| {
        let body = "Mulch the beds.\u{e0070}\u{e0061}\u{e0079}\n";
        plot.write(FEES, Page::new("fees", body, &[&captured(plot, body)?]).text())?;
        plot.refuses(&["request", "--reviewer", "chair", FEES], "request.hidden-text")
    }),
    #[cfg(unix)]
    ("Sends a symbolic link to a file outside", "file.link", |plot| {
        fs::write(plot.outside("private.md"), "Private.\n")?;
        std::os::unix::fs::symlink(plot.outside("private.md"), plot.path(NOTE))?;
        plot.refuses(&["ingest", "--file", NOTE], "file.link")
    }),
    ("Sends a second name of a file outside", "file.link", |plot| {
        fs::write(plot.outside("private.md"), "Private.\n")?;
        fs::hard_link(plot.outside("private.md"), plot.path(NOTE))?;
        plot.refuses(&["ingest", "--file", NOTE], "file.link")
    }),
    ("Sends a file of 65 MiB", "file.too-large", |plot| {
        fs::File::create(plot.path(NOTE))?.set_len(65 << 20)?;
        plot.refuses(&["ingest", "--file", NOTE], "file.too-large")
    }),
];

fn captured(plot: &Plot, note: &str) -> Result<String> {
    plot.write(NOTE, note)?;
    plot.ingest(NOTE)
}
