//! The bytes that a contract's id is the digest of: Python's compact, sorted, ASCII-only JSON. This is not RFC 8785.

use std::collections::BTreeMap;

use jsonc_parser::ast::{Array, Object, Value};

use crate::text::sha256;

/// A digest of a document without some of its top-level keys, whatever its layout and key order.
pub fn digest(value: &Value<'_>, without: &[&str]) -> String {
    sha256(encode(value, without))
}

fn encode(value: &Value<'_>, without: &[&str]) -> String {
    let mut out = String::new();
    write_value(&mut out, value, without);
    out
}

fn write_value(out: &mut String, value: &Value<'_>, without: &[&str]) {
    match value {
        Value::NullKeyword(_) => out.push_str("null"),
        Value::BooleanLit(boolean) => out.push_str(if boolean.value { "true" } else { "false" }),
        Value::NumberLit(number) => write_number(out, number.value),
        Value::StringLit(string) => write_string(out, &string.value),
        Value::Array(array) => write_array(out, array),
        Value::Object(object) => write_object(out, object, without),
    }
}

fn write_array(out: &mut String, array: &Array<'_>) {
    out.push('[');
    for (index, element) in array.elements.iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        write_value(out, element, &[]);
    }
    out.push(']');
}

fn write_object(out: &mut String, object: &Object<'_>, without: &[&str]) {
    // Of a repeated key, the last one counts.
    let mut members = BTreeMap::new();
    for member in &object.properties {
        let key = member.name.as_str();
        if !without.contains(&key) {
            members.insert(key, &member.value);
        }
    }
    out.push('{');
    for (index, (key, value)) in members.into_iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        write_string(out, key);
        out.push(':');
        write_value(out, value, &[]);
    }
    out.push('}');
}

fn write_string(out: &mut String, text: &str) {
    out.push('"');
    let is_plain = |byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
    let (plain, rest) = text.split_at(text.bytes().take_while(|byte| is_plain(*byte)).count());
    out.push_str(plain);
    for character in rest.chars() {
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            ' '..='~' => out.push(character),
            _ => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    out.push_str(&format!("\\u{unit:04x}"));
                }
            }
        }
    }
    out.push('"');
}

fn write_number(out: &mut String, written: &str) {
    if written.contains(['.', 'e', 'E'])
        && let Ok(float) = written.parse()
    {
        out.push_str(&python_float(float));
    } else if written == "-0" {
        out.push('0');
    } else {
        out.push_str(written);
    }
}

/// A float as Python's `repr` writes it.
fn python_float(float: f64) -> String {
    let round_trips = |text: &str| text.parse() == Ok(float);
    let shortest = format!("{float:e}");
    let mantissa = shortest.split('e').next().unwrap_or_default();
    let decimals = mantissa
        .bytes()
        .filter(u8::is_ascii_digit)
        .count()
        .saturating_sub(1);

    // Two shortest forms can both round-trip. Python takes the nearer, and the even one on a tie.
    let nearest = format!("{float:.decimals$e}");
    let scientific = if round_trips(&nearest) {
        nearest
    } else {
        shortest
    };
    let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let exponent: i32 = exponent.parse().unwrap_or(0);
    if !(-4..16).contains(&exponent) {
        return format!("{digits}e{exponent:+03}");
    }
    if let Ok(places @ 1..) = usize::try_from(decimals as i32 - exponent) {
        let fixed = format!("{float:.places$}");
        if round_trips(&fixed) {
            return fixed;
        }
    }
    format!("{float:?}")
}

#[cfg(test)]
mod tests {
    use super::encode;
    use crate::syntax::json::parse_tree;
    use crate::text::sha256;

    #[test]
    fn gives_the_id_of_the_worked_example() {
        let input = r#"{"title":"Café/😀\n","contract_id":"x","n":[10,1.50,1e3,1e16,0.00001,-0],"Z":{"contract_id":null,"b":true}}"#;
        let tree = parse_tree(input).unwrap();
        let bytes = encode(&tree, &["contract_id"]);
        assert_eq!(
            bytes,
            r#"{"Z":{"b":true,"contract_id":null},"n":[10,1.5,1000.0,1e+16,1e-05,0],"title":"Caf\u00e9/\ud83d\ude00\n"}"#
        );
        assert_eq!(
            sha256(bytes),
            "dcf95c30d98f958bc43f871ec469fb8a780d0e379466dc1b946aa326d2987380"
        );
    }
}
