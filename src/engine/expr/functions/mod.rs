//! The functions that expressions can call. An unknown argument never reaches one.

mod files;
mod lists;
mod runs;
mod texts;

use super::Workspace;
use crate::facts::view::{Type, Value, View};
use crate::syntax::runs::RunReader;
use crate::syntax::scan::before;
use crate::syntax::vocabulary::Vocabulary;

pub struct Function {
    pub usage: &'static str,
    pub doc: &'static str,
    /// The result's type, if the arguments fit.
    pub(super) result: fn(&[Type]) -> Option<Type>,
    pub(super) call: for<'a> fn(Arguments<'a>) -> View<'a>,
}

/// An argument that was not given is absent.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub workspace: &'a Workspace<'a>,
    pub runs: &'a RunReader,
    pub vocabulary: &'a Vocabulary,
    pub first: View<'a>,
    pub second: View<'a>,
}

impl<'a> Arguments<'a> {
    fn text(self) -> Option<&'a str> {
        self.first.text()
    }

    fn texts(self) -> Option<(&'a str, &'a str)> {
        self.first.text().zip(self.second.text())
    }

    /// A test of two texts, which is false if either is absent.
    fn test(self, holds: fn(&str, &str) -> bool) -> View<'a> {
        let texts = self.texts();
        Value::Bool(texts.is_some_and(|(first, second)| holds(first, second))).into()
    }
}

/// `section` for the usage `text.section(heading)`.
pub fn name_in(usage: &str) -> &str {
    let call = before(usage, &['(']);
    call.rsplit('.').next().unwrap_or(call)
}

pub fn all() -> impl Iterator<Item = &'static Function> {
    [
        lists::FUNCTIONS,
        texts::FUNCTIONS,
        files::FUNCTIONS,
        runs::FUNCTIONS,
    ]
    .into_iter()
    .flatten()
}

/// The result of a function that takes `count` texts.
fn of_texts(types: &[Type], count: usize, result: Type) -> Option<Type> {
    let fits = types.len() == count && types.iter().all(|ty| *ty == Type::Text);
    fits.then_some(result)
}

/// A function whose last argument is a literal that is resolved when the rule loads.
pub struct LiteralFunction {
    pub usage: &'static str,
    pub doc: &'static str,
}

pub const LITERAL_FUNCTIONS: [LiteralFunction; 8] = [
    LiteralFunction {
        usage: "text.matches('pattern')",
        doc: "A regular expression matches somewhere in the text.",
    },
    LiteralFunction {
        usage: "text.capture('pattern')",
        doc: "The first group of its first match, or the match if it has no group.",
    },
    LiteralFunction {
        usage: "text.mentions('list')",
        doc: "The text has a phrase of the list.",
    },
    LiteralFunction {
        usage: "text.opens('list')",
        doc: "Its first words are a phrase of the list.",
    },
    LiteralFunction {
        usage: "text.says('list')",
        doc: "It is a phrase of the list and nothing more.",
    },
    LiteralFunction {
        usage: "text.quote('list')",
        doc: "The first phrase of the list that it has, in lower case.",
    },
    LiteralFunction {
        usage: "duration('90m')",
        doc: "A length of time.",
    },
    LiteralFunction {
        usage: "timestamp('2026-01-31T09:00:00Z')",
        doc: "A point in time.",
    },
];
