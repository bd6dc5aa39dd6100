//! The state that a journal builds up, event by event, and completion as it follows from that.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::contract::Indexed;
use super::facts::{Blocker, ContractTask, Event, Intent, REVIEW_VERDICTS};
use crate::facts::Fact;

#[derive(Clone, Default)]
pub struct Completion {
    tasks: HashMap<Rc<str>, TaskLog>,
    /// For each criterion, the `seq` of the last amendment that invalidated its evidence.
    cuts: HashMap<String, i64>,
    pub blocked_task: Option<Rc<str>>,
}

#[derive(Clone, Default)]
struct TaskLog {
    start: Option<i64>,
    /// By criterion.
    runs: HashMap<Rc<str>, Runs>,
}

#[derive(Clone)]
struct Runs {
    last: Rc<Event>,
    /// The last passing run of each trust.
    passing: Vec<Rc<Event>>,
}

impl Completion {
    pub fn start(&self, task: &str) -> Option<i64> {
        self.tasks.get(task)?.start
    }

    /// Evidence counts from the task's last start and the criterion's last invalidation.
    pub fn is_fresh(&self, task: &str, criterion: &str, seq: i64) -> bool {
        self.start(task).is_some_and(|start| seq >= start)
            && self.cuts.get(criterion).is_none_or(|cut| seq >= *cut)
    }

    pub fn last_run(&self, task: &str, criterion: &str) -> Option<&Rc<Event>> {
        Some(&self.tasks.get(task)?.runs.get(criterion)?.last)
            .filter(|run| self.is_fresh(task, criterion, run.seq))
    }

    pub fn satisfying_run(&self, task: &str, intent: &Intent) -> Option<&Rc<Event>> {
        let (criterion, accepts) = (
            intent.criterion_id.text()?,
            intent.criterion.get()?.accepts.items(),
        );
        let accepted = |run: &&Rc<Event>| {
            accepts
                .iter()
                .any(|trust| trust.text() == run.trust.as_deref())
        };
        let latest = self
            .tasks
            .get(task)?
            .runs
            .get(criterion)?
            .passing
            .iter()
            .filter(accepted)
            .max_by_key(|run| run.seq);
        latest.filter(|run| self.is_fresh(task, criterion, run.seq))
    }

    pub fn status(&self, task: &ContractTask) -> &'static str {
        let id = task.id.text().unwrap_or_default();
        if self.blocked_task.as_deref() == Some(id) {
            "blocked"
        } else if self.start(id).is_none() {
            "pending"
        } else if task
            .intents
            .items()
            .iter()
            .all(|intent| self.satisfying_run(id, intent).is_some())
        {
            "completed"
        } else {
            "in_progress"
        }
    }

    /// Absent for a task that the contract lacks.
    pub fn status_in(&self, contract: &Indexed, task: &str) -> Fact<&'static str> {
        Fact::unless(contract.doubt.as_ref(), ()).then(|()| {
            contract
                .tasks
                .get(task)
                .map(|task| self.status(task))
                .into()
        })
    }

    fn cut(&mut self, criterion: &str, seq: i64) {
        let cut = self.cuts.entry(criterion.to_owned()).or_default();
        *cut = seq.max(*cut);
    }
}

pub struct Delegated {
    pub task: Rc<str>,
    pub state: String,
    /// The event that gave it that state.
    pub event: Rc<Event>,
}

/// An amendment or a reconciliation, with those of its words that can name a criterion or a file.
pub struct Authorized {
    pub words: String,
    pub event: Rc<Event>,
}

#[derive(Default)]
pub struct Replay {
    pub completion: Completion,
    pub approved: HashSet<Rc<str>>,
    /// Invalidations that take effect once the revision with this id is approved.
    awaiting_approval: HashMap<String, Vec<(String, i64)>>,
    pub blocker: Option<Rc<Blocker>>,
    pub delegations: HashMap<String, Delegated>,
    /// The evaluations of each invariant: whether it passed, and the event.
    pub invariants: HashMap<String, Vec<(bool, Rc<Event>)>>,
    /// Every `task_start`.
    pub starts: Vec<Rc<Event>>,
    /// The fingerprint of each task's latest start.
    pub fingerprints: HashMap<Rc<str>, Value>,
    /// The control pairs of each criterion.
    pub pairs: HashMap<String, Vec<Rc<Event>>>,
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

pub fn text<'v>(value: &'v Value, key: &str) -> &'v str {
    value[key].as_str().unwrap_or_default()
}

pub fn texts<'v>(value: &'v Value, key: &str) -> impl Iterator<Item = &'v str> {
    value[key]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

