//! A way through a document that turns its values into facts.

use jiff::Timestamp;
use jsonc_parser::ast::{self, ObjectProp};
use jsonc_parser::common::{Range, Ranged};

use super::{Document, Spot};
use crate::facts::{Cause, Fact};
use crate::source::Span;
use crate::syntax::time::parse_time;

/// The part of a value to point at: an object's first member says more than its brace.
fn opening(value: &ast::Value<'_>) -> Range {
    match value {
        ast::Value::Object(object) => object
            .properties
            .first()
            .map_or(object.range, |member| member.range),
        other => other.range(),
    }
}

/// A value that may be there, missing or spoiled. `null` reads as absent.
#[derive(Clone, Copy)]
pub struct Node<'d> {
    document: &'d Document<'d>,
    pub value: Option<&'d ast::Value<'d>>,
    place: Range,
    cause: Option<&'d Cause>,
}

impl<'d> Node<'d> {
    pub(super) fn root(document: &'d Document<'d>) -> Self {
        Self {
            document,
            value: Some(&document.tree),
            place: opening(&document.tree),
            cause: document.refusal.as_ref(),
        }
    }

    fn child(self, value: &'d ast::Value<'d>, place: Range) -> Self {
        Self {
            value: Some(value),
            place,
            cause: self.cause.or_else(|| self.spoiled(value, None)),
            ..self
        }
    }

    fn spoiled(self, value: &ast::Value<'_>, key: Option<&str>) -> Option<&'d Cause> {
        let spoiled = &self.document.spoiled;
        // Nearly every document is sound, and need not pay for a copy of the key.
        if spoiled.is_empty() {
            return None;
        }
        spoiled.get(&Spot {
            offset: value.start(),
            missing_key: key.map(str::to_owned),
        })
    }

    /// Of a repeated key, the last one counts.
    pub fn member(self, key: &str) -> Option<&'d ObjectProp<'d>> {
        self.value?
            .as_object()?
            .properties
            .iter()
            .rfind(|member| member.name.as_str() == key)
    }

    pub fn get(self, key: &str) -> Self {
        let Some(member) = self.member(key) else {
            return Self {
                value: None,
                cause: self.cause.or_else(|| self.spoiled(self.value?, Some(key))),
                ..self
            };
        };
        let place = match member.value {
            ast::Value::Object(_) | ast::Value::Array(_) => member.name.range(),
            _ => member.value.range(),
        };
        self.child(&member.value, place)
    }

    pub fn element(self, index: usize) -> Option<Self> {
        let element = self.value?.as_array()?.elements.get(index)?;
        Some(self.child(element, opening(element)))
    }

    pub fn elements(self) -> impl Iterator<Item = Self> {
        (0..).map_while(move |index| self.element(index))
    }

    /// The values of an object's members.
    pub fn values(self) -> impl Iterator<Item = Self> {
        let members = match self.value {
            Some(ast::Value::Object(object)) => object.properties.as_slice(),
            _ => &[],
        };
        members
            .iter()
            .map(move |member| self.child(&member.value, member.value.range()))
    }

    pub fn span(self) -> Option<Span> {
        Some(self.document.span(self.place))
    }

    fn fact<T>(self, convert: impl FnOnce(&'d ast::Value<'d>) -> Option<T>) -> Fact<T> {
        let fact = match self.cause {
            Some(cause) => Fact::unknown(cause),
            None => self.value.and_then(convert).into(),
        };
        fact.at(self.span())
    }

    pub fn text(self) -> Fact<String> {
        self.fact(|value| Some(value.as_string_lit()?.value.to_string()))
    }

    pub fn bool(self) -> Fact<bool> {
        self.fact(|value| Some(value.as_boolean_lit()?.value))
    }

    pub fn float(self) -> Fact<f64> {
        self.fact(|value| value.as_number_lit()?.value.parse().ok())
    }

    /// `2.0` is an integer to JSON Schema, and one that is too large saturates.
    pub fn int(self) -> Fact<i64> {
        self.fact(|value| {
            let written = value.as_number_lit()?.value;
            match written.parse() {
                Ok(integer) => Some(integer),
                Err(_) => written.parse::<f64>().ok().map(|float| float as i64),
            }
        })
    }

    pub fn time(self) -> Fact<Timestamp> {
        self.fact(|value| parse_time(&value.as_string_lit()?.value))
    }

    pub fn record<T>(self, build: impl FnOnce(Self) -> T) -> Fact<T> {
        self.fact(|value| value.as_object().map(|_| build(self)))
    }

    pub fn list<T>(self, build: impl FnMut(Self) -> T) -> Fact<Vec<T>> {
        let items = self.elements().map(build);
        self.fact(|value| value.as_array().map(|_| items.collect()))
    }
}
