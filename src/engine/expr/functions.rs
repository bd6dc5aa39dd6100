//! The functions that expressions can call. An unknown argument never reaches one.

use std::cmp::Ordering;

use bumpalo::Bump;

use super::eval::compare;
use super::template::display;
use crate::facts::view::{Type, Value, View};
use crate::syntax::shell::resembles;

pub struct Function {
    pub name: &'static str,
    pub usage: &'static str,
    pub doc: &'static str,
    /// The result's type, if the arguments fit.
    pub(super) result: fn(&[Type]) -> Option<Type>,
    pub(super) call: for<'a> fn(&'a Bump, View<'a>, View<'a>) -> View<'a>,
}

/// Functions whose last argument is a literal that is resolved when the rule loads: name, usage and meaning.
pub const LITERAL_FUNCTIONS: [(&str, &str, &str); 8] = [
    (
        "matches",
        "text.matches('pattern')",
        "A regular expression matches somewhere in the text.",
    ),
    (
        "mentions",
        "text.mentions('list')",
        "The text has a phrase of the list.",
    ),
    (
        "opens",
        "text.opens('list')",
        "Its first words are a phrase of the list.",
    ),
    (
        "says",
        "text.says('list')",
        "It is a phrase of the list and nothing more.",
    ),
    (
        "quote",
        "text.quote('list')",
        "The first phrase of the list that it has, in lower case.",
    ),
    (
        "lastMention",
        "text.lastMention('list')",
        "Where its last phrase of the list ends; 0 if it has none.",
    ),
    ("duration", "duration('90m')", "A length of time."),
    (
        "timestamp",
        "timestamp('2026-01-31T09:00:00Z')",
        "A point in time.",
    ),
];

pub static FUNCTIONS: [Function; 13] = [
    Function {
        name: "size",
        usage: "size(list_or_text)",
        doc: "How many items or characters it has; 0 if it is absent.",
        result: |types| matches!(types, [Type::Text | Type::List(_)]).then_some(Type::Int),
        call: |_, it, _| {
            let size = if let Value::Text(text) = it.value {
                text.chars().count()
            } else {
                it.len()
            };
            Value::Int(size.try_into().unwrap_or(i64::MAX)).into()
        },
    },
    Function {
        name: "contains",
        usage: "text.contains(text)",
        doc: "It holds the other text.",
        result: two_texts,
        call: |_, text, part| test(text, part, |text, part| text.contains(part)),
    },
    Function {
        name: "startsWith",
        usage: "text.startsWith(text)",
        doc: "It starts with the other text.",
        result: two_texts,
        call: |_, text, part| test(text, part, |text, part| text.starts_with(part)),
    },
    Function {
        name: "endsWith",
        usage: "text.endsWith(text)",
        doc: "It ends with the other text.",
        result: two_texts,
        call: |_, text, part| test(text, part, |text, part| text.ends_with(part)),
    },
    Function {
        name: "resembles",
        usage: "command.resembles(command)",
        doc: "Two shell commands run the same program on some of the same words.",
        result: two_texts,
        call: |_, one, other| test(one, other, resembles),
    },
    Function {
        name: "consistsOf",
        usage: "text.consistsOf(characters)",
        doc: "It is not empty, and has no characters but these.",
        result: two_texts,
        call: |_, text, set| {
            test(text, set, |text, set| {
                !text.is_empty() && text.chars().all(|it| set.contains(it))
            })
        },
    },
    Function {
        name: "lowerAscii",
        usage: "text.lowerAscii()",
        doc: "The text with A to Z in lower case.",
        result: one_text,
        call: |arena, it, _| match it.value {
            Value::Text(text) => Value::Text(arena.alloc_str(&text.to_ascii_lowercase())).into(),
            _ => it,
        },
    },
    Function {
        name: "trim",
        usage: "text.trim()",
        doc: "The text without white space at its ends.",
        result: one_text,
        call: |_, it, _| {
            if let Value::Text(text) = it.value {
                Value::Text(text.trim()).into()
            } else {
                it
            }
        },
    },
    Function {
        name: "string",
        usage: "string(value)",
        doc: "The value as a message shows it.",
        result: |types| {
            matches!(types, [ty] if !matches!(ty, Type::Record(_))).then_some(Type::Text)
        },
        call: |arena, it, _| match it.value {
            Value::Absent | Value::Text(_) => it,
            _ => Value::Text(arena.alloc_str(&display(it))).into(),
        },
    },
    Function {
        name: "first",
        usage: "list.first()",
        doc: "Its first item; absent if it has none.",
        result: item_of_list,
        call: |_, list, _| list.item(0),
    },
    Function {
        name: "last",
        usage: "list.last()",
        doc: "Its last item; absent if it has none.",
        result: item_of_list,
        call: |_, list, _| list.item(list.len().saturating_sub(1)),
    },
    Function {
        name: "max",
        usage: "list.max()",
        doc: "Its greatest item, leaving out the absent ones.",
        result: |types| {
            item_of_list(types).filter(|item| !matches!(item, Type::List(_) | Type::Record(_)))
        },
        call: |_, list, _| {
            list.items()
                .fold(Value::Absent.into(), |most: View<'_>, item| {
                    match (most.value, item.value) {
                        (Value::Unknown(_), _) => most,
                        (Value::Absent, _) | (_, Value::Unknown(_)) => item,
                        (left, right) if compare(left, right) == Some(Ordering::Less) => item,
                        _ => most,
                    }
                })
        },
    },
    Function {
        name: "blank",
        usage: "blank(text)",
        doc: "It is absent, empty or only white space.",
        result: |types| one_text(types).map(|_| Type::Bool),
        call: |_, it, _| {
            Value::Bool(!matches!(it.value, Value::Text(text) if !text.trim().is_empty())).into()
        },
    },
];

fn one_text(types: &[Type]) -> Option<Type> {
    matches!(types, [Type::Text]).then_some(Type::Text)
}

fn two_texts(types: &[Type]) -> Option<Type> {
    matches!(types, [Type::Text, Type::Text]).then_some(Type::Bool)
}

fn item_of_list(types: &[Type]) -> Option<Type> {
    if let [Type::List(item)] = types {
        Some((**item).clone())
    } else {
        None
    }
}

fn test<'a>(left: View<'a>, right: View<'a>, holds: fn(&str, &str) -> bool) -> View<'a> {
    Value::Bool(matches!((left.value, right.value), (Value::Text(left), Value::Text(right)) if holds(left, right)))
        .into()
}
