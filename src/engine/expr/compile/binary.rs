//! Checks the operators that take two values.

use cel::common::ast::operators;

use super::types::{Typed, are_alike, common_type};
use super::{Compiled, Compiler};
use crate::engine::expr::ExprError;
use crate::engine::expr::node::{Constant, Node, Operator};
use crate::facts::VersionNumber;
use crate::facts::view::{Type, Values};
use crate::text::{did_you_mean, listed};

const MEMBERS_NAMED: usize = 12;

/// Each operator with the parser's name for it, and its sign.
const OPERATORS: [(Operator, &str, &str); 13] = [
    (Operator::Equal, operators::EQUALS, "=="),
    (Operator::NotEqual, operators::NOT_EQUALS, "!="),
    (Operator::Less, operators::LESS, "<"),
    (Operator::LessOrEqual, operators::LESS_EQUALS, "<="),
    (Operator::Greater, operators::GREATER, ">"),
    (Operator::GreaterOrEqual, operators::GREATER_EQUALS, ">="),
    (Operator::In, operators::IN, "in"),
    (Operator::Index, operators::INDEX, "["),
    (Operator::Add, operators::ADD, "+"),
    (Operator::Subtract, operators::SUBSTRACT, "-"),
    (Operator::Multiply, operators::MULTIPLY, "*"),
    (Operator::Divide, operators::DIVIDE, "/"),
    (Operator::Remainder, operators::MODULO, "%"),
];

/// The operator that the parser gives this name, with its sign.
pub fn operator_named(name: &str) -> Option<(Operator, &'static str)> {
    let (operator, _, sign) = OPERATORS.into_iter().find(|(_, known, _)| *known == name)?;
    Some((operator, sign))
}

impl Compiler<'_> {
    pub(super) fn binary(
        &self,
        operator: Operator,
        sign: &str,
        left: Typed,
        right: Typed,
    ) -> Compiled {
        let left = as_version_beside(left, &right.ty)?;
        let right = as_version_beside(right, &left.ty)?;
        let Some(ty) = result_type(operator, &left.ty, &right.ty) else {
            let mut message = format!("`{sign}` does not work on a {} and a {}", left.ty, right.ty);
            if left.ty == Type::Version || right.ty == Type::Version {
                message += "; write a version in quotes, as in '2.4'";
            }
            return Err(ExprError::new(message).near(sign));
        };
        if matches!(
            operator,
            Operator::Equal | Operator::NotEqual | Operator::In
        ) {
            self.check_members(left.values, &right)?;
            self.check_members(right.values, &left)?;
        }
        let values = if operator == Operator::Index {
            left.values
        } else {
            Values::Any
        };
        Ok(Typed {
            node: Node::Binary(operator, Box::new(left.node), Box::new(right.node)),
            ty,
            values,
        })
    }

    /// Comparing a status with a text that no status can be is a slip, and would never hold.
    fn check_members(&self, values: Values, compared: &Typed) -> Result<(), ExprError> {
        let texts = compared.literal_texts();
        if texts.is_empty() {
            return Ok(());
        }
        let Some(members) = self.library.catalog.members(values) else {
            return Ok(());
        };
        for text in texts {
            if members.contains(&text) {
                continue;
            }
            let mut hint = did_you_mean(text, members.iter().copied());
            if hint.is_empty() {
                hint = format!("; it is one of {}", listed(&members, MEMBERS_NAMED));
            }
            return Err(ExprError::new(format!("this fact is never '{text}'{hint}")).near(text));
        }
        Ok(())
    }
}

/// A text in quotes that stands beside a version is a version.
fn as_version_beside(operand: Typed, other: &Type) -> Compiled {
    let (Node::Constant(Constant::Text(text)), Type::Version) = (&operand.node, other) else {
        return Ok(operand);
    };
    match VersionNumber::parse(text) {
        Some(version) => Ok(Constant::Version(version).into()),
        None => Err(ExprError::new(format!("'{text}' is not a version such as '2.4'")).near(text)),
    }
}

fn result_type(operator: Operator, left: &Type, right: &Type) -> Option<Type> {
    match operator {
        Operator::Equal | Operator::NotEqual => are_alike(left, right).then_some(Type::Bool),
        Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual => {
            (are_alike(left, right) && left.is_scalar()).then_some(Type::Bool)
        }
        Operator::In => match right {
            Type::List(item) if are_alike(left, item) => Some(Type::Bool),
            _ => None,
        },
        Operator::Index => match (left, right) {
            (Type::List(item), Type::Int) => Some((**item).clone()),
            _ => None,
        },
        _ => arithmetic_type(operator, left, right),
    }
}

fn arithmetic_type(operator: Operator, left: &Type, right: &Type) -> Option<Type> {
    use Operator::{Add, Remainder, Subtract};
    use Type::{Duration, Float, Int, List, Text, Time};

    match (operator, left, right) {
        (_, Int, Int) => Some(Int),
        (Remainder, ..) => None,
        (_, Int | Float, Int | Float) => Some(Float),
        (Add, Text | List(_), _) if are_alike(left, right) => Some(common_type(left, right)),
        (Add | Subtract, Time, Duration) | (Add, Duration, Time) => Some(Time),
        (Add | Subtract, Duration, Duration) | (Subtract, Time, Time) => Some(Duration),
        _ => None,
    }
}
