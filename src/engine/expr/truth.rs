//! True, false or unknown. An unknown carries the problem that caused it.

use crate::facts::Problem;
use crate::facts::view::Value;

#[derive(Clone, Copy)]
pub enum Truth<'a> {
    True,
    False,
    Unknown(&'a Problem),
}

impl From<bool> for Truth<'_> {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

impl<'a> Truth<'a> {
    /// An absent condition is false: a task with no checkbox is not ticked.
    #[inline]
    pub fn of(value: Value<'a>) -> Self {
        match value {
            Value::Bool(true) => Self::True,
            Value::Unknown(cause) => Self::Unknown(cause),
            _ => Self::False,
        }
    }

    #[inline]
    pub fn value(self) -> Value<'a> {
        match self {
            Self::True => Value::Bool(true),
            Self::False => Value::Bool(false),
            Self::Unknown(cause) => Value::Unknown(cause),
        }
    }

    #[inline]
    pub fn is_true(self) -> bool {
        matches!(self, Self::True)
    }

    #[inline]
    pub fn is_false(self) -> bool {
        matches!(self, Self::False)
    }

    #[inline]
    pub fn negated(self) -> Self {
        match self {
            Self::True => Self::False,
            Self::False => Self::True,
            unknown => unknown,
        }
    }

    /// False and unknown is false, whichever comes first.
    #[inline]
    pub fn and(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::True => other(),
            Self::False => Self::False,
            unknown => {
                if other().is_false() {
                    Self::False
                } else {
                    unknown
                }
            }
        }
    }

    #[inline]
    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        self.negated().and(|| other().negated()).negated()
    }

    #[inline]
    pub fn all(truths: impl Iterator<Item = Self>) -> Self {
        let mut result = Self::True;
        for truth in truths {
            result = result.and(|| truth);
            if result.is_false() {
                break;
            }
        }
        result
    }

    #[inline]
    pub fn any(truths: impl Iterator<Item = Self>) -> Self {
        Self::all(truths.map(Self::negated)).negated()
    }
}
