//! `facts`: what the readers saw.

use anyhow::Result;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::flags::{self, Flags};
use super::{facts_reference, print};
use crate::facts::view::{Lend, Value, View};
use crate::facts::{Catalog, Facts};
use crate::output::safe;
use crate::session::Session;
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
    /// Describe every fact, term, function and phrase list instead
    #[arg(long, conflicts_with = "name")]
    reference: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let mut request = flags::request(arguments.flags)?;
    if let Some(name) = arguments.name {
        if std::path::Path::new(&name).exists() {
            request.paths.push(name.into());
        } else {
            request.options.plan.push(name);
        }
    }
    let session = Session::default();
    if arguments.reference {
        let rules = session.rules(&request)?;
        print(|out| facts_reference::facts(&rules.library, out))?;
        return Ok(0);
    }
    session.inspect(&request, |facts, rules, _| {
        let shown = Shown {
            view: facts.lend(),
            catalog: &rules.library.catalog,
        };
        print(|out| safe::json(&shown, out))
    })?;
    Ok(0)
}

/// An absent fact is `null`, and an unknown one `{"unknown": cause}`.
struct Shown<'a> {
    view: View<'a>,
    catalog: &'a Catalog,
}

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let shown = |view| Shown {
            view,
            catalog: self.catalog,
        };
        match self.view.value {
            Value::Absent => out.serialize_none(),
            Value::Unknown(cause) => out.collect_map([(
                "unknown",
                format!("{}: {}", cause.path, cause.detail).trim_start_matches(": "),
            )]),
            Value::Bool(it) => out.serialize_bool(it),
            Value::Int(it) => out.serialize_i64(it),
            Value::Float(it) => out.serialize_f64(it),
            Value::Text(it) => out.serialize_str(&clip(it, TEXT_CHARACTERS)),
            Value::Time(it) => out.collect_str(&it),
            Value::Version(version) => out.serialize_f64(version.as_float()),
            Value::Duration(it) => out.collect_str(&format_args!("{it:#}")),
            Value::List(_) | Value::Items(_) => out.collect_seq(self.view.items().map(shown)),
            Value::Record(record) => {
                let (shape, mut map) = (record.shape(), out.serialize_map(None)?);
                if let Some(span) = self.view.span.filter(|span| span.source.was_read()) {
                    let (file, line) = (
                        crate::source::paths::file_name(&span.source.path),
                        span.source.line_number(span.range().start),
                    );
                    map.serialize_entry("@", &format!("{file}:{line}"))?;
                }
                for (index, field) in shape
                    .fields
                    .iter()
                    .enumerate()
                    .filter(|(_, field)| !BACK_REFERENCES.contains(&(shape.name, field.name)))
                {
                    map.serialize_entry(field.name, &shown(record.field(index)))?;
                }
                if let Some(facts) = (record as &dyn std::any::Any).downcast_ref::<Facts>() {
                    for (part, index, field) in self.catalog.part_fields() {
                        map.serialize_entry(field.name, &shown(facts.part_field(part, index)))?;
                    }
                }
                map.end()
            }
        }
    }
}
