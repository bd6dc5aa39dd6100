//! Checks a CEL expression against the facts and resolves its names. `cel` has no type checker.

mod binary;
mod calls;
mod loops;
mod names;
mod terms;
mod types;

use std::collections::BTreeMap;

use cel::common::ast::{Expr, IdedExpr, LiteralValue};
use cel::parser::PrattParser;
pub use terms::Instances;
use types::{Typed, common_type};

use super::node::{Constant, Node};
use super::{ExprError, Library, Term};
use crate::facts::view::{Shape, Type, Values};
use crate::limits;

type Compiled = Result<Typed, ExprError>;

/// Whose expression is being compiled. Each sees its own names and those of the later ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Author {
    Rule,
    Team,
    BuiltIn,
}

#[derive(Clone, PartialEq)]
struct Variable {
    name: String,
    ty: Type,
    values: Values,
}

impl Variable {
    fn new(name: &str, ty: Type, values: Values) -> Self {
        let name = name.to_owned();
        Self { name, ty, values }
    }
}

pub struct Compiler<'a> {
    library: &'a Library,
    /// The rule's own `let` table.
    definitions: &'a BTreeMap<String, Term>,
    /// A team's rule sees the team's terms, and has its patterns compiled now so that a bad one is refused at load.
    is_teams: bool,
    author: Author,
    variables: Vec<Variable>,
    /// The depth of the variable, for each use of one in the expression so far.
    variables_used: Vec<usize>,
    depth: usize,
    deepest: usize,
    nodes: usize,
    /// Each part of the facts that the rule itself names, with the field.
    pub parts_used: Vec<(&'static Shape, &'static str)>,
    pub definitions_used: Vec<String>,
}

impl<'a> Compiler<'a> {
    pub fn new(
        library: &'a Library,
        definitions: &'a BTreeMap<String, Term>,
        is_teams: bool,
    ) -> Self {
        Self {
            library,
            definitions,
            is_teams,
            author: Author::Rule,
            variables: Vec::new(),
            variables_used: Vec::new(),
            depth: 0,
            deepest: 0,
            nodes: 0,
            parts_used: Vec::new(),
            definitions_used: Vec::new(),
        }
    }

    pub fn expression(&mut self, source: &str) -> Result<(Node, Type), ExprError> {
        let typed = self.source(source)?;
        Ok((typed.node, typed.ty))
    }

    pub fn condition(&mut self, source: &str) -> Result<Node, ExprError> {
        self.source(source)?.into_condition()
    }

    /// Compiles a list, and binds a variable to its items for the expressions that follow.
    pub fn bind_items(&mut self, name: &str, source: &str) -> Result<Node, ExprError> {
        let list = self.source(source)?;
        self.bind(name, list.item_type()?, list.values);
        Ok(list.node)
    }

    /// Binds a variable to one value. Gives a list of that value, so that it is bound as a loop's items are.
    pub fn bind_value(&mut self, name: &str, source: &str) -> Result<Node, ExprError> {
        let value = self.source(source)?;
        self.bind(name, value.ty, value.values);
        Ok(Node::List(vec![value.node]))
    }

    pub fn is_bound(&self, name: &str) -> bool {
        self.variables.iter().any(|variable| variable.name == name)
    }

    pub fn unbind(&mut self) {
        self.variables.pop();
    }

    pub fn unbind_all(&mut self) {
        self.variables.clear();
    }

    fn bind(&mut self, name: &str, ty: Type, values: Values) {
        self.variables.push(Variable::new(name, ty, values));
    }

    fn source(&mut self, source: &str) -> Compiled {
        self.nodes = 0;
        self.variables_used.clear();
        self.compile(&parse(source)?)
    }

