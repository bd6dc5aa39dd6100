//! Three-valued evaluation. An unknown result carries the problem that caused it.

use std::cmp::Ordering;

use bumpalo::Bump;

use super::node::{Loop, LoopKind, Node, Operator, PhraseTest};
use crate::facts::view::{Value, View};
use crate::facts::{Facts, Problem};
use crate::syntax::phrases::{PhraseList, fold};

#[derive(Clone, Copy)]
pub enum Truth<'a> {
    True,
    False,
    Unknown(&'a Problem),
}

impl<'a> Truth<'a> {
    /// An absent condition is false: a task with no checkbox is not ticked.
    fn of(value: Value<'a>) -> Self {
        match value {
            Value::Bool(true) => Self::True,
            Value::Unknown(cause) => Self::Unknown(cause),
            _ => Self::False,
        }
    }

    fn value(self) -> Value<'a> {
        match self {
            Self::True => Value::Bool(true),
            Self::False => Value::Bool(false),
            Self::Unknown(cause) => Value::Unknown(cause),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::True => Self::False,
            Self::False => Self::True,
            unknown => unknown,
        }
    }

    pub fn and(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::True => other(),
            Self::False => Self::False,
            unknown => match other() {
                Self::False => Self::False,
                _ => unknown,
            },
        }
    }

    fn or(self, other: impl FnOnce() -> Self) -> Self {
        self.negated().and(|| other().negated()).negated()
    }

    fn all(truths: impl Iterator<Item = Self>) -> Self {
        let mut result = Self::True;
        for truth in truths {
            result = result.and(|| truth);
            if matches!(result, Self::False) {
                break;
            }
        }
        result
    }

    fn any(truths: impl Iterator<Item = Self>) -> Self {
        Self::all(truths.map(Self::negated)).negated()
    }
}

