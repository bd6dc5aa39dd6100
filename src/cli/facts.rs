//! `facts`: what the readers saw.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::flags::{self, Flags};
use super::typed_paths;
use super::{facts_reference, print};
use crate::engine::expr::{Compiler, Evaluator, Library, Surroundings, Workspace};
use crate::facts::view::{Record, ToView, Value, View};
use crate::facts::{Catalog, Facts, Problem};
use crate::output::safe;
use crate::session::Session;
use crate::source::paths;
use crate::text::clip;

/// Whole files are facts too, and would bury the rest.
const TEXT_CHARACTERS: usize = 500;

/// Every event and task refers to its contract, which is shown once, where `ledger` has it.
const BACK_REFERENCES: [(&str, &str); 3] = [
    ("Envelope", "contract"),
    ("Event", "declared_task"),
    ("CriterionState", "task"),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// A plan's name, number, slug or path
    #[arg(value_name = "PLAN")]
    name: Option<String>,
    /// Print the value of this expression instead, such as `tasks.filter(task, done).map(task, task.id)`
    #[arg(
        long,
        value_name = "EXPRESSION",
        conflicts_with = "reference",
        allow_hyphen_values = true
    )]
    eval: Option<String>,
    /// Describe every fact, term, function and phrase list instead
    #[arg(long, conflicts_with = "name")]
    reference: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let mut request = flags::request(arguments.flags)?;
    match arguments.name {
        Some(name) if Path::new(&name).exists() => {
            request.paths.push(typed_paths::as_listed(name.as_ref()))
        }
        Some(name) => request.options.plan.push(name),
        None => {}
    }
    let session = Session::default();
    if arguments.reference {
        let rules = session.rules(&request)?;
        print(|out| facts_reference::facts(&rules.library, out))?;
        return Ok(0);
    }
    session.inspect(&request, |facts, rules, surroundings| {
        match &arguments.eval {
            Some(expression) => print_value(expression, &facts, &rules.library, surroundings),
            None => print_view(facts.to_view(), &rules.library.catalog, TEXT_CHARACTERS),
        }
    })?;
    Ok(0)
}

fn print_value(
    expression: &str,
    facts: &Facts,
    library: &Library,
    surroundings: Surroundings<'_>,
) -> Result<()> {
    let no_definitions = BTreeMap::new();
    let mut compiler = Compiler::new(library, &no_definitions, true);
    let (node, _) = compiler.expression(expression).map_err(|error| {
        // On the command line there is no `each` to add.
        match error.message.split_once("; add `each") {
            Some((fault, _)) => {
                anyhow!("--eval: {fault}; loop over a list, as in `tasks.map(task, task.id)`")
            }
            None => anyhow!("--eval: {}", error.message),
        }
    })?;
    let workspace = Workspace::new(surroundings);
    let mut evaluator = Evaluator::new(facts, &workspace);
    evaluator.start_rule();
    let value = evaluator.view(&node);
    // A text that is asked for by itself is wanted whole.
    let text_limit = if value.text().is_some() {
        usize::MAX
    } else {
        TEXT_CHARACTERS
    };
    print_view(value, &library.catalog, text_limit)
}

fn print_view(view: View<'_>, catalog: &Catalog, text_limit: usize) -> Result<()> {
    let shown = Shown {
        view,
        catalog,
        text_limit,
    };
    print(|out| safe::json(&shown, out))
}

/// An absent fact is `null`, and an unknown one `{"unknown": cause}`.
struct Shown<'a> {
    view: View<'a>,
    catalog: &'a Catalog,
    text_limit: usize,
}

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.view.value {
            Value::Absent => out.serialize_none(),
            Value::Unknown(cause) => out.collect_map([("unknown", describe(cause))]),
            Value::Bool(holds) => out.serialize_bool(holds),
            Value::Int(number) => out.serialize_i64(number),
            Value::Float(number) => out.serialize_f64(number),
            Value::Version(version) => out.collect_str(&version),
            Value::Text(text) => out.serialize_str(&clip(text, self.text_limit)),
            Value::Time(time) => out.collect_str(&time),
            Value::Duration(duration) => out.collect_str(&format_args!("{duration:#}")),
            Value::List(_) | Value::Items(_) => {
                out.collect_seq(self.view.items().map(|item| self.inner(item)))
            }
            Value::Record(record) => self.serialize_record(record, out),
        }
    }
}

impl<'a> Shown<'a> {
    fn inner(&self, view: View<'a>) -> Self {
        Self { view, ..*self }
    }

    fn serialize_record<S: Serializer>(
        &self,
        record: &'a dyn Record,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        if let Some(span) = self.view.span
            && span.source.was_read()
        {
            let file = paths::file_name(&span.source.path);
            map.serialize_entry("@", &format!("{file}:{}", span.line()))?;
        }
        let shape = record.shape();
        for (index, field) in shape.fields.iter().enumerate() {
            if !BACK_REFERENCES.contains(&(shape.name, field.name)) {
                map.serialize_entry(field.name, &self.inner(record.field(index)))?;
            }
        }
        if let Some(facts) = (record as &dyn Any).downcast_ref::<Facts>() {
            for (part, index, field) in self.catalog.part_fields() {
                map.serialize_entry(field.name, &self.inner(facts.part_field(part, index)))?;
            }
        }
        map.end()
    }
}

fn describe(cause: &Problem) -> String {
    if cause.path.is_empty() {
        cause.detail.clone()
    } else {
        format!("{}: {}", cause.path, cause.detail)
    }
}
