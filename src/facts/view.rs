//! How rules see facts: typed for the loader, and lent without copying for the evaluator.

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};

use super::{Fact, Problem, Status, VersionNumber};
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

impl<'a> View<'a> {
    /// Falls back on the place of whatever holds this value.
    pub fn within(self, outer: Option<&'a Span>) -> Self {
        Self {
            span: self.span.or(outer),
            ..self
        }
    }

    pub fn len(self) -> usize {
        match self.value {
            Value::List(list) => list.count(),
            Value::Items(items) => items.len(),
            _ => 0,
        }
    }

    /// An item of a list; absent past its end.
    pub fn item(self, index: usize) -> Self {
        let item = match self.value {
            Value::List(list) => list.item(index),
            Value::Items(items) => items.get(index).copied(),
            _ => None,
        };
        item.unwrap_or(Value::Absent.into()).within(self.span)
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        (0..self.len()).map(move |index| self.item(index))
    }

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
    pub fn find(&self, name: &str) -> Option<(usize, Type)> {
        self.fields
            .iter()
            .enumerate()
            .find(|(_, field)| field.name == name)
            .map(|(index, field)| (index, (field.ty)()))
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
        })
    }
}

/// A Rust value that rules can read.
pub trait Lend {
    fn ty() -> Type;
    fn lend(&self) -> View<'_>;
}

macro_rules! lend_scalar {
    ($($rust:ty => $variant:ident, |$it:ident| $value:expr;)*) => {$(
        impl Lend for $rust {
            fn ty() -> Type {
                Type::$variant
            }
            fn lend(&self) -> View<'_> {
                let $it = self;
                Value::$variant($value).into()
            }
        }
    )*};
}

lend_scalar! {
    bool => Bool, |it| *it;
    i64 => Int, |it| *it;
    usize => Int, |it| i64::try_from(*it).unwrap_or(i64::MAX);
    f64 => Float, |it| *it;
    String => Text, |it| it;
    Rc<str> => Text, |it| it;
    &'static str => Text, |it| it;
    Source => Text, |it| it.text();
    Timestamp => Time, |it| *it;
    SignedDuration => Duration, |it| *it;
    VersionNumber => Version, |it| *it;
}

impl<T: Lend> Lend for Fact<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn lend(&self) -> View<'_> {
        let view = match &self.status {
            Status::Known(value) => value.lend(),
            Status::Absent => Value::Absent.into(),
            Status::Unknown(cause) => Value::Unknown(cause).into(),
        };
        view.within(self.span.as_ref())
    }
}

impl<T: Lend> Lend for Option<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn lend(&self) -> View<'_> {
        self.as_ref().map_or(Value::Absent.into(), Lend::lend)
    }
}

/// For a fact that is only learnt after its record has been shared.
impl<T: Lend> Lend for OnceCell<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn lend(&self) -> View<'_> {
        self.get().map_or(Value::Absent.into(), Lend::lend)
    }
}

impl<T: Lend> Lend for Rc<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn lend(&self) -> View<'_> {
        T::lend(self)
    }
}

impl<T: Lend> Lend for Vec<T> {
    fn ty() -> Type {
        Type::List(Box::new(T::ty()))
    }

    fn lend(&self) -> View<'_> {
        Value::List(self).into()
    }
}

impl<T: Lend> List for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn item(&self, index: usize) -> Option<View<'_>> {
        self.get(index).map(Lend::lend)
    }
}

/// Declares records of facts. One declaration gives the Rust struct, the shape that rules are
/// checked against, and the fact reference, so the three cannot drift apart.
macro_rules! records {
    (@values) => { $crate::facts::view::Values::Any };
    (@values $values:expr) => { $values };
    ($($(#[doc = $doc:literal])* $name:ident { $($(#[doc = $field_doc:literal])* $(#[values($values:expr)])? $field:ident: $ty:ty,)* })*) => {$(
        $(#[doc = $doc])*
        #[derive(Default)]
        pub struct $name {
            pub span: Option<$crate::source::Span>,
            $($(#[doc = $field_doc])* pub $field: $ty,)*
        }

        const _: () = {
            use $crate::facts::view::{Field, Lend, Record, Shape, Type, Value, View};

            static SHAPE: Shape = Shape {
                name: stringify!($name),
                doc: concat!($($doc),*),
                fields: &[$(Field { name: stringify!($field), doc: concat!($($field_doc),*), ty: <$ty>::ty, values: records!(@values $($values)?) }),*],
            };

            impl $name {
                #[allow(dead_code, reason = "only the parts of `Facts` are named by their shape")]
                pub const SHAPE: &'static Shape = &SHAPE;
            }

            impl Record for $name {
                fn shape(&self) -> &'static Shape {
                    &SHAPE
                }

                fn field(&self, index: usize) -> View<'_> {
                    const FIELDS: &[fn(&$name) -> View<'_>] = &[$(|record| record.$field.lend()),*];
                    FIELDS.get(index).map_or(Value::Absent.into(), |field| field(self))
                }
            }

            impl Lend for $name {
                fn ty() -> Type {
                    Type::Record(&SHAPE)
                }

                fn lend(&self) -> View<'_> {
                    View { value: Value::Record(self), span: self.span.as_ref() }
                }
            }
        };
    )*};
}
pub(crate) use records;
