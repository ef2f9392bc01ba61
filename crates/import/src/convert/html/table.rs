//! Tables. A cell that spans is repeated, so that each row can be read by itself.

use std::collections::BTreeSet;

use htmd::Element;
use htmd::element_handler::{HandlerResult, Handlers};
use htmd::node::Node;

use crate::table;

/// No cell spans past this column, which bounds how much a small page can grow.
const SPAN_LIMIT: usize = 100;
/// A spanning cell of more bytes than this is written once, and then referred to.
const REPEAT_LIMIT: usize = 300;

struct Cell {
    text: String,
    columns: usize,
    rows: usize,
}

/// A place in the grid, and the cell that covers it.
#[derive(Clone, Copy)]
struct Slot<'a> {
    cell: &'a Cell,
    rows_above: usize,
    columns_before: usize,
}

/// The library pads each cell to the widest, and loses the rows of a table with no header.
pub(super) fn render(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let mut rows = Vec::new();
    let content = |cell: &Node| handlers.walk_children_content(cell, element.context);
    collect_rows(element.node, &content, &mut rows);

    let is_caption = |row: &&Vec<Cell>| row.len() <= 1 && row.iter().all(|cell| cell.rows == 1);
    let (above, below) = rows.split_at(rows.iter().take_while(is_caption).count());
    let holds_blocks = |cell: &Cell| {
        let marks = ["```", "# ", "## ", "| "];
        cell.text.lines().any(|line| marks.iter().any(|mark| line.starts_with(mark)))
    };
    let is_layout = below.iter().flatten().any(holds_blocks);
    let as_blocks = if is_layout { &rows[..] } else { above };
    let mut blocks: Vec<_> = as_blocks.iter().flatten().map(|cell| cell.text.clone()).collect();
    if !is_layout {
        blocks.push(table::markdown(&texts(&lay_out(below))));
    }
    blocks.retain(|block| !block.is_empty());
    Some(format!("\n\n{}\n\n", blocks.join("\n\n")).into())
}

fn collect_rows(group: &Node, content: &dyn Fn(&Node) -> String, rows: &mut Vec<Vec<Cell>>) {
    let children = group.children();
    let mut children: Vec<_> = children.iter().filter(|node| node.tag_name().is_some()).collect();
    children.sort_by_key(|node| node.tag_name() == Some("tfoot"));
    for (place, child) in children.iter().enumerate() {
        // A cell spans no further than its group of rows, and `rowspan=0` means that far.
        let rows_left = children.len() - place;
        let cell = |node: &Node| {
            let span = |name| node.attr(name).and_then(|it| it.trim().parse().ok()).unwrap_or(1);
            let rows = if span("rowspan") == 0 { rows_left } else { span("rowspan") };
            let text = content(node).trim().to_owned();
            Cell { text, columns: span("colspan").max(1), rows: rows.min(rows_left) }
        };
        match child.tag_name() {
            Some("caption") => rows.push(vec![cell(child)]),
            Some("tr") => {
                let cells = child.children();
                let cells = cells.iter().filter(|node| node.tag_name().is_some());
                rows.push(cells.map(|node| cell(&node)).collect());
            }
            _ => collect_rows(child, content, rows),
        }
    }
}

fn lay_out(rows: &[Vec<Cell>]) -> Vec<Vec<Option<Slot<'_>>>> {
    let mut grid: Vec<Vec<Option<Slot>>> = Vec::new();
    for row in rows {
        let above = grid.last().into_iter().flatten().take(SPAN_LIMIT);
        let mut slots: Vec<_> = above.map(|slot| slot.and_then(Slot::below)).collect();
        let mut column = 0;
        for cell in row {
            while slots.get(column).is_some_and(Option::is_some) {
                column += 1;
            }
            for columns_before in 0..cell.columns.min(SPAN_LIMIT.saturating_sub(column)).max(1) {
                slots.resize(slots.len().max(column + 1), None);
                slots[column] = Some(Slot { cell, rows_above: 0, columns_before });
                column += 1;
            }
        }
        while slots.pop_if(|slot| slot.is_none()).is_some() {}
        grid.push(slots);
    }
    grid
}

/// Leaves out the rows that add no text, and the columns in which no cell begins.
fn texts<'a>(grid: &[Vec<Option<Slot<'a>>>]) -> Vec<Vec<&'a str>> {
    let begins = |slot: &Option<Slot>| slot.is_some_and(|slot| slot.is_first());
    let places = grid.iter().flat_map(|row| row.iter().enumerate());
    let used: BTreeSet<_> = places.filter(|(_, slot)| begins(slot)).map(|(at, _)| at).collect();
    let adds_text = |slot: &Slot| slot.is_first() && !slot.cell.text.is_empty();
    let rows = grid.iter().filter(|row| row.iter().flatten().any(adds_text));
    rows.map(|row| used.range(..row.len()).map(|&at| row[at].map_or("", Slot::text)).collect())
        .collect()
}

impl<'a> Slot<'a> {
    fn is_first(self) -> bool {
        self.rows_above == 0 && self.columns_before == 0
    }

    fn below(self) -> Option<Self> {
        Some(Self { rows_above: self.rows_above + 1, ..self })
            .filter(|slot| slot.rows_above < slot.cell.rows)
    }

    fn text(self) -> &'a str {
        match self {
            _ if self.is_first() || self.cell.text.len() <= REPEAT_LIMIT => &self.cell.text,
            Self { rows_above: 0, .. } => "(as on the left)",
            _ => "(as above)",
        }
    }
}
