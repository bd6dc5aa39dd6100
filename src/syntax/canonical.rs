//! The bytes that a contract's id is the digest of: Python's compact, sorted, ASCII-only JSON. This is not RFC 8785.

use std::collections::BTreeMap;
use std::fmt::Write;

use jsonc_parser::ast::Value;

/// Encodes a document without some of its top-level keys.
pub fn encode(value: &Value<'_>, without: &[&str]) -> String {
    let mut out = String::new();
    write_value(&mut out, value, without);
    out
}

fn write_value(out: &mut String, value: &Value<'_>, without: &[&str]) {
    match value {
        Value::NullKeyword(_) => out.push_str("null"),
        Value::BooleanLit(it) => out.push_str(if it.value { "true" } else { "false" }),
        Value::NumberLit(it) => write_number(out, it.value),
        Value::StringLit(it) => write_string(out, &it.value),
        Value::Array(array) => {
            out.push('[');
            for (index, element) in array.elements.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write_value(out, element, &[]);
            }
            out.push(']');
        }
        Value::Object(object) => {
            let mut members = BTreeMap::new();
            members.extend(
                object
                    .properties
                    .iter()
                    .map(|member| (member.name.as_str(), &member.value)),
            );
            out.push('{');
            for (index, (key, value)) in members
                .into_iter()
                .filter(|(key, _)| !without.contains(key))
                .enumerate()
            {
                out.push_str(if index == 0 { "" } else { "," });
                write_string(out, key);
                out.push(':');
                write_value(out, value, &[]);
            }
            out.push('}');
        }
    }
}

fn write_string(out: &mut String, text: &str) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            ' '..='~' => out.push(character),
            _ => character
                .encode_utf16(&mut [0; 2])
                .iter()
                .for_each(|unit| _ = write!(out, "\\u{unit:04x}")),
        }
    }
    out.push('"');
}

fn write_number(out: &mut String, written: &str) {
    let float = written
        .contains(['.', 'e', 'E'])
        .then(|| written.parse::<f64>().ok())
        .flatten();
    let Some(float) = float else {
        return out.push_str(if written == "-0" { "0" } else { written });
    };
    let shortest = format!("{float:e}");
    // Two shortest forms can both round-trip. Python takes the nearer, and the even one on a tie.
    let decimals = shortest
        .bytes()
        .take_while(|byte| *byte != b'e')
        .filter(u8::is_ascii_digit)
        .count()
        .saturating_sub(1);
    let nearest = Some(format!("{float:.decimals$e}"))
        .filter(|it| it.parse() == Ok(float))
        .unwrap_or(shortest);
    let (digits, exponent) = nearest.split_once('e').unwrap_or((&nearest, "0"));
    let exponent: i32 = exponent.parse().unwrap_or(0);
    let _ = match usize::try_from(decimals as i32 - exponent) {
        _ if !(-4..16).contains(&exponent) => write!(out, "{digits}e{exponent:+03}"),
        Ok(places @ 1..) if format!("{float:.places$}").parse() == Ok(float) => {
            write!(out, "{float:.places$}")
        }
        _ => write!(out, "{float:?}"),
    };
}

#[cfg(test)]
mod tests {
    use super::encode;
    use crate::text::sha256;

    #[test]
    fn gives_the_id_of_the_worked_example() {
        let input = r#"{"title":"Café/😀\n","contract_id":"x","n":[10,1.50,1e3,1e16,0.00001,-0],"Z":{"contract_id":null,"b":true}}"#;
        let tree = jsonc_parser::parse_to_ast(input, &Default::default(), &Default::default())
            .unwrap()
            .value
            .unwrap();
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
