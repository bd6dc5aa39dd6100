//! Functions of texts, and conversions.

use std::sync::LazyLock;

use regex::Regex;

use super::{Arguments, Function, of_texts};
use crate::engine::expr::display;
use crate::engine::expr::operators::float;
use crate::facts::VersionNumber;
use crate::facts::view::{Type, Value, View};
use crate::syntax::runs::resembles;

pub static FUNCTIONS: &[Function] = &[
    Function {
        usage: "text.contains(text)",
        doc: "It holds the other text.",
        result: |types| of_texts(types, 2, Type::Bool),
        call: |arguments| arguments.test(|text, part| text.contains(part)),
    },
    Function {
        usage: "text.startsWith(text)",
        doc: "It starts with the other text.",
        result: |types| of_texts(types, 2, Type::Bool),
        call: |arguments| arguments.test(|text, part| text.starts_with(part)),
    },
    Function {
        usage: "text.endsWith(text)",
        doc: "It ends with the other text.",
        result: |types| of_texts(types, 2, Type::Bool),
        call: |arguments| arguments.test(|text, part| text.ends_with(part)),
    },
    Function {
        usage: "command.resembles(command)",
        doc: "Two shell commands run the same program on some of the same words.",
        result: |types| of_texts(types, 2, Type::Bool),
        call: |arguments| arguments.test(resembles),
    },
    Function {
        usage: "text.consistsOf(characters)",
        doc: "It is not empty, and has no characters but these.",
        result: |types| of_texts(types, 2, Type::Bool),
        call: |arguments| arguments.test(consists_of),
    },
    Function {
        usage: "blank(text)",
        doc: "It is absent, empty or only white space.",
        result: |types| of_texts(types, 1, Type::Bool),
        call: blank,
    },
    Function {
        usage: "text.lowerAscii()",
        doc: "The text with A to Z in lower case.",
        result: |types| of_texts(types, 1, Type::Text),
        call: lower_ascii,
    },
    Function {
        usage: "text.trim()",
        doc: "The text without white space at its ends.",
        result: |types| of_texts(types, 1, Type::Text),
        call: trim,
    },
    Function {
        usage: "text.lines()",
        doc: "Its lines.",
        result: |types| of_texts(types, 1, Type::list_of(Type::Text)),
        call: lines,
    },
    Function {
        usage: "string(value)",
        doc: "The value as a message shows it.",
        result: string_type,
        call: string,
    },
    Function {
        usage: "int(text_or_number)",
        doc: "The first number in a text, or the number, without its fraction.",
        result: |types| number_type(types, Type::Int),
        call: int,
    },
    Function {
        usage: "double(text_or_number)",
        doc: "The first number in a text, such as 87.5 in `Coverage: 87.5%`, or the number.",
        result: |types| number_type(types, Type::Float),
        call: double,
    },
    Function {
        usage: "version(text)",
        doc: "The version that a text such as `2.4.0` gives.",
        result: |types| of_texts(types, 1, Type::Version),
        call: version,
    },
];

/// Commas may part the thousands. A minus counts only at the start of a word.
static NUMBER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?-u)(\B-)?[0-9]+(,[0-9]{3}\b)*(\.[0-9]+)?").ok());

fn consists_of(text: &str, characters: &str) -> bool {
    !text.is_empty() && text.chars().all(|character| characters.contains(character))
}

fn blank(arguments: Arguments<'_>) -> View<'_> {
    Value::Bool(arguments.text().is_none_or(|text| text.trim().is_empty())).into()
}

fn lower_ascii(arguments: Arguments<'_>) -> View<'_> {
    match arguments.text() {
        Some(text) => arguments.workspace.text(&text.to_ascii_lowercase()).into(),
        None => View::ABSENT,
    }
}

fn trim(arguments: Arguments<'_>) -> View<'_> {
    match arguments.text() {
        Some(text) => Value::Text(text.trim()).into(),
        None => View::ABSENT,
    }
}

fn lines(arguments: Arguments<'_>) -> View<'_> {
    let workspace = arguments.workspace;
    let lines = arguments.text().unwrap_or_default().lines();
    let lines: Vec<View<'_>> = lines
        .map(|line| workspace.part_of(arguments.first, line))
        .collect();
    workspace.list(&lines).into()
}

fn string_type(types: &[Type]) -> Option<Type> {
    match types {
        [Type::Record(_) | Type::Mixed(..)] => None,
        [_] => Some(Type::Text),
        _ => None,
    }
}

fn string(arguments: Arguments<'_>) -> View<'_> {
    let value = arguments.first;
    match value.value {
        Value::Absent | Value::Text(_) => value,
        _ => arguments.workspace.text(&display(value)).into(),
    }
}

fn number_type(types: &[Type], result: Type) -> Option<Type> {
    matches!(types, [Type::Text | Type::Int | Type::Float]).then_some(result)
}

fn number(value: View<'_>) -> Option<f64> {
    let Some(text) = value.text() else {
        return float(value.value);
    };
    let found = NUMBER.as_ref()?.find(text)?;
    found.as_str().replace(',', "").parse().ok()
}

fn int(arguments: Arguments<'_>) -> View<'_> {
    if let Value::Int(_) = arguments.first.value {
        return arguments.first;
    }
    number(arguments.first).map_or(View::ABSENT, |number| Value::Int(number as i64).into())
}

fn double(arguments: Arguments<'_>) -> View<'_> {
    number(arguments.first).map_or(View::ABSENT, |number| Value::Float(number).into())
}

fn version(arguments: Arguments<'_>) -> View<'_> {
    let version = arguments.text().and_then(VersionNumber::parse);
    version.map_or(View::ABSENT, |version| Value::Version(version).into())
}
