//! Checks a CEL expression against the facts and resolves its names. `cel` has no type checker.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use cel::common::ast::{ComprehensionExpr, Expr, IdedExpr, LiteralValue, SelectExpr, operators};
use cel::parser::PrattParser;
use serde::Deserialize;

use super::node::{Constant, Loop, LoopKind, Node};
use crate::facts::view::{Shape, Type};
use crate::facts::{Catalog, Facts};
use crate::limits;
use crate::syntax::phrases::PhraseList;
use crate::text::did_you_mean;

/// What is wrong with an expression.
#[derive(Clone, Debug)]
pub struct Mistake {
    pub message: String,
    /// The piece of the expression to point at.
    pub near: Option<String>,
    /// The `let` name whose expression has the mistake.
    pub definition: Option<String>,
}

impl Mistake {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            near: None,
            definition: None,
        }
    }

    pub fn near(self, piece: &str) -> Self {
        Self {
            near: Some(piece.to_owned()),
            ..self
        }
    }
}

pub(super) type Compiled = Result<(Node, Type), Mistake>;

/// A named expression, expanded where it is used.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    pub doc: String,
    pub is: String,
    #[serde(skip)]
    parsed: OnceLock<Result<IdedExpr, Mistake>>,
}

impl Term {
    pub fn new(expression: &str) -> Self {
        Self {
            doc: String::new(),
            is: expression.to_owned(),
            parsed: OnceLock::new(),
        }
    }
}

/// What expressions can name besides facts.
pub struct Library {
    pub catalog: Catalog,
    pub terms: BTreeMap<String, Term>,
    pub phrases: BTreeMap<String, Arc<PhraseList>>,
}

pub struct Compiler<'a> {
    pub(super) library: &'a Library,
    /// The rule's own `let` table.
    definitions: &'a BTreeMap<String, Term>,
    /// Compile patterns now, so that a bad one is refused at load.
    pub(super) eager: bool,
    variables: Vec<(String, Type)>,
    /// The outermost variable that the part being compiled has used.
    outermost_used: usize,
    /// Inside a library term, which must not see the rule's definitions.
    in_term: bool,
    depth: usize,
    nodes: usize,
    pub memos: usize,
    pub parts_used: Vec<(&'static Shape, &'static str)>,
    pub definitions_used: Vec<String>,
}

impl<'a> Compiler<'a> {
    pub fn new(library: &'a Library, definitions: &'a BTreeMap<String, Term>, eager: bool) -> Self {
        Self {
            library,
            definitions,
            eager,
            variables: Vec::new(),
            outermost_used: usize::MAX,
            in_term: false,
            depth: 0,
            nodes: 0,
            memos: 0,
            parts_used: Vec::new(),
            definitions_used: Vec::new(),
        }
    }

    pub fn expression(&mut self, source: &str) -> Compiled {
        self.nodes = 0;
        self.lower(&parse(source)?)
    }

    pub fn condition(&mut self, source: &str) -> Result<Node, Mistake> {
        as_condition(self.expression(source)?)
    }

    /// Compiles a list, and binds a variable to its items for the expressions that follow.
    pub fn bind(&mut self, name: &str, source: &str) -> Result<Node, Mistake> {
        let (range, ty) = self.expression(source)?;
        self.variables.push((name.to_owned(), item_type(ty)?));
        Ok(range)
    }

    pub fn unbind_all(&mut self) {
        self.variables.clear();
    }

    pub(super) fn lower(&mut self, expression: &IdedExpr) -> Compiled {
        self.nodes += 1;
        if self.depth >= limits::EXPRESSION_DEPTH || self.nodes > limits::EXPRESSION_NODES {
            return Err(Mistake::new(format!(
                "with its names expanded, the expression is past the limit of {} levels or {} parts, or defines itself",
                limits::EXPRESSION_DEPTH,
                limits::EXPRESSION_NODES
            )));
        }
        self.depth += 1;
        let compiled = match &expression.expr {
            Expr::Literal(literal) => constant(literal),
            Expr::Ident(name) => self.name(name),
            Expr::Select(select) => self.select(select),
            Expr::Call(call) => self.call(call),
            Expr::List(list) => self.list(&list.elements),
            Expr::Comprehension(comprehension) => {
                self.memoized(|this| this.comprehension(comprehension))
            }
            _ => Err(Mistake::new("maps and messages are not supported; use a list").near("{")),
        };
        self.depth -= 1;
        compiled
    }

    pub(super) fn lower_condition(&mut self, expression: &IdedExpr) -> Result<Node, Mistake> {
        as_condition(self.lower(expression)?)
    }

