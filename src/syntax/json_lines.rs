//! Files with one JSON object a line.

use std::ops::ControlFlow;
use std::rc::Rc;

use serde_json::Value;

use super::json::{Document, has_too_many_values, outside_strings};
use super::schema::{Faults, Schema};
use crate::facts::{Cause, Problem, Problems};
use crate::limits;
use crate::source::{Source, Span};

pub struct JsonLines<'a> {
    pub source: &'a Rc<Source>,
    pub path: &'a str,
    pub role: &'static str,
    pub schema: &'a Schema,
}

impl JsonLines<'_> {
    /// Visits each good line. `after_bad` says whether to go on visiting past a bad one; later lines are
    /// validated either way, up to one that is not JSON. Returns the problem with the first bad line.
    pub fn read(
        &self,
        problems: &Problems,
        after_bad: ControlFlow<()>,
        mut visit: impl FnMut(&Value, Span),
    ) -> Option<Cause> {
        let mut faults = Faults::default();
        // The position among the faults of the first that spoils a line.
        let mut first_fault = None;
        let mut stopped_by = None;
        let mut flawed_lines = 0;
        for (line, span) in self.source.lines() {
            if line.trim().is_empty() {
                continue;
            }
            let value = if let Some(value) = self.parse_flawless(line) {
                value
            } else {
                flawed_lines += 1;
                if flawed_lines > limits::PROBLEMS_PER_FILE || faults.is_full() {
                    stopped_by = Some(problems.report(self.too_many_faults(span)));
                    break;
                }
                let mut document = match self.parse_with_places(&span) {
                    Ok(document) => document,
                    Err(problem) => {
                        stopped_by = Some(problems.report(*problem));
                        break;
                    }
                };
                document.report_repeated_keys(problems);
                if let Some(fault) = faults.add(&document, self.schema) {
                    first_fault = first_fault.or(Some(fault));
                    continue;
                }
                document.value
            };
            if value.is_object() && (first_fault.is_none() || after_bad.is_continue()) {
                visit(&value, span);
            }
        }
        let reported = faults.report(problems);
        match first_fault.and_then(|position| reported.get(position)) {
            Some((cause, _)) => Some(cause.clone()),
            None => stopped_by,
        }
    }

    fn too_many_faults(&self, line: Span) -> Problem {
        Problem {
            span: Some(line),
            role: self.role,
            path: self.path.to_owned(),
            ..Problem::new("unreadable", limits::too_many_faults())
        }
    }

    /// Nearly every line meets the schema and repeats no key, and so needs no places.
    fn parse_flawless(&self, line: &str) -> Option<Value> {
        if has_too_many_values(line) {
            return None;
        }
        let value = serde_json::from_str(line).ok()?;
        let is_flawless = (self.schema.is_valid)(&value) && members(&value) == colons(line);
        is_flawless.then_some(value)
    }

    fn parse_with_places(&self, line: &Span) -> Result<Document<'_>, Box<Problem>> {
        Document::parse(self.source, line.range(), self.path, self.role).map_err(|mut problem| {
            let is_last = self.source.text()[line.range().end..].trim().is_empty();
            let fault = problem.detail.trim_start_matches("it ");
            problem.detail = format!("line {} {fault}", line.line());
            problem.last_line = is_last;
            problem
        })
    }
}

/// The members of a value's objects, at any depth.
fn members(value: &Value) -> usize {
    match value {
        Value::Object(object) => object.len() + object.values().map(members).sum::<usize>(),
        Value::Array(items) => items.iter().map(members).sum(),
        _ => 0,
    }
}

/// One for each key, repeated ones included.
fn colons(line: &str) -> usize {
    outside_strings(line).filter(|byte| *byte == b':').count()
}
