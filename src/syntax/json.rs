//! JSON with places. serde_json decides what is valid; jsonc-parser's tree gives offsets and repeated keys.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use jiff::Timestamp;
use jsonc_parser::ast::{self, ObjectProp};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde_json::Value;

use super::schema::{Faults, Schema};
use super::time::parse_time;
use crate::facts::Problems;
use crate::facts::{Cause, Fact, Problem};
use crate::limits;
use crate::source::{Source, Span};
use crate::text::{clip, sha256};

/// A value, or a key that an object lacks, by the value's offset.
pub type Spot = (usize, Option<String>);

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
}

/// Reads a file that must hold one JSON object.
pub fn parse<'s>(
    problems: &Problems,
    source: &'s Fact<Rc<Source>>,
    path: &str,
    role: &'static str,
) -> Fact<Document<'s>> {
    source.then(
        |source| match Document::parse(source, 0..source.text().len(), path, role) {
            Ok(mut document) => {
                document.report_repeated_keys(problems);
                Fact::known(document)
            }
            Err(problem) => Fact::unknown(&problems.report(*problem)),
        },
    )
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
        let text = &source.text()[range.clone()];
        let problem = |kind, detail: String, at: usize| {
            let span = Some(source.span(range.start + at..range.start + at + 1));
            Box::new(Problem {
                span,
                role,
                path: path.to_owned(),
                ..Problem::new(kind, detail)
            })
        };
        let value: Value = serde_json::from_str(text).map_err(|error| {
            let (kind, detail, at) = diagnose(text, &error);
            problem(kind, detail, at)
        })?;
        let tree = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
            .ok()
            .and_then(|parsed| parsed.value);
        match tree {
            Some(tree) if value.is_object() => Ok(Self {
                source,
                value,
                tree,
                path: path.to_owned(),
                role,
                offset: range.start,
                spoiled: HashMap::new(),
            }),
            _ => Err(problem("syntax", "it is not a JSON object".into(), 0)),
        }
    }

    pub fn span(&self, range: jsonc_parser::common::Range) -> Span {
        self.source
            .span(self.offset + range.start..self.offset + range.end)
    }

    pub fn root(&self) -> Node<'_> {
        Node {
            document: self,
            value: Some(&self.tree),
            place: opening(&self.tree),
            cause: None,
        }
    }

    /// Reports what breaks the schema, and makes the facts that depend on it unknown.
    pub fn validate(&mut self, problems: &Problems, schema: &Schema) {
        let mut faults = Faults::default();
        faults.add(self, schema);
        for (cause, spots) in faults.report(problems) {
            self.spoiled
                .extend(spots.into_iter().map(|spot| (spot, cause.clone())));
        }
    }

    /// A digest of the content without some top-level keys, whatever the layout and key order.
    pub fn fingerprint(&self, without: &[&str]) -> String {
        sha256(super::canonical::encode(&self.tree, without))
    }

    pub fn report_repeated_keys(&mut self, problems: &Problems) {
        let mut repeats: Vec<Vec<(&ObjectProp<'_>, &ObjectProp<'_>)>> = Vec::new();
        let (mut by_key, mut pending, mut seen) =
            (HashMap::new(), vec![&self.tree], HashMap::new());
        while let Some(value) = pending.pop() {
            match value {
                ast::Value::Array(array) => pending.extend(array.elements.iter().rev()),
                ast::Value::Object(object) => {
                    pending.extend(object.properties.iter().rev().map(|member| &member.value));
                    seen.clear();
                    for member in &object.properties {
                        let Some(first) = seen.insert(member.name.as_str(), member) else {
                            continue;
                        };
                        let group = *by_key.entry(member.name.as_str()).or_insert(repeats.len());
                        repeats.resize_with(repeats.len().max(group + 1), Vec::new);
                        repeats[group].push((first, member));
                    }
                }
                _ => {}
            }
        }
        let mut spoiled = Vec::new();
        for group in repeats {
            let (key, mut shown) = (
                group[0].1.name.as_str(),
                HashSet::from([group[0].1.range.start]),
            );
            let others = group
                .iter()
                .flat_map(|(first, again)| [first, again])
                .filter(|it| shown.insert(it.range.start));
            let cause = problems.report(Problem {
                span: Some(self.span(group[0].1.range)),
                repeats: others
                    .map(|member| Fact::known(key.to_owned()).at(self.span(member.range)))
                    .collect(),
                role: self.role,
                path: self.path.clone(),
                ..Problem::new(
                    "duplicate-key",
                    format!("the key `{}` appears twice in one object", clip(key, 60)),
                )
            });
            spoiled.extend(
                group
                    .iter()
                    .map(|(_, again)| ((again.value.start(), None), cause.clone())),
            );
        }
        self.spoiled.extend(spoiled);
    }
}