pub struct Evaluator<'a> {
    facts: &'a Facts,
    arena: &'a Bump,
    /// The cause of an expression that has no value, such as a division by zero.
    undefined: &'a Problem,
    pub variables: Vec<View<'a>>,
    memos: Vec<Option<View<'a>>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(facts: &'a Facts, arena: &'a Bump, undefined: &'a Problem) -> Self {
        Self {
            facts,
            arena,
            undefined,
            variables: Vec::new(),
            memos: Vec::new(),
        }
    }

    /// Forgets the last rule's memos.
    pub fn start_rule(&mut self, memos: usize) {
        self.memos.clear();
        self.memos.resize(memos, None);
    }

    pub fn truth(&mut self, node: &'a Node) -> Truth<'a> {
        match node {
            Node::Not(it) => self.truth(it).negated(),
            Node::And(both) => self.truth(&both[0]).and(|| self.truth(&both[1])),
            Node::Or(either) => self.truth(&either[0]).or(|| self.truth(&either[1])),
            _ => Truth::of(self.view(node).value),
        }
    }

    pub fn view(&mut self, node: &'a Node) -> View<'a> {
        match node {
            Node::Constant(constant) => constant.value().into(),
            Node::Facts => Value::Record(self.facts).into(),
            Node::PartField(operand, part, index) => {
                let outer = self.view(operand);
                match outer.value {
                    Value::Record(record)
                        if let Some(facts) =
                            (record as &dyn std::any::Any).downcast_ref::<Facts>() =>
                    {
                        facts.part_field(part, *index)
                    }
                    _ => outer,
                }
            }
            Node::Variable(depth) => self
                .variables
                .get(*depth)
                .copied()
                .unwrap_or(Value::Absent.into()),
            Node::Field(operand, index) => {
                let outer = self.view(operand);
                match outer.value {
                    Value::Record(record) => record.field(*index).within(outer.span),
                    _ => outer,
                }
            }
            Node::Has(field) => match self.view(field).value {
                unknown @ Value::Unknown(_) => unknown.into(),
                value => Value::Bool(!matches!(value, Value::Absent)).into(),
            },
            Node::Not(_) | Node::And(_) | Node::Or(_) => self.truth(node).value().into(),
            Node::Choose(parts) => match self.truth(&parts[0]) {
                Truth::True => self.view(&parts[1]),
                Truth::False => self.view(&parts[2]),
                unknown => unknown.value().into(),
            },
            Node::Binary(Operator::In, operands) if let Node::List(options) = &operands[1] => {
                let item = self.view(&operands[0]).value;
                Truth::any(
                    options
                        .iter()
                        .map(|option| equal(item, self.view(option).value)),
                )
                .value()
                .into()
            }
            Node::Binary(operator, operands) => {
                let (left, right) = (self.view(&operands[0]), self.view(&operands[1]));
                self.binary(*operator, left, right)
            }
            Node::List(items) => Value::Items(self.views(items)).into(),
            Node::Loop(it) => self.repeat(it).into(),
            Node::Call(function, arguments) => {
                let mut given = [View::from(Value::Absent); 2];
                for (slot, argument) in given.iter_mut().zip(arguments) {
                    *slot = self.view(argument);
                    if let Value::Unknown(_) = slot.value {
                        return *slot;
                    }
                }
                (function.call)(self.arena, given[0], given[1]).within(given[0].span)
            }
            Node::Matches(text, pattern) => match (self.view(text).value, pattern.regex()) {
                (Value::Text(text), Ok(regex)) => Value::Bool(regex.is_match(text)).into(),
                (Value::Text(_), Err(_)) => Value::Unknown(self.undefined).into(),
                (other, _) => Truth::of(other).value().into(),
            },
            Node::Phrase(test, text, list) => {
                let text = self.view(text);
                View {
                    value: self.phrase(*test, text.value, list),
                    span: text.span,
                }
            }
            Node::Memo(slot, inner) => {
                let view = self
                    .memos
                    .get(*slot)
                    .copied()
                    .flatten()
                    .unwrap_or_else(|| self.view(inner));
                if let Some(memo) = self.memos.get_mut(*slot) {
                    *memo = Some(view);
                }
                view
            }
        }
    }

    fn views(&mut self, nodes: &'a [Node]) -> &'a [View<'a>] {
        self.arena
            .alloc_slice_fill_iter(nodes.iter().map(|node| self.view(node)))
    }

    fn with<T>(&mut self, item: View<'a>, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        self.variables.push(item);
        let result = evaluate(self);
        self.variables.pop();
        result
    }

    fn passes(&mut self, it: &'a Loop, item: View<'a>) -> Truth<'a> {
        it.condition.as_ref().map_or(Truth::True, |condition| {
            self.with(item, |this| this.truth(condition))
        })
    }

    fn repeat(&mut self, it: &'a Loop) -> Value<'a> {
        let range = self.view(&it.range);
        if let Value::Unknown(_) = range.value {
            return range.value;
        }
        match it.kind {
            LoopKind::All => {
                return Truth::all(range.items().map(|item| self.passes(it, item))).value();
            }
            LoopKind::Exists => {
                return Truth::any(range.items().map(|item| self.passes(it, item))).value();
            }
            LoopKind::ExistsOne | LoopKind::Collect => {}
        }
        let mut kept = Vec::new();
        for item in range.items() {
            match (self.passes(it, item), &it.result) {
                (Truth::True, Some(result)) => {
                    kept.push(self.with(item, |this| this.view(result)).within(item.span))
                }
                (Truth::True, None) => kept.push(item),
                (Truth::False, _) => {}
                (unknown, _) => return unknown.value(),
            }
        }
        match it.kind {
            LoopKind::ExistsOne => Value::Bool(kept.len() == 1),
            _ => Value::Items(self.arena.alloc_slice_copy(&kept)),
        }
    }

    fn phrase(&self, test: PhraseTest, text: Value<'a>, list: &PhraseList) -> Value<'a> {
        let text = match text {
            Value::Text(text) => fold(text),
            Value::Unknown(_) => return text,
            _ => "".into(),
        };
        match test {
            PhraseTest::Mentions => Value::Bool(list.find(&text).next().is_some()),
            PhraseTest::Opens => Value::Bool(list.opens(&text)),
            PhraseTest::Says => Value::Bool(list.says(&text)),
            PhraseTest::Quote => list.find(&text).next().map_or(Value::Absent, |found| {
                Value::Text(self.arena.alloc_str(&text[found]))
            }),
            PhraseTest::LastMention => Value::Int(
                list.find(&text)
                    .map(|found| found.end)
                    .max()
                    .and_then(|end| end.try_into().ok())
                    .unwrap_or(0),
            ),
        }
    }

    fn binary(&self, operator: Operator, left: View<'a>, right: View<'a>) -> View<'a> {
        let ordered = |wanted: fn(Ordering) -> bool| {
            Value::Bool(compare(left.value, right.value).is_some_and(wanted))
        };
        let value = match (operator, left.value, right.value) {
            (_, unknown @ Value::Unknown(_), _) | (_, _, unknown @ Value::Unknown(_)) => unknown,
            (Operator::Equal, left, right) => equal(left, right).value(),
            (Operator::NotEqual, left, right) => equal(left, right).negated().value(),
            (Operator::Less, ..) => ordered(Ordering::is_lt),
            (Operator::LessOrEqual, ..) => ordered(Ordering::is_le),
            (Operator::Greater, ..) => ordered(Ordering::is_gt),
            (Operator::GreaterOrEqual, ..) => ordered(Ordering::is_ge),
            (Operator::In, item, _) => {
                Truth::any(right.items().map(|other| equal(item, other.value))).value()
            }
            (Operator::Index, _, Value::Int(index)) => {
                return left.item(usize::try_from(index).unwrap_or(usize::MAX));
            }
            _ if left.is_list() || right.is_list() => Value::Items(
                self.arena
                    .alloc_slice_copy(&left.items().chain(right.items()).collect::<Vec<_>>()),
            ),
            (_, Value::Absent, _) | (_, _, Value::Absent) => Value::Absent,
            (_, Value::Text(left), Value::Text(right)) => {
                Value::Text(self.arena.alloc_str(&[left, right].concat()))
            }
            (_, left, right) => {
                arithmetic(operator, left, right).unwrap_or(Value::Unknown(self.undefined))
            }
        };
        View {
            value,
            span: left.span,
        }
    }
}

fn arithmetic<'a>(operator: Operator, left: Value<'a>, right: Value<'a>) -> Option<Value<'a>> {
    use Operator::{Add, Divide, Multiply, Remainder, Subtract};
    Some(match (operator, left, right) {
        (Add, Value::Int(a), Value::Int(b)) => Value::Int(a.checked_add(b)?),
        (Subtract, Value::Int(a), Value::Int(b)) => Value::Int(a.checked_sub(b)?),
        (Multiply, Value::Int(a), Value::Int(b)) => Value::Int(a.checked_mul(b)?),
        (Divide, Value::Int(a), Value::Int(b)) => Value::Int(a.checked_div(b)?),
        (Remainder, Value::Int(a), Value::Int(b)) => Value::Int(a.checked_rem(b)?),
        (Add, Value::Time(a), Value::Duration(b)) => Value::Time(a.saturating_add(b).ok()?),
        (Subtract, Value::Time(a), Value::Duration(b)) => Value::Time(a.saturating_sub(b).ok()?),
        (Subtract, Value::Time(a), Value::Time(b)) => Value::Duration(a.duration_since(b)),
        (Add, Value::Duration(a), Value::Duration(b)) => Value::Duration(a.checked_add(b)?),
        (Subtract, Value::Duration(a), Value::Duration(b)) => Value::Duration(a.checked_sub(b)?),
        (Add, a, b) => Value::Float(float(a)? + float(b)?),
        (Subtract, a, b) => Value::Float(float(a)? - float(b)?),
        (Multiply, a, b) => Value::Float(float(a)? * float(b)?),
        (Divide, a, b) => Value::Float(float(a)? / float(b)?),
        _ => return None,
    })
}

fn float(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Int(it) => Some(it as f64),
        Value::Float(it) => Some(it),
        Value::Version(it) => Some(it.as_float()),
        _ => None,
    }
}

pub(super) fn compare(left: Value<'_>, right: Value<'_>) -> Option<Ordering> {
    match (left, right) {
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(&b)),
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(&b)),
        (Value::Text(a), Value::Text(b)) => Some(a.cmp(b)),
        (Value::Time(a), Value::Time(b)) => Some(a.cmp(&b)),
        (Value::Duration(a), Value::Duration(b)) => Some(a.cmp(&b)),
        _ => float(left)?.partial_cmp(&float(right)?),
    }
}

fn equal<'a>(left: Value<'a>, right: Value<'a>) -> Truth<'a> {
    let same = match (left, right) {
        (Value::Unknown(cause), _) | (_, Value::Unknown(cause)) => return Truth::Unknown(cause),
        (Value::Text(a), Value::Text(b)) => a == b,
        (Value::Absent, Value::Absent) => true,
        (Value::Record(a), Value::Record(b)) => std::ptr::addr_eq(a, b),
        (Value::List(_) | Value::Items(_), Value::List(_) | Value::Items(_)) => {
            let (left, right) = (View::from(left), View::from(right));
            let pairs = left
                .items()
                .zip(right.items())
                .map(|(a, b)| equal(a.value, b.value));
            return if left.len() == right.len() {
                Truth::all(pairs)
            } else {
                Truth::False
            };
        }
        _ => compare(left, right) == Some(Ordering::Equal),
    };
    Truth::of(Value::Bool(same))
}
