//! JSON with places. serde_json decides what is valid; jsonc-parser's tree gives offsets and repeated keys.

mod diagnosis;
mod node;
mod repeats;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::Value;

use diagnosis::Diagnosis;
pub use node::Node;

use super::canonical;
use super::schema::{Faults, Schema};
use crate::facts::{Cause, Fact, Lazy, Problem, Problems};
use crate::limits;
use crate::source::{Source, Span};

/// A value, or a key that an object lacks.
#[derive(PartialEq, Eq, Hash)]
pub struct Spot {
    /// Where the value or the object starts.
    pub offset: usize,
    pub missing_key: Option<String>,
}

impl Spot {
    pub fn value(offset: usize) -> Self {
        Self {
            offset,
            missing_key: None,
        }
    }
}

pub struct Document<'s> {
    pub source: &'s Rc<Source>,
    pub value: Value,
    pub tree: ast::Value<'s>,
    pub path: String,
    pub role: &'static str,
    /// Where in the source the document starts.
    offset: usize,
    /// What cannot be believed, and why.
    spoiled: HashMap<Spot, Cause>,
    /// Why none of it can be.
    refusal: Option<Cause>,
}

/// Reads a file that must hold one JSON object.
pub fn parse<'s>(
    problems: &Problems,
    source: &'s Fact<Rc<Source>>,
    path: &str,
    role: &'static str,
) -> Fact<Document<'s>> {
    source.then(|source| {
        let whole = 0..source.text().len();
        match Document::parse(source, whole, path, role) {
            Ok(mut document) => {
                document.report_repeated_keys(problems);
                Fact::known(document)
            }
            Err(problem) => Fact::unknown(&problems.report(*problem)),
        }
    })
}

/// The tree of a text that is known to be JSON.
pub fn parse_tree(text: &str) -> Option<ast::Value<'_>> {
    let collect = CollectOptions::default();
    let options = ParseOptions::default();
    let parsed = jsonc_parser::parse_to_ast(text, &collect, &options).ok()?;
    parsed.value
}

impl<'s> Document<'s> {
    pub fn parse(
        source: &'s Rc<Source>,
        range: Range<usize>,
        path: &str,
        role: &'static str,
    ) -> Result<Self, Box<Problem>> {
        let offset = range.start;
        match parse_object(&source.text()[range]) {
            Ok((value, tree)) => Ok(Self {
                source,
                value,
                tree,
                path: path.to_owned(),
                role,
                offset,
                spoiled: HashMap::new(),
                refusal: None,
            }),
            Err(diagnosis) => {
                let start = offset + diagnosis.offset;
                Err(Box::new(Problem {
                    span: Some(source.span(start..start + 1)),
                    role,
                    path: path.to_owned(),
                    ..Problem::new(diagnosis.kind, diagnosis.detail)
                }))
            }
        }
    }

    pub fn span(&self, range: jsonc_parser::common::Range) -> Span {
        let start = self.offset + range.start;
        let end = self.offset + range.end;
        self.source.span(start..end)
    }

    pub fn root(&self) -> Node<'_> {
        Node::root(self)
    }

    /// A problem with this document.
    pub fn problem(
        &self,
        kind: &'static str,
        detail: String,
        span: impl Into<Option<Span>>,
    ) -> Problem {
        Problem {
            span: span.into(),
            role: self.role,
            path: self.path.clone(),
            ..Problem::new(kind, detail)
        }
    }

    fn refuse(&mut self, problems: &Problems) {
        let problem = self.problem("unreadable", limits::too_many_faults(), self.source.whole());
        self.refusal = Some(problems.report(problem));
    }

    /// The digest of a document that is all of its file, worked out when it is first asked for.
    pub fn fingerprint(&self, without: &'static [&'static str]) -> Lazy<Option<String>> {
        let source = self.source.clone();
        Lazy::new(move || Some(canonical::digest(&parse_tree(source.text())?, without)))
    }
}

impl Fact<Document<'_>> {
    /// Reports what breaks the schema, and makes the facts that depend on it unknown.
    pub fn validate(&mut self, problems: &Problems, schema: &Schema) {
        let Some(document) = self.get_mut() else {
            return;
        };
        let mut faults = Faults::default();
        faults.add(document, schema);
        if faults.is_full() {
            document.refuse(problems);
        }
        for (cause, spots) in faults.report(problems) {
            for spot in spots {
                document.spoiled.insert(spot, cause.clone());
            }
        }
    }
}

/// Each value costs far more memory than its bytes.
pub fn has_too_many_values(text: &str) -> bool {
    if text.len() <= limits::JSON_VALUES {
        return false;
    }
    let starts = outside_strings(text).filter(|byte| b",[{".contains(byte));
    starts.count() > limits::JSON_VALUES
}

/// The bytes of a JSON text that are in no string.
pub fn outside_strings(text: &str) -> impl Iterator<Item = u8> {
    let mut in_string = false;
    let mut is_escaped = false;
    text.bytes().filter(move |byte| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            _ => return !in_string,
        }
        false
    })
}

fn parse_object(text: &str) -> Result<(Value, ast::Value<'_>), Diagnosis> {
    if has_too_many_values(text) {
        let limit = limits::JSON_VALUES;
        let detail = format!("it has more values than the limit of {limit}");
        return Err(Diagnosis::past_limit(detail, 0));
    }
    let value: Value = serde_json::from_str(text).map_err(|error| Diagnosis::of(text, &error))?;
    match parse_tree(text) {
        Some(tree) if value.is_object() => Ok((value, tree)),
        _ => Err(Diagnosis::syntax("it is not a JSON object", 0)),
    }
}
