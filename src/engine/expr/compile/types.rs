//! A compiled expression with its type, and how types combine.

use crate::engine::expr::ExprError;
use crate::engine::expr::node::{Constant, Node};
use crate::facts::view::{Field, Type, Values};

pub struct Typed {
    pub node: Node,
    pub ty: Type,
    /// The texts that it, or each item of it, can hold.
    pub values: Values,
}

impl Typed {
    pub fn new(node: Node, ty: Type) -> Self {
        Self {
            node,
            ty,
            values: Values::Any,
        }
    }

    pub fn of_field(node: Node, field: &Field) -> Self {
        Self {
            node,
            ty: (field.ty)(),
            values: field.values,
        }
    }

    pub fn into_condition(self) -> Result<Node, ExprError> {
        if self.ty != Type::Bool {
            let message = format!(
                "a condition must be true or false, and this is a {}; compare it or use has()",
                self.ty
            );
            return Err(ExprError::new(message));
        }
        Ok(self.node)
    }

    pub fn item_type(&self) -> Result<Type, ExprError> {
        match &self.ty {
            Type::List(item) => Ok((**item).clone()),
            other => Err(ExprError::new(format!(
                "a list is needed, and this is a {other}"
            ))),
        }
    }

    /// The texts that are written out in it: itself, or the items of a list.
    pub fn literal_texts(&self) -> Vec<&str> {
        let nodes = match &self.node {
            Node::List(items) => items.as_slice(),
            other => std::slice::from_ref(other),
        };
        let mut texts = Vec::new();
        for node in nodes {
            if let Node::Constant(Constant::Text(text)) = node {
                texts.push(text.as_str());
            }
        }
        texts
    }
}

impl From<Constant> for Typed {
    fn from(constant: Constant) -> Self {
        let ty = match constant {
            Constant::Null => Type::Null,
            Constant::Bool(_) => Type::Bool,
            Constant::Int(_) => Type::Int,
            Constant::Float(_) => Type::Float,
            Constant::Text(_) => Type::Text,
            Constant::Time(_) => Type::Time,
            Constant::Duration(_) => Type::Duration,
            Constant::Version(_) => Type::Version,
        };
        Self::new(Node::Constant(constant), ty)
    }
}

/// The type of something that is one or the other. Unlike types give a mix, which only `at` and `see` take.
pub fn common_type(left: &Type, right: &Type) -> Type {
    match (left, right) {
        (Type::Null, other) | (other, Type::Null) => other.clone(),
        (Type::Int, Type::Float) | (Type::Float, Type::Int) => Type::Float,
        (Type::List(left), Type::List(right)) => Type::list_of(common_type(left, right)),
        (Type::Mixed(..), _) => left.clone(),
        _ if left == right => left.clone(),
        _ => Type::Mixed(Box::new(left.clone()), Box::new(right.clone())),
    }
}

/// Values of the two types can be equal.
pub fn are_alike(left: &Type, right: &Type) -> bool {
    !matches!(common_type(left, right).innermost(), Type::Mixed(..))
}
