//! The state that a journal builds up, event by event.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::completion::Completion;
use super::facts::{Blocker, Event, REVIEW_VERDICTS};
use super::line::{text, texts};
use crate::facts::Fact;
use crate::syntax::scan::leading_number;

/// A contract's id is a SHA-256 digest in hex.
pub const ID_DIGITS: usize = 64;

#[derive(Default)]
pub struct Replay {
    pub completion: Completion,
    /// The ids of the contracts that have been approved.
    pub approved: HashSet<Rc<str>>,
    /// The criteria that are invalidated, each at a `seq`, once the revision with this id is approved.
    awaiting_approval: HashMap<String, Vec<(String, i64)>>,
    pub blocker: Option<Rc<Blocker>>,
    /// The last event of each delegation.
    pub delegations: HashMap<String, Rc<Event>>,
    /// The evaluations of each invariant.
    pub invariants: HashMap<String, Vec<Evaluation>>,
    /// Every `task_start`.
    pub starts: Vec<Rc<Event>>,
    /// The fingerprint of each task's latest start.
    pub fingerprints: HashMap<Rc<str>, Value>,
    /// The control pairs of each criterion.
    pub pairs: HashMap<String, Vec<Rc<Event>>>,
    /// The verdict of each review.
    pub reviews: Vec<Fact<String>>,
    /// The latest observed sample of each limit.
    pub samples: HashMap<String, f64>,
    /// The sum of the authorized impacts in each unit.
    pub impacts: HashMap<String, f64>,
    /// The digest of every view that was ever rendered.
    pub view_digests: HashSet<String>,
    pub amendments: Vec<Authorized>,
    pub reconciliations: Vec<Authorized>,
}

/// An observation of the form `INV-…: pass` or `INV-…: fail`.
pub struct Evaluation {
    pub passed: bool,
    pub event: Rc<Event>,
}

/// An amendment or a reconciliation, with those of its words that can name a criterion or a file.
pub struct Authorized {
    pub words: String,
    pub event: Rc<Event>,
}

impl Authorized {
    fn new(event: &Rc<Event>, line: &Value, keys: [&str; 2]) -> Self {
        Self {
            words: keys.map(|key| text(line, key)).join(" "),
            event: event.clone(),
        }
    }
}

impl Replay {
    /// `line` is the JSON that `event` was read from.
    pub fn apply(&mut self, event: &Rc<Event>, line: &Value) {
        match &*event.kind {
            "task_start" => self.start(event, line),
            "gate_run" => self.completion.add_run(task_of(event), event),
            "approval" => self.approve(&event.envelope.contract_id),
            "amendment" => self.amend(event, line),
            "reconciliation" => self.reconcile(event, line),
            "observation" => self.observe(event, line),
            "control_pair" => self.add_pair(event, line),
            "resource_sample" => self.add_sample(line),
            "adaptation" => self.add_impact(line),
            "view_render" => self.add_view_digests(line),
            "delegation" => self.delegate(event, line),
            "blocker" if text(line, "action") == "raised" => self.raise_blocker(event, line),
            "blocker" => self.resolve_blocker(event),
            _ => {}
        }
    }

    fn start(&mut self, event: &Rc<Event>, line: &Value) {
        let task = task_of(event);
        self.completion.add_start(task.clone(), event.seq);
        self.starts.push(event.clone());
        if let Some(fingerprint) = line.get("fingerprint") {
            self.fingerprints.insert(task, fingerprint.clone());
        } else {
            self.fingerprints.remove(&task);
        }
    }

    fn approve(&mut self, contract_id: &Rc<str>) {
        self.approved.insert(contract_id.clone());
        let waiting = self.awaiting_approval.remove(&**contract_id);
        for (criterion, seq) in waiting.unwrap_or_default() {
            self.completion.invalidate(&criterion, seq);
        }
    }

