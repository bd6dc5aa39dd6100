//! A fact is known, absent or unknown, and remembers where it was read.

use std::rc::Rc;

use super::Problem;
use crate::source::Span;

/// Why a fact is unknown. Causes are told apart by identity, so one problem gives one finding.
pub type Cause = Rc<Problem>;

#[derive(Clone)]
pub enum Status<T> {
    Known(T),
    Absent,
    Unknown(Cause),
}

#[derive(Clone)]
pub struct Fact<T> {
    pub status: Status<T>,
    pub span: Option<Span>,
}

impl<T> Default for Fact<T> {
    fn default() -> Self {
        Self {
            status: Status::Absent,
            span: None,
        }
    }
}

impl<T> From<Option<T>> for Fact<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or_else(Self::absent, Self::known)
    }
}

impl<T> Fact<T> {
    pub fn known(value: T) -> Self {
        Self {
            status: Status::Known(value),
            span: None,
        }
    }

    pub fn absent() -> Self {
        Self::default()
    }

    pub fn unknown(cause: &Cause) -> Self {
        Self {
            status: Status::Unknown(cause.clone()),
            span: None,
        }
    }

    /// Known, unless there is a cause for doubt.
    pub fn unless(cause: Option<&Cause>, value: T) -> Self {
        cause.map_or_else(|| Self::known(value), Self::unknown)
    }

    pub fn at(self, span: impl Into<Option<Span>>) -> Self {
        Self {
            span: span.into(),
            ..self
        }
    }

    pub fn get(&self) -> Option<&T> {
        match &self.status {
            Status::Known(value) => Some(value),
            _ => None,
        }
    }

    pub fn get_mut(&mut self) -> Option<&mut T> {
        match &mut self.status {
            Status::Known(value) => Some(value),
            _ => None,
        }
    }

    pub fn cause(&self) -> Option<&Cause> {
        match &self.status {
            Status::Unknown(cause) => Some(cause),
            _ => None,
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.status, Status::Absent)
    }

    /// Derives a fact from this one. An absent or unknown fact stays so, and the span carries over.
    pub fn then<'a, U>(&'a self, derive: impl FnOnce(&'a T) -> Fact<U>) -> Fact<U> {
        let (status, span) = match &self.status {
            Status::Known(value) => {
                let derived = derive(value);
                (derived.status, derived.span)
            }
            Status::Absent => (Status::Absent, None),
            Status::Unknown(cause) => (Status::Unknown(cause.clone()), None),
        };
        Fact {
            status,
            span: span.or_else(|| self.span.clone()),
        }
    }

    pub fn map<'a, U>(&'a self, derive: impl FnOnce(&'a T) -> U) -> Fact<U> {
        self.then(|value| Fact::known(derive(value)))
    }

    pub fn into_map<U>(self, derive: impl FnOnce(T) -> U) -> Fact<U> {
        let status = match self.status {
            Status::Known(value) => Status::Known(derive(value)),
            Status::Absent => Status::Absent,
            Status::Unknown(cause) => Status::Unknown(cause),
        };
        Fact {
            status,
            span: self.span,
        }
    }

    pub fn into_known(self) -> Option<T> {
        if let Status::Known(value) = self.status {
            Some(value)
        } else {
            None
        }
    }

    /// This fact, or the other if this one is absent.
    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_absent() { other() } else { self }
    }
}

impl<T> Fact<Vec<T>> {
    /// The items that are known: none for an absent or unknown list.
    pub fn items(&self) -> &[T] {
        self.get().map_or(&[], Vec::as_slice)
    }
}

/// As in a rule, an absent fact is false, and false with unknown is false.
impl Fact<bool> {
    pub fn holds(&self) -> bool {
        self.get() == Some(&true)
    }

    pub fn not(&self) -> Self {
        Self::unless(self.cause(), !self.holds())
    }

    pub fn and(&self, other: &Self) -> Self {
        if self.not().holds() || other.not().holds() {
            return Self::known(false);
        }
        Self::unless(self.cause().or(other.cause()), true)
    }
}

impl Fact<String> {
    pub fn text(&self) -> Option<&str> {
        self.get().map(String::as_str)
    }

    pub fn is(&self, value: &str) -> bool {
        self.text() == Some(value)
    }
}
