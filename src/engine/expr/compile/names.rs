//! Resolves names: variables first, then terms, then facts.

use cel::common::ast::SelectExpr;

use super::types::Typed;
use super::{Author, Compiled, Compiler, Variable};
use crate::engine::expr::{ExprError, Node, Term};
use crate::facts::Facts;
use crate::facts::view::{Shape, Type};
use crate::text::did_you_mean;

impl<'a> Compiler<'a> {
    pub(super) fn variable(&mut self, name: &str) -> Option<Typed> {
        let is_named = |variable: &Variable| variable.name == name;
        let depth = self.variables.iter().rposition(is_named)?;
        self.variables_used.push(depth);
        let variable = &self.variables[depth];
        Some(Typed {
            node: Node::Variable(depth),
            ty: variable.ty.clone(),
            values: variable.values,
        })
    }

    pub(super) fn name(&mut self, name: &str) -> Compiled {
        if let Some(variable) = self.variable(name) {
            return Ok(variable);
        }
        if let Some((term, author)) = self.find_term(name) {
            return self.memoized(|compiler| compiler.bare_term(name, term, author));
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

    fn field_of(&self, record: Node, shape: &Shape, name: &str) -> Option<Typed> {
        let record = Box::new(record);
        if let Some((index, field)) = shape.find(name) {
            return Some(Typed::of_field(Node::Field { record, index }, field));
        }
        if shape != Facts::SHAPE {
            return None;
        }
        let mut fields = self.library.catalog.part_fields();
        let (part, index, field) = fields.find(|(.., field)| field.name == name)?;
        let facts = record;
        Some(Typed::of_field(
            Node::PartField { facts, part, index },
            field,
        ))
    }

    fn field_names(&self, shape: &Shape) -> Vec<&'static str> {
        let mut names: Vec<&str> = shape.fields.iter().map(|field| field.name).collect();
        if shape == Facts::SHAPE {
            let fields = self.library.catalog.part_fields();
            names.extend(fields.map(|(.., field)| field.name));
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

    pub(super) fn unknown_name(&self, name: &str) -> ExprError {
        let mut loops = self.library.catalog.loops();
        let hint = if loops.any(|(short_name, _)| *short_name == name) {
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
