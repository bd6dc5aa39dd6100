//! Reads the fields of a journal line. The line has met the schema, so a missing field is only an optional one.

use serde_json::Value;

/// Empty for a field that is missing.
pub fn text<'v>(line: &'v Value, key: &str) -> &'v str {
    line[key].as_str().unwrap_or_default()
}

pub fn optional_text(line: &Value, key: &str) -> Option<String> {
    line[key].as_str().map(str::to_owned)
}

pub fn texts<'v>(line: &'v Value, key: &str) -> impl Iterator<Item = &'v str> {
    let items = line[key].as_array().map(Vec::as_slice).unwrap_or_default();
    items.iter().filter_map(Value::as_str)
}

/// A number that is too large saturates.
pub fn number(line: &Value, key: &str) -> i64 {
    line[key].as_i64().unwrap_or(i64::MAX)
}
