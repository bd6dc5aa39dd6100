//! A checked expression, with every name resolved.

use std::sync::{Arc, OnceLock};

use jiff::{SignedDuration, Timestamp};
use regex::Regex;

use super::functions::Function;
use crate::facts::VersionNumber;
use crate::facts::view::{Shape, Value};
use crate::syntax::phrases::PhraseList;
use crate::syntax::runs::RunReader;
use crate::syntax::vocabulary::Vocabulary;

/// What functions read texts with.
pub struct Readers {
    pub runs: Arc<RunReader>,
    pub vocabulary: Arc<Vocabulary>,
}

pub enum Node {
    Constant(Constant),
    /// The facts of the plan.
    Facts,
    /// A variable of a loop or a term, by its depth.
    Variable(usize),
    Field {
        record: Box<Node>,
        index: usize,
    },
    /// A field of one of the parts that the facts can have.
    PartField {
        facts: Box<Node>,
        part: &'static Shape,
        index: usize,
    },
    Has(Box<Node>),
    Not(Box<Node>),
    And(Box<Node>, Box<Node>),
    Or(Box<Node>, Box<Node>),
    Choose {
        condition: Box<Node>,
        then: Box<Node>,
        otherwise: Box<Node>,
    },
    Binary(Operator, Box<Node>, Box<Node>),
    List(Vec<Node>),
    Loop(Box<Loop>),
    /// A term, with its arguments as the next variables.
    Term(Arc<TermBody>, Vec<Node>),
    Call(&'static Function, Vec<Node>, Readers),
    Matches(Box<Node>, Box<Pattern>),
    Capture(Box<Node>, Box<Pattern>),
    Phrase(PhraseTest, Box<Node>, Arc<PhraseList>),
    /// A part that the innermost variables do not affect, so it is not evaluated again for each of their items.
    Memo {
        /// The innermost variable that does affect it.
        depends_on: Option<usize>,
        inner: Box<Node>,
    },
}

/// A term as it is compiled once, for all the places that give it variables of the same types.
pub struct TermBody {
    pub node: Node,
    /// It sees its arguments alone, and not the variables of the place where it is used.
    pub is_closed: bool,
    /// The depths of the variables that it uses, of those that it is given.
    pub uses: Vec<usize>,
}

pub enum Constant {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Time(Timestamp),
    Duration(SignedDuration),
    Version(VersionNumber),
}

impl Constant {
    pub fn value(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Absent,
            Self::Bool(holds) => Value::Bool(*holds),
            Self::Int(number) => Value::Int(*number),
            Self::Float(number) => Value::Float(*number),
            Self::Text(text) => Value::Text(text),
            Self::Time(time) => Value::Time(*time),
            Self::Duration(duration) => Value::Duration(*duration),
            Self::Version(version) => Value::Version(*version),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    /// An index out of range has no value.
    Index,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

pub struct Loop {
    pub kind: LoopKind,
    pub range: Node,
    pub condition: Option<Node>,
    /// What `map` makes of each item.
    pub result: Option<Node>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoopKind {
    All,
    Exists,
    ExistsOne,
    /// `map` and `filter`.
    Collect,
}

#[derive(Clone, Copy)]
pub enum PhraseTest {
    Mentions,
    Opens,
    Says,
    Quote,
}

/// A regular expression that is compiled when it is first needed.
pub struct Pattern {
    source: String,
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

impl Pattern {
    pub fn new(source: &str) -> Self {
        Self {
            source: source.to_owned(),
            compiled: OnceLock::new(),
        }
    }

    pub fn regex(&self) -> Result<&Regex, &regex::Error> {
        self.compiled
            .get_or_init(|| Regex::new(&self.source))
            .as_ref()
    }
}
