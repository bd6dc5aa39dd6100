//! A check's `fix`, as a rule file gives it and as it is compiled.

use serde::Deserialize;

use super::loops::split_binding;
use super::strings::Strings;
use crate::engine::expr::{Compiler, ExprError, Node, Template};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FixFile {
    title: String,
    when: Option<String>,
    edit: Vec<EditFile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EditFile {
    #[serde(default)]
    each: Strings,
    when: Option<String>,
    replace: Option<String>,
    before: Option<String>,
    after: Option<String>,
    only: Option<String>,
    with: String,
}

pub struct FixProgram {
    pub title: Template,
    pub when: Option<Node>,
    pub edits: Vec<EditProgram>,
}

pub struct EditProgram {
    /// The lists for whose every item the edit is made, the outermost first.
    pub each: Vec<Node>,
    pub when: Option<Node>,
    pub action: Action,
    pub place: Node,
    pub text: Template,
}

pub enum Action {
    Replace,
    /// Replaces each occurrence of these words in the place.
    ReplaceOnly(Template),
    LineBefore,
    LineAfter,
}

impl FixFile {
    pub fn compile(&self, compiler: &mut Compiler<'_>) -> Result<FixProgram, ExprError> {
        let mut edits = Vec::new();
        for edit in &self.edit {
            edits.push(edit.compile(compiler)?);
        }
        Ok(FixProgram {
            title: Template::compile(compiler, &self.title)?,
            when: condition(self.when.as_deref(), compiler)?,
            edits,
        })
    }
}

impl EditFile {
    fn compile(&self, compiler: &mut Compiler<'_>) -> Result<EditProgram, ExprError> {
        let mut each = Vec::new();
        for line in self.each.iter() {
            let Some((name, list)) = split_binding(line, " in ") else {
                return Err(ExprError::new("an edit's `each` is `NAME in LIST`").near(line));
            };
            each.push(compiler.bind_items(name, list)?);
        }
        let (action, place) = match (&self.replace, &self.before, &self.after, &self.only) {
            (Some(place), None, None, None) => (Action::Replace, place),
            (Some(place), None, None, Some(words)) => (
                Action::ReplaceOnly(Template::compile_exact(compiler, words)?),
                place,
            ),
            (None, Some(place), None, None) => (Action::LineBefore, place),
            (None, None, Some(place), None) => (Action::LineAfter, place),
            _ => {
                return Err(ExprError::new(
                    "an edit has one of `replace`, `before` and `after`, and `only` goes with `replace`",
                ));
            }
        };
        let (place, _) = compiler.expression(place)?;
        let when = condition(self.when.as_deref(), compiler)?;
        let text = Template::compile_exact(compiler, &self.with)?;
        for _ in &each {
            compiler.unbind();
        }
        Ok(EditProgram {
            each,
            when,
            action,
            place,
            text,
        })
    }
}

fn condition(source: Option<&str>, compiler: &mut Compiler<'_>) -> Result<Option<Node>, ExprError> {
    source.map(|source| compiler.condition(source)).transpose()
}
