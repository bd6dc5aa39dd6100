//! Compiles each term once, and shares it between the places that use it.

use std::sync::{Arc, Mutex, PoisonError};

use cel::common::ast::IdedExpr;

use super::types::Typed;
use super::{Author, Compiled, Compiler, Variable};
use crate::engine::expr::node::TermBody;
use crate::engine::expr::{ExprError, Node, Term};
use crate::facts::view::{Type, Values};
use crate::text::counted;

/// A term, compiled for one list of variables.
pub struct Instance {
    variables: Vec<Variable>,
    body: Arc<TermBody>,
    ty: Type,
    values: Values,
    /// Its size and its depth, which count towards the limits wherever it is used.
    nodes: usize,
    depth: usize,
}

#[derive(Default)]
pub struct Instances(Mutex<Vec<Arc<Instance>>>);

impl Instances {
    fn with<T>(&self, action: impl FnOnce(&mut Vec<Arc<Instance>>) -> T) -> T {
        action(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Compiler<'_> {
    /// A term that is used with no arguments. A built-in one is given the variables that its parameters name.
    pub(super) fn bare_term(&mut self, name: &str, term: &Term, author: Author) -> Compiled {
        let mut arguments = Vec::new();
        for parameter in term.of.iter().filter(|_| author == Author::BuiltIn) {
            let argument = self.variable(parameter);
            arguments.push(argument.ok_or_else(|| in_term(name, &self.unknown_name(parameter)))?);
        }
        self.use_term(name, term, author, arguments)
    }

    pub(super) fn applied_term(
        &mut self,
        name: &str,
        term: &Term,
        author: Author,
        arguments: &[&IdedExpr],
    ) -> Compiled {
        if arguments.len() != term.of.len() {
            let wanted = counted(term.of.len(), "argument");
            let usage = term.usage(name);
            return Err(ExprError::new(format!(
                "`{name}` takes {wanted}; it is written `{usage}`"
            ))
            .near(name));
        }
        let mut compiled = Vec::new();
        for argument in arguments {
            compiled.push(self.compile(argument)?);
        }
        self.use_term(name, term, author, compiled)
    }

    fn use_term(
        &mut self,
        name: &str,
        term: &Term,
        author: Author,
        arguments: Vec<Typed>,
    ) -> Compiled {
        let mut variables = match author {
            Author::BuiltIn => Vec::new(),
            Author::Team | Author::Rule => self.variables.clone(),
        };
        let inherited = variables.len();
        let mut nodes = Vec::new();
        for (parameter, argument) in term.of.iter().zip(arguments) {
            variables.push(Variable::new(parameter, argument.ty, argument.values));
            nodes.push(argument.node);
        }
        let instance = self
            .instance(term, author, variables)
            .map_err(|mut error| {
                if author != Author::Rule {
                    return in_term(name, &error);
                }
                error.definition.get_or_insert_with(|| name.to_owned());
                error
            })?;
        if author == Author::Rule {
            self.definitions_used.push(name.to_owned());
        }
        let uses = instance.body.uses.iter();
        self.variables_used
            .extend(uses.filter(|depth| **depth < inherited));
        Ok(Typed {
            node: Node::Term(instance.body.clone(), nodes),
            ty: instance.ty.clone(),
            values: instance.values,
        })
    }

    fn instance(
        &mut self,
        term: &Term,
        author: Author,
        variables: Vec<Variable>,
    ) -> Result<Arc<Instance>, ExprError> {
        let fits = |known: &&Arc<Instance>| known.variables == variables;
        if let Some(known) = term.instances.with(|all| all.iter().find(fits).cloned()) {
            self.grow(known.nodes, known.depth)?;
            return Ok(known);
        }
        let mut inner = Self {
            author,
            variables: variables.clone(),
            depth: self.depth,
            nodes: self.nodes,
            ..Self::new(self.library, self.definitions, self.is_teams)
        };
        let typed = inner.compile(term.parsed()?)?;
        let mut uses: Vec<usize> = (0..variables.len()).collect();
        uses.retain(|depth| inner.variables_used.contains(depth));
        let instance = Arc::new(Instance {
            variables,
            body: Arc::new(TermBody {
                node: typed.node,
                is_closed: author == Author::BuiltIn,
                uses,
            }),
            ty: typed.ty,
            values: typed.values,
            nodes: inner.nodes - self.nodes,
            depth: inner.deepest - self.depth,
        });
        self.parts_used.append(&mut inner.parts_used);
        self.definitions_used.append(&mut inner.definitions_used);
        self.grow(instance.nodes, instance.depth)?;
        term.instances.with(|all| all.push(instance.clone()));
        Ok(instance)
    }
}

fn in_term(name: &str, error: &ExprError) -> ExprError {
    ExprError::new(format!("in `{name}`: {}", error.message)).near(name)
}