    /// Counts parts of the expression, which reach this many levels below the present one.
    fn grow(&mut self, nodes: usize, levels: usize) -> Result<(), ExprError> {
        self.nodes += nodes;
        self.deepest = self.deepest.max(self.depth + levels);
        if self.deepest > limits::EXPRESSION_DEPTH || self.nodes > limits::EXPRESSION_NODES {
            return Err(ExprError::new(format!(
                "with its names expanded, the expression is past the limit of {} levels or {} parts, or defines itself",
                limits::EXPRESSION_DEPTH,
                limits::EXPRESSION_NODES
            )));
        }
        Ok(())
    }

    fn compile(&mut self, expression: &IdedExpr) -> Compiled {
        self.grow(1, 1)?;
        self.depth += 1;
        let compiled = match &expression.expr {
            Expr::Literal(literal) => constant(literal),
            Expr::Ident(name) => self.name(name),
            Expr::Select(select) => self.select(select),
            Expr::Call(call) => self.call(call),
            Expr::List(list) => self.list(&list.elements),
            Expr::Comprehension(fold) => self.memoized(|compiler| compiler.comprehension(fold)),
            _ => Err(ExprError::new("maps and messages are not supported; use a list").near("{")),
        };
        self.depth -= 1;
        compiled
    }

    fn compile_condition(&mut self, expression: &IdedExpr) -> Result<Box<Node>, ExprError> {
        self.compile(expression)?.into_condition().map(Box::new)
    }

    /// Keeps a rule linear when it asks about the whole plan for each task, or about a whole task for each gate.
    fn memoized(&mut self, compile: impl FnOnce(&mut Self) -> Compiled) -> Compiled {
        let first_use = self.variables_used.len();
        let mut typed = compile(self)?;
        let depth = self.variables.len();
        let uses = self.variables_used[first_use..].iter().copied();
        let depends_on = uses.filter(|used| *used < depth).max();
        let is_invariant = depth > 0 && depends_on != Some(depth - 1);
        if is_invariant && !matches!(typed.node, Node::Memo { .. }) {
            typed.node = Node::Memo {
                depends_on,
                inner: Box::new(typed.node),
            };
        }
        Ok(typed)
    }

    fn list(&mut self, elements: &[IdedExpr]) -> Compiled {
        let mut nodes = Vec::new();
        let mut item_type = Type::Null;
        for element in elements {
            let item = self.compile(element)?;
            item_type = common_type(&item_type, &item.ty);
            nodes.push(item.node);
        }
        Ok(Typed::new(Node::List(nodes), Type::list_of(item_type)))
    }
}

pub(super) fn parse(source: &str) -> Result<IdedExpr, ExprError> {
    if source.len() > limits::EXPRESSION_BYTES {
        return Err(ExprError::new(format!(
            "the expression is past the limit of {} bytes",
            limits::EXPRESSION_BYTES
        )));
    }
    let parser = PrattParser::new().max_recursion_depth(limits::EXPRESSION_DEPTH as u16);
    parser.parse(source).map_err(|errors| {
        let Some(error) = errors.errors.first() else {
            return ExprError::new("this is not a CEL expression");
        };
        let (line, column) = error.pos;
        let from_zero = |position: isize| usize::try_from(position - 1).unwrap_or(0);
        let line = source.lines().nth(from_zero(line)).unwrap_or_default();
        let rest: String = line.chars().skip(from_zero(column)).collect();
        ExprError::new(format!("this is not a CEL expression: {}", error.msg)).near(&rest)
    })
}

fn constant(literal: &LiteralValue) -> Compiled {
    let constant = match literal {
        LiteralValue::Null => Constant::Null,
        LiteralValue::Boolean(holds) => Constant::Bool(*holds.inner()),
        LiteralValue::Int(number) => Constant::Int(*number.inner()),
        LiteralValue::Double(number) => Constant::Float(*number.inner()),
        LiteralValue::String(text) => Constant::Text(text.inner().to_owned()),
        _ => {
            return Err(ExprError::new(
                "bytes and unsigned numbers are not supported",
            ));
        }
    };
    Ok(constant.into())
}
