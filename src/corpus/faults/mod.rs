//! Known faults, at every place in a compliant plan where each can be made.
//!
//! To add one, name it with the rules that must catch it, and give the edit that makes it:
//! `maker.edit(Fault::fails("Flip a result", &["gate/failing"]), edit)`.

mod cheats;
mod claims;
mod classic;
mod files;
mod ledger;
mod phases;

use std::path::Path;

use serde_json::Value;

use super::edit::Edit;
use super::files::Files;
use super::mutation::{Effect, Mutation};
use super::parts::Parts;
use crate::facts::Facts;
use crate::source::{Span, paths};

const STATE: &str = "state.json";

/// While a writer holds the lock, this rule stands in for a fault that the writer may be about to mend.
const WRITER_ACTIVE: &str = "input/writer-active";

#[derive(Clone, Copy)]
struct Fault {
    name: &'static str,
    effect: Effect,
}

impl Fault {
    /// One of these rules must withhold the pass.
    fn fails(name: &'static str, rules: &'static [&'static str]) -> Self {
        let effect = Effect::Fails(rules);
        Self { name, effect }
    }

    /// One of these rules must report it, and a warning will do.
    fn warns(name: &'static str, rules: &'static [&'static str]) -> Self {
        let effect = Effect::Warns(rules);
        Self { name, effect }
    }
}

/// Collects the faults that can be made in one plan.
struct Maker<'a> {
    files: &'a Files,
    plan: &'a Path,
    mutations: Vec<Mutation>,
}

pub fn all(facts: &Facts, files: &Files, plan: &Path) -> Vec<Mutation> {
    let parts = Parts::of(facts);
    let mut maker = Maker {
        files,
        plan,
        mutations: Vec::new(),
    };
    files::add(&mut maker, facts, &parts);
    classic::add(&mut maker, facts, &parts);
    claims::add(&mut maker, facts, &parts);
    if let Some(ledger) = parts.ledger {
        ledger::add(&mut maker, facts, ledger);
    }
    if let Some(pwf) = parts.pwf {
        phases::add(&mut maker, pwf);
    }
    maker.mutations
}

impl Maker<'_> {
    fn edit(&mut self, fault: Fault, edit: Edit) {
        self.edit_all(fault, vec![edit]);
    }

    fn edit_all(&mut self, fault: Fault, edits: Vec<Edit>) {
        // A file in another encoding cannot be edited as text.
        let mut files = self.files.clone();
        if edits.iter().any(|edit| edit.apply(&mut files).is_err()) {
            return;
        }
        self.mutations.push(Mutation {
            name: fault.name,
            effect: fault.effect,
            edits,
        });
    }

    fn set_in_state(&mut self, fault: Fault, pointer: &str, value: Value) {
        self.edit(fault, Edit::setting(STATE, pointer, &value));
    }

    /// Rewrites the whole line that a span starts on.
    fn rewrite(&mut self, fault: Fault, span: Option<&Span>, change: impl Fn(&str) -> String) {
        let Some(span) = span else {
            return;
        };
        let source = &span.source;
        let number = span.line();
        let line = &source.text()[source.line_range(number)];
        let file = paths::relative(&source.path, self.plan);
        self.edit(fault, Edit::on_line(&file, number, line, &change(line)));
    }

    fn erase_line(&mut self, fault: Fault, span: Option<&Span>) {
        self.rewrite(fault, span, |_| String::new());
    }
}
