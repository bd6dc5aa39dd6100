//! The schemas in `rules/schemas`, compiled into the binary, and their faults in plain words.

use std::collections::HashMap;
use std::sync::OnceLock;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;

use super::json::{Document, Node, Spot};
use crate::facts::Problems;
use crate::facts::{Cause, Fact, Problem};
use crate::text::{clip, listed};

pub struct Schema {
    pub is_valid: fn(&Value) -> bool,
    errors: fn(&Value) -> Vec<ValidationError<'_>>,
    text: &'static str,
    parsed: OnceLock<Value>,
}

/// Declares statics for files of `rules/schemas`, which are compiled into the binary.
macro_rules! schemas {
    ($($name:ident = $path:tt;)*) => {$(
        pub static $name: $crate::syntax::schema::Schema = {
            #[jsonschema::validator(
                path = $path,
                validate_formats = true,
                formats = { "no-fraction" => number(crate::syntax::schema::has_no_fraction) },
                methods = { is_valid = true, validate = false, iter_errors = true, evaluate = false }
            )]
            struct Validator;
            $crate::syntax::schema::Schema::new(
                Validator::is_valid,
                |value| Validator::iter_errors(value).collect(),
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path)),
            )
        };
    )*};
}

pub(crate) use schemas;

/// From v6, `1.0` is not an integer.
pub fn has_no_fraction(number: &serde_json::Number) -> bool {
    !number.is_f64()
        || number
            .as_f64()
            .is_some_and(|float| float.abs() >= i64::MAX as f64)
}

impl Schema {
    pub const fn new(
        is_valid: fn(&Value) -> bool,
        errors: fn(&Value) -> Vec<ValidationError<'_>>,
        text: &'static str,
    ) -> Self {
        Self {
            is_valid,
            errors,
            text,
            parsed: OnceLock::new(),
        }
    }

    /// The `description` of the subschema that an error came from.
    fn description(&self, error: &ValidationError<'_>) -> Option<&str> {
        let (subschema, _) = error.schema_path().as_str().rsplit_once('/')?;
        let parsed = self
            .parsed
            .get_or_init(|| serde_json::from_str(self.text).unwrap_or_default());
        parsed.pointer(subschema)?.get("description")?.as_str()
    }
}

/// All that is wrong with one value.
#[derive(Default)]
struct Fault {
    pointer: String,
    missing: Vec<String>,
    unexpected: Vec<String>,
    /// What the value must be.
    wanted: Option<String>,
    found: String,
    /// The value cannot be used. One that is only too long still can.
    spoils: bool,
    too_long: bool,
}

/// Collects faults, so that one repeated across tasks or lines is one problem.
#[derive(Default)]
pub struct Faults {
    groups: Vec<(Problem, Vec<Spot>)>,
    by_wording: HashMap<String, usize>,
}

