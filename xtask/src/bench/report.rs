use anyhow::{Result, ensure};
use comfy_table::{Table, presets};

/// The table of figures, in Markdown.
#[derive(Default)]
pub(super) struct Report {
    rows: Vec<[String; 5]>,
    missed: usize,
}

impl Report {
    pub(super) fn figure(&mut self, name: &str, value: f64) {
        self.at_most(name, value, ("", None), 0.0);
    }

    /// A figure that should be at most `target` times another, if that one was measured.
    pub(super) fn at_most(
        &mut self,
        name: &str,
        value: f64,
        (label, other): (&str, Option<f64>),
        target: f64,
    ) {
        let [against, ratio, target] = other.map_or_else(Default::default, |other| {
            let met = value <= other * target;
            self.missed += usize::from(!met);
            let verdict = if met { "met" } else { "MISSED" };
            [
                format!("{} ({label})", rounded(other)),
                ratio(value / other),
                format!("{}: {verdict}", ratio(target)),
            ]
        });
        self.rows.push([name.into(), rounded(value), against, ratio, target]);
    }

    pub(super) fn finish(self) -> Result<()> {
        let mut table = Table::new();
        table
            .load_preset(presets::ASCII_MARKDOWN)
            .set_header(["Figure", "Ziggurat", "Against", "Ratio", "Target"]);
        println!("{}", table.add_rows(self.rows));
        ensure!(self.missed == 0, "{} of the targets were missed", self.missed);
        Ok(())
    }
}

fn ratio(ratio: f64) -> String {
    if ratio < 1.0 { format!("1/{:.1}", 1.0 / ratio) } else { format!("{ratio:.1}×") }
}

pub(super) fn rounded(value: f64) -> String {
    let decimals = usize::from(value < 10.0) + usize::from(value < 1.0);
    format!("{value:.decimals$}")
}
