//! Messages with `{expression}` in them.

use super::{Compiler, Evaluator, ExprError, Node};
use crate::facts::view::{Type, Value, View};
use crate::text::{clip, listed, rough_duration, squeeze};

const VALUE_CHARACTERS: usize = 240;
const LIST_ITEMS: usize = 12;

pub struct Template(Vec<Part>);

enum Part {
    Words(String),
    Value(Node),
}

impl Template {
    pub fn compile(compiler: &mut Compiler<'_>, source: &str) -> Result<Self, ExprError> {
        Self::compile_exact(compiler, source.trim())
    }

    /// Keeps the white space at its ends.
    pub fn compile_exact(compiler: &mut Compiler<'_>, source: &str) -> Result<Self, ExprError> {
        let mut parts = Vec::new();
        let mut rest = source;
        while let Some(brace) = rest.find(['{', '}']) {
            let (words, tail) = rest.split_at(brace);
            if tail.starts_with("{{") || tail.starts_with("}}") {
                parts.push(Part::Words(rest[..=brace].to_owned()));
                rest = &tail[2..];
                continue;
            }
            let Some((expression, after)) = tail.strip_prefix('{').and_then(split_at_closing_brace)
            else {
                return Err(ExprError::new(
                    "a brace has no partner; write {{ or }} for a plain one",
                )
                .near(tail));
            };
            let (node, ty) = compiler.expression(expression)?;
            if let Type::Record(_) | Type::Mixed(..) = ty.innermost() {
                return Err(ExprError::new(format!(
                    "a {ty} cannot be shown; name one of its facts"
                ))
                .near(expression));
            }
            parts.push(Part::Words(words.to_owned()));
            parts.push(Part::Value(node));
            rest = after;
        }
        parts.push(Part::Words(rest.to_owned()));
        Ok(Self(parts))
    }

    pub fn render<'a>(&'a self, evaluator: &mut Evaluator<'a>) -> String {
        self.render_with(evaluator, display)
    }

    /// For a file: nothing is cut or tidied, and there is no text if a value is absent or unknown.
    pub fn render_exact<'a>(&'a self, evaluator: &mut Evaluator<'a>) -> Option<String> {
        let mut text = String::new();
        for part in &self.0 {
            match part {
                Part::Words(words) => text.push_str(words),
                Part::Value(node) => match evaluator.view(node) {
                    view if !view.is_known() => return None,
                    view => {
                        text.push_str(&view.text().map_or_else(|| display(view), str::to_owned))
                    }
                },
            }
        }
        Some(text)
    }

    /// The text without its durations, which change as time passes.
    pub fn render_timeless<'a>(&'a self, evaluator: &mut Evaluator<'a>) -> String {
        self.render_with(evaluator, |view| match view.value {
            Value::Duration(_) => String::new(),
            _ => display(view),
        })
    }

    fn render_with<'a>(
        &'a self,
        evaluator: &mut Evaluator<'a>,
        show: fn(View<'_>) -> String,
    ) -> String {
        let mut text = String::new();
        for part in &self.0 {
            match part {
                Part::Words(words) => text.push_str(words),
                Part::Value(node) => text.push_str(&show(evaluator.view(node))),
            }
        }
        squeeze(&text)
    }
}

/// A brace inside a string closes nothing.
fn split_at_closing_brace(text: &str) -> Option<(&str, &str)> {
    let mut open_quote = None;
    let mut characters = text.char_indices();
    while let Some((index, character)) = characters.next() {
        match (open_quote, character) {
            (Some(_), '\\') => {
                characters.next();
            }
            (Some(quote), _) if quote == character => open_quote = None,
            (None, '\'' | '"') => open_quote = Some(character),
            (None, '}') => return Some((&text[..index], &text[index + 1..])),
            _ => {}
        }
    }
    None
}

/// A value as a message shows it.
pub fn display(view: View<'_>) -> String {
    match view.value {
        Value::Absent => "none".to_owned(),
        Value::Unknown(_) => "unknown".to_owned(),
        Value::Bool(holds) => holds.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::Text(text) => clip(text, VALUE_CHARACTERS).into_owned(),
        Value::Time(time) => time.to_string(),
        Value::Version(version) => version.to_string(),
        Value::Duration(duration) => rough_duration(duration),
        Value::List(_) | Value::Items(_) => listed(view.items().map(display), LIST_ITEMS),
        Value::Record(record) => record.shape().name.to_owned(),
    }
}