impl Replay {
    pub fn apply(&mut self, event: &Rc<Event>, line: &Value) {
        let task = || event.task.clone().unwrap_or_default();
        let authorized = |one, other| Authorized {
            words: format!("{} {}", text(line, one), text(line, other)),
            event: event.clone(),
        };
        match &*event.kind {
            "task_start" => {
                let log = self.completion.tasks.entry(task()).or_default();
                log.start = log.start.max(Some(event.seq));
                self.starts.push(event.clone());
                match line.get("fingerprint") {
                    Some(fingerprint) => self.fingerprints.insert(task(), fingerprint.clone()),
                    None => self.fingerprints.remove(&task()),
                };
            }
            "gate_run" => self.run(task(), event),
            "approval" => {
                let id = &event.envelope.contract_id;
                self.approved.insert(id.clone());
                for (criterion, seq) in self.awaiting_approval.remove(&**id).unwrap_or_default() {
                    self.completion.cut(&criterion, seq);
                }
            }
            "amendment" => {
                let unapproved =
                    amended_to(text(line, "note")).filter(|id| !self.approved.contains(*id));
                for criterion in texts(line, "evidence_invalidated") {
                    match unapproved {
                        Some(id) => self
                            .awaiting_approval
                            .entry(id.to_owned())
                            .or_default()
                            .push((criterion.to_owned(), event.seq)),
                        None => self.completion.cut(criterion, event.seq),
                    }
                }
                self.amendments
                    .push(authorized("original_criterion", "revised_criterion"));
            }
            "reconciliation" => self.reconciliations.push(authorized("trigger", "editor")),
            "observation" => self.observe(text(line, "statement"), event),
            "control_pair" => self
                .pairs
                .entry(text(line, "criterion").to_owned())
                .or_default()
                .push(event.clone()),
            "resource_sample" if text(line, "trust") == "observed" => {
                self.samples.insert(
                    text(line, "limit_id").to_owned(),
                    line["value"].as_f64().unwrap_or_default(),
                );
            }
            "adaptation" if text(line, "decision") == "authorized" => {
                let impact = &line["resource_impact"];
                if let Some(declared) = impact["declared"].as_f64() {
                    *self
                        .impacts
                        .entry(text(impact, "unit").to_owned())
                        .or_default() += declared;
                }
            }
            "view_render" => {
                let digests = line["digests"]
                    .as_object()
                    .into_iter()
                    .flat_map(|digests| digests.values());
                self.view_digests
                    .extend(digests.filter_map(Value::as_str).map(str::to_owned));
            }
            "delegation" => {
                let delegated = Delegated {
                    task: task(),
                    state: text(line, "state").to_owned(),
                    event: event.clone(),
                };
                self.delegations
                    .insert(text(line, "delegation_id").to_owned(), delegated);
            }
            "blocker" if text(line, "action") == "raised" => {
                let [task, class, reason, needs] =
                    ["task", "class", "reason", "needs"].map(|key| text(line, key).to_owned());
                self.blocker = Some(Rc::new(Blocker {
                    span: event.span.clone(),
                    task,
                    class,
                    reason,
                    needs,
                }));
                self.completion.blocked_task.clone_from(&event.task);
            }
            "blocker" if self.completion.blocked_task == event.task => {
                (self.blocker, self.completion.blocked_task) = (None, None)
            }
            _ => {}
        }
    }

    fn run(&mut self, task: Rc<str>, event: &Rc<Event>) {
        let Some(run) = &event.run else { return };
        let log = self.completion.tasks.entry(task).or_default();
        let Runs { last, passing } =
            log.runs
                .entry(run.criterion.clone())
                .or_insert_with(|| Runs {
                    last: event.clone(),
                    passing: Vec::new(),
                });
        *last = event.clone();
        if run.exit_code == 0 {
            passing.retain(|earlier| earlier.trust != event.trust);
            passing.push(event.clone());
        }
    }

    fn observe(&mut self, statement: &str, event: &Rc<Event>) {
        let Some((subject, rest)) = statement.trim().split_once(": ") else {
            return;
        };
        let verdict = rest.split(':').next().unwrap_or_default().trim();
        if subject == "REVIEW" && REVIEW_VERDICTS.contains(&verdict) {
            self.reviews
                .push(Fact::known(verdict.to_owned()).at(event.span.clone()));
        } else if subject.starts_with("INV-") && (rest == "pass" || verdict == "fail") {
            self.invariants
                .entry(subject.to_owned())
                .or_default()
                .push((rest == "pass", event.clone()));
        }
    }
}

/// The id in `amendment to revision N contract <id>`.
fn amended_to(note: &str) -> Option<&str> {
    let (_, rest) =
        crate::syntax::labels::leading_number(note.split_once("amendment to revision ")?.1)?;
    rest.strip_prefix(" contract ")?
        .get(..64)
        .filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
