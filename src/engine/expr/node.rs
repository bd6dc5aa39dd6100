//! A checked expression, with every name resolved.

use std::sync::{Arc, OnceLock};

use regex::Regex;

use super::functions::Function;
use crate::facts::view::{Shape, Value};
use crate::syntax::phrases::PhraseList;

pub enum Node {
    Constant(Constant),
    /// The facts of the plan.
    Facts,
    /// A field of one of the parts that the facts can have.
    PartField(Box<Node>, &'static Shape, usize),
    /// A loop variable, by its depth.
    Variable(usize),
    Field(Box<Node>, usize),
    Has(Box<Node>),
    Not(Box<Node>),
    And(Box<[Node; 2]>),
    Or(Box<[Node; 2]>),
    Choose(Box<[Node; 3]>),
    Binary(Operator, Box<[Node; 2]>),
    List(Vec<Node>),
    Loop(Box<Loop>),
    Call(&'static Function, Vec<Node>),
    Matches(Box<Node>, Box<Pattern>),
    Phrase(PhraseTest, Box<Node>, Arc<PhraseList>),
    /// A part that no enclosing loop variable affects, so it is evaluated once for a rule and a plan.
    Memo(usize, Box<Node>),
}

pub enum Constant {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Time(jiff::Timestamp),
    Duration(jiff::SignedDuration),
}

impl Constant {
    pub fn value(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Absent,
            Self::Bool(it) => Value::Bool(*it),
            Self::Int(it) => Value::Int(*it),
            Self::Float(it) => Value::Float(*it),
            Self::Text(it) => Value::Text(it),
            Self::Time(it) => Value::Time(*it),
            Self::Duration(it) => Value::Duration(*it),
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
    LastMention,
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
