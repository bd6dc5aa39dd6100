//! What is wrong with one value, in plain words.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;

use super::Schema;
use crate::source::secrets;
use crate::text::{clip, listed};

#[derive(Default)]
pub struct Fault {
    /// The keys that it lacks.
    pub missing: Vec<String>,
    /// The keys that it may not have.
    pub unexpected: Vec<String>,
    /// What the value must be.
    requirement: Option<String>,
    /// What it is instead, if it cannot be used. One that is only too long still can.
    pub found: Option<String>,
    pub too_long: bool,
}

impl Fault {
    pub fn add(&mut self, error: &ValidationError<'_>, schema: &Schema) {
        match error.kind() {
            Kind::Required { property } => {
                if let Some(key) = property.as_str() {
                    self.missing.push(key.to_owned());
                }
            }
            Kind::AdditionalProperties { unexpected } => {
                self.unexpected.extend_from_slice(unexpected);
            }
            Kind::MaxLength { limit } => {
                self.too_long = true;
                self.add_excess(format!("must have at most {limit} characters"));
            }
            Kind::MaxItems { limit } => self.add_excess(format!("must have at most {limit} items")),
            Kind::UniqueItems => self.add_excess("must not repeat an item".to_owned()),
            _ if self.spoils() => {}
            _ => {
                self.requirement = Some(requirement(error, schema));
                self.found = Some(sample(error.instance()));
            }
        }
    }

    /// An excess leaves the value usable, so it never takes the place of another requirement.
    fn add_excess(&mut self, requirement: String) {
        self.requirement.get_or_insert(requirement);
    }

    /// The value cannot be used.
    pub fn spoils(&self) -> bool {
        self.found.is_some()
    }

    /// Such as ``lacks `id` and may not have `name` ``.
    pub fn complaint(&self) -> String {
        let mut clauses = Vec::new();
        if !self.missing.is_empty() {
            clauses.push(format!("lacks {}", quoted(&self.missing)));
        }
        if !self.unexpected.is_empty() {
            clauses.push(format!("may not have {}", quoted(&self.unexpected)));
        }
        clauses.extend(self.requirement.clone());
        clauses.join(" and ")
    }
}

fn requirement(error: &ValidationError<'_>, schema: &Schema) -> String {
    if let Some(description) = schema.description(error) {
        return format!("must be {description}");
    }
    match error.kind() {
        Kind::Enum { options } => {
            let options = options.as_array().map(Vec::as_slice).unwrap_or_default();
            let options = listed(options.iter().map(Value::to_string), 20);
            format!("must be one of {options}")
        }
        Kind::Constant { expected_value } => format!("must be {expected_value}"),
        Kind::Minimum { limit } => format!("must be at least {limit}"),
        Kind::Maximum { limit } => format!("must be at most {limit}"),
        Kind::MinItems { .. } | Kind::MinLength { .. } | Kind::MinProperties { .. } => {
            "must not be empty".to_owned()
        }
        _ => {
            let message = error.masked_with("").to_string();
            message.trim().replacen("is not of", "must be of", 1)
        }
    }
}

fn quoted(keys: &[String]) -> String {
    listed(keys.iter().map(|key| format!("`{}`", clip(key, 40))), 6)
}

fn sample(value: &Value) -> String {
    match value {
        Value::Object(members) if !members.is_empty() => "an object".to_owned(),
        Value::Array(items) if !items.is_empty() => "an array".to_owned(),
        other => clip(&secrets::masked(&other.to_string()), 60).into_owned(),
    }
}
