//! `facts`: what the readers saw.

use anyhow::Result;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{print, reference};
use crate::check::{self, Options, Request};
use crate::facts::view::{Lend, Value, View};
use crate::report::safe;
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
    options: Options,
}

pub fn run(
    Arguments {
        name,
        reference,
        mut options,
    }: Arguments,
) -> Result<u8> {
    let (paths, names): (Vec<String>, Vec<String>) = name
        .into_iter()
        .partition(|name| std::path::Path::new(name).exists());
    options.plan.extend(names);
    let request = Request::new(options, paths.into_iter().map(Into::into).collect());
    if reference {
        let rules = check::rules(&request)?;
        return print(|out| reference::facts(&rules.library, out)).map(|()| 0);
    }
    let facts = check::facts(&request, None)?;
    print(|out| safe::json(&Shown(facts.lend()), out)).map(|()| 0)
}

/// An absent fact is `null`, and an unknown one `{"unknown": cause}`.
struct Shown<'a>(View<'a>);

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0.value {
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
            Value::Duration(it) => out.collect_str(&format_args!("{it:#}")),
            Value::List(_) | Value::Items(_) => out.collect_seq(self.0.items().map(Shown)),
            Value::Record(record) => {
                let (shape, mut map) = (record.shape(), out.serialize_map(None)?);
                if let Some(span) = self.0.span.filter(|span| span.source.text.is_some()) {
                    let (file, line) = (
                        crate::paths::file_name(&span.source.path),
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
                    map.serialize_entry(field.name, &Shown(record.field(index)))?;
                }
                map.end()
            }
        }
    }
}
