//! Files with one JSON object a line.

use std::ops::ControlFlow;
use std::rc::Rc;

use serde_json::Value;

use super::json::Document;
use super::schema::{Faults, Schema};
use crate::facts::Problems;
use crate::facts::{Cause, Problem};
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
        let (mut faults, mut first_bad, mut torn) = (Faults::default(), None, None);
        for (line, span) in self
            .source
            .lines()
            .filter(|(line, _)| !line.trim().is_empty())
        {
            // Nearly every line is good, and needs no places.
            let quick = serde_json::from_str(line)
                .ok()
                .filter(|value| (self.schema.is_valid)(value) && members(value) == colons(line));
            let value = match quick
                .ok_or(())
                .or_else(|()| self.examine(problems, &span, &mut faults, &mut first_bad))
            {
                Ok(value) => value,
                Err(problem) => {
                    torn = Some(problems.report(*problem));
                    break;
                }
            };
            if value.is_object() && (first_bad.is_none() || after_bad.is_continue()) {
                visit(&value, span);
            }
        }
        let causes = faults.report(problems);
        first_bad
            .and_then(|index: usize| Some(causes.get(index)?.0.clone()))
            .or(torn)
    }

    /// Reports what is wrong with a line. Gives its value, or null if that cannot be used.
    fn examine(
        &self,
        problems: &Problems,
        span: &Span,
        faults: &mut Faults,
        first_bad: &mut Option<usize>,
    ) -> Result<Value, Box<Problem>> {
        let mut document = Document::parse(self.source, span.range(), self.path, self.role)
            .map_err(|mut problem| {
                let is_last = self.source.text()[span.range().end..].trim().is_empty();
                let (number, place) = (
                    self.source.line_number(span.range().start),
                    if is_last { "the last" } else { "not the last" },
                );
                problem.detail = format!(
                    "line {number} ({place}) {}",
                    problem.detail.trim_start_matches("it ")
                );
                problem.last_line = is_last;
                problem
            })?;
        document.report_repeated_keys(problems);
        let spoiled = faults.add(&document, self.schema);
        *first_bad = first_bad.or(spoiled);
        Ok(if spoiled.is_some() {
            Value::Null
        } else {
            document.value
        })
    }
}

fn members(value: &Value) -> usize {
    match value {
        Value::Object(object) => object.len() + object.values().map(members).sum::<usize>(),
        Value::Array(items) => items.iter().map(members).sum(),
        _ => 0,
    }
}

/// The colons outside strings: one for each key, repeated ones included.
fn colons(line: &str) -> usize {
    let (mut count, mut in_string, mut bytes) = (0, false, line.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b':' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}
