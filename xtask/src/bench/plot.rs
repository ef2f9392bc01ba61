//! Cost against vault size, as three log-log panels.

use super::{measure::Figures, report::rounded};

const PANEL: f64 = 280.0;
const TOP: f64 = 55.0;
const BOTTOM: f64 = 205.0;
/// Every panel spans as many powers of ten, so that slopes can be compared.
const DECADES: f64 = 3.0;

pub(super) fn svg(sizes: &[(usize, Figures)]) -> String {
    let of = |figure: fn(&Figures) -> f64| {
        sizes.iter().map(|(pages, it)| (*pages, figure(it))).collect::<Vec<_>>()
    };
    let panels = [
        panel(0.0, "Cold build, ms", &of(|it| it.build)),
        panel(PANEL, "Search p95, ms", &of(|it| it.search_p95)),
        panel(2.0 * PANEL, "Server's peak memory, MiB", &of(|it| it.memory)),
    ];
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {} 260' font-family='sans-serif' font-size='12' \
         text-anchor='middle' fill='#26221b'>\n<rect width='100%' height='100%' rx='8' fill='#fffefb'/>\n{}</svg>\n",
        3.0 * PANEL,
        panels.concat()
    )
}

fn panel(left: f64, title: &str, points: &[(usize, f64)]) -> String {
    let lowest = points.iter().map(|(_, value)| *value).fold(f64::MAX, f64::min);
    let place = |(pages, value): &(usize, f64)| {
        let x = left + 40.0 + ((*pages as f64).log10() - 2.0) / DECADES * (PANEL - 80.0);
        (x.round(), (BOTTOM - 10.0 - (value / lowest).log10() / DECADES * (BOTTOM - TOP)).round())
    };
    let line: Vec<String> = points.iter().map(place).map(|(x, y)| format!("{x},{y}")).collect();
    let marks = points.iter().map(|point| {
        let ((x, y), (pages, value)) = (place(point), (point.0, rounded(point.1)));
        format!("<circle cx='{x}' cy='{y}' r='4' fill='#b0830f'/><text x='{x}' y='{}'>{value}</text><text x='{x}' y='224'>{pages}</text>\n", y - 10.0)
    });
    let (middle, start, end) = (left + PANEL / 2.0, left + 20.0, left + PANEL - 20.0);
    format!(
        "<text x='{middle}' y='24' font-size='14' font-weight='bold'>{title}</text>\n\
         <text x='{middle}' y='245' fill='#6b6455'>pages (both axes logarithmic)</text>\n\
         <path d='M{start} {BOTTOM}H{end}' stroke='#c9c2b0'/>\n\
         <polyline points='{}' fill='none' stroke='#b0830f' stroke-width='2'/>\n{}",
        line.join(" "),
        marks.collect::<String>()
    )
}
