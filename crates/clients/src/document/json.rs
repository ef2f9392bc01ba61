//! JSON, with the comments and trailing commas that several clients allow.

use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstObject, CstRootNode},
};
use serde_json::{Map, Value, json};

const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn read(text: &str) -> Result<Value, String> {
    let settings = parse(text)?.value().map_or(Some(json!({})), |top| top.to_serde_value());
    settings.filter(Value::is_object).ok_or_else(|| "it is not a JSON object".into())
}

pub(super) fn patch(text: &str, old: &Value, new: &Value) -> Result<String, String> {
    let root = parse(text)?;
    if let (Value::Object(old), Value::Object(new)) = (old, new) {
        patch_object(&root.object_value_or_set(), old, new);
    }
    Ok(root.to_string())
}

fn parse(text: &str) -> Result<CstRootNode, String> {
    CstRootNode::parse(text, &SYNTAX)
        .map_err(|error| format!("line {} is not valid JSON", error.line_display()))
}

fn patch_object(object: &CstObject, old: &Map<String, Value>, new: &Map<String, Value>) {
    let gone = old.keys().filter(|key| !new.contains_key(*key));
    gone.filter_map(|key| object.get(key)).for_each(|property| property.remove());
    for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
        match (object.get(key), old.get(key), value) {
            (None, ..) => drop(object.append(key, input(value))),
            (_, Some(Value::Object(old)), Value::Object(new)) => {
                patch_object(&object.object_value_or_set(key), old, new);
            }
            (_, Some(Value::Array(old)), Value::Array(new)) => {
                patch_array(&object.array_value_or_set(key), old, new);
            }
            (Some(property), ..) => property.set_value(input(value)),
        }
    }
}

/// Keeps the elements that stay, with their comments, and adds the others around them.
fn patch_array(array: &CstArray, old: &[Value], new: &[Value]) {
    let (mut kept, mut next) = (Vec::new(), 0);
    for (element, value) in array.elements().into_iter().zip(old) {
        match new[next..].iter().position(|wanted| wanted == value) {
            Some(skipped) => {
                kept.push(next + skipped);
                next += skipped + 1;
            }
            None => element.remove(),
        }
    }
    for (at, value) in new.iter().enumerate().filter(|(at, _)| !kept.contains(at)) {
        array.insert(at, input(value));
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}