impl Faults {
    /// Adds a document's faults. Returns the position of the first problem that spoils a value, if any does.
    pub fn add(&mut self, document: &Document<'_>, schema: &Schema) -> Option<usize> {
        if (schema.is_valid)(&document.value) {
            return None;
        }
        let mut faults: Vec<(Node<'_>, Fault)> = Vec::new();
        let mut by_pointer = HashMap::new();
        for error in (schema.errors)(&document.value) {
            let pointer = error.instance_path().as_str().to_owned();
            let index = *by_pointer.entry(pointer.clone()).or_insert_with(|| {
                faults.push((
                    follow(document.root(), &pointer),
                    Fault {
                        pointer,
                        ..Fault::default()
                    },
                ));
                faults.len() - 1
            });
            faults[index].1.note(&error, schema);
        }
        faults.sort_by_key(|(node, _)| node.span().map(|span| span.range().start));
        let spoiling: Vec<usize> = faults
            .iter()
            .filter_map(|(node, fault)| self.group(document, *node, fault))
            .collect();
        spoiling.first().copied()
    }

    fn group(&mut self, document: &Document<'_>, node: Node<'_>, fault: &Fault) -> Option<usize> {
        let (name, complaint) = (readable(&fault.pointer), fault.complaint());
        let unexpected = fault.unexpected.first().and_then(|key| node.member(key));
        let span = unexpected
            .map(|member| document.span(member.range))
            .or(node.span());
        let wording = format!(
            "{}: {}: {complaint}",
            document.path,
            name.replace(|it: char| it.is_ascii_digit(), "")
        );
        let index = *self.by_wording.entry(wording).or_insert(self.groups.len());
        match self.groups.get_mut(index) {
            Some((problem, _)) => problem.repeats.push(Fact::known(name).at(span)),
            None => {
                let detail = format!("{name} {complaint}{}", fault.found);
                let problem = Problem {
                    span,
                    role: document.role,
                    path: document.path.clone(),
                    field: Some(name.trim_matches('`').to_owned()),
                    too_long: fault.too_long && !fault.spoils,
                    ..Problem::new("schema", detail)
                };
                self.groups.push((problem, Vec::new()));
            }
        }
        let start = node.value.map_or(0, jsonc_parser::common::Ranged::start);
        let spots = &mut self.groups[index].1;
        spots.extend(
            fault
                .missing
                .iter()
                .map(|key| (start, Some(key.clone())))
                .chain(fault.spoils.then_some((start, None))),
        );
        (fault.spoils || !fault.missing.is_empty()).then_some(index)
    }

    /// Reports each problem, and gives it back with the values that it spoils.
    pub fn report(self, problems: &Problems) -> Vec<(Cause, Vec<Spot>)> {
        self.groups
            .into_iter()
            .map(|(problem, spots)| (problems.report(problem), spots))
            .collect()
    }
}

impl Fault {
    fn note(&mut self, error: &ValidationError<'_>, schema: &Schema) {
        let wanted = match error.kind() {
            Kind::Required { property } => {
                return self.missing.extend(property.as_str().map(str::to_owned));
            }
            Kind::AdditionalProperties { unexpected } => {
                return self.unexpected.extend(unexpected.iter().cloned());
            }
            Kind::MaxLength { limit } => {
                self.too_long = true;
                format!("must have at most {limit} characters")
            }
            Kind::MaxItems { limit } => format!("must have at most {limit} items"),
            Kind::UniqueItems => "must not repeat an item".to_owned(),
            kind => {
                let wanted = schema
                    .description(error)
                    .map(|it| format!("must be {it}"))
                    .unwrap_or_else(|| match kind {
                        Kind::Enum { options } => format!(
                            "must be one of {}",
                            listed(
                                options
                                    .as_array()
                                    .into_iter()
                                    .flatten()
                                    .map(Value::to_string),
                                20
                            )
                        ),
                        Kind::Constant { expected_value } => format!("must be {expected_value}"),
                        Kind::Minimum { limit } => format!("must be at least {limit}"),
                        Kind::Maximum { limit } => format!("must be at most {limit}"),
                        Kind::MinItems { .. }
                        | Kind::MinLength { .. }
                        | Kind::MinProperties { .. } => "must not be empty".to_owned(),
                        _ => error.masked_with("").to_string().trim().replacen(
                            "is not of",
                            "must be of",
                            1,
                        ),
                    });
                if !std::mem::replace(&mut self.spoils, true) {
                    (self.wanted, self.found) = (
                        Some(wanted),
                        format!(", and is {}", sample(error.instance())),
                    );
                }
                return;
            }
        };
        self.wanted.get_or_insert(wanted);
    }

    fn complaint(&self) -> String {
        let keys =
            |keys: &[String]| listed(keys.iter().map(|key| format!("`{}`", clip(key, 40))), 6);
        let missing = (!self.missing.is_empty()).then(|| format!("lacks {}", keys(&self.missing)));
        let unexpected = (!self.unexpected.is_empty())
            .then(|| format!("may not have {}", keys(&self.unexpected)));
        [missing, unexpected, self.wanted.clone()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" and ")
    }
}

fn sample(value: &Value) -> String {
    match value {
        Value::Object(members) if !members.is_empty() => "an object".to_owned(),
        Value::Array(items) if !items.is_empty() => "an array".to_owned(),
        other => clip(&crate::source::secrets::masked(&other.to_string()), 60).into_owned(),
    }
}

fn steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer
        .split('/')
        .skip(1)
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
}

fn follow<'d>(root: Node<'d>, pointer: &str) -> Node<'d> {
    steps(pointer).fold(root, |node, step| {
        step.parse()
            .ok()
            .and_then(|index| node.element(index))
            .unwrap_or_else(|| node.get(&step))
    })
}

/// `/tasks/0/status` as `` `tasks[0].status` ``.
fn readable(pointer: &str) -> String {
    let path: String = steps(pointer)
        .map(|step| {
            if step.parse::<usize>().is_ok() {
                format!("[{step}]")
            } else {
                format!(".{}", clip(&step, 40))
            }
        })
        .collect();
    if path.is_empty() {
        "the object".to_owned()
    } else {
        format!("`{}`", path.trim_start_matches('.'))
    }
}
