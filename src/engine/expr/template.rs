//! Messages with `{expression}` in them.

use super::compile::{Compiler, Mistake};
use super::eval::Evaluator;
use super::node::Node;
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
    pub fn compile(source: &str, compiler: &mut Compiler<'_>) -> Result<Self, Mistake> {
        let (mut parts, mut rest) = (Vec::new(), source.trim());
        while let Some(brace) = rest.find(['{', '}']) {
            let (words, tail) = rest.split_at(brace);
            if tail.starts_with("{{") || tail.starts_with("}}") {
                parts.push(Part::Words(rest[..=brace].to_owned()));
                rest = &tail[2..];
                continue;
            }
            let unbalanced = || {
                Mistake::new("a brace has no partner; write {{ or }} for a plain one").near(tail)
            };
            let (expression, after) = tail
                .strip_prefix('{')
                .and_then(split_at_closing_brace)
                .ok_or_else(unbalanced)?;
            let (node, ty) = compiler.expression(expression)?;
            if holds_record(&ty) {
                return Err(
                    Mistake::new(format!("a {ty} cannot be shown; name one of its facts"))
                        .near(expression),
                );
            }
            parts.extend([Part::Words(words.to_owned()), Part::Value(node)]);
            rest = after;
        }
        parts.push(Part::Words(rest.to_owned()));
        Ok(Self(parts))
    }

    pub fn render<'a>(&'a self, evaluator: &mut Evaluator<'a>) -> String {
        let mut text = String::new();
        for part in &self.0 {
            match part {
                Part::Words(words) => text.push_str(words),
                Part::Value(node) => text.push_str(&display(evaluator.view(node))),
            }
        }
        squeeze(&text)
    }

    /// The text without its durations, which change as time passes.
    pub fn render_timeless<'a>(&'a self, evaluator: &mut Evaluator<'a>) -> String {
        let mut text = String::new();
        for part in &self.0 {
            match part {
                Part::Words(words) => text.push_str(words),
                Part::Value(node) => {
                    let view = evaluator.view(node);
                    if !matches!(view.value, Value::Duration(_)) {
                        text.push_str(&display(view));
                    }
                }
            }
        }
        text
    }
}

fn holds_record(ty: &Type) -> bool {
    match ty {
        Type::List(item) => holds_record(item),
        other => matches!(other, Type::Record(_)),
    }
}

fn split_at_closing_brace(text: &str) -> Option<(&str, &str)> {
    let (mut quote, mut escaped) = (None, false);
    for (index, character) in text.char_indices() {
        match (quote, character) {
            _ if escaped => escaped = false,
            (Some(_), '\\') => escaped = true,
            (Some(open), _) if open == character => quote = None,
            (None, '\'' | '"') => quote = Some(character),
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
        Value::Bool(it) => it.to_string(),
        Value::Int(it) => it.to_string(),
        Value::Float(it) => format!("{it:?}"),
        Value::Text(it) => clip(it, VALUE_CHARACTERS).into_owned(),
        Value::Time(it) => it.to_string(),
        Value::Version(it) => it.to_string(),
        Value::Duration(it) => rough_duration(it),
        Value::List(_) | Value::Items(_) => listed(view.items().map(display), LIST_ITEMS),
        Value::Record(it) => it.shape().name.to_owned(),
    }
}
