//! How rules see facts: typed for the loader, and borrowed without copying for the evaluator.

use std::cell::{Cell, OnceCell};
use std::fmt;
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};

use super::{Fact, Lazy, Problem, Status, VersionNumber};
use crate::source::{Source, Span};

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Absent,
    Unknown(&'a Problem),
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(&'a str),
    Time(Timestamp),
    Duration(SignedDuration),
    Version(VersionNumber),
    List(&'a dyn List),
    /// A list that an expression built.
    Items(&'a [View<'a>]),
    Record(&'a dyn Record),
}

/// A value, and the nearest known place where it was read.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub value: Value<'a>,
    pub span: Option<&'a Span>,
}

impl<'a> From<Value<'a>> for View<'a> {
    fn from(value: Value<'a>) -> Self {
        Self { value, span: None }
    }
}

impl Value<'_> {
    pub fn count(count: usize) -> Self {
        Self::Int(i64::try_from(count).unwrap_or(i64::MAX))
    }
}

impl<'a> View<'a> {
    pub const ABSENT: Self = Self {
        value: Value::Absent,
        span: None,
    };

    /// It is neither absent nor unknown.
    #[inline]
    pub fn is_known(self) -> bool {
        !matches!(self.value, Value::Absent | Value::Unknown(_))
    }

    #[inline]
    pub fn text(self) -> Option<&'a str> {
        match self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Falls back on the place of whatever holds this value.
    #[inline]
    pub fn within(self, outer: Option<&'a Span>) -> Self {
        Self {
            span: self.span.or(outer),
            ..self
        }
    }

    #[inline]
    pub fn len(self) -> usize {
        match self.value {
            Value::List(list) => list.count(),
            Value::Items(items) => items.len(),
            _ => 0,
        }
    }

    /// An item of a list; absent past its end.
    #[inline]
    pub fn item(self, index: usize) -> Self {
        let item = match self.value {
            Value::List(list) => list.item(index),
            Value::Items(items) => items.get(index).copied(),
            _ => None,
        };
        item.unwrap_or(View::ABSENT).within(self.span)
    }

    #[inline]
    pub fn items(self) -> impl Iterator<Item = Self> {
        (0..self.len()).map(move |index| self.item(index))
    }

    #[inline]
    pub fn is_list(self) -> bool {
        matches!(self.value, Value::List(_) | Value::Items(_))
    }
}

pub trait List {
    fn count(&self) -> usize;
    fn item(&self, index: usize) -> Option<View<'_>>;
}

pub trait Record: std::any::Any {
    fn shape(&self) -> &'static Shape;
    fn field(&self, index: usize) -> View<'_>;
}

pub struct Shape {
    pub name: &'static str,
    pub doc: &'static str,
    pub fields: &'static [Field],
}

impl Shape {
    /// A field, with its position.
    pub fn find(&self, name: &str) -> Option<(usize, &'static Field)> {
        self.fields
            .iter()
            .enumerate()
            .find(|(_, field)| field.name == name)
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

pub struct Field {
    pub name: &'static str,
    pub doc: &'static str,
    pub ty: fn() -> Type,
    pub values: Values,
}

/// The texts that a field, or each item of it, can hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Values {
    Any,
    OneOf(&'static [&'static str]),
    /// The name of any dialect in the catalog.
    Dialects,
    /// The name of any of their generations.
    Generations,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    /// The type of `null`, and of the items of `[]`: it fits any other.
    Null,
    Bool,
    Int,
    Float,
    Text,
    Time,
    Duration,
    Version,
    List(Box<Type>),
    Record(&'static Shape),
    /// A value of one type or of another, of which only the place can be used.
    Mixed(Box<Type>, Box<Type>),
}

impl Type {
    pub fn list_of(item: Self) -> Self {
        Self::List(Box::new(item))
    }

    /// Its values can be put in order.
    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::List(_) | Self::Record(_) | Self::Mixed(..))
    }

    /// The type of a list's items, however deeply it is nested. Any other type is its own.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::List(item) => item.innermost(),
            other => other,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Null => "null",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "double",
            Self::Text => "string",
            Self::Time => "timestamp",
            Self::Duration => "duration",
            Self::Version => "version",
            Self::List(item) => return write!(out, "list of {item}"),
            Self::Record(shape) => shape.name,
            Self::Mixed(one, other) => return write!(out, "mix of {one} and {other}"),
        })
    }
}

/// A Rust value that rules can read.
pub trait ToView {
    fn ty() -> Type;
    fn to_view(&self) -> View<'_>;
}

macro_rules! scalar_views {
    ($($rust:ty => $variant:ident, |$this:ident| $value:expr;)*) => {$(
        impl ToView for $rust {
            fn ty() -> Type {
                Type::$variant
            }
            fn to_view(&self) -> View<'_> {
                let $this = self;
                Value::$variant($value).into()
            }
        }
    )*};
}

scalar_views! {
    bool => Bool, |value| *value;
    i64 => Int, |value| *value;
    usize => Int, |value| i64::try_from(*value).unwrap_or(i64::MAX);
    f64 => Float, |value| *value;
    String => Text, |value| value;
    Rc<str> => Text, |value| value;
    &'static str => Text, |value| value;
    Source => Text, |value| value.text();
    Timestamp => Time, |value| *value;
    SignedDuration => Duration, |value| *value;
    VersionNumber => Version, |value| *value;
}

impl<T: ToView> ToView for Fact<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn to_view(&self) -> View<'_> {
        let view = match &self.status {
            Status::Known(value) => value.to_view(),
            Status::Absent => View::ABSENT,
            Status::Unknown(cause) => Value::Unknown(cause).into(),
        };
        view.within(self.span.as_ref())
    }
}

/// To a rule, each of these is what it holds.
macro_rules! holder_views {
    ($($holder:ty, |$this:ident| $held:expr;)*) => {$(
        impl<T: ToView> ToView for $holder {
            fn ty() -> Type {
                T::ty()
            }
            fn to_view(&self) -> View<'_> {
                let $this = self;
                $held.map_or(View::ABSENT, T::to_view)
            }
        }
    )*};
}

holder_views! {
    Option<T>, |option| option.as_ref();
    Rc<T>, |shared| Some(&**shared);
    // For a fact that is only learnt after its record has been shared.
    OnceCell<T>, |cell| cell.get();
    Lazy<T>, |lazy| Some(&**lazy);
}

/// For a fact that later evidence may overrule.
impl ToView for Cell<&'static str> {
    fn ty() -> Type {
        Type::Text
    }

    fn to_view(&self) -> View<'_> {
        Value::Text(self.get()).into()
    }
}

impl<T: ToView> ToView for Vec<T> {
    fn ty() -> Type {
        Type::list_of(T::ty())
    }

    fn to_view(&self) -> View<'_> {
        Value::List(self).into()
    }
}

impl<T: ToView> List for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn item(&self, index: usize) -> Option<View<'_>> {
        self.get(index).map(ToView::to_view)
    }
}

pub(crate) use super::records::records;