    fn name(&mut self, name: &str) -> Compiled {
        if let Some(depth) = self
            .variables
            .iter()
            .rposition(|(variable, _)| variable == name)
        {
            self.outermost_used = self.outermost_used.min(depth);
            return Ok((Node::Variable(depth), self.variables[depth].1.clone()));
        }
        if let Some(definition) = self.definitions.get(name).filter(|_| !self.in_term) {
            self.definitions_used.push(name.to_owned());
            let placed = |it: Mistake| Mistake {
                definition: it.definition.or(Some(name.to_owned())),
                ..it
            };
            return self.expand(definition, false).map_err(placed);
        }
        if let Some(term) = self.library.terms.get(name) {
            return self
                .expand(term, true)
                .map_err(|it| Mistake::new(format!("in `{name}`: {}", it.message)).near(name));
        }
        if let Some((node, ty)) = self.field_of_facts(Node::Facts, name) {
            if let Node::PartField(_, part, index) = &node
                && !self.in_term
            {
                self.parts_used.push((part, part.fields[*index].name));
            }
            return Ok((node, ty));
        }
        let variables = self.variables.iter().map(|(variable, _)| variable);
        let named = variables
            .chain(self.definitions.keys())
            .chain(self.library.terms.keys())
            .map(String::as_str);
        let hint = match name {
            "task" | "gate" => format!("; add `each = \"{name}\"`"),
            _ => did_you_mean(name, named.chain(self.fact_names())),
        };
        Err(Mistake::new(format!("`{name}` is not a fact{hint}")).near(name))
    }

    fn field_of_facts(&self, facts: Node, name: &str) -> Option<(Node, Type)> {
        if let Some((index, ty)) = Facts::SHAPE.find(name) {
            return Some((Node::Field(Box::new(facts), index), ty));
        }
        let (part, index, field) = self
            .library
            .catalog
            .part_fields()
            .find(|(.., field)| field.name == name)?;
        Some((Node::PartField(Box::new(facts), part, index), (field.ty)()))
    }

    fn fact_names(&self) -> impl Iterator<Item = &str> {
        let of_parts = self.library.catalog.part_fields().map(|(.., field)| field);
        Facts::SHAPE
            .fields
            .iter()
            .chain(of_parts)
            .map(|field| field.name)
    }

    fn expand(&mut self, term: &Term, in_term: bool) -> Compiled {
        let parsed = term
            .parsed
            .get_or_init(|| parse(&term.is))
            .as_ref()
            .map_err(Clone::clone)?;
        let outer = std::mem::replace(&mut self.in_term, in_term);
        let compiled = self.memoized(|this| this.lower(parsed));
        self.in_term = outer;
        compiled
    }

    /// Keeps a rule linear when it asks about the whole plan once for each task.
    pub(super) fn memoized(&mut self, compile: impl FnOnce(&mut Self) -> Compiled) -> Compiled {
        let outer = std::mem::replace(&mut self.outermost_used, usize::MAX);
        let (node, ty) = compile(self)?;
        let invariant = !self.variables.is_empty() && self.outermost_used >= self.variables.len();
        self.outermost_used = self.outermost_used.min(outer);
        if !invariant || matches!(node, Node::Memo(..)) {
            return Ok((node, ty));
        }
        self.memos += 1;
        Ok((Node::Memo(self.memos - 1, Box::new(node)), ty))
    }

    fn select(&mut self, select: &SelectExpr) -> Compiled {
        let (operand, ty) = self.lower(&select.operand)?;
        let name = &select.field;
        let Type::Record(shape) = ty else {
            return Err(Mistake::new(format!("a {ty} has no field `{name}`")).near(name));
        };
        let found = if shape == Facts::SHAPE {
            self.field_of_facts(operand, name)
        } else {
            shape
                .find(name)
                .map(|(index, ty)| (Node::Field(Box::new(operand), index), ty))
        };
        let Some((field, ty)) = found else {
            let hint = if shape == Facts::SHAPE {
                did_you_mean(name, self.fact_names())
            } else {
                did_you_mean(name, shape.fields.iter().map(|field| field.name))
            };
            return Err(
                Mistake::new(format!("{} has no fact `{name}`{hint}", shape.name)).near(name),
            );
        };
        Ok(if select.test {
            (Node::Has(Box::new(field)), Type::Bool)
        } else {
            (field, ty)
        })
    }

    fn list(&mut self, elements: &[IdedExpr]) -> Compiled {
        let (mut nodes, mut item) = (Vec::new(), Type::Null);
        for element in elements {
            let (node, ty) = self.lower(element)?;
            item = unify(&item, &ty)
                .ok_or_else(|| Mistake::new(format!("a list cannot mix {item} and {ty}")))?;
            nodes.push(node);
        }
        Ok((Node::List(nodes), Type::List(Box::new(item))))
    }