    fn amend(&mut self, event: &Rc<Event>, line: &Value) {
        let unapproved = amended_to(text(line, "note")).filter(|id| !self.approved.contains(*id));
        for criterion in texts(line, "evidence_invalidated") {
            if let Some(id) = unapproved {
                let waiting = self.awaiting_approval.entry(id.to_owned()).or_default();
                waiting.push((criterion.to_owned(), event.seq));
            } else {
                self.completion.invalidate(criterion, event.seq);
            }
        }
        let amendment = Authorized::new(event, line, ["original_criterion", "revised_criterion"]);
        self.amendments.push(amendment);
    }

    fn reconcile(&mut self, event: &Rc<Event>, line: &Value) {
        let reconciliation = Authorized::new(event, line, ["trigger", "editor"]);
        self.reconciliations.push(reconciliation);
    }

    fn observe(&mut self, event: &Rc<Event>, line: &Value) {
        let Some((subject, rest)) = text(line, "statement").trim().split_once(": ") else {
            return;
        };
        let verdict = rest.split(':').next().unwrap_or_default().trim();
        let passed = rest == "pass";
        if subject == "REVIEW" && REVIEW_VERDICTS.contains(&verdict) {
            let review = Fact::known(verdict.to_owned()).at(event.span.clone());
            self.reviews.push(review);
        } else if subject.starts_with("INV-") && (passed || verdict == "fail") {
            let evaluations = self.invariants.entry(subject.to_owned()).or_default();
            evaluations.push(Evaluation {
                passed,
                event: event.clone(),
            });
        }
    }

    fn add_pair(&mut self, event: &Rc<Event>, line: &Value) {
        let criterion = text(line, "criterion").to_owned();
        self.pairs.entry(criterion).or_default().push(event.clone());
    }

    fn add_sample(&mut self, line: &Value) {
        if text(line, "trust") == "observed" {
            let limit = text(line, "limit_id").to_owned();
            let value = line["value"].as_f64().unwrap_or_default();
            self.samples.insert(limit, value);
        }
    }

    fn add_impact(&mut self, line: &Value) {
        let impact = &line["resource_impact"];
        if text(line, "decision") == "authorized"
            && let Some(declared) = impact["declared"].as_f64()
        {
            let unit = text(impact, "unit").to_owned();
            *self.impacts.entry(unit).or_default() += declared;
        }
    }

    fn add_view_digests(&mut self, line: &Value) {
        if let Some(digests) = line["digests"].as_object() {
            let digests = digests.values().filter_map(Value::as_str);
            self.view_digests.extend(digests.map(str::to_owned));
        }
    }

    fn delegate(&mut self, event: &Rc<Event>, line: &Value) {
        let id = text(line, "delegation_id").to_owned();
        self.delegations.insert(id, event.clone());
    }

    fn raise_blocker(&mut self, event: &Event, line: &Value) {
        self.blocker = Some(Rc::new(Blocker {
            span: event.span.clone(),
            task: text(line, "task").to_owned(),
            class: text(line, "class").to_owned(),
            reason: text(line, "reason").to_owned(),
            needs: text(line, "needs").to_owned(),
        }));
        self.completion.blocked_task.clone_from(&event.task);
    }

    fn resolve_blocker(&mut self, event: &Event) {
        if self.completion.blocked_task == event.task {
            self.blocker = None;
            self.completion.blocked_task = None;
        }
    }
}

fn task_of(event: &Event) -> Rc<str> {
    event.task.clone().unwrap_or_default()
}

/// The id in `amendment to revision N contract <id>`.
fn amended_to(note: &str) -> Option<&str> {
    let (_, revision) = note.split_once("amendment to revision ")?;
    let (_, rest) = leading_number(revision)?;
    let id = rest.strip_prefix(" contract ")?.get(..ID_DIGITS)?;
    let is_hex = id.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hex.then_some(id)
}

#[cfg(test)]
mod tests;
