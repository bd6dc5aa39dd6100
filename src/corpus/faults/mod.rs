//! Known faults, at every place in a compliant plan where each can be made.
//!
//! To add one, name it with the rules that must catch it, and give the edit that makes it:
//! `maker.edit(Fault::fails("Flip a result", &["gate/failing"]), edit)`.

mod cheats;
mod claims;
mod classic;
mod commands;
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
use crate::formats::dwp::classic::facts::TaskRecord;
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

    /// A near miss from honest work, which must keep its pass.
    fn honest(name: &'static str) -> Self {
        let effect = Effect::Harmless;
        Self { name, effect }
    }
}

/// Collects the faults that can be made in one plan.
struct Maker<'a> {
    facts: &'a Facts,
    parts: Parts<'a>,
    files: &'a Files,
    plan: &'a Path,
    mutations: Vec<Mutation>,
}

pub fn all(facts: &Facts, files: &Files, plan: &Path) -> Vec<Mutation> {
    let mut maker = Maker {
        facts,
        parts: Parts::of(facts),
        files,
        plan,
        mutations: Vec::new(),
    };
    files::add(&mut maker);
    classic::add(&mut maker);
    claims::add(&mut maker);
    if let Some(ledger) = maker.parts.ledger {
        ledger::add(&mut maker, ledger);
    }
    if let Some(pwf) = maker.parts.pwf {
        phases::add(&mut maker, pwf);
    }
    maker.mutations
}

impl Maker<'_> {
    fn edit(&mut self, fault: Fault, edit: Edit) {
        self.edit_all(fault, vec![edit]);
    }

    fn edit_all(&mut self, fault: Fault, edits: Vec<Edit>) {
        // A receipt is of the state as it was, however honest the change.
        if fault.effect == Effect::Harmless && self.parts.has_receipt {
            return;
        }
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
        let edit = Edit {
            line: Some(number),
            find: Some(line.to_owned()),
            replace: Some(change(line)),
            ..Edit::of(&file)
        };
        self.edit(fault, edit);
    }

    /// Rewrites the status that a task's log ends on.
    fn restate(&mut self, fault: Fault, record: &TaskRecord, new_status: &str) {
        if let Some(log) = &record.log
            && let Some(status) = log.statuses.iter().rfind(|status| status.labelled)
        {
            self.rewrite(fault, status.span.as_ref(), |line| {
                line.replacen(&status.text, new_status, 1)
            });
        }
    }

    fn erase_line(&mut self, fault: Fault, span: Option<&Span>) {
        self.rewrite(fault, span, |_| String::new());
    }
}