    /// The parser has expanded the macro into a fold. This finds the macro again from the fold's shape.
    fn comprehension(&mut self, fold: &ComprehensionExpr) -> Compiled {
        let (range, range_type) = self.lower(&fold.iter_range)?;
        let item = item_type(range_type)?;
        let (kind, condition, result) =
            unfold(fold).ok_or_else(|| Mistake::new("this macro is not supported"))?;
        self.variables.push((fold.iter_var.clone(), item.clone()));
        let condition = condition
            .map(|condition| self.lower_condition(condition))
            .transpose()?;
        let result = result.map(|result| self.lower(result)).transpose()?;
        self.variables.pop();
        let (result, item) = result.map_or((None, item), |(node, ty)| (Some(node), ty));
        let ty = if kind == LoopKind::Collect {
            Type::List(Box::new(item))
        } else {
            Type::Bool
        };
        Ok((
            Node::Loop(Box::new(Loop {
                kind,
                range,
                condition,
                result,
            })),
            ty,
        ))
    }
}

fn unfold(fold: &ComprehensionExpr) -> Option<(LoopKind, Option<&IdedExpr>, Option<&IdedExpr>)> {
    fn appended(step: &IdedExpr) -> Option<&IdedExpr> {
        let Expr::Call(add) = &step.expr else {
            return None;
        };
        let Expr::List(list) = &add.args.get(1)?.expr else {
            return None;
        };
        list.elements.first()
    }
    let Expr::Call(step) = &fold.loop_step.expr else {
        return None;
    };
    match (
        step.func_name.as_str(),
        step.args.as_slice(),
        &fold.accu_init.expr,
    ) {
        (operators::LOGICAL_AND, [_, condition], _) => Some((LoopKind::All, Some(condition), None)),
        (operators::LOGICAL_OR, [_, condition], _) => {
            Some((LoopKind::Exists, Some(condition), None))
        }
        (operators::CONDITIONAL, [condition, _, _], Expr::Literal(_)) => {
            Some((LoopKind::ExistsOne, Some(condition), None))
        }
        (operators::CONDITIONAL, [condition, add, _], _) => {
            Some((LoopKind::Collect, Some(condition), Some(appended(add)?)))
        }
        (operators::ADD, ..) => Some((LoopKind::Collect, None, Some(appended(&fold.loop_step)?))),
        _ => None,
    }
}

fn parse(source: &str) -> Result<IdedExpr, Mistake> {
    if source.len() > limits::EXPRESSION_BYTES {
        return Err(Mistake::new(format!(
            "the expression is past the limit of {} bytes",
            limits::EXPRESSION_BYTES
        )));
    }
    let parser = PrattParser::new().max_recursion_depth(limits::EXPRESSION_DEPTH as u16);
    parser.parse(source).map_err(|errors| {
        let Some(error) = errors.errors.first() else {
            return Mistake::new("this is not a CEL expression");
        };
        let before = |position: isize| usize::try_from(position).unwrap_or(1).saturating_sub(1);
        let line = source.lines().nth(before(error.pos.0)).unwrap_or_default();
        let rest: String = line.chars().skip(before(error.pos.1)).collect();
        Mistake::new(format!("this is not a CEL expression: {}", error.msg)).near(&rest)
    })
}

fn constant(literal: &LiteralValue) -> Compiled {
    let (constant, ty) = match literal {
        LiteralValue::Null => (Constant::Null, Type::Null),
        LiteralValue::Boolean(it) => (Constant::Bool(*it.inner()), Type::Bool),
        LiteralValue::Int(it) => (Constant::Int(*it.inner()), Type::Int),
        LiteralValue::Double(it) => (Constant::Float(*it.inner()), Type::Float),
        LiteralValue::String(it) => (Constant::Text(it.inner().to_owned()), Type::Text),
        _ => return Err(Mistake::new("bytes and unsigned numbers are not supported")),
    };
    Ok((Node::Constant(constant), ty))
}

fn as_condition((node, ty): (Node, Type)) -> Result<Node, Mistake> {
    match ty {
        Type::Bool => Ok(node),
        _ => Err(Mistake::new(format!(
            "a condition must be true or false, and this is a {ty}; compare it or use has()"
        ))),
    }
}

pub(super) fn item_type(list: Type) -> Result<Type, Mistake> {
    match list {
        Type::List(item) => Ok(*item),
        other => Err(Mistake::new(format!(
            "a list is needed, and this is a {other}"
        ))),
    }
}

/// The type that values of both types have, if there is one.
pub(super) fn unify(left: &Type, right: &Type) -> Option<Type> {
    match (left, right) {
        (Type::Null, other) | (other, Type::Null) => Some(other.clone()),
        (Type::List(left), Type::List(right)) => Some(Type::List(Box::new(unify(left, right)?))),
        _ => (left == right).then(|| left.clone()),
    }
}
