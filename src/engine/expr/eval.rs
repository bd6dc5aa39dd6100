//! Evaluates a checked expression over the facts of one plan.

use std::any::Any;
use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::functions::{Arguments, Function};
use super::node::{Loop, LoopKind, Node, Operator, Pattern, PhraseTest, Readers, TermBody};
use super::operators::{arithmetic, compare, equal};
use super::{Truth, Workspace};
use crate::facts::Facts;
use crate::facts::view::{Shape, Value, View};
use crate::syntax::phrases::{PhraseList, fold};

pub struct Evaluator<'a> {
    facts: &'a Facts,
    workspace: &'a Workspace<'a>,
    /// The items that the enclosing loops are at, the outermost first.
    variables: Vec<Binding<'a>>,
    bindings_made: usize,
    /// Where the variables of the term that is being evaluated start.
    frame: usize,
    /// Each with the serial number of the binding that it was made under.
    memos: FxHashMap<*const Node, Binding<'a>>,
    /// What each term came to, by the term and the records that it was given.
    term_values: FxHashMap<TermKey, View<'a>>,
    /// Those of the terms that are about to be applied.
    arguments: Vec<View<'a>>,
}

/// A term, with the address and the place of each record that it uses.
type TermKey = (*const TermBody, [(usize, usize); RECORDS_IN_A_KEY]);
const RECORDS_IN_A_KEY: usize = 3;

#[derive(Clone, Copy)]
struct Binding<'a> {
    view: View<'a>,
    serial: usize,
}

/// Searching a text costs one step for this many of its bytes.
const BYTES_PER_STEP: usize = 256;
/// A value for each term and each event of a long journal would take more memory than the journal.
const TERM_VALUES_KEPT: usize = 20_000;

impl<'a> Evaluator<'a> {
    pub fn new(facts: &'a Facts, workspace: &'a Workspace<'a>) -> Self {
        Self {
            facts,
            workspace,
            variables: Vec::new(),
            bindings_made: 0,
            frame: 0,
            memos: FxHashMap::default(),
            term_values: FxHashMap::default(),
            arguments: Vec::new(),
        }
    }

    /// Each rule has a budget of its own.
    pub fn start_rule(&mut self) {
        // What the last rule could not afford to work out, this one may.
        if self.workspace.budget.spend(0).is_err() {
            self.memos.clear();
            self.term_values.clear();
        }
        let base_bytes = self.facts.base.as_ref().map_or(0, |base| base.bytes_read);
        self.workspace
            .budget
            .renew(self.facts.bytes_read + base_bytes);
    }

    pub fn bind(&mut self, view: View<'a>) {
        self.bindings_made += 1;
        let serial = self.bindings_made;
        self.variables.push(Binding { view, serial });
    }

    pub fn unbind(&mut self) {
        self.variables.pop();
    }

