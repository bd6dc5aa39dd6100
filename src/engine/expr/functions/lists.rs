//! Functions of lists.

use std::cmp::Ordering;

use super::{Arguments, Function};
use crate::engine::expr::operators::compare;
use crate::facts::view::{Type, Value, View};

pub static FUNCTIONS: &[Function] = &[
    Function {
        usage: "size(list_or_text)",
        doc: "How many items or characters it has; 0 if it is absent.",
        result: |types| matches!(types, [Type::Text | Type::List(_)]).then_some(Type::Int),
        call: size,
    },
    Function {
        usage: "list.first()",
        doc: "Its first item; absent if it has none.",
        result: item_type,
        call: |arguments| arguments.first.item(0),
    },
    Function {
        usage: "list.last()",
        doc: "Its last item; absent if it has none.",
        result: item_type,
        call: last,
    },
    Function {
        usage: "list.max()",
        doc: "Its greatest item, leaving out the absent ones.",
        result: |types| item_type(types).filter(Type::is_scalar),
        call: max,
    },
    Function {
        usage: "list.sum()",
        doc: "The sum of its whole numbers, leaving out the absent ones.",
        result: |types| item_type(types).filter(|item| *item == Type::Int),
        call: sum,
    },
];

fn item_type(types: &[Type]) -> Option<Type> {
    match types {
        [Type::List(item)] => Some((**item).clone()),
        _ => None,
    }
}

fn size(arguments: Arguments<'_>) -> View<'_> {
    let size = match arguments.text() {
        Some(text) => text.chars().count(),
        None => arguments.first.len(),
    };
    Value::count(size).into()
}

fn last(arguments: Arguments<'_>) -> View<'_> {
    let list = arguments.first;
    list.item(list.len().saturating_sub(1))
}

fn max(arguments: Arguments<'_>) -> View<'_> {
    let mut greatest = View::ABSENT;
    for item in arguments.first.items() {
        if let Value::Unknown(_) = item.value {
            return item;
        }
        if !greatest.is_known() || compare(greatest.value, item.value) == Some(Ordering::Less) {
            greatest = item;
        }
    }
    greatest
}

fn sum(arguments: Arguments<'_>) -> View<'_> {
    let mut sum: i64 = 0;
    for item in arguments.first.items() {
        match item.value {
            Value::Unknown(_) => return item,
            Value::Int(number) => sum = sum.saturating_add(number),
            _ => {}
        }
    }
    Value::Int(sum).into()
}
