//! Resolves names: variables first, then terms, then facts.

use cel::common::ast::{IdedExpr, SelectExpr};

use super::types::Typed;
use super::{Author, Compiled, Compiler};
use crate::engine::expr::{ExprError, Node, Term};
use crate::facts::Facts;
use crate::facts::view::{Shape, Type};
use crate::text::{counted, did_you_mean};

impl<'a> Compiler<'a> {
    pub(super) fn name(&mut self, name: &str) -> Compiled {
        if let Some(depth) = self
            .variables
            .iter()
            .rposition(|variable| variable.name == name)
        {
            self.variables_used.push(depth);
            let variable = &self.variables[depth];
            return Ok(Typed {
                node: Node::Variable(depth),
                ty: variable.ty.clone(),
                values: variable.values,
            });
        }
        if let Some((term, author)) = self.find_term(name) {
            return self.memoized(|compiler| compiler.expand(name, term, author));
        }
        let Some(fact) = self.field_of(Node::Facts, Facts::SHAPE, name) else {
            return Err(self.unknown_name(name));
        };
        if let Node::PartField { part, index, .. } = fact.node
            && self.author == Author::Rule
        {
            self.parts_used.push((part, part.fields[index].name));
        }
        Ok(fact)
    }

    pub(super) fn select(&mut self, select: &SelectExpr) -> Compiled {
        let record = self.compile(&select.operand)?;
        let name = &select.field;
        let Type::Record(shape) = record.ty else {
            return Err(
                ExprError::new(format!("a {} has no field `{name}`", record.ty)).near(name),
            );
        };
        let Some(field) = self.field_of(record.node, shape, name) else {
            let hint = did_you_mean(name, self.field_names(shape));
            return Err(
                ExprError::new(format!("{} has no fact `{name}`{hint}", shape.name)).near(name),
            );
        };
        if select.test {
            return Ok(Typed::new(Node::Has(Box::new(field.node)), Type::Bool));
        }
        Ok(field)
    }

    pub(super) fn find_term(&self, name: &str) -> Option<(&'a Term, Author)> {
        let tables = [
            (self.definitions, Author::Rule),
            (&self.library.team_terms, Author::Team),
            (&self.library.terms, Author::BuiltIn),
        ];
        for (table, author) in tables {
            let is_visible = author >= self.author && (author != Author::Team || self.is_teams);
            if is_visible && let Some(term) = table.get(name) {
                return Some((term, author));
            }
        }
        None
    }

    /// A term that is given its arguments.
    pub(super) fn apply(
        &mut self,
        name: &str,
        term: &Term,
        author: Author,
        arguments: &[&IdedExpr],
    ) -> Compiled {
        if arguments.len() != term.of.len() {
            let wanted = counted(term.of.len(), "argument");
            return Err(ExprError::new(format!(
                "`{name}` takes {wanted}; it is written `{}`",
                term.usage(name)
            ))
            .near(name));
        }
        let mut compiled = Vec::new();
        for argument in arguments {
            compiled.push(self.compile(argument)?);
        }
        let depth = self.variables.len();
        let mut arguments = Vec::new();
        for (parameter, argument) in term.of.iter().zip(compiled) {
            self.bind(parameter, argument.ty, argument.values);
            arguments.push(argument.node);
        }
        let body = self.expand(name, term, author)?;
        self.variables.truncate(depth);
        Ok(Typed {
            node: Node::Apply {
                arguments,
                body: Box::new(body.node),
            },
            ..body
        })
    }

    fn expand(&mut self, name: &str, term: &Term, author: Author) -> Compiled {
        let user = std::mem::replace(&mut self.author, author);
        let compiled = term
            .parsed()
            .and_then(|expression| self.compile(expression));
        self.author = user;
        if author == Author::Rule {
            self.definitions_used.push(name.to_owned());
        }
        compiled.map_err(|mut error| {
            if author != Author::Rule {
                return ExprError::new(format!("in `{name}`: {}", error.message)).near(name);
            }
            error.definition.get_or_insert_with(|| name.to_owned());
            error
        })
    }

    fn field_of(&self, record: Node, shape: &Shape, name: &str) -> Option<Typed> {
        let record = Box::new(record);
        if let Some((index, field)) = shape.find(name) {
            return Some(Typed::of_field(Node::Field { record, index }, field));
        }
        if shape != Facts::SHAPE {
            return None;
        }
        let (part, index, field) = self
            .library
            .catalog
            .part_fields()
            .find(|(.., field)| field.name == name)?;
        Some(Typed::of_field(
            Node::PartField {
                facts: record,
                part,
                index,
            },
            field,
        ))
    }

    fn field_names(&self, shape: &Shape) -> Vec<&'static str> {
        let mut names: Vec<&str> = shape.fields.iter().map(|field| field.name).collect();
        if shape == Facts::SHAPE {
            names.extend(
                self.library
                    .catalog
                    .part_fields()
                    .map(|(.., field)| field.name),
            );
        }
        names
    }

    pub(super) fn term_names(&self) -> impl Iterator<Item = &'a str> {
        let tables = [
            self.definitions,
            &self.library.team_terms,
            &self.library.terms,
        ];
        tables
            .into_iter()
            .flat_map(|table| table.keys())
            .map(String::as_str)
    }

    fn unknown_name(&self, name: &str) -> ExprError {
        let hint = if self
            .library
            .catalog
            .loops()
            .any(|(short_name, _)| *short_name == name)
        {
            format!("; add `each = \"{name}\"`")
        } else {
            let mut names = self.field_names(Facts::SHAPE);
            names.extend(self.variables.iter().map(|variable| variable.name.as_str()));
            for term in self.term_names() {
                names.push(term);
            }
            did_you_mean(name, names)
        };
        ExprError::new(format!("`{name}` is not a fact{hint}")).near(name)
    }
}
