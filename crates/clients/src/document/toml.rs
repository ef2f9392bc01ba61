//! TOML, which Codex's settings are in.

use serde::Serialize;
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike, ser::ValueSerializer};

/// Objects this deep get a `[header]`, as in `[mcp_servers.ziggurat]`. Deeper ones are inline.
const HEADER_DEPTH: usize = 2;

pub(super) fn read(text: &str) -> Result<Value, String> {
    toml_edit::de::from_document(parse(text)?).map_err(|_| "it is not valid TOML".into())
}

pub(super) fn patch(text: &str, old: &Value, new: &Value) -> Result<String, String> {
    let mut document = parse(text)?;
    // The comments of a file with no settings belong above the new ones, not below.
    let comments = if document.is_empty() { text.trim_end() } else { "" };
    if document.is_empty() {
        document.set_trailing("");
    }
    patch_table(document.as_table_mut(), old, new, HEADER_DEPTH);
    let gap = if comments.is_empty() { "" } else { "\n\n" };
    let patched = super::toml_comments::restore(text, format!("{comments}{gap}{document}"));
    Ok(if text.contains("\r\n") {
        ziggurat_canon::text::with_crlf_as_lf(&patched).replace('\n', "\r\n")
    } else {
        patched
    })
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {} is not valid TOML", before.matches('\n').count() + 1)
    })
}

fn patch_table(table: &mut dyn TableLike, old: &Value, new: &Value, header_depth: usize) {
    let fields = |value| Value::as_object(value).into_iter().flatten();
    for (key, _) in fields(old).filter(|(key, _)| new.get(key).is_none()) {
        table.remove(key);
    }
    for (key, value) in fields(new).filter(|(key, value)| old[key] != **value) {
        if value.is_object() && header_depth > 0 && !table.contains_key(key) {
            let mut inner = Table::new();
            inner.set_implicit(true);
            table.insert(key, Item::Table(inner));
        }
        let inner = table.get_mut(key).filter(|item| item.is_table_like() && value.is_object());
        if let Some(item) = inner {
            let depth = if item.is_table() { header_depth.saturating_sub(1) } else { 0 };
            item.as_table_like_mut()
                .into_iter()
                .for_each(|it| patch_table(it, &old[key], value, depth));
        } else if let Ok(mut value) = value.serialize(ValueSerializer::new()) {
            match table.get_mut(key).and_then(Item::as_value_mut) {
                Some(old) => {
                    *value.decor_mut() = old.decor().clone();
                    *old = value;
                }
                None => drop(table.insert(key, Item::Value(value))),
            }
        }
    }
}