/// The kind of problem, its cause and its offset.
fn diagnose(text: &str, error: &serde_json::Error) -> (&'static str, String, usize) {
    let line_start: usize = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1))
        .map(str::len)
        .sum();
    let (at, said) = (
        line_start + error.column().saturating_sub(1),
        error.to_string(),
    );
    let said = said.split(" at line ").next().unwrap_or_default();
    let is_marker = |at: &usize| *at == 0 || text[..*at].ends_with('\n');
    if let Some(marker) = text
        .match_indices("<<<<<<<")
        .map(|(at, _)| at)
        .find(is_marker)
    {
        ("syntax", "it holds merge-conflict markers".into(), marker)
    } else if text.trim().is_empty() {
        ("syntax", "it is empty".into(), 0)
    } else if error.is_eof() {
        (
            "syntax",
            "it is cut short".into(),
            text.trim_end().len().saturating_sub(1),
        )
    } else if said.starts_with("recursion limit") {
        (
            "unreadable",
            format!(
                "it reaches the limit of {} levels of nesting",
                limits::JSON_DEPTH
            ),
            at,
        )
    } else {
        ("syntax", format!("it is not JSON: {said}"), at)
    }
}

/// The part of a value to point at: an object's first member says more than its brace.
fn opening(value: &ast::Value<'_>) -> jsonc_parser::common::Range {
    match value {
        ast::Value::Object(object) => object
            .properties
            .first()
            .map_or(object.range, |member| member.range),
        other => other.range(),
    }
}

/// A value that may be there, missing or spoiled. `null` reads as absent.
#[derive(Clone, Copy)]
pub struct Node<'d> {
    document: &'d Document<'d>,
    pub value: Option<&'d ast::Value<'d>>,
    place: jsonc_parser::common::Range,
    cause: Option<&'d Cause>,
}

impl<'d> Node<'d> {
    fn child(self, value: &'d ast::Value<'d>, place: jsonc_parser::common::Range) -> Self {
        Self {
            value: Some(value),
            place,
            cause: self.cause.or_else(|| self.spoiled(value, None)),
            ..self
        }
    }

    fn spoiled(self, value: &ast::Value<'_>, key: Option<&str>) -> Option<&'d Cause> {
        let spoiled = &self.document.spoiled;
        if spoiled.is_empty() {
            None
        } else {
            spoiled.get(&(value.start(), key.map(str::to_owned)))
        }
    }

    /// Of a repeated key, the last one counts.
    pub fn member(self, key: &str) -> Option<&'d ObjectProp<'d>> {
        self.value?
            .as_object()?
            .properties
            .iter()
            .rfind(|member| member.name.as_str() == key)
    }

    pub fn get(self, key: &str) -> Self {
        match self.member(key) {
            Some(
                member @ ObjectProp {
                    value: ast::Value::Object(_) | ast::Value::Array(_),
                    ..
                },
            ) => self.child(&member.value, member.name.range()),
            Some(member) => self.child(&member.value, member.value.range()),
            None => Self {
                value: None,
                cause: self.cause.or_else(|| self.spoiled(self.value?, Some(key))),
                ..self
            },
        }
    }

    pub fn element(self, index: usize) -> Option<Self> {
        self.value?
            .as_array()?
            .elements
            .get(index)
            .map(|element| self.child(element, opening(element)))
    }

    pub fn elements(self) -> impl Iterator<Item = Self> {
        (0..).map_while(move |index| self.element(index))
    }

    /// The values of an object's members.
    pub fn values(self) -> impl Iterator<Item = Self> {
        let members = self
            .value
            .and_then(ast::Value::as_object)
            .into_iter()
            .flat_map(|it| &it.properties);
        members.map(move |member| self.child(&member.value, member.value.range()))
    }

    pub fn span(self) -> Option<Span> {
        Some(self.document.span(self.place))
    }

    fn fact<T>(self, convert: impl FnOnce(&'d ast::Value<'d>) -> Option<T>) -> Fact<T> {
        self.cause
            .map_or_else(|| self.value.and_then(convert).into(), Fact::unknown)
            .at(self.span())
    }

    pub fn text(self) -> Fact<String> {
        self.fact(|value| Some(value.as_string_lit()?.value.to_string()))
    }

    pub fn bool(self) -> Fact<bool> {
        self.fact(|value| Some(value.as_boolean_lit()?.value))
    }

    pub fn float(self) -> Fact<f64> {
        self.fact(|value| value.as_number_lit()?.value.parse().ok())
    }

    /// `2.0` is an integer to JSON Schema, and one that is too large saturates.
    pub fn int(self) -> Fact<i64> {
        self.fact(|value| {
            let written = value.as_number_lit()?.value;
            written
                .parse()
                .ok()
                .or_else(|| written.parse::<f64>().ok().map(|float| float as i64))
        })
    }

    pub fn time(self) -> Fact<Timestamp> {
        self.fact(|value| parse_time(&value.as_string_lit()?.value))
    }

    pub fn record<T>(self, build: impl FnOnce(Self) -> T) -> Fact<T> {
        self.fact(|value| value.as_object().map(|_| build(self)))
    }

    pub fn list<T>(self, build: impl FnMut(Self) -> T) -> Fact<Vec<T>> {
        self.fact(|value| {
            value
                .as_array()
                .map(|_| self.elements().map(build).collect())
        })
    }
}