    /// The items that the enclosing loops are at, the innermost first.
    pub fn subjects(&self) -> impl Iterator<Item = View<'a>> {
        self.variables.iter().rev().map(|binding| binding.view)
    }

    pub fn truth(&mut self, node: &'a Node) -> Truth<'a> {
        match node {
            Node::Not(operand) => self.truth(operand).negated(),
            Node::And(left, right) => self.truth(left).and(|| self.truth(right)),
            Node::Or(left, right) => self.truth(left).or(|| self.truth(right)),
            _ => Truth::of(self.view(node).value),
        }
    }

    pub fn view(&mut self, node: &'a Node) -> View<'a> {
        match node {
            Node::Constant(constant) => constant.value().into(),
            Node::Facts => Value::Record(self.facts).into(),
            Node::Variable(depth) => self
                .variables
                .get(self.frame + depth)
                .map_or(View::ABSENT, |binding| binding.view),
            Node::Field { record, index } => field(self.view(record), *index),
            Node::PartField { facts, part, index } => part_field(self.view(facts), part, *index),
            Node::Has(field) => has(self.view(field).value).into(),
            Node::Not(_) | Node::And(..) | Node::Or(..) => self.truth(node).value().into(),
            Node::Choose {
                condition,
                then,
                otherwise,
            } => match self.truth(condition) {
                Truth::True => self.view(then),
                Truth::False => self.view(otherwise),
                unknown => unknown.value().into(),
            },
            Node::Binary(Operator::In, item, list) if let Node::List(options) = &**list => {
                self.is_one_of(item, options).value().into()
            }
            Node::Binary(operator, left, right) => {
                let left = self.view(left);
                let right = self.view(right);
                self.binary(*operator, left, right)
            }
            Node::List(items) => {
                let items: Vec<View<'a>> = items.iter().map(|item| self.view(item)).collect();
                self.workspace.list(&items).into()
            }
            Node::Loop(repetition) => self.repeat(repetition).into(),
            Node::Term(term, arguments) => self.apply(term, arguments),
            Node::Call(function, arguments, readers) => self.call(function, arguments, readers),
            Node::Matches(text, pattern) => self.matches(text, pattern).into(),
            Node::Capture(text, pattern) => self.capture(text, pattern),
            Node::Phrase(test, text, list) => {
                let text = self.view(text);
                View {
                    value: self.phrase(*test, text.value, list),
                    span: text.span,
                }
            }
            Node::Memo { depends_on, inner } => self.remembered(*depends_on, inner),
        }
    }

    fn undefined(&self) -> Value<'a> {
        Value::Unknown(self.workspace.undefined())
    }

    fn remembered(&mut self, depends_on: Option<usize>, inner: &'a Node) -> View<'a> {
        let binding = depends_on.and_then(|depth| self.variables.get(self.frame + depth));
        let serial = binding.map_or(0, |binding| binding.serial);
        if let Some(memo) = self.memos.get(&std::ptr::from_ref(inner))
            && memo.serial == serial
        {
            return memo.view;
        }
        let view = self.view(inner);
        self.memos.insert(inner, Binding { view, serial });
        view
    }

    /// `item in [...]`, without building the list.
    fn is_one_of(&mut self, item: &'a Node, options: &'a [Node]) -> Truth<'a> {
        let item = self.view(item).value;
        let mut found = Truth::False;
        for option in options {
            let option = self.view(option);
            if self.workspace.is_undefined(option) {
                return Truth::of(option.value);
            }
            found = found.or(|| equal(item, option.value));
        }
        found
    }

    fn apply(&mut self, term: &'a TermBody, arguments: &'a [Node]) -> View<'a> {
        let first_argument = self.arguments.len();
        for argument in arguments {
            let view = self.view(argument);
            self.arguments.push(view);
        }
        let (frame, depth) = (self.frame, self.variables.len());
        if term.is_closed {
            self.frame = depth;
        }
        for position in first_argument..self.arguments.len() {
            self.bind(self.arguments[position]);
        }
        self.arguments.truncate(first_argument);
        let key = self.subject_of(term);
        let known = key.and_then(|key| self.term_values.get(&key).copied());
        let result = known.unwrap_or_else(|| self.view(&term.node));
        let has_room = term.uses.is_empty() || self.term_values.len() < TERM_VALUES_KEPT;
        if let (Some(key), None, true) = (key, known, has_room) {
            self.term_values.insert(key, result);
        }
        self.variables.truncate(depth);
        self.frame = frame;
        result
    }

    /// Values that are no records have no identity, and few terms use more records than a key holds.
    fn subject_of(&self, term: &TermBody) -> Option<TermKey> {
        let mut records = [(0, 0); RECORDS_IN_A_KEY];
        for (position, depth) in term.uses.iter().enumerate() {
            let view = self.variables.get(self.frame + depth)?.view;
            let Value::Record(record) = view.value else {
                return None;
            };
            let span = view.span.map_or(0, |span| std::ptr::from_ref(span).addr());
            *records.get_mut(position)? = (std::ptr::from_ref(record).addr(), span);
        }
        Some((term, records))
    }

    fn call(
        &mut self,
        function: &Function,
        arguments: &'a [Node],
        readers: &'a Readers,
    ) -> View<'a> {
        let mut given = [View::ABSENT; 2];
        for (slot, argument) in given.iter_mut().zip(arguments) {
            *slot = self.view(argument);
            if let Value::Unknown(_) = slot.value {
                return *slot;
            }
        }
        let [first, second] = given;
        let steps = first.text().map_or(0, str::len) / BYTES_PER_STEP;
        if let Err(cause) = self.workspace.budget.spend(steps) {
            return Value::Unknown(cause).into();
        }
        (function.call)(Arguments {
            workspace: self.workspace,
            runs: &readers.runs,
            vocabulary: &readers.vocabulary,
            first,
            second,
        })
        .within(first.span)
    }

    fn matches(&mut self, text: &'a Node, pattern: &Pattern) -> Value<'a> {
        let text = self.view(text).value;
        let Value::Text(text) = text else {
            return Truth::of(text).value();
        };
        match pattern.regex() {
            Ok(regex) => Value::Bool(regex.is_match(text)),
            Err(_) => self.undefined(),
        }
    }

    fn capture(&mut self, text: &'a Node, pattern: &Pattern) -> View<'a> {
        let whole = self.view(text);
        let Value::Text(text) = whole.value else {
            return whole;
        };
        let Ok(regex) = pattern.regex() else {
            return self.undefined().into();
        };
        let group = usize::from(regex.captures_len() > 1);
        let captures = regex.captures(text);
        match captures.and_then(|captures| captures.get(group)) {
            Some(found) => self.workspace.part_of(whole, found.as_str()),
            None => View::ABSENT.within(whole.span),
        }
    }

    fn with_variable<T>(&mut self, item: View<'a>, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        self.bind(item);
        let result = evaluate(self);
        self.unbind();
        result
    }

    fn passes(&mut self, repetition: &'a Loop, item: View<'a>) -> Truth<'a> {
        if let Err(cause) = self.workspace.budget.spend(1) {
            return Truth::Unknown(cause);
        }
        match &repetition.condition {
            Some(condition) => self.with_variable(item, |evaluator| evaluator.truth(condition)),
            None => Truth::True,
        }
    }

    fn repeat(&mut self, repetition: &'a Loop) -> Value<'a> {
        let range = self.view(&repetition.range);
        if let Value::Unknown(_) = range.value {
            return range.value;
        }
        if let Err(cause) = self.workspace.budget.spend(1) {
            return Value::Unknown(cause);
        }
        let results = range.items().map(|item| self.passes(repetition, item));
        match repetition.kind {
            LoopKind::All => Truth::all(results).value(),
            LoopKind::Exists => Truth::any(results).value(),
            LoopKind::ExistsOne => match self.collect(repetition, range) {
                Value::Items(kept) => Value::Bool(kept.len() == 1),
                unknown => unknown,
            },
            LoopKind::Collect => self.collect(repetition, range),
        }
    }

    fn collect(&mut self, repetition: &'a Loop, range: View<'a>) -> Value<'a> {
        let mut kept = Vec::new();
        for item in range.items() {
            match self.passes(repetition, item) {
                Truth::True => {}
                Truth::False => continue,
                unknown => return unknown.value(),
            }
            let result = match &repetition.result {
                Some(result) => self.with_variable(item, |evaluator| evaluator.view(result)),
                None => item,
            };
            kept.push(result.within(item.span));
        }
        self.workspace.list(&kept)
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
            PhraseTest::Quote => match list.find(&text).next() {
                Some(found) => self.workspace.text(&text[found]),
                None => Value::Absent,
            },
        }
    }

    fn binary(&self, operator: Operator, left: View<'a>, right: View<'a>) -> View<'a> {
        if let (unknown @ Value::Unknown(_), _) | (_, unknown @ Value::Unknown(_)) =
            (left.value, right.value)
        {
            return View::from(unknown).within(left.span);
        }
        let is_ordered = |wanted: fn(Ordering) -> bool| {
            Value::Bool(compare(left.value, right.value).is_some_and(wanted))
        };
        let value = match operator {
            Operator::Equal => equal(left.value, right.value).value(),
            Operator::NotEqual => equal(left.value, right.value).negated().value(),
            Operator::Less => is_ordered(Ordering::is_lt),
            Operator::LessOrEqual => is_ordered(Ordering::is_le),
            Operator::Greater => is_ordered(Ordering::is_gt),
            Operator::GreaterOrEqual => is_ordered(Ordering::is_ge),
            Operator::In => match self.workspace.budget.spend(right.len()) {
                Ok(()) => {
                    Truth::any(right.items().map(|item| equal(left.value, item.value))).value()
                }
                Err(cause) => Value::Unknown(cause),
            },
            Operator::Index => return self.index(left, right.value),
            _ => self.calculate(operator, left, right),
        };
        View {
            value,
            span: left.span,
        }
    }

    fn index(&self, list: View<'a>, index: Value<'a>) -> View<'a> {
        let Value::Int(index) = index else {
            return View::ABSENT.within(list.span);
        };
        let index = usize::try_from(index).unwrap_or(usize::MAX);
        if list.is_list() && index >= list.len() {
            return self.undefined().into();
        }
        list.item(index)
    }

    fn calculate(&self, operator: Operator, left: View<'a>, right: View<'a>) -> Value<'a> {
        if left.is_list() || right.is_list() {
            let joined: Vec<View<'a>> = left.items().chain(right.items()).collect();
            return self.workspace.list(&joined);
        }
        match (left.value, right.value) {
            (Value::Absent, _) | (_, Value::Absent) => Value::Absent,
            (Value::Text(left), Value::Text(right)) => self.workspace.text(&[left, right].concat()),
            (left, right) => arithmetic(operator, left, right).unwrap_or(self.undefined()),
        }
    }
}

/// A field of an absent or unknown record is absent or unknown too.
fn field(record: View<'_>, index: usize) -> View<'_> {
    match record.value {
        Value::Record(fields) => fields.field(index).within(record.span),
        _ => record,
    }
}

fn part_field<'a>(facts: View<'a>, part: &Shape, index: usize) -> View<'a> {
    if let Value::Record(record) = facts.value
        && let Some(facts) = (record as &dyn Any).downcast_ref::<Facts>()
    {
        return facts.part_field(part, index);
    }
    facts
}

fn has(field: Value<'_>) -> Value<'_> {
    match field {
        Value::Unknown(_) => field,
        Value::Absent => Value::Bool(false),
        _ => Value::Bool(true),
    }
}
