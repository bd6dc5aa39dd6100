//! What the operators make of known values.

use std::cmp::Ordering;

use super::Truth;
use super::node::Operator;
use crate::facts::view::{Value, View};

/// `None` for a result that does not exist, as in a division by zero.
pub fn arithmetic<'a>(operator: Operator, left: Value<'a>, right: Value<'a>) -> Option<Value<'a>> {
    use Operator::{Add, Subtract};
    use Value::{Duration, Int, Time};

    match (operator, left, right) {
        (_, Int(left), Int(right)) => integer_arithmetic(operator, left, right).map(Int),
        (Add, Time(time), Duration(duration)) | (Add, Duration(duration), Time(time)) => {
            time.saturating_add(duration).ok().map(Time)
        }
        (Subtract, Time(time), Duration(duration)) => time.saturating_sub(duration).ok().map(Time),
        (Subtract, Time(later), Time(earlier)) => Some(Duration(later.duration_since(earlier))),
        (Add, Duration(left), Duration(right)) => left.checked_add(right).map(Duration),
        (Subtract, Duration(left), Duration(right)) => left.checked_sub(right).map(Duration),
        _ => float_arithmetic(operator, float(left)?, float(right)?).map(Value::Float),
    }
}

fn integer_arithmetic(operator: Operator, left: i64, right: i64) -> Option<i64> {
    match operator {
        Operator::Add => left.checked_add(right),
        Operator::Subtract => left.checked_sub(right),
        Operator::Multiply => left.checked_mul(right),
        Operator::Divide => left.checked_div(right),
        Operator::Remainder => left.checked_rem(right),
        _ => None,
    }
}

fn float_arithmetic(operator: Operator, left: f64, right: f64) -> Option<f64> {
    match operator {
        Operator::Add => Some(left + right),
        Operator::Subtract => Some(left - right),
        Operator::Multiply => Some(left * right),
        Operator::Divide => Some(left / right),
        _ => None,
    }
}

pub fn float(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Int(number) => Some(number as f64),
        Value::Float(number) => Some(number),
        _ => None,
    }
}

/// `None` if either is absent.
pub fn compare(left: Value<'_>, right: Value<'_>) -> Option<Ordering> {
    match (left, right) {
        (Value::Bool(left), Value::Bool(right)) => Some(left.cmp(&right)),
        (Value::Int(left), Value::Int(right)) => Some(left.cmp(&right)),
        (Value::Text(left), Value::Text(right)) => Some(left.cmp(right)),
        (Value::Time(left), Value::Time(right)) => Some(left.cmp(&right)),
        (Value::Duration(left), Value::Duration(right)) => Some(left.cmp(&right)),
        (Value::Version(left), Value::Version(right)) => Some(left.cmp(&right)),
        _ => float(left)?.partial_cmp(&float(right)?),
    }
}

pub fn equal<'a>(left: Value<'a>, right: Value<'a>) -> Truth<'a> {
    match (left, right) {
        (Value::Unknown(cause), _) | (_, Value::Unknown(cause)) => Truth::Unknown(cause),
        (Value::Text(left), Value::Text(right)) => (left == right).into(),
        (Value::Absent, Value::Absent) => Truth::True,
        (Value::Record(left), Value::Record(right)) => std::ptr::addr_eq(left, right).into(),
        (Value::List(_) | Value::Items(_), Value::List(_) | Value::Items(_)) => {
            equal_lists(left.into(), right.into())
        }
        _ => (compare(left, right) == Some(Ordering::Equal)).into(),
    }
}

fn equal_lists<'a>(left: View<'a>, right: View<'a>) -> Truth<'a> {
    if left.len() != right.len() {
        return Truth::False;
    }
    let pairs = left.items().zip(right.items());
    Truth::all(pairs.map(|(left, right)| equal(left.value, right.value)))
}
