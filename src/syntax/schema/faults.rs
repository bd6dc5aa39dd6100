//! Collects faults, so that one repeated across tasks or lines is one problem.

use indexmap::IndexMap;
use jsonc_parser::common::Ranged;

use super::Schema;
use super::fault::Fault;
use crate::facts::{Cause, Fact, Problem, Problems};
use crate::limits;
use crate::syntax::json::{Document, Node, Spot};
use crate::text::clip;

#[derive(Default)]
pub struct Faults {
    /// By their wording without list positions.
    groups: IndexMap<String, Group>,
    count: usize,
}

struct Group {
    problem: Problem,
    spoiled: Vec<Spot>,
}

impl Faults {
    /// Adds a document's faults. Returns the position of the first problem that spoils a value, if any does.
    pub fn add(&mut self, document: &Document<'_>, schema: &Schema) -> Option<usize> {
        if (schema.is_valid)(&document.value) {
            return None;
        }
        let mut first_spoiling = None;
        for (pointer, (node, fault)) in faulty_values(document, schema) {
            self.count += 1;
            let position = self.add_to_group(document, readable(&pointer), node, &fault);
            let spots = spoiled_spots(node, &fault);
            if !spots.is_empty() {
                first_spoiling = first_spoiling.or(Some(position));
            }
            self.groups[position].spoiled.extend(spots);
        }
        first_spoiling
    }

    /// There may be more than were added.
    pub fn is_full(&self) -> bool {
        self.count > limits::PROBLEMS_PER_FILE
    }

    /// Returns the position of the fault's group.
    fn add_to_group(
        &mut self,
        document: &Document<'_>,
        name: String,
        node: Node<'_>,
        fault: &Fault,
    ) -> usize {
        let complaint = fault.complaint();
        let span = match fault.unexpected.first().and_then(|key| node.member(key)) {
            Some(member) => Some(document.span(member.range)),
            None => node.span(),
        };

        let general_name = name.replace(|character: char| character.is_ascii_digit(), "");
        let wording = format!("{}: {general_name}: {complaint}", document.path);
        if let Some((position, _, group)) = self.groups.get_full_mut(&wording) {
            group.problem.repeats.push(Fact::known(name).at(span));
            return position;
        }

        let detail = match &fault.found {
            Some(found) => format!("{name} {complaint}, and is {found}"),
            None => format!("{name} {complaint}"),
        };
        let problem = Problem {
            field: Some(name.trim_matches('`').to_owned()),
            too_long: fault.too_long && !fault.spoils(),
            ..document.problem("schema", detail, span)
        };
        let spoiled = Vec::new();
        self.groups.insert(wording, Group { problem, spoiled });
        self.groups.len() - 1
    }

    /// Reports each problem, and gives it back with the values that it spoils.
    pub fn report(self, problems: &Problems) -> Vec<(Cause, Vec<Spot>)> {
        let mut reported = Vec::new();
        for group in self.groups.into_values() {
            reported.push((problems.report(group.problem), group.spoiled));
        }
        reported
    }
}

/// Each value that breaks the schema, by its JSON pointer, in the document's order.
fn faulty_values<'d>(
    document: &'d Document<'_>,
    schema: &Schema,
) -> IndexMap<String, (Node<'d>, Fault)> {
    let mut faults = IndexMap::new();
    for error in (schema.errors)(&document.value) {
        if faults.len() > limits::PROBLEMS_PER_FILE {
            break;
        }
        let pointer = error.instance_path().as_str();
        let (_, fault) = faults
            .entry(pointer.to_owned())
            .or_insert_with(|| (follow(document.root(), pointer), Fault::default()));
        fault.add(&error, schema);
    }
    faults.sort_by_key(|_, (node, _)| node.span().map(|span| span.range().start));
    faults
}

fn spoiled_spots(node: Node<'_>, fault: &Fault) -> Vec<Spot> {
    let offset = node.value.map_or(0, Ranged::start);
    let mut spots = Vec::new();
    for key in &fault.missing {
        spots.push(Spot {
            offset,
            missing_key: Some(key.clone()),
        });
    }
    if fault.spoils() {
        spots.push(Spot::value(offset));
    }
    spots
}

fn steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer
        .split('/')
        .skip(1)
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
}

fn follow<'d>(root: Node<'d>, pointer: &str) -> Node<'d> {
    let mut node = root;
    for step in steps(pointer) {
        let element = step.parse().ok().and_then(|index| node.element(index));
        node = element.unwrap_or_else(|| node.get(&step));
    }
    node
}

/// `/tasks/0/status` as `` `tasks[0].status` ``.
fn readable(pointer: &str) -> String {
    let mut path = String::new();
    for step in steps(pointer) {
        if step.parse::<usize>().is_ok() {
            path += &format!("[{step}]");
        } else {
            path += &format!(".{}", clip(&step, 40));
        }
    }
    if path.is_empty() {
        return "the object".to_owned();
    }
    format!("`{}`", path.trim_start_matches('.'))
}
